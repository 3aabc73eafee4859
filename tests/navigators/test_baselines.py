import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import dok_array
from scipy.sparse.csgraph import dijkstra

import skittish as sk
from skittish.navigators.baselines import Costmap, PotentialField, SafeRegion, Shortest
from skittish.simulation.dealing import deal

each_baseline = pytest.mark.parametrize("baseline", [Shortest, Costmap, PotentialField, SafeRegion])
ROOM = sk.Grid(np.zeros((15, 21)))


def graph(grid, price):
    edges = dok_array((grid.free.size, grid.free.size))
    for y, x in np.argwhere(grid.free).tolist():
        for other in grid.options((x, y))[:-1]:
            edges[grid.index((x, y)), grid.index(other)] = price[grid.index(other)]
    return edges.tocsr()


@given(st.integers(0, 10**6), st.sampled_from([4, 8]), st.sampled_from([0, 7, 1000]))
def test_the_costmap_route_is_as_cheap_as_scipys(seed, neighbours, weight):
    game = deal(sk.generate_map("scatter", 14, seed=seed).replace(neighbours=neighbours), seed, opponents=3)
    grid, opponents = game.grid, [opponent.at for opponent in game.opponents]
    away = dijkstra(graph(grid, np.ones(grid.free.size)), indices=[*map(grid.index, opponents)], min_only=True)
    price = 1 + np.rint(weight * np.exp(-away / 2))

    route = Costmap(grid, game.goal, weight=weight, decay=2).step(game.start, opponents).route

    cheapest = dijkstra(graph(grid, price), indices=grid.index(game.start))[grid.index(game.goal)]
    assert tuple(route[-1]) == game.goal
    assert price[grid.check_cells(route)].sum() == cheapest


@each_baseline
def test_with_nothing_about_it_takes_the_fewest_ticks(baseline):
    game = deal("maze", 3, opponents=0)
    fewest = dijkstra(graph(game.grid, np.ones(game.grid.free.size)), indices=game.grid.index(game.start))
    trace = sk.run(game, baseline)
    assert (trace.outcome, trace.ticks) == ("won", fewest[game.grid.index(game.goal)])


@each_baseline
def test_it_finds_its_way_through_an_unmapped_world(baseline):
    assert sk.run(deal("rooms", 1, opponents=0, sight=3, mapped=False), baseline).outcome == "won"


@each_baseline
def test_it_does_not_step_onto_a_cell_that_it_has_not_seen(baseline):
    assert baseline(sk.Grid.unmapped(5, 5), (4, 4), sight=2).step((0, 0), [(0, 3)]).cell == (0, 0)


@each_baseline
def test_it_waits_while_a_door_is_shut_and_goes_on_when_it_opens(baseline):
    navigator = baseline(sk.Grid(np.zeros((1, 5))), (4, 0))
    navigator.observe(blocked=[(2, 0)])
    assert navigator.step((0, 0))[:3] == ((0, 0), 0, "wait")
    navigator.observe(free=[(2, 0)])
    assert navigator.step((0, 0)).cell == (1, 0)


@each_baseline
def test_with_no_goal_it_backs_away(baseline):
    decision = baseline(ROOM).step((10, 7), [(12, 7)])
    assert (decision.cell[0], decision.mode) == (9, "flee")
    assert decision.danger > baseline(ROOM).step((10, 7), [(20, 7)]).danger


@each_baseline
def test_it_enters_a_goal_beside_an_opponent_but_not_under_one(baseline):
    assert baseline(ROOM, (5, 5)).step((4, 5), [(6, 5)]).cell == (5, 5)
    assert baseline(ROOM, (5, 5)).step((4, 5), [(5, 5)]).cell[0] == 3


def test_safe_region_races_only_when_it_would_be_first():
    assert SafeRegion(ROOM, (10, 7), speed=1).step((5, 7), [(15, 7)]).mode == "race"
    assert SafeRegion(ROOM, (10, 7), speed=1).step((5, 7), [(14, 7)]).mode == "travel"
    assert SafeRegion(ROOM, (10, 7), speed=0.5).step((5, 7), [(14, 7)]).mode == "race"


def test_the_wary_baselines_beat_the_shortest_path():
    games = [deal("warehouse", seed, size=24, kinds="chaser", opponents=2) for seed in range(40)]
    wins = {
        each: sum(sk.run(game, each).outcome == "won" for game in games) for each in (Shortest, Costmap, SafeRegion)
    }
    assert min(wins[Costmap], wins[SafeRegion]) > wins[Shortest]
