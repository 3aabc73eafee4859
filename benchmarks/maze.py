"""The maze game: four moves, corridors one cell wide, every cell a goal, and two ghosts at the robot's speed."""

import functools
import itertools
import math

import numpy as np

import skittish as sk
from benchmarks.timing import duration, print_table
from skittish.world.fields import tick_field

FIRST_SEED = 1_000_000  # the navigator was tuned on other mazes


def main(games: int = 200) -> None:
    rows = []
    entrants = {"skittish": "skittish", "without the search for pincers": NoPincers, "expectimax, depth 3": Expectimax}
    for name, navigator in entrants.items():
        hunted, roamed = (
            [sk.run(maze_game(FIRST_SEED + i, kind), navigator, seed=i) for i in range(games)]
            for kind in (lambda: "ghost", Roamer)
        )
        lost = [f"{np.mean([trace.outcome != 'won' for trace in traces]):.1%}" for traces in (hunted, roamed)]
        ticks = np.median([trace.ticks for trace in hunted if trace.outcome == "won"] or math.nan)
        rows.append((name, *lost, f"{ticks:.0f}", duration(np.concatenate([t.seconds for t in hunted]).mean())))
    headings = "Navigator", "Ghosts that hunt", "Ghosts that turn at random", "Ticks to win", "Mean decision"
    print_table(f"Maze games lost, of {games}", headings, rows)


def maze_game(seed, kind=lambda: "ghost", columns=9, rows=5):
    """A lattice of corridors, from which some links are taken at random, unless that leaves a dead end."""
    rng, free = np.random.default_rng(seed), np.ones((2 * rows - 1, 2 * columns - 1), bool)
    free[1::2, 1::2] = False
    for y, x in rng.permutation(np.argwhere(np.indices(free.shape).sum(axis=0) % 2))[: columns * rows * 2 // 3]:
        free[y, x] = False
        grid = sk.Grid(~free, neighbours=4)
        cells = np.flatnonzero(free)
        joined = tick_field(grid.exits, grid.width, 0)[cells].max() < free.size
        free[y, x] = not joined or np.bitwise_count(grid.exits[cells]).min() < 2
    grid = sk.Grid(~free, neighbours=4)
    ghosts = [sk.Opponent(kind(), (x, 0)) for x in (0, grid.width - 1)]
    goals = [(x, y) for y, x in np.argwhere(free).tolist()]
    return sk.Scenario(grid, (columns // 2 * 2, grid.height - 1), None, ghosts, goals=goals, limit=1000)


def ways_on(options, last):
    """Of a cell's options, itself last, those open to something that neither stands nor turns back."""
    return [cell for cell in options[:-1] if cell != last] or options[:-1]


class NoPincers(sk.Navigator):
    tuning = sk.Navigator.tuning.varied({"pincers.plausible": 1})


class Roamer:
    """Turns at random at each junction."""

    last = None

    def __call__(self, view):
        onward, self.last = ways_on(view.options, self.last), view.position
        return onward[view.rng.integers(len(onward))]


class Expectimax(sk.BaseNavigator):
    """The textbook agent. It knows that ghosts never turn back, and takes their other moves to be equally likely."""

    def __init__(self, grid, goal=None, *, seed=0, depth=3):
        super().__init__(grid, goal, seed=seed)
        self.depth, self.last, self.rng = depth, itertools.repeat(None), np.random.default_rng(seed)
        self.options = functools.cache(grid.options)
        self.ticks = functools.cache(lambda cell: tick_field(grid.exits, grid.width, grid.index(cell)).tolist())

    def decide(self, position, opponents, obstacles):
        goals, index = frozenset(self.goals), self.grid.index

        @functools.cache
        def nearest(cell, eaten):
            return min((self.ticks(cell)[index(goal)] for goal in goals - eaten), default=0)

        @functools.cache
        def after(cell, ghosts, eaten, depth):
            """The expected score once the robot has entered a cell."""
            if any(cell == at for at, _ in ghosts):
                return -500.0
            meal = 10.0 * (cell in goals and cell not in eaten)
            eaten = eaten | {cell} if meal else eaten
            if eaten == goals:
                return 500.0
            turns = list(
                itertools.product(*([(to, at) for to in ways_on(self.options(at), last)] for at, last in ghosts))
            )
            return meal + 0.99 * sum(before(cell, turn, eaten, depth - 1) for turn in turns) / len(turns)

        def before(cell, ghosts, eaten, depth):
            gap = min(self.ticks(cell)[index(at)] for at, _ in ghosts)
            if not gap:
                return -500.0
            if not depth:
                return -nearest(cell, eaten) - 10 / gap
            return max(after(onward, ghosts, eaten, depth) for onward in self.options(cell)) - 1

        ghosts, self.last = tuple(zip(opponents, self.last, strict=False)), opponents
        scores = {
            cell: (after(cell, ghosts, frozenset(), self.depth), self.rng.random()) for cell in self.options(position)
        }
        return sk.Decision(max(scores, key=scores.get))
