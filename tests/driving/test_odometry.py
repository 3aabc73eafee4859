import cmath
import math

import numpy as np
import pytest

from skittish.driving.odometry import Odometry
from skittish.driving.settings import OdometrySettings


def weave(odometry, lag, gaps, noise=0.0, error=lambda now: 0j, smooth=False):
    """Command a slalom to a base that obeys `lag` late. Returns the jumps by their times, and the pose at any time."""
    times, rng, jumps = np.cumsum([0, *gaps]), np.random.default_rng(0), {}
    commands = np.column_stack((0.5 + 0.3 * np.sin(times), 0 * times, np.sin(2 * times)))
    clock = np.arange(0, times[-1] + 1, 0.001)
    sent = np.searchsorted(times, clock - lag + 1e-6) - 1
    forward, _, turn = np.where(sent >= 0, commands[sent].T, 0)
    headings = np.cumsum(turn) * 0.001
    places = np.cumsum(forward * np.exp(1j * headings)) * 0.001

    def pose_at(now, offset=0j):
        at = places[round(now * 1000)] + offset
        return float(at.real), float(at.imag), float(headings[round(now * 1000)])

    for now, command in zip(times.tolist(), commands.tolist(), strict=True):
        pose = pose_at(now, error(now) + complex(*rng.normal(0, noise, 2)))
        if jump := odometry.measure(now, pose, pose_at(now) if smooth else None):
            jumps[round(now, 3)] = jump
        odometry.command(now, tuple(command))
    return jumps, pose_at


@pytest.fixture
def odometry():
    return Odometry(0.1, 0.5, OdometrySettings())


@pytest.mark.parametrize("lag", [0, 0.1, 0.25, 0.5])
@pytest.mark.parametrize("gaps", [[0.1] * 50, [0.05, 0.2, 0.1, 0.15] * 10])
def test_it_finds_the_lag_and_foresees_the_pose(odometry, lag, gaps):
    jumps, pose_at = weave(odometry, lag, gaps, noise=0.005)
    assert not jumps
    assert odometry.lag == pytest.approx(lag, abs=0.026)
    assert odometry.pose_at(5 + lag) == pytest.approx(pose_at(5 + lag), abs=0.03)


def test_a_jump_is_not_taken_for_motion(odometry):
    jumps, _ = weave(odometry, 0.2, [0.1] * 40, error=lambda now: 0.3j * (now > 2.05))
    assert list(jumps) == [2.1]
    assert jumps[2.1].offset == pytest.approx(0.3j, abs=0.01)
    assert cmath.phase(jumps[2.1].turn) == pytest.approx(0, abs=0.01)
    assert odometry.lag == pytest.approx(0.2)


def test_a_base_that_is_held_still_whatever_it_is_told_makes_no_jumps(odometry):
    for step in range(30):
        assert odometry.measure(step / 10, (1.0, 2.0, 0.0), None) is None
        odometry.command(step / 10, (1.0, 0.0, 1.5))


def test_with_odometry_the_least_jump_shows(odometry):
    jumps, _ = weave(odometry, 0.0, [0.1] * 40, error=lambda now: 0.01 * (now > 2.05), smooth=True)
    assert list(jumps) == [2.1]
    assert jumps[2.1].offset == pytest.approx(0.01)


def test_a_heading_that_wraps_round_is_no_jump(odometry):
    for step in range(60):
        assert odometry.measure(step / 10, (0.0, 0.0, math.remainder(step / 10, math.tau)), None) is None
        odometry.command(step / 10, (0.0, 0.0, 1.0))
