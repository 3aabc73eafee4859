import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import dijkstra

import skittish as sk
from skittish.world.terrain import CostToGo, check_costs


@given(st.integers(0, 999), st.sampled_from([4, 8]), st.booleans())
def test_the_field_agrees_with_scipy_as_goals_come_and_go(seed, neighbours, level):
    rng = np.random.default_rng(seed)
    grid = sk.Grid(rng.random((7, 9)) < 0.25, neighbours=neighbours)
    costs, free = check_costs(grid, None if level else rng.uniform(1, 9, (7, 9))), np.flatnonzero(grid.free)
    graph = np.zeros((63, 63))
    for cell in free:
        for other in map(grid.index, grid.options(grid.cell_at(cell))[:-1]):
            graph[cell, other] = 1 if level else costs[other]
    goals = set(rng.choice(free, 6).tolist())
    field = CostToGo(grid.exits, 9, goals, costs)
    for _ in range(4):
        assert field.values == pytest.approx(dijkstra(graph, indices=list(goals), min_only=True))
        before, goals = goals, {*rng.choice(list(goals), 3).tolist(), int(rng.choice(free))}
        field.change(added=goals - before, removed=before - goals)


@pytest.mark.parametrize(("ford", "ticks"), [(2.9, 2), (3.1, 4)])
def test_a_route_goes_round_only_what_costs_more_than_the_detour(ford, ticks):
    grid = sk.Grid(np.zeros((2, 3)), neighbours=4)
    assert sk.shortest_route(grid, (0, 0), (2, 0), costs=[[1, ford, 1], [1, 1, 1]]).ticks == ticks


@given(st.integers(0, 999))
def test_a_route_over_costs_is_the_cheapest_and_a_navigators_own(seed):
    rng = np.random.default_rng(seed)
    grid, costs = sk.Grid(rng.random((9, 12)) < 0.3), rng.integers(1, 4, (9, 12))
    start, goal = rng.choice(np.flatnonzero(grid.free), 2)
    whole = CostToGo(grid.exits, 12, [goal], check_costs(grid, costs))
    if whole.values[start] == np.inf:
        with pytest.raises(sk.NoRouteError):
            sk.shortest_route(grid, grid.cell_at(start), grid.cell_at(goal), costs)
    else:
        route = sk.shortest_route(grid, grid.cell_at(start), grid.cell_at(goal), costs)
        assert route.cells == [*map(grid.cell_at, whole.descend(start))]


def test_costs_count_from_the_cheapest_ground_whatever_is_said_of_walls():
    costs = np.array([[2, 6, 0.1, np.nan, np.inf, 4, 1e9]])
    assert check_costs(sk.Grid([[0, 0, 1, 1, 1, -1, 0]]), costs).tolist() == [1, 3, 1, 1, 1, 2, 1e6]
    assert costs[0, 1] == 6


def test_of_equally_quick_ways_it_descends_the_straightest():
    grid = sk.Grid(np.zeros((9, 9)))
    way = CostToGo(grid.exits, 9, [grid.index((5, 2))]).descend(0)
    assert [*map(grid.cell_at, way)] == [(0, 0), (1, 1), (2, 2), (3, 2), (4, 2), (5, 2)]
