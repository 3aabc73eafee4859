import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import skittish as sk
from skittish.exploration.beam import Outlook, best_path, new_beam
from skittish.exploration.settings import Rating
from skittish.exploration.survey import Knowledge, concede, new_notes, survey
from skittish.exploration.window import MIDDLE, RADIUS, SIDE, new_window
from skittish.world.chart import Chart


def surveyed(grid, cell, sight, seen=None):
    window, chart = new_window(sight), Chart(grid, hopeful=True)
    last_seen = np.zeros(grid.exits.size, np.int32) if seen is None else seen.ravel().astype(np.int32)
    known = Knowledge(chart.occupancy, chart.exits, chart.prospects, True, last_seen, 1, 0)
    survey(window, known, Rating(), new_notes(), grid.index(cell))
    return window


def bits(board):
    return np.unpackbits(board.view(np.uint8), bitorder="little").reshape(*board.shape, SIDE).astype(int)


def on_map(values, grid, cell):
    """The part of a window that lies on a map no wider than its radius."""
    return values[MIDDLE - cell[1] :, MIDDLE - cell[0] :][: grid.height, : grid.width]


def interest(window, grid, cell):
    return on_map(sum(plane << i for i, plane in enumerate(bits(window.interest))), grid, cell)


def scene(seed):
    rng = np.random.default_rng(seed)
    grid = sk.generate_map(["scatter", "rooms", "maze"][seed % 3], 20, 17, seed=seed)
    return grid, [grid.cell_at(cell) for cell in rng.choice(np.flatnonzero(grid.free), 2)]


@given(st.integers(0, 999), st.integers(1, 8))
def test_a_conceded_view_is_what_look_sees(seed, sight):
    grid, (here, there) = scene(seed)
    window = surveyed(grid, here, sight)
    concede(window, grid.index(here), grid.width, np.array([grid.index(there)], np.int32))
    expected = grid.free.copy()
    expected[*sk.look(grid, there, sight).free.T[::-1]] = False
    assert np.array_equal(on_map(bits(window.wanted), grid, here), expected)


@given(st.integers(0, 999), st.integers(1, 8))
def test_a_path_is_legal_and_worth_the_discounted_interest_of_its_first_sights(seed, sight):
    grid, (here, _) = scene(seed)
    window, path, worth = surveyed(grid, here, sight), np.empty(RADIUS, np.int32), np.empty(RADIUS)
    length, _ = best_path(window, new_beam(), Outlook(), grid.index(here), grid.width, path[:0], path, worth)
    left, expected = interest(window, grid, here), 0.0
    assert length > 1
    for step in range(1, length):
        cell = grid.cell_at(path[step])
        assert cell in grid.options(grid.cell_at(path[step - 1]))
        x, y = sk.look(grid, cell, sight).free.T
        expected += Outlook().discount ** step * left[y, x].sum()
        left[y, x] = 0
        assert np.isclose(worth[step], expected)


def test_a_wall_is_expected_to_run_on():
    cells = np.full((15, 20), -1)
    cells[:, :10] = 0
    cells[7, :10] = 1
    grid = sk.Grid(cells)
    walls = on_map(bits(surveyed(grid, (2, 2), 5).walls), grid, (2, 2))
    assert walls[7].all()
    assert walls.sum() == grid.width


def test_a_pocket_is_worth_more_a_cell_than_open_ground_and_a_sealed_one_nothing():
    cells = np.zeros((15, 25), int)
    cells[:, 15:] = cells[7, 7] = -1
    cells[:5, :5] = cells[10:, :5] = 1
    cells[1:4, 1:4] = -1
    grid = sk.Grid(cells)
    levels = interest(surveyed(grid, (9, 7), 5, seen=~grid.unknown), grid, (9, 7))
    assert levels[7, 7] > 2 * levels[7, 17] > 0
    assert not levels[:5, :5].any()
