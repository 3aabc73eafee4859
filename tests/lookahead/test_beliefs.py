import itertools
import math

import numpy as np
import pytest

import skittish as sk

FIELD = sk.Grid(np.zeros((40, 60)))


def watch(*opponents, ticks=24):
    """What the navigator believes after the robot has been marched along the top of a field."""
    world = sk.Simulator(sk.Scenario(FIELD, (0, 0), (59, 39), opponents))
    navigator = sk.Navigator(FIELD, (59, 39), budget=0)
    for tick in range(1, ticks + 1):
        world.step((tick // 2, 0))
        beliefs = navigator.step(world.robots[0], world.sense().opponents).beliefs
    return sorted(beliefs)


@pytest.mark.parametrize("speed", [0.25, 0.5, 0.63, 0.75, 1.0, 1.5])
def test_it_learns_a_speed(speed):
    (belief,) = watch(sk.Opponent("chaser", (59, 30), speed))
    assert belief.speed == pytest.approx(speed, abs=0.04)


@pytest.mark.parametrize(
    ("opponent", "words"),
    [
        (sk.Opponent("chaser", (40, 39)), "chases"),
        (sk.Opponent("guard", (45, 20)), "guards the goal"),
        (sk.Opponent("interceptor", (20, 39)), "cuts the robot off"),
        (sk.Opponent("wanderer", (40, 20)), "wanders"),
        (sk.Opponent("patroller", (20, 30), waypoints=[(58, 30)]), "patrols"),
    ],
)
def test_it_recognises_a_behaviour(opponent, words):
    assert watch(opponent)[0].behaviour.startswith(words)


def test_it_recognises_one_that_keeps_to_the_side_of_the_goal():
    def stalk(view):
        def moves(cell, to):
            return max(abs(cell[0] - to[0]), abs(cell[1] - to[1]))

        options = sorted(view.options, key=lambda cell: math.dist(cell, view.robot))
        return min(options, key=lambda cell: moves(cell, view.robot) + 0.4 * moves(cell, view.goal))

    assert watch(sk.Opponent(stalk, (50, 5)), ticks=16)[0].behaviour.startswith("stalks")


def test_trust_follows_how_well_it_has_predicted():
    chaser, wanderer = (watch(sk.Opponent(kind, (40, 39)))[0].trust for kind in ("chaser", "wanderer"))
    assert chaser > 0.85
    assert wanderer < 0.25


def test_each_opponent_keeps_its_own_speed():
    fast, slow = watch(sk.Opponent("chaser", (45, 30), 0.25), sk.Opponent("chaser", (50, 35), 1.0))
    assert (fast.speed, slow.speed) == pytest.approx((1.0, 0.25), abs=0.04)


@pytest.mark.parametrize("sleep", [5, 40])
def test_one_that_has_slept_is_not_taken_to_be_slow(sleep):
    navigator = sk.Navigator(sk.Grid(np.zeros((1, 40))), (39, 0), budget=0)
    for x in [*range(20, 8, -1), *[9] * sleep, 8]:
        decision = navigator.step((6, 0), [(x, 0)])
    assert decision.cell != (7, 0)


@pytest.mark.parametrize(("run", "rests_next"), [(0, True), (10, False)])
def test_one_that_has_run_is_not_taken_to_be_slow_when_it_dawdles(run, rests_next):
    navigator = sk.Navigator(sk.Grid(np.zeros((1, 60))), (59, 0), budget=0)
    for x in [*range(24 + run, 24, -1), *np.repeat(range(24, 8, -1), 2).tolist(), 8]:
        navigator.step((6, 0), [(x, 0)])
    ((speed, credit),) = navigator._tracker.threats[["top_speed", "top_credit"]].tolist()
    assert (speed + credit < 1) == rests_next


@pytest.mark.parametrize("neighbours", [4, 8])
def test_two_that_round_a_corner_one_behind_the_other_are_not_taken_for_one_that_cuts_it(drawn, neighbours):
    navigator = sk.Navigator(drawn(".........", "#######.#", "#######.#", "#######.#").replace(neighbours=neighbours))
    way = [(7, 3), (7, 2), (7, 1), (7, 0), (8, 0)]
    for pair in itertools.pairwise(way):
        beliefs = navigator.step((0, 0), pair).beliefs
    assert [belief.cell for belief in beliefs] == way[:2:-1]
    assert [belief.speed for belief in beliefs] == pytest.approx([1, 1], abs=0.1)


def test_the_order_of_opponents_changes_nothing():
    class Shuffled(sk.Navigator):
        def step(self, position, opponents):
            return super().step(position, np.random.default_rng(position).permutation(opponents))

    game = sk.deal("rooms", 4, opponents=4, speeds=(0.5, 1.0))
    assert sk.run(game, Shuffled).path == sk.run(game).path


def test_an_opponent_out_of_sight_is_remembered_for_a_while():
    navigator = sk.Navigator(FIELD, (0, 0), sight=4, budget=0)
    for x in (22, 23, 24):
        navigator.step((20, 20), [(x, 20)])
    decisions = [navigator.step((20, 20)) for _ in range(40)]
    assert (decisions[7].beliefs[0].cell, decisions[7].beliefs[0].unseen) == ((24, 20), 8)
    assert decisions[7].danger > 0
    assert (decisions[-1].beliefs, decisions[-1].danger) == ((), 0)


def test_an_opponent_that_vanishes_in_plain_view_is_soon_forgotten():
    navigator = sk.Navigator(FIELD, (0, 0), budget=0)
    navigator.step((20, 20), [(30, 20)])
    assert [len(navigator.step((20, 20)).beliefs) for _ in range(5)] == [1, 1, 1, 0, 0]


def test_a_crowd_may_appear_at_once():
    navigator = sk.Navigator(FIELD, (59, 39))
    navigator.step((0, 0), [(30, 20)])
    assert len(navigator.step((0, 0), [(x, y) for x in range(30, 46) for y in range(20, 36)]).beliefs) == 256
