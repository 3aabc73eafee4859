import cmath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skittish as sk
from skittish.world.clearance import clearance
from skittish.world.raster import interpolate


def test_clearance_and_its_gradient_beside_a_block(drawn):
    room = clearance(drawn(".....", ".....", "..#..", ".....", "....."))
    assert interpolate(room, 2.5 + 1.72j) == pytest.approx((0.28, -1j), abs=1e-4)
    assert interpolate(room, 3.3 + 3.4j)[0] == pytest.approx(0.5, abs=1e-4)
    assert [interpolate(room, at)[0] for at in (2.5 + 2.5j, -3 + 1j)] == [0, 0]


@given(st.integers(0, 99), st.floats(-3, 3))
def test_clearance_is_the_distance_to_the_nearest_square_in_any_frame(seed, yaw):
    rng = np.random.default_rng(seed)
    walls, point = rng.random((8, 9)) < 0.1, rng.uniform(0, 1.6, 2)
    grid = sk.Grid(walls[::-1], resolution=0.2, origin=(5, -7, yaw))
    centres = (np.argwhere(np.pad(walls, 1, constant_values=True))[:, ::-1] - 0.5) * 0.2
    exact = np.hypot(*(abs(centres - point) - 0.1).clip(0).T).min()
    at = 5 - 7j + complex(*point) * cmath.rect(1, yaw)
    assert interpolate(clearance(grid), at)[0] == pytest.approx(exact, abs=0.03)
