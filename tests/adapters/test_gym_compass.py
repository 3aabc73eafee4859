import numba
import numpy as np
import pytest

import skittish as sk
from skittish._jit import _OPTIONS
from skittish.dynamics.distances import OUT_OF_REACH, is_within, move_toward, quickest_moves, ticks_between
from skittish.world.fields import downhill, tick_field
from skittish.world.moves import STAY, follow

pytest.importorskip("gymnasium")
from skittish.adapters.gym.compass import Compass, fill_planes, new_bits, new_table, words_across


@numba.njit(**_OPTIONS)
def ask(compass, cell, target):
    near = is_within(compass, cell, target, 6.5)
    return (
        ticks_between(compass, cell, target),
        near,
        move_toward(compass, cell, target),
        quickest_moves(compass, cell, target),
    )


@pytest.mark.parametrize("listed", [False, True], ids=["waves", "table"])
@pytest.mark.parametrize("neighbours", [4, 8])
@pytest.mark.parametrize("shape", [(1, 9), (9, 1), (16, 16), (7, 63), (7, 64), (7, 65), (9, 128), (5, 700), (700, 5)])
def test_it_agrees_with_a_plain_flood(shape, neighbours, listed):
    (height, width), rng = shape, np.random.default_rng(shape)
    grid = sk.Grid(rng.random(shape) < (0.05 if 700 in shape else 0.25), neighbours=neighbours)
    exits, planes, waves = grid.exits, *(new_bits(count, width=width, height=height) for count in (3, 2))
    fill_planes(exits, width, words_across(width), planes)
    no_goal = -1, 0, 0, np.zeros(len(exits), np.int32), exits
    table = new_table(exits, width, listed)
    compass = Compass(exits, width, *no_goal, planes, words_across(width), neighbours == 8, waves, table)
    for cell, target in rng.choice(np.flatnonzero(grid.free), (40, 2)).tolist():
        ticks = tick_field(exits, width, target)
        nearer = sum(1 << move for move in range(STAY) if ticks[follow(cell, exits[cell], move, width)] < ticks[cell])
        move = downhill(exits, width, ticks, cell, *grid.cell_at(target))
        assert ask(compass, cell, target) == (min(ticks[cell], OUT_OF_REACH), ticks[cell] <= 6, move, nearer)
    assert not waves.any()
