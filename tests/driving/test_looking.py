"""A lidar that does not see all round, in the simulator."""

import math

import numpy as np
import pytest

import skittish as sk
from skittish.driving.looking import Looking
from skittish.driving.perception.settings import LidarSettings

HALL = sk.Grid(np.zeros((12, 16), bool), resolution=0.5)


@pytest.mark.parametrize(("view", "heading"), [(1.0, 1.6), (4.7, math.pi), (math.tau, math.pi)])
def test_a_holonomic_base_turns_only_if_it_would_else_slide_blind_into_clutter(view, heading):
    rules = {"lidar": sk.Lidar(120, 4, view), "clutter": [((3.5, 2), (4, 4))], "period": 0.2}
    trace = sk.run(sk.DriveScenario(HALL, (1, 3, heading), (7, 3), chassis=sk.Chassis(holonomic=True), **rules))
    assert trace.outcome == "won"
    assert any(command.turn for [command] in trace.decisions) == (view < math.tau)


def test_with_no_route_it_looks_round_and_finds_that_the_door_has_opened():
    walls = np.zeros((60, 80), bool)
    walls[:25, 40] = walls[35:, 40] = True
    grid, rules = sk.Grid(walls, resolution=0.1), {"lidar": sk.Lidar(60, 6, 1.0), "period": 0.2}
    shut = sk.DriveScenario(grid, (2, 3), (6, 3), clutter=[((4, 2.5), (4.1, 3.5))], limit=2, **rules)
    driver = sk.Driver(grid, (6, 3), period=0.2)
    assert sk.run(shut, lambda *_, **__: driver).outcome == "no-route"
    assert (
        sk.run(sk.DriveScenario(grid, (2, 3, 2.0), (6, 3), limit=30, **rules), lambda *_, **__: driver).outcome == "won"
    )


def test_a_look_round_is_a_pause_and_then_one_full_turn():
    looking = Looking(sk.Chassis(), LidarSettings(pause=3.0, dwell=2.0))
    looking.note(sk.Scan(np.ones(100), -0.495, 0.01, 5.0, mount=(0.0, 0.0, math.pi / 2)))
    assert looking.gaze == pytest.approx(1j)
    rates = np.array([looking.spin(50 + step / 100, True) for step in range(1800)])
    assert not rates[:300].any()
    assert (rates.max(), rates.sum() / 100) == pytest.approx((0.5, math.tau), abs=0.01)
    assert (looking.spin(68.0, False), looking.spin(69.0, True)) == (0, 0)


def test_two_lidars_that_take_turns_have_no_blind_side():
    looking = Looking(sk.Chassis(), LidarSettings())
    for yaw in 0.0, math.pi:
        looking.note(sk.Scan(np.ones(100), -2.0, 0.04, 5.0, mount=(0.0, 0.0, yaw)))
    assert not looking.gaze
