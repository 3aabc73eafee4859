import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import skittish as sk
from skittish.cli import main


@pytest.fixture(autouse=True)
def maps(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("yard.txt").write_text("S#G#.\n...#?\n")
    sk.save_map(sk.load_map("yard.txt"), "yard.map")
    walls = np.zeros((9, 9), bool)
    walls[4] = np.arange(9) != 4
    sk.save_map(sk.Grid(walls, resolution=0.5, origin=(-2, 0, 0)), "door.yaml")


def skittish(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def test_info():
    facts = json.loads(skittish("info yard.txt --json").stdout)
    expected = {"width": 5, "height": 2, "free": 6, "occupied": 3, "unknown": 1, "start": [0, 0], "goal": [2, 0]}
    assert expected.items() <= facts.items()
    assert "6 free, 3 occupied, 1 unknown" in skittish("info yard.txt").stdout
    assert json.loads(skittish("info door.yaml --cell-size 1.5 --json").stdout)["free"] == 6


def test_info_gives_the_corners_of_what_it_draws():
    Path("margins.txt").write_text("????\n?..?\n?..?\n")
    assert "from (1.50, 0.50) m at bottom left to (2.50, 1.50) m" in skittish("info margins.txt").stdout


def test_info_draws_the_marks_where_they_fall_on_coarser_cells():
    Path("wide.txt").write_text("........\n..S.....\n........\n......G.\n")
    assert skittish("info wide.txt --cell-size 2").stdout.splitlines()[1:3] == ["│   S    │", "│       G│"]


def test_a_route_between_the_marks():
    assert json.loads(skittish("route yard.txt --json").stdout)["path"] == [[0, 0], [0, 1], [1, 1], [2, 1], [2, 0]]
    assert "4 moves" in skittish("route yard.txt").stdout


def test_a_route_in_metres_is_exported_but_never_over_a_file():
    line = "route door.yaml --metres --start -1.75,0.25 --goal -1.25,0.75 --out route.csv"
    assert skittish(line).exit_code == 0
    assert skittish(f"{line} --neighbours 4").exit_code == 2
    assert Path("route.csv").read_text().splitlines() == [
        "step,x,y,x_metres,y_metres,distance_metres",
        "0,0,8,-1.75,0.25,0.0",
        "1,1,7,-1.25,0.75,0.707107",
    ]
    assert json.loads(skittish(f"{line} --neighbours 4 --force --json").stdout)["metres"] == 1
    assert len(Path("route.csv").read_text().splitlines()) == 4


def test_a_scen_file_is_checked_against_its_lengths():
    Path("a.scen").write_text("version 1\n0 yard.map 5 2 0 0 2 0 4.00\n0 yard.map 5 2 0 0 4 0 0\n")
    assert skittish("route a.scen").exit_code == 0
    Path("a.scen").write_text("version 1\n0 yard.map 5 2 0 0 2 0 3.99\n")
    result = skittish("route a.scen --json --out lengths.csv")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["mismatches"] == [{"line": 2, "listed": 3.99, "length": 4}]
    assert Path("lengths.csv").read_text().splitlines()[1] == "2,0,0,2,0,3.99,4.0"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("info gone.map", "gone.map: No such file"),
        ("info door.yaml --radius nan", "radius must be"),
        ("info door.yaml --cell-size 0", "cell size must be"),
        ("route yard.txt --start 1,0", "inside a wall"),
        ("route yard.txt --start 9,9", "off the map"),
        ("route yard.txt --start 1", "two numbers"),
        ("route yard.txt --goal 4,0", "no route from (0, 0) to (4, 0)"),
        ("route yard.txt --out yard.txt", "already exists"),
        ("route yard.txt --out yard.txt --force", "already uses it"),
        ("route door.yaml --start -1,1 --goal 1,1", "for metres, use --metres"),
        ("route yard.map --start 0,0", "no goal"),
        ("route door.yaml --start 1,1 --goal 7,7 --radius 0.3", "no route is wide enough"),
        ("route a.scen --radius 1", "sets its own"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(line, message):
    result = skittish(f"{line} --json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
