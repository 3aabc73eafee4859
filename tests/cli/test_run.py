"""`skittish run` and `skittish replay`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

import skittish as sk
from skittish.cli import main

ROOM = "S.......\n..##....\n..##...G\n........\n"
MINE = """
class Sitter:
    def __init__(self, grid, goal, seed, at=None, deadline=None):
        self.at = at if deadline == 0.5 else None

    def step(self, position, opponents):
        print("thinking")
        return tuple(self.at or position)

class Misnamed(Sitter):
    def step(self, position, hunters): ...
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("room.txt").write_text(ROOM)
    Path("mine.py").write_text(MINE)
    Path("game.yaml").write_text("{map: room.txt, limit: 3, opponents: [{kind: still, at: [0, 3]}]}")


def skittish(line):
    return CliRunner().invoke(main, line, catch_exceptions=False)


def result_of(line):
    result = skittish(f"{line} --json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_the_demo_draws_tells_and_can_be_repeated():
    for _ in range(2):
        result = skittish("run --replay build/demo.html")
        assert result.exit_code == 0
        for words in ("██", "@ robot", "The robot won", str(Path("build/demo.html").absolute())):
            assert words in result.stdout


def test_a_navigator_in_a_file_may_import_the_files_beside_it():
    Path("own").mkdir()
    Path("own/neighbour.py").write_text(MINE)
    Path("own/mine.py").write_text("from neighbour import Sitter")
    assert result_of("run game.yaml --navigator own/mine.py:Sitter")["outcome"] == "late"


def test_a_maps_marks_are_used_unless_others_are_given():
    marked, given = result_of("run room.txt"), result_of("run room.txt --start 7,0 --goal 7,3 --neighbours 4")
    assert (marked["outcome"], marked["path"][0], marked["path"][-1]) == ("won", [0, 0], [7, 2])
    assert (given["ticks"], given["path"]) == (3, [[7, 0], [7, 1], [7, 2], [7, 3]])


def test_positions_in_metres():
    result = result_of("run room.txt --metres --start 7.5,3.5 --goal 7.5,2.5 --opponent still:0.5,0.5")
    assert (result["path"], result["points"]) == ([[7, 0], [7, 1]], [[7.5, 3.5], [7.5, 2.5]])


def test_metres_can_place_things_in_a_scenario_written_in_cells():
    assert result_of("run game.yaml --metres --start 7.5,3.5")["path"][0] == [7, 0]


def test_an_image_is_not_silently_taken_for_a_map_with_a_scale():
    Image.new("L", (4, 4), 255).save("map.pgm")
    assert "give its .yaml" in skittish("run map.pgm --start 1,1 --goal 2,2 --radius 0.2").stderr
    assert "Warning" not in skittish("run map.pgm --start 1,1 --goal 2,2").stderr


def test_a_door_that_the_radius_has_closed_is_pointed_out():
    Path("door.txt").write_text("...#...\n.S...G.\n...#...\n")
    assert "no route is wide enough" in skittish("run door.txt --radius 0.9").stderr


@pytest.mark.parametrize("command", ["run", "solve --games 1"])
def test_what_a_navigator_prints_stays_out_of_the_json(command):
    result = skittish(f"{command} game.yaml --limit 20 --navigator mine.py:Sitter --json")
    assert "ticks" in json.loads(result.stdout)
    assert "thinking" in result.stderr


@pytest.mark.parametrize(
    ("line", "outcome"),
    [
        ("room.txt --opponent Chaser:7,0:16", "caught"),
        ("room.txt --opponent chaser:0,3:0.1", "won"),
        ("game.yaml", "late"),
        ("game.yaml --limit 50", "won"),
        ("game.yaml --goal 1,0", "won"),
        ("game.yaml --opponent chaser:7,0:16", "caught"),
        ("room.txt --sight 2 --hidden --unmapped --teammate 0,3", "won"),
        ("sealed.txt", "no-route"),
    ],
)
def test_every_outcome_is_a_result(line, outcome):
    Path("sealed.txt").write_text("S.#.\n..#G\n")
    assert result_of(f"run {line}")["outcome"] == outcome
    assert skittish(f"run {line}").exit_code == 0


def test_the_command_plays_the_librarys_game():
    scenario = sk.Scenario(sk.load_map("room.txt"), (0, 0), (7, 2), [sk.Opponent("erratic", (6, 1), 0.5)])
    paths = [result_of(f"run room.txt --opponent erratic:6,1:0.5 --seed {seed}")["path"] for seed in range(6)]
    assert paths == [list(map(list, sk.run(scenario, seed=seed).path)) for seed in range(6)]


def test_a_users_navigator_gets_its_settings_and_meets_ours():
    result = result_of("run game.yaml --navigator mine.py:Sitter --set at=[0,1] --deadline 0.5 --navigator shortest")
    assert (result["navigator"], result["path"][-1]) == ("mine.py:Sitter", [0, 1])
    assert [other["navigator"] for other in result["others"]] == ["shortest"]


def test_saved_traces_give_the_same_replay():
    played = result_of(
        "run room.txt --navigator skittish --navigator costmap --trace a.npz --trace b.npz --replay run.html"
    )
    replayed = result_of("replay a.npz b.npz")
    assert replayed == played | {"files": ["a.html"]}
    assert Path("a.html").read_bytes() == Path("run.html").read_bytes()
    assert result_of("replay b.npz --out b.GIF")["navigator"] == "costmap"
    with Image.open("b.GIF") as gif:
        assert gif.n_frames == played["others"][0]["ticks"] + 1


def test_an_example_can_be_copied_and_a_file_of_its_name_comes_first():
    Path("copy.yaml").write_text(skittish("run collapse --source").stdout)
    assert result_of("run copy.yaml")["path"] == result_of("run collapse")["path"]
    Path("collapse").write_text(ROOM)
    assert result_of("run collapse")["path"][-1] == [7, 2]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run nowhere.map", "nowhere.map: No such file"),
        ("run serch", "did you mean 'search'"),
        ("run room.txt --start 2,1", "start (2, 1) is inside a wall"),
        ("run room.txt --opponent chaser:9,9", "the chaser at (9, 9) is off the map"),
        ("run room.txt --opponent chasr:5,0", "did you mean 'chaser'"),
        ("run room.txt --opponent chaser", "expected KIND:X,Y[:SPEED]"),
        ("run room.txt --opponent chaser:5,0:fast", "expected KIND:X,Y[:SPEED]"),
        ("run room.txt --opponent chaser:5", "expected two numbers"),
        ("run room.txt --opponent chaser:5,0:nan", "speed"),
        ("run room.txt --hidden", "needs sight"),
        ("run room.txt --limit 0", "limit must be"),
        ("run --navigator costmp", "did you mean 'costmap'"),
        ("run --navigator mine.py:Misnamed", "mine.py:Misnamed needs a method step(position, opponents)"),
        ("run collapse --navigator mine.py:Sitter", "needs a method observe(free, blocked)"),
        ("run --set colour=red", "colour"),
        ("run --set seed=1", "expected KEY=VALUE"),
        ("run game.yaml --radius 1", "a scenario sets its own"),
        ("run --replay out.mp4", "end the name of a replay"),
        ("run --replay map.png --trace new.npz", "map.png: it already exists"),
        ("run --trace room.txt --replay new.html", "room.txt: it already exists"),
        ("run --trace a.npz --trace b.npz", "one --trace for each navigator"),
        ("run --trace a.html --replay a.html", "a file of its own"),
        ("replay room.txt", "room.txt: "),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(line, message):
    Image.new("L", (4, 4)).save("map.png")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = skittish(f"{line} --json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_narrow_ascii_terminal_needs_no_colour_and_no_extra():
    Path("game.yaml").write_text('{map: room.txt, name: "Büro [bold] \\e[31m"}', "utf-8")
    program = "import sys; sys.modules['matplotlib'] = None; from skittish.cli import main; main()"
    command = [sys.executable, "-c", program, "run", "game.yaml", "--replay", "game.gif"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii", "COLUMNS": "60", "NO_COLOR": "1"}
    output = subprocess.run(command, env=environment, capture_output=True, check=True).stdout.decode("ascii")
    assert "B?ro [bold] ?[31m" in output
    assert "####" in output
    assert max(map(len, output.splitlines()[:-1])) <= 60
