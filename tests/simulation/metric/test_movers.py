import math

import numpy as np
import pytest
from scipy.spatial import KDTree

import skittish as sk
from skittish.dynamics.metric.bodies import KINDS


def nearest(trace, place, mover=0):
    return np.hypot(*(trace.hazards[:, mover] - place).T).min()


def test_every_kind_keeps_off_walls_and_to_its_speed(holding):
    grid = sk.generate_map("rooms", 24, seed=1).replace(resolution=0.5, origin=(3, -2, 0.7))
    game = sk.deal(grid, chassis=sk.Chassis(), opponents=0, limit=1)
    solid = np.pad(~grid.free[::-1], 1, constant_values=True).repeat(10, axis=0).repeat(10, axis=1)
    walls = KDTree(np.argwhere(solid)[:, ::-1] * 0.05 - 0.475)  # in the grid's own frame
    movers = [sk.Actor(kind, count=2) for kind in KINDS if kind != "recorded"]
    trace = holding(sk.DriveScenario(grid, game.start, game.goal, movers, limit=30))
    places = (trace.hazards @ [1, 1j] - (3 - 2j)) * np.exp(-0.7j)
    assert trace.ticks > 50
    assert (walls.query(np.stack([places.real, places.imag], axis=-1))[0] >= 0.9 * np.array(trace.radii)).all()
    assert (np.abs(np.diff(places, axis=0)) <= 0.1 * np.array(trace.speeds) + 1e-9).all()


@pytest.mark.parametrize("kind", ["chaser", "erratic", "interceptor"])
def test_a_hunter_comes_through_the_door(rooms, holding, kind):
    trace = holding(sk.DriveScenario(rooms, (3, 1), movers=[sk.Actor(kind, (7, 1), 1.0)]))
    assert trace.outcome == "caught"
    assert 7 < trace.duration < (20 if kind == "erratic" else 9)  # the way round is 7.4 m


def test_an_interceptor_aims_ahead_of_a_chaser(hall, holding):
    games = (sk.DriveScenario(hall, (1, 1), movers=[sk.Actor(kind, (3, 5), 0.6)]) for kind in ("interceptor", "chaser"))
    ahead, behind = (holding(game, (0.5, 0, 0)) for game in games)
    assert ahead.outcome == "caught"
    assert ahead.duration < behind.duration - 1


@pytest.mark.parametrize(("start", "outcome"), [((1, 3), "late"), ((7, 3), "caught")])
def test_a_guard_waits_by_the_goal_for_whoever_comes(hall, holding, start, outcome):
    trace = holding(sk.DriveScenario(hall, start, (9, 3), [sk.Actor("guard", (9, 5.5), 1.0)], limit=10))
    assert trace.outcome == outcome
    assert outcome == "caught" or math.dist(trace.hazards[-1, 0], (9, 3)) < 1


def test_a_person_goes_the_round_and_comes_back(rooms, holding):
    person = sk.Actor("person", (3, 1), 1.0, waypoints=[(8, 1), (8, 5)])
    trace = holding(sk.DriveScenario(rooms, (0.5, 5.5), movers=[person], limit=32))
    assert max(nearest(trace, place) for place in person.waypoints) < 0.3
    assert np.hypot(*(trace.hazards[150:, 0] - person.at).T).min() < 0.3


def test_people_pass_each_other_head_on(hall, holding):
    pair = [sk.Actor("person", (x, 3), 1.0, waypoints=[(10 - x, 3)]) for x in (2, 8)]
    trace = holding(sk.DriveScenario(hall, (5, 0.5), movers=pair, limit=8))
    assert np.hypot(*(trace.hazards[:, 0] - trace.hazards[:, 1]).T).min() > 0.5
    assert nearest(trace, (8, 3)) < 0.3


@pytest.mark.parametrize(("gives_way", "outcome"), [(False, "caught"), (True, "won")])
def test_people_need_not_give_way(hall, holding, gives_way, outcome):
    person = sk.Actor("person", (2, 3), waypoints=[(8, 3)], gives_way=gives_way)
    assert holding(sk.DriveScenario(hall, (5, 3), movers=[person], limit=8)).outcome == outcome


def test_the_seed_places_a_crowd_and_sensors_do_not_disturb_it(hall, holding):
    crowd = [sk.Actor("person", count=12, area=((10, 6), (5, 0)))]
    first, blind, other = (
        holding(sk.DriveScenario(hall, (1, 3), movers=crowd, limit=10, **sensors), seed=seed).hazards
        for seed, sensors in ((0, {}), (0, {"lidar": None, "tracker": None, "pose_noise": 0.1}), (1, {}))
    )
    assert np.array_equal(first, blind)
    assert not np.array_equal(first[0], other[0])
    assert first[0, :, 0].min() >= 4.9
    assert len(KDTree(first[0]).query_pairs(0.499)) == 0


def test_a_crowd_that_cannot_fit_is_refused(hall):
    with pytest.raises(sk.SkittishError, match="no room to place"):
        sk.DriveSimulator(sk.DriveScenario(hall, (1, 3), movers=[sk.Actor("person", count=300)]))


def test_the_largest_game_plays():
    team = [(2 + i % 8, 2 + i // 8) for i in range(64)]
    floor = sk.Grid(np.zeros((400, 400)), resolution=0.1)
    crowd = [sk.Actor("wanderer", count=2048, radius=0.1)]
    world = sk.DriveSimulator(sk.DriveScenario(floor, team[0], movers=crowd, teammates=team[1:], tracker=None))
    before = world.actors["at"].copy()
    assert world.step(*[(1, 0, 0)] * 64) is None
    assert (world.actors["at"] != before).all()


def test_a_recorded_mover_is_there_only_during_its_track(hall, holding):
    mover = sk.Actor("recorded", track=[(0.1, 4, 4), (0.3, 5, 4), (0.4, 5, 5)])
    trace = holding(sk.DriveScenario(hall, (1, 3), movers=[mover], limit=0.5))
    absent = (math.nan, math.nan)
    np.testing.assert_allclose(trace.hazards[:, 0], [absent, (4, 4), (4.5, 4), (5, 4), (5, 5), absent])


def test_a_function_plays_a_mover_within_its_speed_and_the_walls(rooms, holding):
    def charge(view):
        return 9 * (view.robot[0] - view.at[0]), 0

    trace = holding(sk.DriveScenario(rooms, (1, 2), movers=[sk.Actor(charge, (7, 2), 1.0)], limit=3))
    assert (trace.kinds, trace.outcome) == (("charge",), "won")
    assert trace.hazards[[10, 30], 0, 0] == pytest.approx([6, 5.35], abs=0.03)
    with pytest.raises(sk.SkittishError, match=r"must answer with \(vx, vy\)"):
        holding(sk.DriveScenario(rooms, (1, 2), movers=[sk.Actor(lambda view: None, (7, 2))]))


def test_a_track_with_a_gap_in_it_is_refused_by_its_row(hall):
    with pytest.raises(sk.SkittishError, match=r"a row of the track .* not \(1.0, nan, 3.0\)"):
        sk.DriveScenario(hall, (1, 1), movers=[sk.Actor("recorded", track=[(0.0, 3.0, 3.0), (1.0, np.nan, 3.0)])])
