import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import skittish as sk
from skittish._jit import kernel
from skittish.world.fields import FAR, NOWHERE, flood, largest_region, tick_field
from skittish.world.routes import quickest_path, shared_tail


@st.composite
def trips(draw, smallest=1, largest=14):
    """A random grid, with two free cells."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    sides = st.integers(smallest, largest)
    height, width, share = draw(sides), draw(sides), draw(st.sampled_from([0, 0.1, 0.3, 0.45]))
    cells = rng.choice([0, 100, -1], (height, width), p=[1 - share, share / 2, share / 2])
    ends = [(int(rng.integers(width)), int(rng.integers(height))) for _ in range(2)]
    for x, y in ends:
        cells[y, x] = 0
    return sk.Grid(cells, neighbours=draw(st.sampled_from([4, 8]))), *ends


def assert_legal(grid, cells):
    for (x, y), (to_x, to_y) in pairwise(cells):
        assert 0 < math.hypot(to_x - x, to_y - y) < (1.5 if grid.neighbours == 8 else 1.1)
        assert grid.free[[y, y, to_y], [x, to_x, x]].all()
        assert grid.free[to_y, to_x]


@given(trips())
def test_distance_fields_match_scipy(distances, trip):
    grid, source, _ = trip
    np.testing.assert_allclose(sk.distance_field(grid, source), distances(grid, [source]))


@given(trips())
def test_tick_fields_from_two_sources_match_scipy(distances, trip):
    grid, *sources = trip
    expected = np.minimum(distances(grid, sources, unweighted=True), FAR)
    assert (tick_field(grid.exits, grid.width, *map(grid.index, sources)) == expected.ravel()).all()


@given(trips() | trips(65, 120))  # on the larger ones, routes are first sought under a bound
def test_a_route_is_legal_and_as_short_as_the_whole_field_says(trip):
    grid, start, goal = trip
    shortest = sk.distance_field(grid, start)[goal[::-1]]
    if shortest == math.inf:
        with pytest.raises(sk.NoRouteError, match="no route from"):
            sk.shortest_route(grid, start, goal)
        return
    route = sk.shortest_route(grid, start, goal)
    assert (route.cells[0], route.cells[-1], route.length) == (start, goal, pytest.approx(shortest))
    assert_legal(grid, route.cells)


@pytest.mark.parametrize("start", [(50, 50), (40, 30), (60, 70)])
def test_a_longer_route_inside_the_first_bounds_never_passes_for_the_shortest(start):
    walls = np.random.default_rng(0).random((100, 100)) < 0.33
    walls[start[::-1]] = False
    lengths = sk.distance_field(grid := sk.Grid(walls), start)
    goals = np.argwhere(lengths < 60)
    assert len(goals) > 200
    assert [sk.shortest_route(grid, start, (x, y)).length for y, x in goals] == pytest.approx(lengths[lengths < 60])


@pytest.mark.parametrize("reach", range(1, 60, 3))
def test_a_detour_is_found_however_far_it_strays(reach):
    walls = np.zeros((130, 130), bool)
    walls[65 - reach : 65 + reach + 5, 64] = True
    route = sk.shortest_route(sk.Grid(walls), (63, 65), (65, 65))
    assert route.length == 2 * (reach + 1) + 2


@given(trips())
def test_the_quickest_path_descends_one_tick_a_move(trip):
    grid, start, goal = trip
    ticks = tick_field(grid.exits, grid.width, grid.index(goal))
    path = quickest_path(grid.exits, grid.width, ticks, grid.index(start), grid.index(goal))
    first = ticks[grid.index(start)]
    assert ticks[path].tolist() == ([FAR] if first == FAR else list(range(first, -1, -1)))
    assert_legal(grid, list(map(grid.cell_at, path)))


@given(trips())
def test_the_largest_region_agrees_with_scipy(trip):
    grid = trip[0]
    labels, _ = ndimage.label(grid.free)  # as no move cuts a corner, diagonal ones join nothing more
    largest = np.bincount(labels[grid.free]).max()
    cell, ticks = largest_region(grid.exits, grid.width, np.random.default_rng(0))
    assert np.count_nonzero(ticks < FAR) == (largest if largest > 1 else 0)
    assert ticks[cell] == 0 if largest > 1 else cell == NOWHERE


@pytest.mark.parametrize(("other", "shared"), [([], 0), ([3], 1), ([1, 9, 3], 1), ([0, 1, 2, 3], 3), ([1, 2], 0)])
def test_the_tail_that_two_routes_share(other, shared):
    route, other = (np.array([(0, y) for y in rows], np.int32).reshape(-1, 2) for rows in ([1, 2, 3], other))
    assert shared_tail(route, other) == shared_tail(other, route) == shared


@kernel
def from_the_left(exits, ticks, queue, until, most):
    return flood(exits, 9, ticks, queue, 1, until, most)


@pytest.mark.parametrize(("until", "most", "reached"), [(NOWHERE, 99, 9), (NOWHERE, 3, 4), (5, 99, 6)])
def test_a_flood_stops_where_it_is_told_to(until, most, reached):
    ticks, queue = np.array([0] + [65535] * 8, np.uint16), np.zeros(10, np.uint32)
    assert from_the_left(sk.Grid(np.zeros((1, 9))).exits, ticks, queue, until, most) == reached
    assert ticks.tolist() == [*range(reached), *[65535] * (9 - reached)]
    assert queue[:reached].tolist() == list(range(reached))
