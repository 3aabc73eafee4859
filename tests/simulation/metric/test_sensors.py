import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skittish as sk

EXACT = sk.Tracker(noise=0)


def reading(*scenario, **rules):
    return sk.DriveSimulator(sk.DriveScenario(*scenario, **rules)).sense()


@given(st.integers(0, 2**32), st.floats(-3, 3), st.floats(-3, 3))
def test_ranges_are_those_to_the_nearest_of_all_boxes(seed, yaw, heading):
    rng = np.random.default_rng(seed)
    walls, at = rng.random((15, 15)) < 0.1, 7.2 + 0.6 * rng.random(2)
    walls[7, 7] = False
    grid = sk.Grid(walls[::-1], resolution=0.2, origin=(1, -2, yaw))
    start = 1 - 2j + 0.2 * complex(*at) * np.exp(1j * yaw)
    rules = {"chassis": sk.Chassis(radius=0.03), "lidar": sk.Lidar(beams=50, noise=0)}
    scan = reading(grid, (start.real, start.imag, heading + 1e-3), **rules).scan
    angles = heading + 1e-3 - yaw + scan.angle_min + scan.angle_increment * np.arange(50)
    corners = np.argwhere(np.pad(walls, 1, constant_values=True))[:, ::-1] - 1 - at
    slabs = np.sort([(corners + side) / np.c_[np.cos(angles), np.sin(angles)][:, None] for side in (0, 1)], axis=0)
    enter, leave = slabs[0].max(axis=-1), slabs[1].min(axis=-1)
    expected = np.where((enter > 0) & (enter <= leave), enter, np.inf).min(axis=1)
    np.testing.assert_allclose(scan.ranges, 0.2 * expected, atol=1e-5)


def test_a_lidar_meets_movers_teammates_and_clutter_within_its_range(hall):
    scan = reading(
        hall,
        (4, 3),
        movers=[sk.Actor("still", (2, 3), radius=0.3)],
        teammates=[(4, 4)],
        clutter=[((3, 0), (5, 1.5))],
        lidar=sk.Lidar(beams=4, range=5, noise=0),
    ).scan
    assert scan.ranges == pytest.approx([1.7, 1.5, math.inf, 0.8])  # behind, right, ahead and left


def test_noise_has_the_size_that_is_asked_for(hall):
    rules = {"lidar": sk.Lidar(beams=1, noise=0.03), "tracker": sk.Tracker(noise=0.05, dropout=0.25), "pose_noise": 0.1}
    world = sk.DriveSimulator(sk.DriveScenario(hall, (5, 3), movers=[sk.Actor("still", (2, 3))], limit=200, **rules))
    readings = [world.step((0, 0, 0)) or world.sense() for _ in range(1500)]
    seen = [each.at[0] for told in readings for each in told.opponents]
    samples = [told.scan.ranges[0] for told in readings], seen, [told.pose[1] for told in readings]
    assert list(map(np.mean, samples)) == pytest.approx([5, 2, 3], abs=0.01)
    assert [*map(np.std, samples), len(seen)] == pytest.approx([0.03, 0.05, 0.1, 1125], rel=0.07)


@pytest.mark.parametrize(
    ("tracker", "seen"),
    [
        (EXACT, [(2, 1), (7, 4.5)]),
        (EXACT._replace(range=3.6), [(2, 1)]),
        (EXACT._replace(through_walls=True), [(2, 1), (7, 1), (7, 4.5)]),
        (None, []),
    ],
)
def test_a_tracker_tells_only_where_those_in_sight_are(rooms, tracker, seen):
    movers = [sk.Actor("chaser", at) for at in ((7, 4.5), (7, 1), (2, 1))]
    told = reading(rooms, (2, 4.5), movers=movers, tracker=tracker).opponents
    assert told == [(at, 0.25, None, None, None) for at in seen]


def test_a_lagging_sensor_tells_of_the_past(hall):
    mover = sk.Actor("recorded", track=[(0, 4, 3), (4, 8, 3)])
    sensors = {"lidar": sk.Lidar(beams=1, noise=0, lag=0.15), "tracker": EXACT._replace(lag=0.3)}
    world = sk.DriveSimulator(sk.DriveScenario(hall, (1, 3), movers=[mover], **sensors))
    for _ in range(10):
        world.step((0, 0, 0))
    told = world.sense()
    assert (told.now, told.scan_time, told.opponents_time) == (1, 0.8, 0.7)
    assert (told.scan.ranges[0], told.opponents[0].at[0]) == pytest.approx((3.55, 4.7))
