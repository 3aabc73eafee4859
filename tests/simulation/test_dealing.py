import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skittish as sk
from skittish.simulation.dealing import deal


@given(st.sampled_from(["scatter", "rooms", "maze", "warehouse"]), st.integers(0, 10**6))
def test_opponents_stand_between_the_robot_and_its_goal(kind, seed):
    game = deal(kind, seed, size=[16, 24], opponents=3, speeds=[0.5, 1])
    assert game == deal(kind, seed, size=[16, 24], opponents=3, speeds=[0.5, 1])
    trip = sk.shortest_route(game.grid, game.start, game.goal)
    assert trip.ticks >= 5
    assert len({opponent.at for opponent in game.opponents}) == 3
    for opponent in game.opponents:
        assert opponent.speed in (0.5, 1)
        assert sk.shortest_route(game.grid, opponent.at, game.goal).length < trip.length * 2**0.5


def test_changing_the_opponents_kind_or_speed_leaves_the_rest_of_the_game():
    slow, fast = deal("rooms", 4, kinds="guard", speeds=0.5), deal("rooms", 4, speeds=[1, 2])
    assert (slow.start, slow.goal, slow.opponents[0].at) == (fast.start, fast.goal, fast.opponents[0].at)


def test_sealed_pockets_are_passed_over():
    cells = np.zeros((4, 12))
    cells[:, 3] = 1
    assert all(deal(sk.Grid(cells), seed).goal[0] > 3 for seed in range(20))


@pytest.mark.parametrize(("cells", "cause"), [([[0, 1, 0]], "no two"), ([[0, 0]], "no room")])
def test_a_map_without_room_is_refused(cells, cause):
    with pytest.raises(sk.SkittishError, match=cause):
        deal(sk.Grid(cells))


def test_no_opponent_is_dealt_onto_a_teammate():
    game = deal(sk.Grid(np.zeros((1, 9))), trip=np.array([(0, 0), (8, 0)]), teammates=[(5, 0)], opponents=4)
    assert {opponent.at[0] for opponent in game.opponents} == {3, 4, 6, 7}


def test_a_trip_is_at_least_two_thirds_of_the_longest_from_its_goal():
    for seed in range(40):
        game = deal(sk.Grid(np.zeros((1, 31))), seed)
        assert 3 * abs(game.start[0] - game.goal[0]) >= 2 * max(game.goal[0], 30 - game.goal[0])
