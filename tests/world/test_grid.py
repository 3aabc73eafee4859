import math
import pickle
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skittish as sk
from skittish.world.chart import Chart

seeds = st.integers(0, 2**32)


def random_grid(seed, share, **frame):
    rng = np.random.default_rng(seed)
    cells = rng.choice([0, 100, -1, 40], rng.integers(1, 25, 2), p=[1 - share, *[share / 3] * 3])
    return sk.Grid(cells, **frame)


def clearance(grid, point):
    """Metres from a point to the nearest cell that is not free, or to the map's edge. The origin must be 0."""
    rows, columns = np.nonzero(~np.pad(grid.free[::-1], 1))
    gaps = np.abs(np.stack([columns, rows], axis=1) - 0.5 - np.divide(point, grid.resolution)) - 0.5
    return np.hypot(*gaps.clip(0).T).min() * grid.resolution


def test_every_spelling_of_a_cell_is_understood():
    assert sk.Grid([[0, 1, 100, -1, 50]]).occupancy.tolist() == [[0, 100, 100, -1, 50]]
    assert sk.Grid([[False, True]]) == sk.Grid([[0.0, 1.0]]) == sk.Grid(np.array([[0, 100]], np.uint8))
    assert sk.Grid.from_occupancy([[1]]).partial.all()
    assert sk.Grid.unmapped(width=3, height=2).unknown.tolist() == [[True] * 3] * 2


@pytest.mark.parametrize(
    ("cells", "frame", "message"),
    [
        ([[0, 255]], {}, r"cell \(1, 0\) holds 255"),
        ([[0], [0.5]], {}, r"cell \(0, 1\) holds 0.5"),
        ([[math.nan]], {}, "holds nan"),
        ([[0, 0], [0]], {}, "same length"),
        ([0, 0], {}, "2-D"),
        ([["."]], {}, "numbers"),
        ([[]], {}, "at least one cell"),
        (np.broadcast_to(0, (20_000, 20_000)), {}, "over the limit"),
        ([[0]], {"resolution": 0}, "resolution"),
        ([[0]], {"resolution": 10**400}, "resolution"),
        ([[0]], {"origin": (0, 0)}, "origin"),
        ([[0]], {"origin": (0, [0], 0)}, "origin"),
        ([[0]], {"neighbours": 6}, "4 or 8"),
    ],
)
def test_bad_grids_are_refused(cells, frame, message):
    with pytest.raises(sk.SkittishError, match=message):
        sk.Grid(cells, **frame)


def test_a_grid_cannot_be_changed_through_its_source_or_a_copy():
    cells = np.zeros((2, 2), np.int8)
    grid = sk.Grid(cells, resolution=0.5, origin=(1, 2, 3), neighbours=4)
    cells[0, 0] = 100
    copy = pickle.loads(pickle.dumps(grid))
    assert grid.free.all()
    assert copy == grid
    assert not any(array.flags.writeable for array in (grid.occupancy, copy.occupancy, copy.free))


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ((1, 0), r"inside a wall; \(0, 1\) is free: are x and y swapped"),
        ((0, 2), r"off the map.*\(2, 0\) is free"),
        ((1, 1), "in unmapped space$"),
        ((-1, 0), "off the map, which is 3 cells wide and 2 high$"),
        ((0.5, 0), "whole numbers"),
        ((math.inf, 0), "whole numbers"),
        ("00", "whole numbers"),
    ],
)
def test_a_bad_position_is_explained(cell, message):
    with pytest.raises(sk.SkittishError, match=message):
        sk.Grid([[0, 1, 0], [0, -1, 0]]).check_free(cell, "start")


def test_metres_by_hand():
    turned = sk.Grid(np.zeros((2, 3)), resolution=0.5, origin=(10, 20, math.pi / 2))
    assert turned.to_world((2, 1)) == pytest.approx((9.75, 21.25))
    grid = sk.Grid(np.zeros((4, 4)), resolution=0.05)
    assert grid.to_cell((0.15, 0.0)) == (3, 3)
    for point in [(-0.01, 0.1), (0.2, 0.1), (math.nan, 0), (math.inf, 0)]:
        with pytest.raises(sk.SkittishError, match="off the map"):
            grid.to_cell(point)


@given(seeds, st.floats(1e-3, 100), st.floats(-1e7, 1e7), st.floats(-1e7, 1e7), st.floats(-10, 10))
def test_cell_to_metres_to_cell_is_the_identity(seed, resolution, x, y, yaw):
    grid = random_grid(seed, 0, resolution=resolution, origin=(x, y, yaw))
    assert all(grid.to_cell(grid.to_world(cell)) == cell for cell in np.ndindex(grid.width, grid.height))


@given(seeds, st.sampled_from([0, 0.05, 0.15, 1e9]) | st.floats(0, 0.6))
def test_inflation_keeps_exactly_the_cells_where_the_robot_fits(seed, radius):
    grid = random_grid(seed, 0.03, resolution=0.1)
    inflated = grid.inflate(radius)
    for y, x in np.argwhere(grid.free):
        assert inflated.free[y, x] == (clearance(grid, grid.to_world((x, y))) >= radius - 1e-10)
    assert (inflated.occupancy == grid.occupancy)[~grid.free].all()


@given(seeds, st.sampled_from([1, 1.25, 1.5, 2, 2.75, 3, 5, 40]))
def test_a_coarse_cell_takes_the_worst_that_it_covers(seed, factor):
    grid = random_grid(seed, 0.1, resolution=float(np.float32(0.05)))
    coarse, step = grid.coarsen(0.05 * factor), round(4 * factor)
    assert (coarse.width, coarse.height) == (math.ceil(grid.width / factor), math.ceil(grid.height / factor))
    quarters = np.pad(grid.occupancy[::-1].repeat(4, 0).repeat(4, 1), (0, step), constant_values=-1)
    for (up, x), value in np.ndenumerate(coarse.occupancy[::-1]):
        covered = set(quarters[up * step : (up + 1) * step, x * step : (x + 1) * step].flat)
        assert value == max(covered, key=[0, 40, -1, 100].index)


@given(seeds, st.floats(1.1, 4), st.floats(0, 4))
def test_every_move_on_a_coarse_grid_clears_the_walls_by_the_radius(seed, cell_size, radius):
    grid = random_grid(seed, 0.01)
    coarse = grid.coarsen(cell_size, radius)
    for y, x in np.argwhere(coarse.free)[::3]:
        for there, share in product(coarse.options((x, y)), (0.25, 0.5)):
            point = np.average([coarse.to_world((x, y)), coarse.to_world(there)], axis=0, weights=[1 - share, share])
            assert clearance(grid, point) >= radius - 2e-3


@pytest.mark.parametrize("left", range(20, 25))
def test_a_door_stays_open_wherever_the_coarse_cells_fall(left):
    walls = np.zeros((40, 60), bool)
    walls[20, :left] = walls[20, left + 16 :] = True  # a door of 0.8 m
    grid = sk.Grid(walls, resolution=0.05).coarsen(0.25, radius=0.2)
    assert sk.shortest_route(grid, (2, 1), (2, 6)).ticks >= 5


def test_cells_finer_than_the_map_are_refused():
    with pytest.raises(sk.SkittishError, match="finer than"):
        sk.Grid([[0]]).coarsen(0.5)


@given(seeds, st.booleans(), st.sampled_from([4, 8]))
def test_an_updated_chart_equals_a_rebuilt_one(seed, hopeful, neighbours):
    grid, rng = random_grid(seed, 0.5, neighbours=neighbours), np.random.default_rng(seed)
    chart, cells = Chart(grid, hopeful), grid.occupancy.copy()
    for _ in range(12):
        before, openings, closings = chart.prospects.copy(), chart.openings, chart.closings
        free, blocked = (rng.integers(cells.size, size=rng.integers(3)) for _ in range(2))
        chart.update(free, blocked)
        cells.flat[free], cells.flat[blocked] = 0, 100
        assert (chart.exits == grid.replace(cells).exits).all()
        assert (chart.prospects == grid.replace(cells.clip(0) if hopeful else cells).exits).all()
        assert chart.openings > openings or not (chart.prospects & ~before).any()
        assert chart.closings > closings or not (before & ~chart.prospects).any()


@pytest.mark.parametrize("apart", [1, 31, 32, 33, 90])
def test_a_chart_takes_in_changes_however_far_apart(apart):
    grid, walls = sk.Grid(np.zeros((100, 5))), [(3, 2 + apart), (2, 2), (0, 99)]
    chart = Chart(grid)
    chart.update(blocked=grid.check_cells(walls))
    assert (chart.exits == grid.block(walls).exits).all()


@pytest.mark.parametrize("function", [sk.shortest_route, sk.line_of_sight, sk.look, sk.Scenario])
def test_an_array_in_place_of_a_grid_is_refused(function):
    with pytest.raises(sk.SkittishError, match=r"needs a Grid, such as Grid\(array\)"):
        function(np.zeros((3, 3)), (0, 0), (1, 1))


def test_coarsening_clears_the_middle_of_a_move_as_well_as_its_ends():
    walls = np.zeros((40, 40))
    walls[20, 19] = 1  # 5 m from the move between (15, 15) and (25, 15), and 6.4 m from either end
    assert (2, 1) in sk.Grid(walls).coarsen(10, radius=4.9).options((1, 1))
    assert (2, 1) not in sk.Grid(walls).coarsen(10, radius=5.5).options((1, 1))
