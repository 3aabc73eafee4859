import io
import warnings
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

import skittish as sk
from skittish.formats.maps import read_map
from skittish.formats.movingai import load_problems

CELLS = [[0, 0, 100, 0], [0, 100, 0, 0], [0, 0, 0, 0]]
GRID = sk.Grid(CELLS)
HEADER = "type octile\nheight 3\nwidth 4\nmap\n"
TEXTS = {
    "terrain.map": HEADER + "G.@.\nSTs.\n....\n",
    "reordered.txt": "Type Octile\nWIDTH  4\nHeight 3\nMAP\n..w.\n.O..\n....\n",
    "plain.txt": "..#.\n.#..\n....\n",
    "drawn.map": "..#.\n.#..\n....\n",
    "spaced.txt": ". . # .\n. # . .\n. . . .\n",
    "one line.txt": "..#. .#.. ....\n",
    "lake.txt": "SFHF\nFHFF\nFFFG\n",
    "pogema.txt": "b.#a\n.#..\nA..B\n",
    "digits.txt": "0010\n0100\n0000\n",
    "savetxt.txt": "0.0e+00 0.0e+00 1.0e+00 0.0e+00\n0 1e2  0 0\n0 0 0 0\n",
    "commas.csv": "0,0,1,0\n0,100,0,0\n0,0,0,0\n",
    "european.CSV": "sep=;\n0,0;0,0;1,0;0,0\n0;1,00E+02;0;0\n0;0;0;0\n",
    "tabs.tsv": "0\t0\t1\t0\n0\t1\t0\t0\n0\t0\t0\t0\n",
    "quoted.csv": '"0", "0", "1", "0"\nFALSE,TRUE,FALSE,FALSE\n0,0,0,0\n',
    "margins.csv": "Floor,2,,,,\n,,,,,\n,0,0,1,0,\n,,,,,\n,0,1,0,0,\n,0,0,0,0,\n",
    "labels.csv": "A,B,C,D\n0,0,1,0\n0,1,0,0\n0,0,0,0\n",
    "pandas.csv": ",0,1,2,3\n0,0,0,1,0\n1,0,1,0,0\n2,0,0,0,0\n",
    "markdown.csv": "| A | B | C | D |\n|---|---|---|:-:|\n| 0 | 0 | 1 | 0 |\n| 0 | 1 | 0 | 0 |\n| 0 | 0 | 0 | 0 |\n",
    "commented.csv": "# 0,1,2,3\n0,0,1,0\n0,1,0,0\n0,0,0,0\n",
    "only an index.csv": "1,0,0,1,0\n2,0,1,0,0\n3,0,0,0,0\n",
    "an index that falls.csv": "2,0,0,1,0\n1,0,1,0,0\n0,0,0,0,0\n",
    "letters.txt": ".,.,#,.\n.,#,.,.\n.,.,.,.\n",
    "no index.csv": "0,1,2,3\n0,0,1,0\n0,1,0,0\n0,0,0,0\n",
}
HABITS = {
    "clean": str,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip(),
    "stray spaces": lambda text: "\n  " + text.replace("\n", " \t\n\n  "),
    "title": lambda text: "Second floor, Müller wing\n" + text,
}


@pytest.fixture
def saved(tmp_path):
    def saved(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return saved


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize("name", TEXTS)
def test_text_formats_as_people_save_them(saved, name):
    for habit, retype in HABITS.items():
        assert sk.load_map(saved(name, retype(TEXTS[name]))) == GRID, habit


LABELS = {  # what heads the index, then column x, and what begins row y
    "pandas": ([""], str, lambda y: [y]),
    "pandas, twice": (["", "Unnamed: 0"], str, lambda y: [y, y]),
    "pandas, filtered": ([""], str, lambda y: [7 * y + 1]),
    "pandas, named": (["y"], "x{}".format, lambda y: [y]),
    "spreadsheet": ([""], "ABCDEFGH".__getitem__, lambda y: [y + 1]),
    "R's write.csv": (['""'], lambda x: f'"V{x + 1}"', lambda y: [f'"{y + 1}"']),
    "R's write.table": ([], lambda x: f'"V{x + 1}"', lambda y: [f'"{y + 1}"']),
    "words": (["aisle"], "bay{}".format, lambda y: [f"aisle{y}"]),
    "y upward": ([""], str, lambda y: [80 - y]),
}


@pytest.mark.parametrize("style", LABELS)
@settings(max_examples=25)
@given(
    arrays(np.int8, st.tuples(st.sampled_from([2, 3, 70]), st.integers(3, 8)), elements=st.sampled_from([0, 1, -1])),
    st.sampled_from(",;\t"),
    st.sampled_from(["", "Second floor, Müller wing\n"]),
)
def test_labels_of_rows_and_columns_are_left_out(tmp_path_factory, style, cells, delimiter, title):
    corner, column, index = LABELS[style]
    rows = [[*corner, *map(column, range(cells.shape[1]))], *([*index(y), *row] for y, row in enumerate(cells))]
    path = tmp_path_factory.getbasetemp() / "labelled.csv"
    path.write_text(title + "".join(delimiter.join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    assert sk.load_map(path) == sk.Grid(cells)


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("#,#,#\n0,0,0\n1,0,1", [[1, 1, 1], [0, 0, 0], [1, 0, 1]]),
        ("# # ?\n0 0 0", [[1, 1, -1], [0, 0, 0]]),
        ("Second floor, east wing\n0,0,1\n1,0,0", [[0, 0, 1], [1, 0, 0]]),
        ("A,B,C\n0,0,1\n1,0,0", [[0, 0, 1], [1, 0, 0]]),
        ("-1,0,1\n0,0,0\n1,0,0", [[-1, 0, 1], [0, 0, 0], [1, 0, 0]]),
        ("\t0\t1\n0\t1\t1\n1\t0\t1", [[1, 1], [0, 1]]),
        ("   0  1  2\n0  0  0  1\n1  1  0  0", [[0, 0, 1], [1, 0, 0]]),
    ],
)
def test_cells_are_told_from_labels_in_the_smallest_tables(saved, text, cells):
    assert sk.load_map(saved("a.csv", text)) == sk.Grid(cells)


@pytest.mark.parametrize(
    ("name", "text", "start", "goal"),
    [
        ("lake.txt", "sfh\nffg", (0, 0), (2, 1)),
        ("plain.txt", "G?#\n..S", (2, 1), (0, 0)),
        ("start.txt", ".S", (1, 0), None),
        ("pogema.txt", "sg.\n.SG", (1, 0), (2, 1)),  # agents g and s, not a start and a goal
        ("swamp.map", "type octile\nheight 1\nwidth 2\nmap\nSG", None, None),
        ("sheet.csv", "S,0,G\n0,1,-1", (0, 0), (2, 0)),
    ],
)
def test_marks_mean_what_their_dialect_says(saved, name, text, start, goal):
    assert read_map(saved(name, text))[1:] == (start, goal)


def test_of_two_goals_the_first_counts(saved):
    with pytest.warns(sk.SkittishWarning, match="line 2 has a second G"):
        assert read_map(saved("lake.txt", "SFG\nFHG")).goal == (2, 0)


@pytest.mark.parametrize("dtype", ["i1", ">i4", "f4", "?"])
def test_arrays_of_any_type_and_order(saved, dtype):
    assert sk.load_map(saved("map.npy", npy(np.array(CELLS, dtype, order="F")))) == GRID


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.map", HEADER + "....\n.x..\n....", "line 6: cell 2 is 'x'"),
        ("a.map", HEADER + "....\n...\n....", "line 6: this row has 3 cells"),
        ("a.map", HEADER + "....\n....", "only 2 rows"),
        ("a.map", HEADER + "....\n" * 4, "line 8: .* the rows go on"),
        ("a.map", HEADER.replace("octile", "octile-corner"), "line 1: .*octile-corner"),
        ("a.map", HEADER.replace("height", "heigth"), "line 2: .*did you mean 'height'"),
        ("a.map", HEADER.replace("3", "999999999"), "over the limit"),
        ("a.txt", "#####\n#   #\n#####", "line 2: this row has 2 cells"),
        ("a.txt", "## ##\n## ##", "line 1: cell 3 is ' '"),
        ("a.txt", "..█.\n....", "line 1: cell 3 is '█'"),
        ("a.txt", "SFX\nFFFG", "line 1: cell 3 is 'X'"),
        ("a.txt", "a.b\n..A", "line 1: 'b' has no 'B'"),
        ("a.txt", "." * 40_000, "over the limit"),
        ("a.txt", "." * 2**21, "line 1 is over the limit"),
        ("a.txt", "..\n..".encode("utf-16"), "not UTF-8"),
        ("a.txt", "", "empty"),
        ("a.txt", " \n", "no map"),
        ("a.csv", "0,x,0\n0,0,0", "line 1: a cell holds 'x'"),
        ("a.csv", "false,true,x,y\n0,0,0,0", "line 1: a cell holds 'x'"),
        ("a.csv", "0,0,0\n0,,0", "line 2: a cell is empty"),
        ("a.csv", ",0,0\n0,0,0", "line 2: .*line 1, whose first cell is empty"),
        ("a.csv", "0,0,0\n0,0", "line 2: this row has 2 cells"),
        ("a.csv", "0,0\n0,0.5", "line 2: a cell holds '0.5'"),
        ("a.csv", "0,0\n256,0", "line 2: a cell holds '256'"),
        ("a.csv", "0;0,5", "holds '0,5'"),
        ("a.csv", "0,0,0\n1,0,0\n2,0,0\n0,0,0", "line 3: a cell holds '2'"),
        ("a.csv", "1,1,2\n0,0,0", "line 1: a cell holds '2'"),
        ("a.csv", "X,X,X\n0,0,0", "line 1: a cell holds 'X'"),
        ("a.csv", "X,X,,X,\n0,0,0,0,0", "line 1: a cell holds 'X'"),
        ("a.csv", "wall,door,wall\n0,0,0", "line 1: a cell holds 'wall'"),
        ("a.csv", "wall,0\n0,0", "line 1: a cell holds 'wall'"),
        ("a.csv", "█;█;█\n0;0;0", "line 1: a cell holds '█'"),
        ("a.csv", "#####\n0,0,0", "line 1: a cell holds '#####'"),
        ("a.csv", "255,255,255\n0,0,0", "line 1: a cell holds '255'"),
        ("a.csv", "0,0,0\n0,-100,0", "line 2: a cell holds '-100'"),
        ("a.tsv", "\t0\t0\n0\t0\t0", "line 2: .*line 1, whose first cell is empty"),
        ("a.txt", "XXXX XXXX\n.........", "line 1: cell 1 is 'X'"),
        ("a.txt", "WWWWWWW\n.....", "line 1: cell 1 is 'W'"),
        ("a.npy", npy(np.array([[None]])), "not a whole NumPy array of numbers"),
        ("a.npy", npy(np.zeros((2, 2, 3))), "2-D"),
        ("a.npy", npy(np.zeros((2, 2))).replace(b"(2, 2), }" + b" " * 10, b"(999999, 999999), }"), "not a whole"),
        ("a.yaml", "map: office.map", "this is a scenario"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_faults_are_named(saved, name, content, message):
    with pytest.raises(sk.SkittishError, match=f"{name}: .*{message}"):
        sk.load_map(saved(name, content))


def test_what_is_not_a_file_is_refused(tmp_path):
    for path, message in [(tmp_path / "gone.map", "gone.map: No such file"), (tmp_path, "a folder"), (None, "path")]:
        with pytest.raises(sk.SkittishError, match=message):
            sk.load_map(path)


@pytest.mark.parametrize(
    "text",
    [
        "version 1\n0\tmaps/dao/my yard.map\t4\t3\t0\t0\t3\t0\t7\n\n",
        "Version 1.0\r\n0 my yard.map 4 3 0 0 3 0 7,00",
        "0 C:\\maps\\my yard.map 0 0 3 0 7e0",
    ],
)
def test_scen_files_in_each_form(saved, text):
    saved("my yard.map", TEXTS["terrain.map"])
    assert [problem[1:] for problem in load_problems(saved("a.scen", text))] == [(GRID, (0, 0), (3, 0), 7)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("0 yard.map 8 6 0 0 3 0 7", "line 2: .*8x6.*4x3"),
        ("0 yard.map 4 3 0 0 2 0 7", r"line 2: goal \(2, 0\) is inside a wall"),
        ("0 yard.map 4 3 0 0 3 0 far", "line 2: the length"),
        ("0 yard.map 4 3", "line 2: expected bucket"),
        ("x yard.map 4 3 0 0 3 0 7", "line 2: expected bucket"),
        ("0 other.map 4 3 0 0 3 0 7", "line 2: .*other.map: No such file"),
        ("", "no problems"),
    ],
)
def test_faults_in_scen_files_are_named(saved, line, message):
    saved("yard.map", TEXTS["terrain.map"])
    with pytest.raises(sk.SkittishError, match=message):
        load_problems(saved("a.scen", f"version 1\n{line}"))


@given(
    arrays(np.int8, array_shapes(min_dims=2, max_dims=2), elements=st.sampled_from([0, 100, -1]))
    | arrays(np.int8, array_shapes(min_dims=2, max_dims=2), elements=st.integers(-1, 100)),
    st.floats(1e-9, 1e9),
    st.tuples(*[st.floats(-1e20, 1e20)] * 3),
)
def test_write_then_read_is_the_identity(tmp_path_factory, cells, resolution, origin):
    grid, folder = sk.Grid.from_occupancy(cells, resolution=resolution, origin=origin), tmp_path_factory.mktemp("maps")
    for name, expected in {"étage #2 'b'.yaml": grid, "floor.map": sk.Grid(~grid.free)}.items():
        sk.save_map(grid, folder / name)
        assert sk.load_map(folder / name) == expected


def test_saving_never_overwrites_an_image_unasked(saved, tmp_path):
    image = saved("map.pgm", "a day of mapping")
    with pytest.raises(sk.SkittishError, match=r"map.pgm: it already exists"):
        sk.save_map(GRID, tmp_path / "map.yaml")
    assert (list(tmp_path.iterdir()), image.read_text()) == ([image], "a day of mapping")
    sk.save_map(GRID, tmp_path / "map.yaml", overwrite=True)
    assert sk.load_map(tmp_path / "map.yaml") == GRID


def test_a_save_leaves_the_old_map_or_the_new_wherever_it_stops(tmp_path, monkeypatch):
    path, new, replace = tmp_path / "map.yaml", sk.Grid([[0, 50]], resolution=0.05), Path.replace
    sk.save_map(GRID, path)
    found = []
    monkeypatch.setattr(Path, "replace", lambda *paths: (replace(*paths), found.append(sk.load_map(path))))
    sk.save_map(new, path, overwrite=True)
    assert found == [GRID, new, new, new]
    assert sorted(each.name for each in tmp_path.iterdir()) == ["map.pgm", "map.yaml"]


@pytest.mark.parametrize(("side", "room"), [(200, 10_000), (2, 100)], ids=["for the image", "for the YAML file"])
def test_a_save_with_no_room_leaves_the_old_map(tmp_path, side, room):
    resource = pytest.importorskip("resource")
    sk.save_map(GRID, tmp_path / "map.yaml")
    new, limits = sk.Grid(np.zeros((side, side)), resolution=0.05), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(sk.SkittishError, match="too large"):
            sk.save_map(new, tmp_path / "map.yaml", overwrite=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (sk.load_map(tmp_path / "map.yaml"), len(list(tmp_path.iterdir()))) == (GRID, 2)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """A good file in each format."""
    folder = tmp_path_factory.mktemp("samples")
    texts = {name: TEXTS[name] for name in ("terrain.map", "pogema.txt", "pandas.csv", "savetxt.txt")}
    for name, text in (texts | {"a.scen": "version 1\n0\tterrain.map\t4\t3\t0\t0\t3\t0\t7\n"}).items():
        (folder / name).write_text(text)
    sk.save_map(GRID, folder / "ros.yaml")
    np.save(folder / "a.npy", GRID.occupancy)
    for suffix in ("png", "bmp", "gif", "jpg", "tif"):
        Image.fromarray(GRID.free).convert("L").save(folder / f"a.{suffix}")
    return sorted(folder.iterdir())


@settings(max_examples=400)
@given(st.integers(0, 2**32).map(Random))
def test_a_mutated_file_gives_a_grid_or_our_error(samples, mutate, random):
    sample = random.choice(samples)
    mutant = sample.with_stem("mutant")
    mutant.write_bytes(mutate(sample.read_bytes(), random))
    with warnings.catch_warnings(action="ignore"):
        try:
            outcome = sk.load_map(mutant)
        except sk.SkittishError as error:
            outcome = str(error)
    assert isinstance(outcome, sk.Grid) or outcome.startswith(str(mutant))
