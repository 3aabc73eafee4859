import numba
import numpy as np
import pytest

import skittish as sk
from skittish._jit import _OPTIONS
from skittish.dynamics import distances
from skittish.world.fields import tick_field
from skittish.world.moves import offset


@pytest.fixture(scope="module")
def ask():
    @numba.njit(**_OPTIONS)
    def ask(cache, cell, target):
        return distances.ticks_between(cache, cell, target), distances.move_toward(cache, cell, target)

    return ask


@pytest.mark.parametrize("size", [20, 100], ids=["whole pages", "partial pages"])
@pytest.mark.parametrize("memory", [1, 2**27], ids=["two pages", "room for all"])
def test_it_agrees_with_a_fresh_flood_in_any_order(ask, monkeypatch, size, memory):
    monkeypatch.setattr(distances, "_MEMORY", memory)
    rng = np.random.default_rng(size)
    grid = sk.Grid(rng.random((size, size)) < 0.3)
    cache = distances.new_cache(grid.exits, size, None, np.zeros(size * size, np.int32))
    cells = np.flatnonzero(grid.free)
    for cell, target in zip(rng.choice(cells, 300), rng.choice(rng.choice(cells, 5), 300), strict=True):
        truth = np.minimum(tick_field(grid.exits, size, target), distances.OUT_OF_REACH)
        ticks, move = ask(cache, cell, target)
        assert ticks == truth[cell]
        if 0 < ticks < distances.OUT_OF_REACH:
            assert truth[cell + offset(move, size)] == ticks - 1
