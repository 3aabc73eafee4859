import functools

import numpy as np
import pytest

import skittish as sk
from skittish.driving.records import Command, Mover


class Scripted:
    """Walks east along its row, with decisions that a test can work out by hand."""

    def __init__(self, grid, goal, seed, sight=None, reach=0):
        self.goal = goal

    def observe(self, free, blocked):
        pass

    def step(self, position, opponents, obstacles=()):
        x, y = position
        return sk.Decision(
            (x + 1, y),
            danger=x / 20,
            mode="lure" if x < 5 else "race",
            route=np.array([(ahead, y) for ahead in range(x + 1, self.goal[0] + 1)]),
            arrival=0.75,
            beliefs=tuple(sk.Belief(cell, "lurker", 0.25, 0.5) for cell in opponents),
            boredom=0.1,
        )


@pytest.fixture(scope="session")
def play():
    """Plays 19 ticks from (0, 1) to (19, 1), above a wall that runs from (4, 4) to (15, 4)."""
    walls = np.zeros((8, 20))
    walls[4, 4:16] = 1

    def play(**changes):
        game = {"grid": sk.Grid(walls), "start": (0, 1), "goal": (19, 1), "opponents": [sk.Opponent("still", (10, 6))]}
        return sk.run(sk.Scenario(**game | changes), Scripted)

    return play


class Straight:
    """Drives ahead at 1 m/s. It takes whatever is within 0.35 m in radius for a hunter that is going north."""

    def __init__(self, grid, goal, chassis, period, seed):
        self.goal = goal

    def step(self, now, pose, opponents, scan):
        times = np.array([0.5, 1.0, 1.5])
        movers = [
            Mover(at, (0, 1), radius, 0.9 * (radius < 0.35), at + np.outer(times, (0, 1)), 0.2 * times, times, i, 0.0)
            for i, (at, radius, *_) in enumerate(opponents)
        ]
        return Command(1.0, 0.0, 0.0, np.array([pose[:2], self.goal]), now / 10, "travel", movers)


@pytest.fixture(scope="session")
def drive():
    """Drives east from (-4, 5) to (4, 5) m, on a floor from (-5, 3) to (5, 7) with a wall along x = 0 below y = 4.

    `turned` lays the same floor out on a grid whose rows run north.
    """
    walls = np.zeros((40, 100))
    walls[30:, 49:51] = 1
    grids = (
        sk.Grid(walls, resolution=0.1, origin=(-5, 3, 0)),
        sk.Grid(np.rot90(walls, -1), resolution=0.1, origin=(5, 3, np.pi / 2)),
    )

    @functools.cache
    def drive(turned=False, **changes):
        game = {
            "grid": grids[turned],
            "start": (-4, 5),
            "goal": (4, 5),
            "movers": [sk.Actor("still", (-2, 3.6), radius=0.5), sk.Actor("chaser", (2, 5.7), 0.0, 0.3)],
            "chassis": sk.Chassis(radius=0.2, max_speed=1.0),
            "tracker": sk.Tracker(noise=0),
            "clutter": [((-3.5, 6), (-2.5, 6.5))],
        }
        return sk.run(sk.DriveScenario(**game | changes), Straight)

    return drive
