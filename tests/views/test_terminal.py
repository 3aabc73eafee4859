import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import skittish as sk
from skittish.views.scene import Scene
from skittish.views.terminal import to_text


def inside(text):
    return [line[1:-1] for line in text.splitlines()[1:-1]]


def test_a_small_scene_is_drawn_cell_for_cell():
    grid = sk.Grid([[0, 0, 0, 0, 0], [0, 1, -1, 0, 0], [0, 0, 0, 0, 0]])
    scene = Scene(grid, [(2, 0)], (4, 1), [(0, 2)], [(4, 2)], route=[(3, 0), (4, 1)], trails=[[(0, 0), (1, 0), (2, 0)]])
    assert to_text(scene, ascii_only=True).splitlines() == [
        "+----------+",
        "| S * @ +  |",
        "|  ##//   G|",
        "| X       O|",
        "+----------+",
    ]


@given(st.integers(1, 400), st.integers(1, 400), st.integers(8, 120), st.integers(5, 50), st.data())
def test_it_fits_and_one_wall_cell_never_vanishes(width, height, columns, lines, data):
    walls = np.zeros((height, width))
    x, y = data.draw(st.integers(0, width - 1)), data.draw(st.integers(0, height - 1))
    walls[y, x] = 1
    text = to_text(Scene(sk.Grid(walls)), columns, lines)
    assert len(text.splitlines()) <= lines
    assert max(map(len, text.splitlines())) <= columns
    assert "".join(inside(text)).strip()
    marked = to_text(Scene(sk.Grid(walls), route=[(x, y)]), columns, lines)
    assert text[marked.index("∘")] in "░▒▓█"


def test_a_thin_wall_and_a_route_stay_unbroken_when_scaled_down():
    walls = np.zeros((500, 500))
    walls[:, 333] = 1
    rows = inside(to_text(Scene(sk.Grid(walls), route=[(y // 2, y) for y in range(500)]), 60, 24, ascii_only=True))
    assert all(":" in row and "+" in row for row in rows)


def test_unmapped_margins_are_cut_off():
    cells = np.full((300, 300), -1)
    cells[100:102, 200:203] = 0
    assert inside(to_text(Scene(sk.Grid(cells), [(202, 101)], (200, 100)))) == [" G    ", "     @"]


def test_cells_off_the_map_are_left_out():
    assert inside(to_text(Scene(sk.Grid([[0, 0]]), opponents=[(-1, -1), (2, 0)]))) == ["    "]
