"""The danger paper's Figs 1-9, and two studies from its future work."""

import itertools
import math
import time
from collections.abc import Iterable
from statistics import fmean, geometric_mean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._random import Purpose, seed_sequence
from skittish.drives.collision import (
    collision_map,
    danger_rewards,
    freeze,
    nearest_danger,
    paper_danger,
)
from skittish.drives.schedule import PRESETS, Schedule, schedule
from skittish.errors import NoRouteError
from skittish.experiments.papers.estimates import Estimate, geometric_mean_of, mean_of
from skittish.experiments.papers.report import Report, Row, verdict
from skittish.learning.result import Learned
from skittish.learning.training import learn_each
from skittish.navigators.deliberation import REWARDS
from skittish.views import style
from skittish.views.figures import draw_map
from skittish.world.grid import Grid
from skittish.world.moves import MOVES, Cell
from skittish.world.routes import shortest_route

SIDE = 10
START, GOAL = (4, 4), (4, 8)  # the paper's (5, 5) and (5, 9) count from 1
LEARNERS = {"q-learning": "Q-learning", "sarsa-rbf": "Sarsa(λ)"}
PUBLISHED = {"q-learning": (188.4497, 18.1919), "sarsa-rbf": (187.4431, 27.0804)}  # Fig. 3: the mean and sd of moves
DANGERS = [level / 10 for level in range(11)]
SETS = {"table-2-set-1": "set 1", "table-2-set-2": "set 2"}
FIGURES = {"alpha": 5, "gamma": 6, "episodes": 7, "epsilon": 8}
BOUND = 2  # a figure that stays within this factor is "bounded", and one that rises by more "grows"

Figures = dict[str, NDArray[np.float64]]  # each has a value for each scene
Series = list[Figures]  # for each of DANGERS

_LABELS = {
    "mean_moves": "mean moves",
    "sd_moves": "sd of moves between runs",
    "share_arriving": "share arriving",
    "seconds": "CPU seconds of a run",
}


class FrozenScene(NamedTuple):
    """A map with opponents that stand still, as the paper's robot sees it while it learns."""

    grid: Grid
    opponents: list[Cell]
    start: Cell = START
    goal: Cell = GOAL

    def runs(self, method: str, settings: Schedule, seeds: range, rewards: str = "danger") -> list[Learned]:
        frozen, paid = freeze(self.grid, self.opponents), REWARDS[rewards](self.grid, self.goal, self.opponents)
        return list(learn_each(frozen, self.start, self.goal, method, seeds=seeds, rewards=paid, **settings._asdict()))


def reproduce(report: Report, seed: int, runs: int | None) -> None:
    """Fill in the report. `runs` replaces the count of 20 scenes, and every count of runs on each."""
    rng = np.random.default_rng(seed_sequence(seed, Purpose.MAP))
    scenes = [random_scene(rng) for _ in range(runs or 20)]

    def seeds(count: int) -> range:
        return range(seed << 20, (seed << 20) + (runs or count))

    report.say(
        "# The danger paper, run again",
        "Araiza-Illan and Dodd, *Biologically Inspired Controller for the Autonomous Navigation of a Mobile Robot in "
        f"an Evasion Task*. Its one scene is random and not given in its text, so we draw {len(scenes)}, with seed "
        f"{seed}. *Moves* are the mean over a run's episodes, their *sd* is between runs on one scene, and *arriving* "
        "is the share of runs whose final greedy route arrives. An episode is cut off at 1,000 moves.",
        "Each figure is a mean over scenes. For moves, sds (taken as at least 1), updates and seconds, which differ "
        "widely between scenes, it is geometric. Brackets and bands are 95% intervals, from resampling the "
        "scenes; a claim is *undecided* if its interval lies on both sides.",
        "The rewards are the exact map of Fig. 2. The paper learns from its network's fit to that map, of which it "
        "gives no detail; rows marked *fitted* use ours: least squares on the 30 Gaussians, cut off at 0.",
    )
    _show_scene(report, scenes[0])
    _fixed_settings(report, scenes, seeds(100))
    _one_setting_at_a_time(report, scenes, seeds(10))
    _whole_schedule(report, scenes, seeds(10))
    _rewards(report, scenes, seeds(10))
    _resolution(report, rng, len(scenes), seeds(5))


def random_scene(rng: np.random.Generator) -> FrozenScene:
    """Ten obstacles and three opponents, which leave a way to the goal."""
    places = [(x, y) for y in range(SIDE) for x in range(SIDE) if (x, y) not in (START, GOAL)]
    while True:
        chosen = [places[i] for i in rng.permutation(len(places))[:13]]
        scene = FrozenScene(freeze(Grid(np.zeros((SIDE, SIDE))), chosen[:10]), chosen[10:])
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


def _shortest(scene: FrozenScene) -> float | None:
    """In metres."""
    frozen = freeze(scene.grid, scene.opponents)
    if not (frozen.free[scene.start[::-1]] and frozen.free[scene.goal[::-1]]):
        return None
    try:
        return shortest_route(frozen, scene.start, scene.goal).length * frozen.resolution
    except NoRouteError:
        return None


def _measure(
    scenes: list[FrozenScene], method: str, settings: Schedule, seeds: range, rewards: str = "danger"
) -> Figures:
    rows = []
    for scene in scenes:
        began, results = time.process_time(), scene.runs(method, settings, seeds, rewards)
        seconds, moves = time.process_time() - began, [result.curve.steps.mean() for result in results]
        rows.append(
            {
                "mean_moves": np.mean(moves),
                "sd_moves": max(np.std(moves, ddof=1), 1),
                "share_arriving": np.mean([result.route is not None for result in results]),
                "updates": np.mean([result.updates for result in results]),
                "seconds": max(seconds / len(seeds), 1e-6),  # some systems' clocks are too coarse for a run
            }
        )
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}


def _means(figures: Figures, keys: Iterable[str] = ("mean_moves", "sd_moves", "share_arriving")) -> Row:
    return {key: (mean_of if key.startswith("share") else geometric_mean_of)(figures[key]) for key in keys}


def _mean(values: Iterable[float]) -> Estimate | None:
    return mean_of(listed) if (listed := list(values)) else None


def _mark(axes: Any, scene: FrozenScene) -> None:
    places = {"opponent": scene.opponents, "start": [scene.start], "target": [scene.goal]}
    for (label, cells), marker, colour in zip(
        places.items(), "osX", (style.OPPONENT, style.ROBOT, style.GOAL), strict=True
    ):
        axes.plot(*np.transpose(cells), marker, color=colour, markersize=11, markeredgecolor="white", label=label)


def _log_scale(axes: Any) -> None:
    from matplotlib.ticker import LogLocator

    axes.set_yscale("log")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:,g}")
    axes.yaxis.set_minor_formatter("")


def _show_scene(report: Report, scene: FrozenScene) -> None:
    grid = scene.grid
    danger = paper_danger(grid, scene.start, scene.opponents)
    report.say(
        "## Figs 1-2: the first scene",
        f"Eqs 6-7 give a danger of {danger:.4f} at the start. With distances in centimetres it cannot pass 0.01 on a "
        "1 m grid, so the schedule would never act. Like the paper, the experiments below set the danger by hand.",
    )
    figure, axes = style.new_figure(panel=(5.6, 4.2))
    draw_map(axes, grid)
    _mark(axes, scene)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    report.figure("fig1", figure, "Fig. 1: the first scene")
    rewards, blank = danger_rewards(grid, scene.goal, scene.opponents), Grid(np.zeros((SIDE, SIDE)))
    rewards[scene.goal[::-1]] += 1
    figure, (left, right) = style.new_figure(1, 2)
    draw_map(left, blank, collision_map(grid, scene.opponents), "chance of a collision")
    draw_map(right, blank, rewards, "reward", cmap="RdBu")
    report.figure("fig2", figure, "Fig. 2: chances of collision, and rewards")


def _fixed_settings(report: Report, scenes: list[FrozenScene], seeds: range) -> None:
    settings = PRESETS["table-1"]
    pairs = list(itertools.product(("danger", "fitted"), LEARNERS))
    measured = {(rewards, method): _measure(scenes, method, settings, seeds, rewards) for rewards, method in pairs}
    walk, spread = random_walk(settings.episodes)
    rows, near = [], []
    for (rewards, method), figures in measured.items():
        mean, sd = PUBLISHED[method]
        rows.append({"learner": LEARNERS[method], "rewards": rewards, "paper_mean": mean, "paper_sd": sd})
        rows[-1] |= _means(figures)
        near.append(abs(figures["mean_moves"] - mean) < sd)
    rows.append(dict.fromkeys(rows[0]) | {"learner": "random walk (exact)", "mean_moves": walk, "sd_moves": spread})
    alike = int(np.reshape(near, (2, len(LEARNERS), -1)).all(axis=1).any(axis=0).sum())
    report.say(
        f"## Figs 3-4: Table I's settings, {len(seeds)} runs on each scene",
        f"{verdict(alike > 0)} The paper has both learners at about 188 moves; ours are both within its sd of that, "
        f"with either rewards, on {alike} of {len(scenes)} scenes. A walk that picks uniformly among those of the "
        f"{len(MOVES)} moves that stay on an empty grid, and learns nothing, takes {walk:.2f} with an sd of "
        f"{spread:.2f}. That is strong evidence of what was measured, not proof. Nothing here is tuned toward 188.",
    )
    report.table("fig3-summary", rows)
    figure, axes = style.new_figure(panel=(8.5, 4))
    numbers = np.arange(len(scenes)) + 1
    for (method, name), shift in zip(LEARNERS.items(), (-0.1, 0.1), strict=True):
        moves, sds = measured["danger", method]["mean_moves"], measured["danger", method]["sd_moves"]
        axes.errorbar(numbers + shift, moves, 1.96 * sds / np.sqrt(len(seeds)), fmt="o", markersize=4, label=name)
    axes.axhspan(walk - spread, walk + spread, color=style.UNMAPPED, alpha=0.6, label="random walk ± sd")
    axes.axhline(PUBLISHED["q-learning"][0], color=style.WALL, linestyle="--", label="the paper")
    axes.set(xlabel="scene", ylabel="mean moves", xticks=numbers[:: -(-len(numbers) // 20)])
    _log_scale(axes)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    report.figure("fig3", figure, "Fig. 3: mean moves on each scene, with 95% intervals over its runs")
    rows = [
        {"scene": i + 1, "learner": LEARNERS[method], "rewards": rewards} | {key: figures[key][i] for key in figures}
        for (rewards, method), figures in measured.items()
        for i in range(len(scenes))
    ]
    report.data("fig3", rows)
    _show_visits(report, scenes[0], seeds)


def _show_visits(report: Report, scene: FrozenScene, seeds: range) -> None:
    runs = (scene.runs(method, PRESETS["table-1"], seeds) for method in LEARNERS)
    visits = np.maximum([np.mean([result.visits for result in results], axis=0) for results in runs], 1)
    figure, panels = style.new_figure(1, 2)
    for axes, name, counts in zip(panels, LEARNERS.values(), visits, strict=True):
        draw_map(axes, scene.grid, counts, "visits in a run", norm="log", vmin=1, vmax=visits.max())
        _mark(axes, scene)
        axes.set_title(name)
    report.figure("fig4", figure, "Fig. 4: mean visits to each cell of the first scene, on one scale")


def _sweep(
    scenes: list[FrozenScene], seeds: range, vary: tuple[str, ...], presets: Iterable[str]
) -> tuple[dict[str, Series], list[Row]]:
    """A series for each learner with each preset, and the same as a table."""
    series: dict[str, Series] = {}
    rows = []
    for (method, learner), preset, danger in itertools.product(LEARNERS.items(), presets, DANGERS):
        name, settings = f"{learner}, {SETS[preset]}" if preset in SETS else learner, schedule(danger, vary, preset)
        series.setdefault(name, []).append(figures := _measure(scenes, method, settings, seeds))
        rows.append({"series": name, "danger": danger, **settings._asdict(), **_means(figures, figures)})
    return series, rows


def _draw_sweep(report: Report, number: int, title: str, rows: list[Row], keys: list[str]) -> None:
    figure, panels = style.new_figure(1, len(keys), panel=(4, 3.6))
    for axes, key in zip(panels, keys, strict=True):
        for name, group in itertools.groupby(rows, lambda row: row["series"]):
            middle, low, high = np.transpose([row[key] for row in group])
            [line] = axes.plot(DANGERS, middle, ".-", label=name)
            axes.fill_between(DANGERS, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
        axes.set(xlabel="danger", ylabel=_LABELS[key])
        if not key.startswith("share"):
            _log_scale(axes)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    report.figure(f"fig{number}", figure, f"Fig. {number}: {title}")
    report.data(f"fig{number}", rows)


def _trend(series: Series, key: str, form: str) -> str:
    calm, hurried = (_means(series[end], [key])[key] for end in (0, -1))
    return f"from {calm:{form}} to {hurried:{form}}"


def _growth(series: Series, key: str) -> Estimate:
    return geometric_mean_of(series[-1][key] / series[0][key])


def _one_setting_at_a_time(report: Report, scenes: list[FrozenScene], seeds: range) -> None:
    report.say(
        f"## Figs 5-8: one setting follows the danger, {len(seeds)} runs on each scene",
        f"We take *bounded* to mean within a factor of {BOUND}, and *grow* to mean by more than that. Each change is "
        "from a danger of 0 to one of 1.",
    )
    for setting, number in FIGURES.items():
        series, rows = _sweep(scenes, seeds, (setting,), SETS)
        claim, judge = ("the spread grow", _grows) if setting == "episodes" else ("the mean stay bounded", _is_bounded)
        report.say(f"The paper has {claim} as danger sets {setting}.")
        report.say("\n".join(f"- {name}: {judge(each)}" for name, each in series.items()))
        _draw_sweep(report, number, f"only {setting} follows the danger", rows, list(_LABELS)[:3])


def _grows(series: Series) -> str:
    growth = _growth(series, "sd_moves")
    return f"{verdict(growth.exceeds(BOUND))} The sd goes {_trend(series, 'sd_moves', '.1f')}: {growth:.2f} times."


def _is_bounded(series: Series) -> str:
    least, *_, most = sorted((figures["mean_moves"] for figures in series), key=geometric_mean)
    span = geometric_mean_of(most / least)
    bounded = None if span.exceeds(BOUND) is None else not span.exceeds(BOUND)
    return f"{verdict(bounded)} Moves go {_trend(series, 'mean_moves', '.0f')}; highest over lowest, {span:.2f}."


def _whole_schedule(report: Report, scenes: list[FrozenScene], seeds: range) -> None:
    series, rows = _sweep(scenes, seeds, Schedule._fields, ["table-1"])
    lines = []
    for name, each in series.items():
        saving, spread = _growth(each[::-1], "updates"), _growth(each, "sd_moves")
        findings = {saving.exceeds(1), spread.exceeds(1)}
        lines.append(
            f"- {name}: {verdict(False not in findings and (None if None in findings else True))} It makes "
            f"{saving:.1f} times fewer updates, and its sd is {spread:.1f} times as large. The share of its policies "
            f"that arrive goes {_trend(each, 'share_arriving', '.0%')}."
        )
    report.say(
        f"## Fig. 9: all settings follow the danger, {len(seeds)} runs on each scene",
        "The paper has less deliberation and more spread at a danger of 1 than at 0. It does not say what arrives.",
        "\n".join(lines),
    )
    _draw_sweep(report, 9, "the whole schedule", rows, list(_LABELS))


def _rewards(report: Report, scenes: list[FrozenScene], seeds: range) -> None:
    rows, settings = [], PRESETS["table-1"]
    for (method, name), rewards in itertools.product(LEARNERS.items(), REWARDS):
        routes = [_routes(scene, scene.runs(method, settings, seeds, rewards)) for scene in scenes]
        quality = {key: _mean(each[key] for each in routes if each) for key in ("route_metres", "nearest_opponent")}
        figures = _measure(scenes, method, settings, seeds, rewards)
        rows.append({"learner": name, "rewards": rewards, **_means(figures), **quality})
    report.say(
        "## Rewards: the network's fit, and potential fields",
        f"Table I's settings, with {len(seeds)} runs on each scene. Potential fields are the paper's future work. The "
        "last two columns are of the routes that arrive.",
    )
    report.table("potential-fields", rows)


def _routes(scene: FrozenScene, results: list[Learned]) -> dict[str, float]:
    """Empty if none arrives."""
    if not (routes := [result.route for result in results if result.route]):
        return {}
    nearest = [1 / max(nearest_danger(at, scene.opponents) for at in route.cells) for route in routes]
    return {"route_metres": fmean(route.length for route in routes), "nearest_opponent": fmean(nearest)}


def _resolution(report: Report, rng: np.random.Generator, count: int, seeds: range) -> None:
    fine, sizes = 0.05, (2.0, 1.0, 0.5, 0.25)  # m along a cell
    trip = (4.5, 5.5), (4.5, 1.5)  # START and GOAL, in metres
    y, x = (np.indices((round(SIDE / fine),) * 2)[:, ::-1] + 0.5) * fine
    rooms = []
    for _ in range(count):
        spots = [at for at in rng.uniform(0, SIDE, (100, 2)).tolist() if all(math.dist(at, end) > 1.5 for end in trip)]
        pillars = np.any([np.hypot(x - at[0], y - at[1]) < 0.3 for at in spots[:10]], axis=0)
        rooms.append((Grid(pillars, resolution=fine), spots[10:13]))

    def scene_at(size: float, room: Grid, opponents: list[Any]) -> FrozenScene:
        grid = room.coarsen(size)
        return FrozenScene(grid, [grid.to_cell(at) for at in opponents], *map(grid.to_cell, trip))

    exact, rows = [_shortest(scene_at(fine, *room)) for room in rooms], []
    for size in sizes:
        scenes = [scene_at(size, *room) for room in rooms]
        solved = [(s, length, true) for s, true in zip(scenes, exact, strict=True) if true and (length := _shortest(s))]
        results = [scene.runs("q-learning", PRESETS["table-1"], seeds) for scene, *_ in solved]
        rows.append(
            {
                "cell_metres": size,
                "danger_by_eqs_6-7": _mean(paper_danger(s.grid, s.start, s.opponents) for s in scenes),
                "danger_of_nearest": _mean(nearest_danger(s.start, s.opponents) for s in scenes),
                "share_of_floor_free": _mean(s.grid.free.mean() for s in scenes),
                "share_with_a_route": _mean(i < len(solved) for i in range(count)),
                "detour": _mean(length / true for _, length, true in solved),
                "updates": _mean(fmean(each.updates for each in runs) for runs in results),
                "share_arriving": _mean(fmean(each.route is not None for each in runs) for runs in results),
            }
        )
    report.say(
        "## Future work: the grid's resolution",
        f"{count} rooms of 10 x 10 m, each with ten pillars 0.6 m across and three opponents, on grids of several "
        "sizes. The detour compares the shortest route with that on a 5 cm grid. The last two columns are "
        "Q-learning's, with Table I's settings.",
    )
    report.table("resolution", rows)
