import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skittish.driving.safety import Leeway, safest
from skittish.dynamics.chassis import Chassis
from skittish.world.raster import Raster

WALL = Raster(np.tile(np.arange(40, -1, -1, dtype=np.float32) / 10, (2, 1)), 0j, 0.1 + 0j)  # at x = 4
BASE = Chassis(radius=0.2, max_speed=1.0, max_acceleration=1.0)


def answer(x, velocity, wanted, heading=0.0, chassis=BASE):
    return safest(WALL, 0.225, chassis, (x, 0.0, heading), velocity, wanted, 0.1, 0.5)


def test_in_the_open_only_the_acceleration_limits_apply():
    assert answer(0.0, (0.5, 0.0, 0.0), (1.0, 0.0, 1.0)) == pytest.approx((0.6, 0, 0.3))


def test_it_slows_just_where_holding_and_braking_would_no_longer_fit():
    # At 1 m/s that is 0.5 m held and 0.5 m of braking, and then 0.225 m of clearance.
    assert answer(2.77, (1.0, 0.0, 0.0), (1.0, 0.0, 0.0)) == (1, 0, 0)
    assert answer(2.82, (1.0, 0.0, 0.0), (1.0, 0.0, 0.0))[0] < 1


def test_with_no_way_out_it_brakes_along_its_arc():
    assert answer(3.7, (1.0, 0.0, 0.5), (1.0, 0.0, 0.0)) == pytest.approx((0.9, 0, 0.45))


@pytest.mark.parametrize("wanted", [(math.nan, 0.0, 0.0), (1.0, 0.0, math.nan)])
def test_a_velocity_that_is_not_a_number_is_never_sent(wanted):
    assert answer(0.0, (1.0, 0.0, 0.5), wanted) == pytest.approx((0.9, 0, 0.45))


@given(holonomic=st.booleans(), seed=st.integers(0, 1000))
def test_whatever_is_wanted_and_however_late_a_step_the_wall_is_never_touched(holonomic, seed):
    rng, chassis = np.random.default_rng(seed), BASE._replace(holonomic=holonomic)
    x, heading, velocity, seconds = 2.5, rng.uniform(-1, 1), (0.0, 0.0, 0.0), 0.1
    for _ in range(60):
        wanted = (0.8, rng.uniform(-0.6, 0.6), 0.0) if holonomic else (1.0, 0.0, rng.uniform(-0.5, 0.5) - heading)
        velocity = safest(WALL, 0.225, chassis, (x, 0.0, heading), velocity, wanted, seconds, 0.5)
        seconds = float(rng.choice([0.1, 0.1, 0.5]))
        for _ in range(10):
            heading += velocity[2] * seconds / 10
            x += (velocity[0] * math.cos(heading) - velocity[1] * math.sin(heading)) * seconds / 10
            assert x < 4 - chassis.radius


def test_leeway_in_a_tight_place_only_grows():
    leeway = Leeway(BASE)
    leasts = [leeway.least(room, 1.0) for room in (0.15, 0.145, 0.14, 0.18, 0.17, 0.21, 0.5)]
    assert leasts == pytest.approx([0.135, 0.135, 0.135, 0.165, 0.165, 0.2, 0.225], abs=1e-5)
