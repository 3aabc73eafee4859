import numpy as np
import pytest

import skittish as sk


class Scripted:
    """Walks east along its row, with decisions that a test can work out by hand."""

    def __init__(self, grid, goal, seed, sight=None):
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
