import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL.ImageColor import getrgb

import skittish as sk
from skittish.views import style
from skittish.views.footage import footage_of
from skittish.views.raster import to_rgb
from skittish.views.scene import Scene, last_scene, scenes


def test_things_are_drawn_on_their_cells():
    grid = sk.Grid([[0, 0, 0, 1], [0, 0, -1, 0]])
    image = to_rgb(Scene(grid, [(0, 0)], None, [(1, 1)], [(3, 1)], route=[(2, 0)]), size=80)
    assert (image.shape, image.dtype) == ((40, 80, 3), np.uint8)
    expected = [
        [style.ROBOT, style.FLOOR, style.PLAN, style.WALL],
        [style.FLOOR, style.OPPONENT, style.UNMAPPED, style.OBSTACLE],
    ]
    assert image[10::20, 10::20].tolist() == [[list(getrgb(colour)) for colour in row] for row in expected]


def test_a_frame_leaves_nothing_on_the_next():
    grid = sk.Grid(np.zeros((5, 5)))
    before = to_rgb(Scene(grid))
    assert (to_rgb(Scene(grid, [(0, 0)], (4, 4), trails=[[(1, 1), (0, 0)]])) != before).any()
    assert (to_rgb(Scene(grid)) == before).all()


def test_a_mark_on_the_edge_does_not_wrap_round():
    grid = sk.Grid(np.zeros((100, 100)))
    changed = (to_rgb(Scene(grid, [(0, 0)]), 100) != to_rgb(Scene(grid), 100)).any(axis=2)
    assert 0 < np.argwhere(changed).max() < 8


@given(st.integers(1, 700), st.integers(1, 700), st.integers(16, 128), st.data())
def test_it_fits_and_one_wall_cell_never_vanishes(width, height, size, data):
    walls = np.zeros((height, width))
    walls[data.draw(st.integers(0, height - 1)), data.draw(st.integers(0, width - 1))] = 1
    image = to_rgb(Scene(sk.Grid(walls)), size)
    assert max(image.shape[:2]) <= size
    assert (image == getrgb(style.WALL)).all(axis=2).any()


@pytest.mark.parametrize("tick", [0, 7, 19])
def test_a_scene_has_seen_what_the_robot_has_looked_at(play, tick):
    trace = play(sight=3)
    looked = {
        (x, y) for cell in trace.path[: tick + 1] for part in sk.look(trace.grid, cell, 3) for x, y in part.tolist()
    }
    assert {(x, y) for y, x in np.argwhere(next(scenes(footage_of(trace), [tick])).seen).tolist()} == looked


def test_unseen_floor_is_darker(play):
    image = to_rgb(last_scene(play(sight=2)), size=100).astype(int)
    assert image[37, 2].sum() < image[12, 32].sum() == sum(getrgb(style.FLOOR))


def test_a_collapse_shows_from_its_tick_and_takes_what_it_buries(play):
    before, after = scenes(footage_of(play(collapses=[sk.Collapse(5, [(10, 6)])])), [4, 5])
    assert (before.grid.free[6, 10], after.grid.free[6, 10]) == (True, False)
    assert (len(before.on_map(before.opponents)), len(after.on_map(after.opponents))) == (1, 0)


def test_a_long_trail_on_a_tiny_map_takes_little_memory():
    scene = Scene(sk.Grid(np.zeros((2, 2))), trails=[[(0, 0), (1, 1)] * 10])
    tracemalloc.start()
    image = to_rgb(scene, 512)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert np.ptp(image[range(128, 384), range(128, 384)], axis=0).max() < 5  # an unbroken line


@pytest.mark.parametrize(
    ("scene", "size", "complaint"),
    [
        (sk.Grid([[0]]), 9, "expected a Scene"),
        (Scene([[0]]), 9, "needs a Grid"),
        (Scene(sk.Grid([[0, 0]]), seen=np.ones((2, 1), bool)), 9, r"shape \(1, 2\)"),
        (Scene(sk.Grid([[0]])), 0, "size"),
        (Scene(sk.Grid([[0]])), 10**6, "size"),
    ],
)
def test_mistakes_are_named(scene, size, complaint):
    with pytest.raises(sk.SkittishError, match=complaint):
        to_rgb(scene, size)
