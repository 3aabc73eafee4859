"""`skittish drive`."""

import json
import math
import time
from pathlib import Path

import numba
import numpy as np
import psutil
import pytest
from click.testing import CliRunner

import skittish as sk
from skittish.cli import main
from skittish.cli.waiting import compile_aside

TRIP = "drive hall.yaml --start -1,1 --goal 1,1"
MINE = """
class Ahead:
    def __init__(self, grid, goal, chassis, period, seed): ...

    def step(self, now, pose, opponents, scan):
        return 9, 0, 0
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sk.save_map(sk.Grid(np.zeros((30, 40)), resolution=0.1, origin=(-2, 0, 0)), "hall.yaml")
    Path("mine.py").write_text(MINE)


def skittish(line):
    return CliRunner().invoke(main, line, catch_exceptions=False)


def result_of(line):
    result = skittish(f"{line} --json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_a_map_with_options_and_a_controller_of_ones_own():
    result = result_of(f"{TRIP} --radius 0.3 --speed 0.1 --mover still:0,2::0.4 --navigator mine.py:Ahead")
    assert (result["outcome"], result["closest"]) == ("won", pytest.approx(0.3))
    assert (result["seconds"], result["distance"]) == pytest.approx((18.5, 1.85), abs=0.11)
    assert result["poses"][:2] == [[-1, 1, 0], [-0.99, 1, 0]]
    assert len(result["step_seconds"]) == len(result["poses"]) - 1


def test_the_report_and_the_replay_of_a_saved_game_agree():
    line = f"{TRIP} --navigator mine.py:Ahead --mover chaser:1.5,1:0.3"
    played = skittish(f"{line} --trace a.npz").stdout
    assert "caught" in played
    assert "closest approach 0.00 m. A step took" in played
    assert skittish("replay a.npz").stdout.splitlines()[:-1] == played.splitlines()[:-1]


def test_options_add_to_a_scenario_and_override_it():
    Path("game.yaml").write_text("{map: hall.yaml, chassis: {radius: 0.3}, start: [0, 1], movers: [{kind: still}]}")
    line = "drive game.yaml --start -1.5,0.5,1 --speed 0.2 --crowd 2 --teammate -1.5,1.2 --limit 0.2 --unmapped"
    result_of(f"{line} --navigator dwa --trace a.npz")
    trace = sk.load_trace("a.npz")
    assert (trace.kinds, trace.chassis[:2], trace.mapped) == (("still", "person", "person"), (0.3, 0.2), False)
    assert trace.robots[0].tolist() == [[-1.5, 0.5, 1], [-1.5, 1.2, 0]]


def test_with_only_a_lidar_the_robot_is_told_of_nobody():
    Path("told.py").write_text(MINE.replace("9, 0, 0", "0, 0, len(opponents)"))
    line = f"{TRIP} --navigator told.py:Ahead --mover still:0,2 --limit 0.1"
    assert [result_of(line + flag)["poses"][1][2] > 0 for flag in ("", " --lidar-only")] == [True, False]


def test_no_route_is_a_result():
    Path("shut.txt").write_text("S.#.G\n")
    result = result_of("drive shut.txt --resolution 0.5 --navigator dwa")
    assert (result["outcome"], result["poses"], result["closest"]) == ("no-route", [[0.25, 0.25, 0]], None)


def test_the_place_that_a_refusal_offers_is_accepted():
    refusal = skittish("drive hall.yaml --start -1.9,0.05 --radius 0.3").stderr
    place = refusal.split("the nearest place that fits is (")[1].split(")")[0].replace(" ", "")
    result = result_of(f"drive hall.yaml --start {place} --radius 0.3 --limit 0.1 --navigator dwa")
    assert math.dist(result["poses"][0][:2], (-1.7, 0.3)) < 0.15


def test_a_second_process_helps_to_compile_and_does_not_outlive_the_command():
    program = "import os, time; open('draft', 'w').write(str(os.getpid())); os.rename('draft', 'pid'); time.sleep(60)"
    with compile_aside(program):
        numba.njit(lambda: 0)()
        for _ in range(3000):
            time.sleep(0 if Path("pid").exists() else 0.01)
        assert psutil.pid_exists(helper := int(Path("pid").read_text()))
    assert not psutil.pid_exists(helper)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("drive hall.yaml", "no start is given"),
        ("drive hall.yaml --start 1", "expected X,Y in metres"),
        (f"{TRIP} --mover person", "expected KIND:X,Y[:M/S[:M]]"),
        (f"{TRIP} --mover person:0,2:1:1:1", "expected KIND:X,Y[:M/S[:M]]"),
        (f"{TRIP} --mover chasr:0,2", "did you mean 'chaser'"),
        (f"{TRIP} --speed nan", "max_speed must be"),
        (f"{TRIP} --resolution 0.5", "a resolution of its own"),
        (f"{TRIP} --navigator mpi", "did you mean 'mppi'"),
        (f"{TRIP} --replay hall.pgm", "end the name of a replay"),
        ("drive lure", "`skittish run` plays it"),
        ("run lobby", "`skittish drive` plays it"),
    ],
)
def test_bad_input_gets_one_message(line, message):
    result = skittish(f"{line} --json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
