import numpy as np
import pytest

import skittish as sk


@pytest.fixture(scope="session")
def hall():
    """10 m by 6 m, and empty."""
    return sk.Grid(np.zeros((60, 100)), resolution=0.1)


@pytest.fixture(scope="session")
def rooms():
    """The same, split by a wall from x = 5 to 5.1 m, with a door from y = 4 to 5 m."""
    walls = np.zeros((60, 100), bool)
    walls[:10, 50] = walls[20:, 50] = True
    return sk.Grid(walls, resolution=0.1)


@pytest.fixture(scope="session")
def holding():
    """Plays a game in which the robot holds one velocity."""

    def play(scenario, velocity=(0, 0, 0), seed=0):
        class Steady:
            def __init__(self, *_, **__): ...

            def step(self, now, pose, opponents, scan):
                return velocity

        return sk.run(scenario, Steady, seed=seed)

    return play
