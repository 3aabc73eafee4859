"""Search, teams and patrol: how soon cells are seen, beside frontier methods, and what a decision costs."""

import functools
import time
import tracemalloc
from collections import Counter, defaultdict
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np
from scipy import ndimage

import skittish as sk
from benchmarks.timing import best_time, duration, print_table, ratio, real_maps
from skittish.world.fields import FAR, tick_field
from skittish.world.routes import quickest_path

SIGHT = 5
KINDS = ("scatter", "rooms", "maze", "warehouse")
REAL = ("room-32-32-4", "random-32-32-20", "maze-32-32-2", "arena", "den312d")
SEED = 1000  # the planner's constants were chosen on lower seeds


class Frontier(sk.BaseNavigator):
    """Heads for the free cell beside an unknown one that has the least distance / unknown share nearby ** greed."""

    def __init__(self, grid, goal=None, *, greed, **settings):
        super().__init__(grid, goal, **settings)
        self.greed = greed

    def decide(self, position, opponents, obstacles):
        chart, here = self.chart, self.grid.index(position)
        unknown, ticks = chart.occupancy < 0, tick_field(chart.exits, chart.width, here)
        edge = np.flatnonzero(ndimage.binary_dilation(unknown).ravel() & (ticks < FAR))
        share = ndimage.uniform_filter(unknown.astype(float), 2 * SIGHT - 1, mode="constant").ravel()
        return _towards(self, ticks, edge[np.argmin(ticks[edge] / share[edge] ** self.greed)], here)


class Stalest(sk.BaseNavigator):
    """Heads for the nearest of the cells that it has not seen for longest."""

    def __init__(self, grid, goal=None, **settings):
        super().__init__(grid, goal, **settings)
        self.age = np.zeros(grid.exits.size, np.int64)

    def observe(self, free=(), blocked=()):
        self.age += self.grid.free.ravel()
        self.age[self.grid.check_cells(free)] = 0

    def decide(self, position, opponents, obstacles):
        here = self.grid.index(position)
        ticks = tick_field(self.chart.exits, self.chart.width, here)
        return _towards(self, ticks, np.where(self.age == self.age.max(), ticks, FAR).argmin(), here)


def _towards(navigator, ticks, target, here):
    back = quickest_path(navigator.chart.exits, navigator.chart.width, ticks, int(target), here)
    return sk.Decision(navigator.grid.cell_at(back[-2]))


class Tick(NamedTuple):
    positions: list
    seen: np.ndarray  # the flat indices of the free cells in sight
    seconds: float  # CPU time of the observe() and step() that led here


def play(grid, positions, steer):
    """The endless run of a navigator, or of a team."""
    seconds = 0.0
    while True:
        views = [sk.look(grid, position, SIGHT) for position in positions]
        free, blocked = (np.concatenate(cells) for cells in zip(*views, strict=True))
        yield Tick(positions, grid.check_cells(free), seconds)
        began = time.thread_time()
        steer.observe(free=free, blocked=blocked)
        decisions = steer.step(positions) if isinstance(steer, sk.Team) else [steer.step(*positions)]
        seconds = time.thread_time() - began
        positions = [decision.cell for decision in decisions]


def time_to_find(grid, positions, build):
    """The mean tick at which a reachable cell is first seen: the expected time to find a target on any of them."""
    unseen, total = np.isfinite(sk.distance_field(grid, positions[0])).ravel(), 0
    cells = np.count_nonzero(unseen)
    for tick in play(grid, positions, build(sk.Grid.unmapped(grid.width, grid.height), sight=SIGHT)):
        unseen[tick.seen] = False
        if not unseen.any():
            break
        total += np.count_nonzero(unseen)
    return total / cells


def starts(grid, seed, robots=1, together=True):
    """Random free cells, or a random one and those nearest to it."""
    cells = np.random.default_rng(seed).choice(np.flatnonzero(grid.free), robots, replace=False)
    if together:
        cells = np.argsort(sk.distance_field(grid, grid.cell_at(cells[0])), axis=None, kind="stable")[:robots]
    return [grid.cell_at(cell) for cell in cells]


def generated(kind, side, count):
    return [sk.generate_map(kind, side, seed=SEED + i) for i in range(count)]


def search(maps=10):
    groups = {f"{kind} 40x40": generated(kind, 40, maps) for kind in KINDS}
    if folder := real_maps():
        groups["MovingAI"] = 2 * [sk.load_map(folder / "movingai" / f"{name}.map") for name in REAL]
    searchers = [*(functools.partial(Frontier, greed=greed) for greed in (0, 0.5, 1)), sk.Navigator]
    means = {
        name: [
            geometric_mean(time_to_find(grid, starts(grid, SEED + i), build) for i, grid in enumerate(grids))
            for build in searchers
        ]
        for name, grids in groups.items()
    }
    means["all"] = [geometric_mean(column) for column in zip(*means.values(), strict=True)]
    print_table(
        "Ticks to find a target on an unknown map",
        ("maps", "nearest frontier", "by gain 0.5", "by gain 1", "skittish", "to the best"),
        [(name, *(f"{x:.0f}" for x in row), ratio(row[-1], min(row[:-1]))) for name, row in means.items()],
    )


def teams(maps=4):
    def mean(grids, robots, together):
        build = functools.partial(sk.Team, robots=robots)
        games = [(grid, starts(grid, SEED + i, robots, together)) for i, grid in enumerate(grids)]
        return np.mean([time_to_find(*game, build) for game in games])

    means = {
        kind: [mean(generated(kind, 64, maps), *team) for team in ((1, True), (4, True), (4, False))] for kind in KINDS
    }
    means["all"] = np.mean(list(means.values()), axis=0)
    print_table(
        "Ticks to find a target on an unknown 64x64 map",
        ("maps", "one robot", "four, starting together", "four, starting apart"),
        [(name, f"{one:.0f}", *(f"{x:.0f} ({ratio(one, x)})" for x in four)) for name, (one, *four) in means.items()],
    )


def foreseen(path, lead=20):
    """How often a watcher guesses to within SIGHT where the robot will be in `lead` ticks.

    It answers with what most often followed the same place and heading before, and is scored on the second half.
    """
    followed, hits = defaultdict(Counter), []
    for now in range(lead + 1, len(path) - lead):
        followed[path[now - lead - 1], path[now - lead]][path[now]] += 1
        guess = max(after := followed[path[now - 1], path[now]], key=after.get, default=path[now])
        hits.append(np.hypot(*np.subtract(guess, path[now + lead])) <= SIGHT)
    return np.mean(hits[len(hits) // 2 :])


def watch(grid, navigator, ticks):
    """The mean and the longest time for which a cell goes unseen after the first tenth, and `foreseen`."""
    age, path, ages = np.zeros(grid.exits.size), [], []
    for _, tick in zip(range(ticks), play(grid, starts(grid, SEED), navigator), strict=False):
        age += grid.free.ravel()
        age[tick.seen] = 0
        path += tick.positions
        ages.append((age.sum() / np.count_nonzero(grid.free), age.max()))
    mean, longest = np.transpose(ages[ticks // 10 :])
    return mean.mean(), longest.max(), foreseen(path)


def patrol(maps=3, ticks=4000):
    grids = [grid for kind in KINDS for grid in generated(kind, 32, maps)]
    patrols = {name: functools.partial(sk.Navigator, patrol=name) for name in ("steady", "random", "chua")}
    rows = []
    for name, build in ({"stalest cell first": Stalest} | patrols).items():
        runs = [watch(grid, build(grid, sight=SIGHT, seed=i), ticks) for i, grid in enumerate(grids)]
        (mean, longest, guessed), error = np.mean(runs, axis=0), np.std(runs, axis=0, ddof=1) / len(runs) ** 0.5
        rows.append((name, f"{mean:.0f}", f"{longest:.0f}", f"{guessed:.0%} ± {error[2]:.0%}"))
    print_table("Patrol of a known 32x32 map", ("patrol", "mean ticks unseen", "longest", "foreseen"), rows)


def cost(ticks=4000):
    rows = []
    for side in (64, 512, 2048):
        grid, blank = sk.generate_map("scatter", side, seed=SEED), sk.Grid.unmapped(side, side)
        build = functools.partial(sk.Navigator, blank, sight=SIGHT)
        building = best_time(build, 2)
        tracemalloc.start()
        navigator = build()
        size = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        run = play(grid, starts(grid, SEED), navigator)
        seconds = [next(run).seconds for _ in range(ticks)][1:]
        times = map(duration, (np.mean(seconds), np.quantile(seconds, 0.99), max(seconds), building))
        rows.append((f"{side}x{side}", *times, f"{size / 2**20:.1f} MiB"))
    print_table("A searching navigator", ("map", "mean decision", "p99", "worst", "building", "memory"), rows)


def main():
    search()
    teams()
    patrol()
    cost()
