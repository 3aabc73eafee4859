"""The boredom paper's Figs 4-11 and Tables 1-2, with the controls that it lacks."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from skittish._random import Purpose, seed_sequence
from skittish.experiments.papers.report import Report, verdict
from skittish.learning.chaos import chaotic_rewards
from skittish.learning.result import Learned
from skittish.learning.training import learn
from skittish.views import style
from skittish.views.figures import draw_map, draw_route
from skittish.world.fields import FAR, tick_field
from skittish.world.grid import Grid
from skittish.world.moves import Cell

# The paper gives no constants. The cap and the goal's reward are inferred from its tables.
TASK = {"episodes": 200, "gamma": 0.9, "max_steps": 500, "goal_reward": 100.0}
RATES = {"alpha": 0.1, "epsilon": 0.1}
START = (0, 0)
FULL, HALF = 1.0, 0.0  # the values of `bored` that fill the whole table, and half
TARGETS = {1: (5, 1), 2: (2, 4)}  # by table; the paper's (6, 2) and (3, 5) count from 1

# Tables 1 and 2: for each learner and step reward, the accumulated reward and whether the target was reached.
PUBLISHED = {
    ("Q-learning", 0): ((0, "no"), (0, "no")),
    ("Q-learning", -5): ((0, "no"), (-2500, "no")),
    ("SARSA", 0): ((80, "yes"), (0, "no")),
    ("SARSA", -5): ((100, "yes"), (-2500, "no")),
    ("chaos, half table", 0): ((-2680, "no"), (-50.04, "yes")),
    ("chaos, half table", -5): ((-200, "no"), (-65, "yes")),
    ("chaos, full table", 0): ((93.98, "yes"), (-2500, "no")),
    ("chaos, full table", -5): ((89, "yes"), (-8.65, "no")),
}


class Trial(NamedTuple):
    """A map, its goal, and the seed to learn it with."""

    grid: Grid
    goal: Cell
    seed: int

    def learn(self, method: str, **settings: Any) -> Learned:
        given: dict[str, Any] = TASK | ({} if method == "boredom" else RATES) | settings
        return learn(self.grid, START, self.goal, method, seed=self.seed, **given)

    def z(self) -> Any:
        return chaotic_rewards(self.grid.occupancy.size, 4, FULL).reshape(self.grid.height, self.grid.width, 4)

    def shuffled(self) -> Any:
        z = self.z()
        return np.random.default_rng(self.seed).permutation(z.ravel()).reshape(z.shape)

    def flat(self, reward: float) -> Any:
        return np.full(self.grid.occupancy.shape, reward)


Rule = Callable[..., Learned]

LEARNERS: dict[str, Rule] = {
    "Q-learning": lambda trial, **more: trial.learn("q-learning", **more),
    "SARSA": lambda trial, **more: trial.learn("sarsa", **more),
    "chaos, full table": lambda trial, **more: trial.learn("sarsa-chaos", bored=FULL, **more),
    "chaos, half table": lambda trial, **more: trial.learn("sarsa-chaos", bored=HALF, **more),
}
CONTROLS: dict[str, Rule] = {
    "nothing: SARSA with random ties": LEARNERS["SARSA"],
    "chaos, full table": LEARNERS["chaos, full table"],
    "chaos, half table": LEARNERS["chaos, half table"],
    "chaos, switching tables": lambda trial: trial.learn("sarsa-chaos-mix"),
    "the same rewards, shuffled": lambda trial: trial.learn("sarsa", rewards=trial.shuffled()),
    "a constant step cost of 1.26": lambda trial: trial.learn("sarsa", rewards=trial.flat(-1.26)),  # z's mean on 7x7
    "visit counts": lambda trial: trial.learn("sarsa-count"),
    "skittish's boredom learner": lambda trial: trial.learn("boredom"),
}


def reproduce(report: Report, seed: int, runs: int | None) -> None:
    """Fill in the report. `runs` replaces our counts of 400 small maps and 100 larger ones."""
    rng = np.random.default_rng(seed_sequence(seed, Purpose.MAP))
    small, large = ([random_trial(rng, side) for _ in range(runs or count)] for side, count in ((7, 400), (15, 100)))
    report.say(
        "# The boredom paper, run again",
        "Loyola, Kern and Urrea, *Novel Algorithm for Agent Navigation Based on Intrinsic Motivation Due to Boredom* "
        f"(2021). Its text gives neither maps nor constants. Ours are {len(small)} maps of 7x7 and {len(large)} of "
        f"15x15, drawn with seed {seed}, with a sixth of their cells blocked and the goal in the far half; and "
        + ", ".join(f"{name} {value:g}" for name, value in (TASK | RATES).items())
        + ".",
    )
    results = {
        name: [rule(trial, goal_reward=100.0 if "chaos" in name else 0.0) for trial in small]
        for name, rule in LEARNERS.items()
    }
    _learning_curves(report, results)
    _routes_and_tables(report, {name: each[0] for name, each in results.items()})
    _new_targets(report, small)
    _controls(report, small, large)


def random_trial(rng: np.random.Generator, side: int) -> Trial:
    """The goal and both tables' targets are distinct, and can be reached from the corner."""
    while True:
        walls = (rng.permutation(side**2) < side**2 // 6).reshape(side, side)
        grid, (x, y) = Grid(walls, neighbours=4), rng.integers(side, size=2).tolist()
        ticks = tick_field(grid.exits, side, grid.index(START))[grid.check_cells([(x, y), *TARGETS.values()])]
        if x + y >= side and (x, y) not in TARGETS.values() and ticks.max() < FAR:
            return Trial(grid, (x, y), int(rng.integers(2**31)))


def _settling(result: Learned) -> int:
    """The first episode from which ten in a row average at most 1.5 times the steps of the last ten."""
    means = np.convolve(result.curve.steps, np.full(10, 0.1), "valid")
    return int(np.argmax(means <= 1.5 * means[-1]))


def _learning_curves(report: Report, results: dict[str, list[Learned]]) -> None:
    plain = results["Q-learning"] + results["SARSA"]
    largest = max(np.abs(result.q).max() for result in plain)
    arrived = np.mean([result.curve.arrived for result in plain])
    full, half = (np.median(list(map(_settling, results[f"chaos, {part} table"]))) for part in ("full", "half"))
    report.say(
        "## Fig. 4: learning",
        f"{verdict(largest == 0)} A and B: with no reward at all, the largest value in any table is {largest:g}. With "
        f"ties broken at random, the robot still stumbles on the goal in {arrived:.0%} of episodes.",
        f"{verdict(50 <= full <= 90 and half > full)} C and D: the paper has the full table settle at about episode "
        f"70, and the half table later. Our medians are {full:g} and {half:g}.",
    )
    figure, panels = style.new_figure(2, 2, panel=(4.8, 3))
    medians = {}
    for letter, axes, (name, runs) in zip("ABCD", panels.flat, results.items(), strict=True):
        low, medians[name], high = np.percentile([result.curve.returns for result in runs], (25, 50, 75), axis=0)
        axes.plot(medians[name])
        axes.fill_between(range(len(low)), low, high, alpha=0.25)
        axes.set(title=f"{letter}: {name}", xlabel="episode", ylabel="accumulated reward")
    report.figure("fig4", figure, "Fig. 4: the median and quartiles over maps")
    episodes = enumerate(np.transpose(list(medians.values())).tolist())
    report.data("fig4", [{"episode": i, **dict(zip(medians, row, strict=True))} for i, row in episodes])


def _routes_and_tables(report: Report, results: dict[str, Learned]) -> None:
    report.say("## Figs 5-11: one map's routes and Q tables")
    for number, name in ((5, "chaos, full table"), (6, "chaos, half table")):
        result, (figure, axes) = results[name], style.new_figure(panel=(4.4, 4.2))
        draw_map(axes, result.grid)
        draw_route(axes, result.walk(START), result.goal)
        report.figure(f"fig{number}", figure, f"Fig. {number}: the greedy route with {name}")
    figure, axes = style.new_figure(panel=(6.2, 4.2))
    draw_map(axes, result.grid)
    draw_route(axes, result.walk(START), result.goal)
    for (table, target), marker in zip(TARGETS.items(), "XP", strict=True):
        axes.plot(*target, marker, color=style.BOREDOM, markersize=12, label=f"Table {table}'s target")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    report.figure("fig7", figure, "Fig. 7: a trained route, and the new targets")
    for number, name in enumerate(("chaos, half table", "chaos, full table", "Q-learning", "SARSA"), 8):
        figure, axes = style.new_figure(panel=(8, 2.4))
        image = axes.imshow(results[name].q.reshape(-1, 4).T, style.HEAT, aspect="auto")
        figure.colorbar(image, label="Q")
        axes.set(xlabel="state (7y + x)", yticks=range(4), yticklabels=("east", "south", "west", "north"))
        report.figure(f"fig{number}", figure, f"Fig. {number}: the Q table of {name}")


def _new_targets(report: Report, trials: list[Trial]) -> None:
    walks = {
        (name, reward): [LEARNERS[name](trial, rewards=trial.flat(reward)).walk(START) for trial in trials]
        for name, reward in PUBLISHED
    }
    both = zip(walks["chaos, half table", 0], walks["chaos, full table", 0], strict=True)
    walks["chaos, either table", 0] = [half + full for half, full in both]
    report.say(
        "## Tables 1-2: targets that were not trained for",
        "**Cannot be reproduced.** The paper gives one outcome for each row, on maps that it does not list, and totals "
        "that its rewards cannot give: Algorithm 1 adds no chaos when a step pays -5. We give the share of maps on "
        "which the trained greedy route happens to cross the new target.",
    )
    for table, target in TARGETS.items():
        rows = []
        for (name, reward), walked in walks.items():
            total, reached = PUBLISHED[name, reward][table - 1] if (name, reward) in PUBLISHED else (None, None)
            paper = {"paper_reward": total, "paper_reached": reached}
            share = float(np.mean([target in cells for cells in walked]))
            rows.append({"learner": name, "step_reward": reward, **paper, "share_reached": share})
        report.say(f"Table {table}, the target at the paper's ({target[0] + 1}, {target[1] + 1}):")
        report.table(f"table{table}", rows)


def _controls(report: Report, *sizes: list[Trial]) -> None:
    rows: list[dict[str, Any]] = [{"extra_reward": name} for name in CONTROLS]
    figure, panels = style.new_figure(len(sizes), 2, panel=(5, 3), sharey=True)
    for trials, (left, right) in zip(sizes, panels, strict=True):
        size = f"{trials[0].grid.width}x{trials[0].grid.height}"
        steps, share = f"steps_to_first_arrival_{size}", f"share_arriving_{size}"
        for row, rule in zip(rows, CONTROLS.values(), strict=True):
            results = [rule(trial) for trial in trials]
            row[steps] = float(np.median([result.curve.first_arrival or result.updates for result in results]))
            row[share] = float(np.mean([result.route is not None for result in results]))
        for axes, key, label in ((left, steps, "median steps to first arrival"), (right, share, "share arriving")):
            axes.barh(list(CONTROLS)[::-1], [row[key] for row in reversed(rows)])
            axes.set(xlabel=f"{label}, {size}")
    report.say(
        "## Controls: is it the chaos that helps?",
        "The goal pays 100 in every row. Steps are medians, and *arriving* is the share of maps on which the final "
        "greedy route arrives. On a table of 7x7 every value of z is negative, which makes untried moves look better "
        "than tried ones. A constant cost and shuffled rewards do that too, with no oscillator.",
    )
    report.table("controls", rows)
    report.figure("controls", figure, "The oscillator beside its controls")
