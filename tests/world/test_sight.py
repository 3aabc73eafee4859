import math
from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import skittish as sk


def between(viewer, target):
    """The cells strictly between two, by exact arithmetic."""
    steps = max(abs(a - b) for a, b in zip(viewer, target, strict=True))
    for step in range(1, steps):
        yield [math.floor(a + Fraction((b - a) * step, steps) + 0.5) for a, b in zip(viewer, target, strict=True)]


def test_a_wall_is_seen_and_hides_what_is_behind_it():
    view = sk.look(sk.Grid([[0, 0, 1, 0, 0]]), (0, 0), sight=9)
    assert (view.free.tolist(), view.blocked.tolist()) == ([[0, 0], [1, 0]], [[2, 0]])


def test_the_eight_neighbours_are_always_seen():
    assert len(sk.look(sk.Grid(np.ones((5, 5))), (2, 2), sight=1).blocked) == 9


@given(st.integers(0, 2**32), st.integers(2, 8) | st.just(10**12))
def test_sight_is_mutual_and_matches_exact_lines(seed, sight):
    rng = np.random.default_rng(seed)
    grid = sk.Grid(rng.random(rng.integers(1, 12, 2)) < 0.2)
    viewer = int(rng.integers(grid.width)), int(rng.integers(grid.height))
    seen = {(x, y) for cells in sk.look(grid, viewer, sight) for x, y in cells.tolist()}
    for target in np.ndindex(grid.width, grid.height):
        clear = all(grid.free[y, x] for x, y in between(viewer, target))
        assert sk.line_of_sight(grid, viewer, target) == sk.line_of_sight(grid, target, viewer) == clear
        assert (target in seen) == (clear and math.dist(viewer, target) <= sight)
