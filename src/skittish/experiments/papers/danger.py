"""The danger paper's Figs 1-9, and two studies from its future work."""

import math
import time
from collections.abc import Iterable
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from skittish._random import Purpose, seed_sequence
from skittish.drives.collision import (
    collision_map,
    danger_rewards,
    freeze,
    nearest_danger,
    paper_danger,
    potential_rewards,
)
from skittish.drives.schedule import PRESETS, Schedule, schedule
from skittish.errors import NoRouteError
from skittish.experiments.papers.report import Report, Row, verdict
from skittish.learning.result import Learned
from skittish.learning.training import learn_each
from skittish.views import style
from skittish.views.figures import draw_map
from skittish.world.grid import Grid
from skittish.world.moves import MOVES, Cell
from skittish.world.routes import shortest_route

SIDE, START, GOAL = 10, (4, 4), (4, 8)  # the paper's (5, 5) and (5, 9) count from 1
LEARNERS = {"q-learning": "Q-learning", "sarsa-rbf": "Sarsa(λ)"}
PUBLISHED = {"q-learning": (188.4497, 18.1919), "sarsa-rbf": (187.4431, 27.0804)}  # Fig. 3: the mean and sd of moves
DANGERS = [level / 10 for level in range(11)]
SETS = {"table-2-set-1": "set 1", "table-2-set-2": "set 2"}
FIGURES = {"alpha": 5, "gamma": 6, "episodes": 7, "epsilon": 8}


class Scene(NamedTuple):
    """A frozen scene."""

    grid: Grid
    opponents: list[Cell]
    start: Cell = START
    goal: Cell = GOAL

    def runs(self, method: str, settings: Schedule, seeds: range, rewards: Any = danger_rewards) -> list[Learned]:
        frozen, paid = freeze(self.grid, self.opponents), rewards(self.grid, self.goal, self.opponents)
        return list(learn_each(frozen, self.start, self.goal, method, seeds=seeds, rewards=paid, **settings._asdict()))


def reproduce(report: Report, seed: int, runs: int | None) -> None:
    """Fill in the report. `runs` replaces the paper's counts of 100 and 50 runs, and ours of 20 scenes."""
    rng = np.random.default_rng(seed_sequence(seed, Purpose.MAP))
    scenes = [random_scene(rng) for _ in range(runs or 20)]

    def seeds(count: int) -> range:
        return range(seed << 20, (seed << 20) + (runs or count))

    report.say(
        "# The danger paper, run again",
        "Araiza-Illan and Dodd, *Biologically Inspired Controller for the Autonomous Navigation of a Mobile Robot in "
        f"an Evasion Task*. Its map is random and not given in its text, so ours is drawn with seed {seed}. *Moves* "
        "are the mean over a run's episodes, and *arriving* is the share of runs whose final greedy route arrives. "
        "Both depend much on the scene; the table on potential fields pools many.",
    )
    _show_scene(report, scenes[0])
    _fixed_settings(report, scenes[0], seeds(100))
    _one_setting_at_a_time(report, scenes[0], seeds(50))
    _whole_schedule(report, scenes[0], seeds(50))
    _potential_fields(report, scenes, seeds(10))
    _resolution(report, rng, len(scenes), seeds(5))


def random_scene(rng: np.random.Generator) -> Scene:
    """Ten obstacles and three opponents, which leave a way to the goal."""
    places = [(x, y) for y in range(SIDE) for x in range(SIDE) if (x, y) not in (START, GOAL)]
    while True:
        chosen = [places[i] for i in rng.permutation(len(places))[:13]]
        scene = Scene(freeze(Grid(np.zeros((SIDE, SIDE))), chosen[:10]), chosen[10:])
        if _shortest(scene) is not None:
            return scene


def random_walk(episodes: int) -> tuple[float, float]:
    """The exact mean and sd, over runs of so many episodes, of the moves of a uniform walk on the empty grid."""
    grid, chances = Grid(np.zeros((SIDE, SIDE))), np.zeros((SIDE**2, SIDE**2))
    for index, row in enumerate(chances):
        options = grid.options(grid.cell_at(index))
        row[grid.check_cells(options)] = 1 / len(options)
    chances[:, grid.index(GOAL)] = 0
    stays = np.linalg.inv(np.eye(SIDE**2) - chances)
    means = stays.sum(axis=1)
    variances = 2 * stays @ means - means - means**2
    return float(means[grid.index(START)]), float(np.sqrt(variances[grid.index(START)] / episodes))


def _shortest(scene: Scene) -> float | None:
    """In metres."""
    frozen = freeze(scene.grid, scene.opponents)
    if not (frozen.free[scene.start[::-1]] and frozen.free[scene.goal[::-1]]):
        return None
    try:
        return shortest_route(frozen, scene.start, scene.goal).length * frozen.resolution
    except NoRouteError:
        return None


def _summary(results: list[Learned]) -> Row:
    moves = [result.curve.steps.mean() for result in results]
    arriving = np.mean([result.route is not None for result in results])
    return {"mean_moves": float(np.mean(moves)), "sd_moves": float(np.std(moves)), "share_arriving": float(arriving)}


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return float(np.mean(listed)) if listed else None


def _mark(axes: Any, scene: Scene) -> None:
    places = {"opponent": scene.opponents, "start": [scene.start], "target": [scene.goal]}
    for (label, cells), marker, colour in zip(
        places.items(), "osX", (style.OPPONENT, style.ROBOT, style.GOAL), strict=True
    ):
        axes.plot(*np.transpose(cells), marker, color=colour, markersize=11, markeredgecolor="white", label=label)


def _show_scene(report: Report, scene: Scene) -> None:
    grid = scene.grid
    danger = paper_danger(grid, scene.start, scene.opponents)
    report.say(
        "## Figs 1-2: the scene",
        f"Eqs 6-7 give a danger of {danger:.4f} at the start. With distances in centimetres it cannot pass 0.01 on a "
        "1 m grid, so the schedule would never act. Like the paper, the experiments below set the danger by hand.",
    )
    figure, axes = style.new_figure(panel=(5.6, 4.2))
    draw_map(axes, grid)
    _mark(axes, scene)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    report.figure("fig1", figure, "Fig. 1: the scene")
    rewards, blank = danger_rewards(grid, scene.goal, scene.opponents), Grid(np.zeros((SIDE, SIDE)))
    rewards[scene.goal[::-1]] += 1
    figure, (left, right) = style.new_figure(1, 2)
    draw_map(left, blank, collision_map(grid, scene.opponents), "chance of a collision")
    draw_map(right, blank, rewards, "reward", cmap="RdBu")
    report.figure("fig2", figure, "Fig. 2: chances of collision, and rewards")


def _fixed_settings(report: Report, scene: Scene, seeds: range) -> None:
    settings = PRESETS["table-1"]
    results = {method: scene.runs(method, settings, seeds) for method in LEARNERS}
    walk, spread = random_walk(settings.episodes)
    rows = [
        {
            "learner": name,
            "paper_mean": PUBLISHED[method][0],
            "paper_sd": PUBLISHED[method][1],
            **_summary(results[method]),
        }
        for method, name in LEARNERS.items()
    ]
    close = all(abs(row["mean_moves"] - row["paper_mean"]) < row["paper_sd"] for row in rows)
    blank = dict.fromkeys(rows[0])
    rows.append(blank | {"learner": "random walk (exact)", "mean_moves": walk, "sd_moves": spread})
    report.say(
        f"## Figs 3-4: Table I's settings, {len(seeds)} runs",
        f"{verdict(close)} The paper has both learners at about 188 moves. A walk that picks uniformly among those of "
        f"the {len(MOVES)} moves that stay on an empty grid, and learns nothing, takes {walk:.2f} with an sd of "
        f"{spread:.2f}. That is strong evidence of what was measured, not proof. Nothing here is tuned toward 188.",
    )
    report.table("fig3-summary", rows)
    moves = {method: [float(result.curve.steps.mean()) for result in results[method]] for method in LEARNERS}
    figure, axes = style.new_figure(panel=(7.5, 4))
    for method, name in LEARNERS.items():
        axes.plot(moves[method], ".", label=name)
    axes.axhspan(walk - spread, walk + spread, color=style.UNMAPPED, alpha=0.6, label="random walk ± sd")
    axes.axhline(PUBLISHED["q-learning"][0], color=style.WALL, linestyle="--", label="the paper")
    axes.set(xlabel="run", ylabel="mean moves", yscale="log")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    report.figure("fig3", figure, "Fig. 3: mean moves in each run")
    report.data("fig3", [{"run": i, **{method: moves[method][i] for method in moves}} for i in range(len(seeds))])
    figure, panels = style.new_figure(1, 2)
    for axes, (method, name) in zip(panels, LEARNERS.items(), strict=True):
        draw_map(axes, scene.grid, np.mean([result.visits for result in results[method]], axis=0), "visits in a run")
        _mark(axes, scene)
        axes.set_title(name)
    report.figure("fig4", figure, "Fig. 4: mean visits to each cell")


def _sweep(scene: Scene, seeds: range, vary: tuple[str, ...], preset: str) -> list[Row]:
    rows = []
    for method, name in LEARNERS.items():
        for danger in DANGERS:
            settings, began = schedule(danger, vary, preset), time.process_time()
            results = scene.runs(method, settings, seeds)
            cost = {
                "updates": _mean(each.updates for each in results),
                "seconds": (time.process_time() - began) / len(seeds),
            }
            series = f"{name}, {SETS[preset]}" if preset in SETS else name
            rows.append({"series": series, "danger": danger, **settings._asdict(), **_summary(results), **cost})
    return rows


def _series(rows: list[Row], key: str) -> dict[str, list[float]]:
    return {name: [row[key] for row in group] for name, group in groupby(rows, lambda row: row["series"])}


def _draw_sweep(report: Report, number: int, title: str, rows: list[Row], panels: dict[str, str]) -> None:
    figure, grid = style.new_figure(1, len(panels), panel=(4, 3.6))
    for axes, (key, label) in zip(grid, panels.items(), strict=True):
        for series, values in _series(rows, key).items():
            axes.plot(DANGERS, values, ".-", label=series)
        axes.set(xlabel="danger", ylabel=label, yscale="linear" if key.startswith("share") else "log")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    report.figure(f"fig{number}", figure, f"Fig. {number}: {title}")
    report.data(f"fig{number}", rows)


_PANELS = {"mean_moves": "mean moves", "sd_moves": "sd of moves", "share_arriving": "share arriving"}


def _one_setting_at_a_time(report: Report, scene: Scene, seeds: range) -> None:
    report.say(
        f"## Figs 5-8: one setting follows the danger, {len(seeds)} runs",
        "We take *bounded* to mean within a factor of two, and *grow* to mean by more than that.",
    )
    for setting, number in FIGURES.items():
        rows = [row for preset in SETS for row in _sweep(scene, seeds, (setting,), preset)]
        key = "sd_moves" if setting == "episodes" else "mean_moves"
        claim = "the spread grow" if key == "sd_moves" else "the mean stay bounded"
        report.say(f"The paper has {claim} as danger sets {setting}.")
        lines = []
        for series, values in _series(rows, key).items():
            if key == "sd_moves":
                holds, found = values[-1] > 2 * values[0], f"the sd goes from {values[0]:.1f} to {values[-1]:.1f}"
            else:
                holds, found = max(values) < 2 * min(values), f"{min(values):.0f} to {max(values):.0f} moves"
            lines.append(f"- {verdict(holds)} {series}: {found}.")
        report.say("\n".join(lines))
        _draw_sweep(report, number, f"only {setting} follows the danger", rows, _PANELS)


def _whole_schedule(report: Report, scene: Scene, seeds: range) -> None:
    rows = _sweep(scene, seeds, Schedule._fields, "table-1")
    calm, hurried = rows[0], rows[len(DANGERS) - 1]
    holds = hurried["updates"] < calm["updates"] and hurried["sd_moves"] > calm["sd_moves"]
    report.say(
        f"## Fig. 9: all settings follow the danger, {len(seeds)} runs",
        f"{verdict(holds)} The paper has less deliberation and more spread. From a danger of 0 to 1, Q-learning's "
        f"updates go from {calm['updates']:,.0f} to {hurried['updates']:,.0f}, and its sd from {calm['sd_moves']:.1f} "
        f"to {hurried['sd_moves']:.1f}. The share of its policies that arrive, which the paper does not report, goes "
        f"from {calm['share_arriving']:.0%} to {hurried['share_arriving']:.0%}.",
    )
    _draw_sweep(report, 9, "the whole schedule", rows, _PANELS | {"seconds": "CPU seconds of a run"})


def _potential_fields(report: Report, scenes: list[Scene], seeds: range) -> None:
    rows = []
    for method, name in LEARNERS.items():
        for kind, rewards in (("danger", danger_rewards), ("potential", potential_rewards)):
            runs = [
                (scene, each) for scene in scenes for each in scene.runs(method, PRESETS["table-1"], seeds, rewards)
            ]
            routes = [(scene, each.route) for scene, each in runs if each.route]
            closest = (1 / max(nearest_danger(at, scene.opponents) for at in route.cells) for scene, route in routes)
            quality = {"route_metres": _mean(route.length for _, route in routes), "nearest_opponent": _mean(closest)}
            rows.append({"learner": name, "rewards": kind, **_summary([each for _, each in runs]), **quality})
    report.say(
        "## Future work: potential fields as rewards",
        f"Table I's settings, with {len(seeds)} runs on each of {len(scenes)} scenes. The last two columns are means "
        "over the routes that arrive.",
    )
    report.table("potential-fields", rows)


def _resolution(report: Report, rng: np.random.Generator, count: int, seeds: range) -> None:
    fine, sizes, trip = 0.05, (2.0, 1.0, 0.5, 0.25), ((4.5, 5.5), (4.5, 1.5))  # in metres
    y, x = (np.indices((round(SIDE / fine),) * 2)[:, ::-1] + 0.5) * fine
    rooms = []
    for _ in range(count):
        spots = [at for at in rng.uniform(0, SIDE, (100, 2)).tolist() if all(math.dist(at, end) > 1.5 for end in trip)]
        pillars = np.any([np.hypot(x - at[0], y - at[1]) < 0.3 for at in spots[:10]], axis=0)
        rooms.append((Grid(pillars, resolution=fine), spots[10:13]))

    def scene_at(size: float, room: Grid, opponents: list[Any]) -> Scene:
        grid = room.coarsen(size)
        return Scene(grid, [grid.to_cell(at) for at in opponents], *map(grid.to_cell, trip))

    exact, rows = [_shortest(scene_at(fine, *room)) for room in rooms], []
    for size in sizes:
        scenes = [scene_at(size, *room) for room in rooms]
        solved = [(s, length, true) for s, true in zip(scenes, exact, strict=True) if true and (length := _shortest(s))]
        results = [each for scene, *_ in solved for each in scene.runs("q-learning", PRESETS["table-1"], seeds)]
        rows.append(
            {
                "cell_metres": size,
                "danger_by_eqs_6-7": _mean(paper_danger(s.grid, s.start, s.opponents) for s in scenes),
                "danger_of_nearest": _mean(nearest_danger(s.start, s.opponents) for s in scenes),
                "share_of_floor_free": _mean(s.grid.free.mean() for s in scenes),
                "share_with_a_route": len(solved) / count,
                "detour": _mean(length / true for _, length, true in solved),
                "updates": _mean(each.updates for each in results),
                "share_arriving": _mean(each.route is not None for each in results),
            }
        )
    report.say(
        "## Future work: the grid's resolution",
        f"{count} rooms of 10 x 10 m, each with ten pillars 0.6 m across and three opponents, on grids of several "
        "sizes. The detour compares the shortest route with that on a 5 cm grid. The last two columns are "
        "Q-learning's, with Table I's settings.",
    )
    report.table("resolution", rows)
