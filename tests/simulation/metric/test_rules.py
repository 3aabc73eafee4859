"""How robots move in metres, and what ends a game."""

import math
from dataclasses import replace

import numpy as np
import pytest

import skittish as sk

AHEAD = (9, 0, 0)


def test_the_base_keeps_to_its_limits(hall):
    world = sk.DriveSimulator(sk.DriveScenario(hall, (5, 3)))
    held = [(world.step((9, 9, -9)), *world.velocities[0])[1:] for _ in range(6)]
    np.testing.assert_allclose(held, [(0.1 * n, 0, -0.3 * n) for n in (1, 2, 3, 4, 5, 5)])


@pytest.mark.parametrize(
    ("chassis", "velocity", "end"),
    [
        (sk.Chassis(), (-1, 1, 0), (5, 3)),
        (sk.Chassis(max_reverse_speed=0.1), (-1, 0, 0), (5, 2.8)),
        (sk.Chassis(holonomic=True), (0, 0.1, 0), (4.8, 3)),
    ],
)
def test_only_some_bases_reverse_or_slide(hall, holding, chassis, velocity, end):
    trace = holding(sk.DriveScenario(hall, (5, 3, math.pi / 2), chassis=chassis, limit=2), velocity)
    assert trace.path[-1] == pytest.approx(end)


def test_reaching_the_goal_wins(hall, holding):
    trace = holding(sk.DriveScenario(hall, (1, 3), (3.02, 3)), AHEAD)  # 0.15 m while it speeds up, then 0.05 m a step
    assert (trace.outcome, trace.duration, trace.distance, trace.closest) == ("won", 4, pytest.approx(1.9), math.inf)


def test_a_goal_may_have_a_heading(hall, holding):
    assert holding(sk.DriveScenario(hall, (1, 3), (1, 3, 1)), (0, 0, 0.1)).duration in (7.5, 7.6)


def test_the_limit_ends_a_game(hall, holding):
    traces = [holding(sk.DriveScenario(hall, (1, 3), goal, limit=0.5)) for goal in ((9, 3), None)]
    assert [(trace.outcome, trace.ticks) for trace in traces] == [("late", 5), ("won", 5)]


@pytest.mark.parametrize(("rules", "wall"), [({}, 5), ({"clutter": [((3, 0), (3.2, 6))]}, 3)])
def test_touching_a_wall_or_clutter_loses(rooms, holding, rules, wall):
    trace = holding(sk.DriveScenario(rooms, (1.02, 2), **rules), AHEAD)
    assert (trace.outcome, trace.path[-1][0]) == ("crashed", pytest.approx(wall - 0.18))


def test_nothing_tunnels_through_a_wall_or_a_body(rooms, holding):
    rocket = sk.Chassis(radius=0.03, max_speed=50, max_acceleration=1e3)
    assert holding(sk.DriveScenario(rooms, (2, 2), chassis=rocket, limit=0.1), (50, 0, 0)).outcome == "crashed"
    bullet = sk.Actor("recorded", track=[(0, 2, 0.5), (0.1, 2, 5.5)])
    assert holding(sk.DriveScenario(rooms, (2, 2), movers=[bullet], limit=1)).outcome == "caught"


@pytest.mark.parametrize(("aside", "outcome"), [(0.51, "won"), (0.49, "caught")])
def test_the_closest_approach_is_between_bodies(hall, holding, aside, outcome):
    trace = holding(sk.DriveScenario(hall, (1, 3), (4, 3), [sk.Actor("still", (2.52, 3 + aside), radius=0.3)]), AHEAD)
    assert trace.outcome == outcome
    assert trace.closest == pytest.approx(0.01) if outcome == "won" else trace.closest <= 0


def test_robots_that_meet_crash(hall, holding):
    trace = holding(sk.DriveScenario(hall, (1, 3), teammates=[(3, 3, math.pi)]), AHEAD)
    assert (trace.outcome, trace.robots[-1, 1, 0] - trace.robots[-1, 0, 0]) == (
        "crashed",
        pytest.approx(0.35, abs=0.06),
    )


@pytest.mark.parametrize(("radius", "outcome"), [(0.48, None), (0.55, "no-route")])
def test_a_door_may_be_too_narrow(rooms, radius, outcome):
    assert sk.DriveSimulator(sk.DriveScenario(rooms, (1, 1), (9, 1), chassis=sk.Chassis(radius))).outcome == outcome


@pytest.mark.parametrize("command", [(math.nan, 0, 0), (1, 0), None, "fast"])
def test_a_bad_command_is_refused_and_changes_nothing(hall, command):
    world = sk.DriveSimulator(sk.DriveScenario(hall, (1, 3)))
    with pytest.raises(sk.SkittishError, match=r"must be \(forward, left, turn\)"):
        world.step(command)
    assert world.tick == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"start": (4.9, 2)}, r"start \(4.9, 2\) m is only 0.10 m from a wall.*nearest place that fits is \(4.7, 2\)"),
        ({"goal": (5.08, 2)}, r"goal \(5.08, 2\) m is inside a wall; the nearest place that fits is \(5.4, 2\)"),
        ({"goal": (4.77, 2)}, r"only 0.23 m from a wall.*its margin of 0.05 m; the nearest place that fits"),
        ({"goal": (12, 2)}, r"off the map.*the nearest place that fits is \(9.7, 2\)"),
        ({"chassis": sk.Chassis(radius=4)}, "nowhere on this map is wide enough"),
        ({"start": (1, math.nan)}, r"start must be \(x, y\) in metres"),
        ({"teammates": [(1.3, 1)]}, "overlap"),
        ({"mapped": False, "lidar": None}, "needs a lidar"),
        ({"lidar": sk.Lidar(field_of_view=270)}, "in radians"),
        ({"movers": [sk.Actor("persn")]}, "did you mean 'person'"),
        ({"movers": [sk.Actor("person", (1.4, 1))]}, "overlaps the robot"),
        ({"movers": [sk.Actor("chaser", waypoints=[(2, 2)])]}, "has waypoints"),
        ({"movers": [sk.Actor("recorded", track=[(1, 2, 2), (1, 3, 3)])]}, "each later than the last"),
        ({"movers": [sk.Actor("person", count=2000), sk.Actor("person", count=49)]}, "at most 2048"),
        ({"movers": [sk.Opponent("chaser", (2, 2))]}, "must be something like Actor"),
        ({"grid": sk.Grid(np.zeros((500, 500)))}, "spans 500 x 500 m, over the simulator's limit"),
    ],
)
def test_a_scenario_that_makes_no_sense_is_refused(rooms, change, message):
    with pytest.raises(sk.SkittishError, match=message):
        replace(sk.DriveScenario(rooms, (1, 1)), **change)
