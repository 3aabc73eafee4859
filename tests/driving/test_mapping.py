import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skittish import Grid, SkittishError
from skittish.driving.mapping import SATURATION, Floor
from skittish.world.clearance import clearance


def scanned(floor, at, odds):
    cell = (at - floor.corner) / floor.step
    floor.evidence[int(cell.imag), int(cell.real)] = odds
    floor.refresh(0, len(floor.cells), 0, len(floor.cells[0]))


def walls(floor):
    rows, columns = np.nonzero(floor.cells > 0)
    return floor.corner + floor.step * (columns + 0.5 + 1j * (rows + 0.5))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 70), st.integers(1, 70), st.sampled_from([0.025, 0.05, 0.07, 0.1]), st.integers(0, 99))
def test_clearance_is_scipys_however_the_floor_changes(rows, columns, resolution, seed):
    rng = np.random.default_rng(seed)
    cells = rng.choice([0, 100, -1], (3, rows, columns), p=[0.998, 0.001, 0.001])
    first, *others = (Grid(layer, resolution=resolution, origin=(1, -2, 0.3)) for layer in cells)
    floor = Floor(first)
    for grid in others:
        floor.clearance(1 - 2j)
        floor.replace(grid)
        expected = np.minimum(clearance(grid).values, SATURATION)
        assert np.minimum(floor.clearance(1 - 2j).values, SATURATION) == pytest.approx(expected, abs=1e-6)


def test_unknown_ground_can_be_let_through_and_a_block_may_overhang_the_map():
    floor = Floor(Grid.unmapped(10, 10, resolution=0.05))
    assert not floor.measure(0, 0, 11, 11).any()
    assert floor.measure(5, -2, 1, 6, unknown=False)[0] == pytest.approx([0, 0, 0, 0.05, 0.1, 0.15])


def test_only_a_change_raises_the_version_and_only_in_its_tile():
    grid = Grid(np.zeros((100, 100)), resolution=0.05)
    floor = Floor(grid)
    before = floor.version
    floor.replace(grid.replace())
    scanned(floor, 1 + 1j, -3)
    assert floor.version == before
    scanned(floor, 2 + 4j, 3)
    assert np.argwhere(floor.changed > before).tolist() == [[2, 1]]


def test_scans_free_the_unknown_but_never_a_mapped_wall():
    floor = Floor(Grid([[100, 50, -1, -1, 0]], resolution=0.05))
    floor.evidence[0] = -5, -5, -5, 0, 5
    floor.refresh(0, 1, 0, 5)
    assert floor.built_map == Grid([[100, 50, 0, -1, 100]], resolution=0.05)


@pytest.mark.parametrize(
    "frame",
    [{"origin": (-1, -2, 0)}, {"origin": (0.52, 0.31, 0)}, {"origin": (1, -1, 0.5)}, {"resolution": 0.03}],
    ids=str,
)
def test_what_was_scanned_stays_in_place_on_another_map(frame):
    floor = Floor(Grid(np.zeros((60, 60)), resolution=0.05))
    scanned(floor, 2.025 + 1.025j, 5)
    floor.replace(Grid(np.zeros((100, 120)), **{"resolution": 0.05} | frame))
    assert abs(walls(floor) - (2.025 + 1.025j)).max() < 0.06


def test_many_small_shifts_add_up_to_no_drift():
    floor = Floor(Grid(np.zeros((80, 80)), resolution=0.05))
    scanned(floor, 2.025 + 1.025j, 5)
    for shift in np.arange(50) * 0.02:
        floor.replace(floor.grid.replace(origin=(-shift, 0, 0)))
    assert walls(floor) == pytest.approx([2.025 + 1.025j], abs=0.026)


def test_a_map_must_be_a_grid():
    with pytest.raises(SkittishError, match="needs a Grid"):
        Floor(np.zeros((3, 3)))


def test_a_floor_takes_from_another_only_what_it_has_not_scanned():
    floor, other = (Floor(Grid.unmapped(60, 60, resolution=0.05, origin=(x, 0, 0))) for x in (0, -1))
    scanned(floor, 1.025 + 1.025j, -5)
    for at in 1.025 + 1.025j, 0.525 + 2.025j:
        scanned(other, at, 5)
    floor.absorb(other)
    assert walls(floor) == pytest.approx([0.525 + 2.025j])


def test_what_has_left_the_map_does_not_come_back_with_the_memory_that_held_it():
    grid = Grid(np.zeros((20, 20), bool), resolution=0.05)
    floor = Floor(grid)
    floor.evidence[:] = 20
    for x in 5, 10:
        floor.replace(grid.replace(origin=(x, 0, 0)))
    assert not floor.cells.any()
