"""Our baselines, and what a user's controller is told."""

import math
from dataclasses import replace

import numpy as np
import pytest

import skittish as sk
from skittish.simulation.metric.runner import make_team

each_baseline = pytest.mark.parametrize("baseline", ["mppi", "dwa"])
QUICK = sk.Chassis(max_speed=1.0)


@each_baseline
@pytest.mark.parametrize("holonomic", [False, True])
def test_a_baseline_turns_round_and_finds_the_door(rooms, baseline, holonomic):
    game = sk.DriveScenario(rooms, (3, 2, math.pi), (7, 2, 2), chassis=QUICK._replace(holonomic=holonomic))
    trace = sk.run(game, baseline)
    assert trace.outcome == "won"
    assert trace.distance < 9  # the shortest way is 6.3 m


@each_baseline
@pytest.mark.parametrize(
    "rules",
    [
        {"clutter": [((3.5, 2), (4, 4))]},
        {"clutter": [((3.5, 2), (4, 4))], "mapped": False},
        {"movers": [sk.Actor("recorded", track=[(0, 7, 3), (7, 0, 3)])], "lidar": None},
        {"movers": [sk.Actor("recorded", track=[(0, 7, 3), (7, 0, 3)])], "tracker": sk.Tracker(lag=0.3)},
    ],
)
def test_a_baseline_gets_past_what_it_senses(hall, baseline, rules):
    game = sk.DriveScenario(hall, (1, 3), (6, 3), chassis=QUICK, **rules)
    assert sk.run(game, baseline).outcome == "won"


def test_one_seed_gives_one_game(hall):
    game = sk.DriveScenario(hall, (1, 3), (9, 3), [sk.Actor("person", count=5)], limit=2)
    first, again, other = (sk.run(game, "mppi", seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first.robots, again.robots)
    assert np.array_equal(first.scans, again.scans)
    assert not np.array_equal(first.robots, other.robots)


def test_a_controller_is_told_only_what_the_robot_could_know(rooms):
    built = []

    class Spy:
        def __init__(self, grid, goal, chassis, period, seed, colour):
            built.append((grid, goal, seed, colour))

        def step(self, now, pose, opponents, scan):
            return 0, 0, 0

    game = sk.DriveScenario(rooms, (1, 1), (9, 1), clutter=[((2, 2), (3, 3))], limit=0.1)
    sk.run(game, Spy, seed=3, colour="red")
    sk.run(replace(game, mapped=False), Spy, colour="red")
    assert built[0] == (rooms, (9, 1), 3, "red")
    assert built[1][0].unknown.all()
    with pytest.raises(sk.SkittishError, match="also takes scan_time and opponents_time"):
        sk.run(replace(game, lidar=sk.Lidar(lag=0.1)), Spy, colour="red")
    with pytest.raises(sk.SkittishError, match="did you mean 'colour'"):
        sk.run(game, Spy, color="red")


def test_a_dealt_game_in_metres(rooms):
    games = [sk.deal(rooms, seed, chassis=QUICK, opponents=6, kinds=["vehicle", "chaser"]) for seed in (0, 0, 1, 2)]
    assert games[0] == games[1] != games[2]
    for game in games:
        assert math.dist(game.start, game.goal) > 2
        assert len(game.movers) == 6
        assert sk.DriveSimulator(game).outcome is None
    game = sk.deal("rooms", size=16, chassis=QUICK, speeds=0.4, tracker=None)
    assert (game.grid.resolution, game.chassis, game.movers[0].speed, game.tracker) == (0.5, QUICK, 0.4, None)
    with pytest.raises(sk.NoRouteError, match=r"from \(1, 1\) to \(9, 1\) for a robot of radius 0.6 m"):
        sk.deal(rooms, chassis=sk.Chassis(0.6), trip=((1, 1), (9, 1)))


def test_a_team_of_drivers_shares_one_map(hall):
    scenario = sk.DriveScenario(hall, (1, 1), teammates=[(2, 1)], mapped=False)
    first, second = make_team(scenario, "skittish", 0, {})
    first.step(*sk.DriveSimulator(scenario).sense()[:4])
    assert second.built_map.free.any()


def test_a_controller_that_cannot_step_is_named(hall):
    with pytest.raises(sk.SkittishError, match="needs a method step"):
        sk.run(sk.DriveScenario(hall, (1, 1)), lambda *_, **__: object())
