"""Maps to train on: the generated kinds, and three more with rubble, large blocks and narrow doors."""

import numpy as np

import skittish as sk
from skittish.world.fields import FAR, largest_region
from skittish.world.generators import GENERATORS
from skittish.world.moves import find_exits


def draw_map(rng):
    width, height = rng.integers(16, 72 if rng.random() < 0.1 else 44, 2).tolist()
    kind = rng.choice([*GENERATORS, _rubble, _blocks, _cells])
    if kind in GENERATORS:
        walls = ~sk.generate_map(kind, width, height, seed=int(rng.integers(2**31))).free
    else:
        kind(walls := np.zeros((height, width), np.bool_), rng)
    _, ticks = largest_region(find_exits(~walls, 4).ravel(), width, rng)
    grid = sk.Grid(ticks.reshape(walls.shape) == FAR, neighbours=4 if rng.random() < 0.08 else 8)
    return grid if np.count_nonzero(grid.free) >= 100 else draw_map(rng)


def _rubble(walls, rng):
    walls[:] = rng.random(walls.shape) < rng.uniform(0, 0.22)


def _blocks(walls, rng):
    share, longest = rng.uniform(0.05, 0.35), rng.integers(3, 12)
    while walls.mean() < share:
        (top, left), (height, width) = rng.integers(walls.shape), rng.integers(1, longest, 2)
        walls[top : top + height, left : left + width] = True


def _cells(walls, rng):
    pitch, widest, doors = rng.integers(4, 11), rng.integers(1, 3), rng.uniform(0.7, 1)
    walls[pitch - 1 :: pitch] = walls[:, pitch - 1 :: pitch] = True
    for wall in (*walls[pitch - 1 :: pitch], *walls.T[pitch - 1 :: pitch]):
        for corner in range(0, len(wall), pitch):
            if rng.random() < doors:
                wall[corner : corner + pitch - 1][rng.integers(pitch - 1) :][: 1 + rng.integers(widest)] = False
