"""The worst case, on boards that can be worked by hand."""

import functools
import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skittish as sk
from skittish.lookahead.belief.tracks import TRACK
from skittish.lookahead.settings import PincerSettings, ShieldSettings
from skittish.lookahead.shield.moves import rate_moves
from skittish.lookahead.shield.pincers import pincer_risks
from skittish.lookahead.shield.races import find_race
from skittish.lookahead.shield.region import find_arrivals
from skittish.lookahead.window import Frame
from skittish.world.chart import Chart
from skittish.world.fields import FAR, tick_field

EAST, SOUTH, WEST, NORTH, STAY = 1, 2, 4, 8, 256


def race(scene, speed=1.0, lead=0):
    straight = scene.path(*((x, 0) for x in range(1, 5)))
    way, _ = find_race(scene.window, scene.threats(speed), 0.0, straight, 0.0, lead, ShieldSettings())
    return scene.cells(way)


def rate(scene, reach=0.0, **fields):
    return rate_moves(scene.window, scene.threats(**fields), reach, scene.window.open_moves(), -1.0, ShieldSettings())


def risks(scene, headings, **settings):
    window, pack = scene.window, scene.threats(heading=headings, keeps_going=1)
    question = window.cache(), window.to_go, -1.0, pack, window.robot, window.open_moves()
    return pincer_risks(*question, PincerSettings(negligible=0.0, **settings))


@pytest.mark.parametrize(
    ("row", "speed", "lead", "won"),
    [
        ("R...G...X", 1.0, 0, True),  # both are four moves off, and the robot moves first
        ("R...G..X.", 1.0, 0, False),
        ("R...G.X..", 0.5, 0, True),
        ("R...G...X", 1.5, 0, False),
        ("R...G...X", 1.0, 1, False),
    ],
)
def test_a_race_is_won_by_whoever_gets_there_first(board, row, speed, lead, won):
    assert len(race(board(row), speed, lead)) == 4 * won


def test_a_race_goes_round_a_slow_opponent(board):
    assert race(board("R.X.G", ".###.", "....."), speed=0.25)[:3] == [(0, 1), (0, 2), (1, 2)]
    assert race(board("R.X.G", ".###.", "....."), speed=0.5) == []


def test_a_race_against_a_newcomer_may_count_on_its_being_slow(board):
    scene = board("R...G..X.")
    straight = scene.path(*((x, 0) for x in range(1, 5)))
    way, certain = find_race(scene.window, scene.threats(age=0), 0.0, straight, 0.0, 0, ShieldSettings())
    assert (len(way), certain) == (4, False)


def test_moves_into_anyones_reach_are_ruled_out(board):
    assert rate(board("X.R..")) == (EAST | STAY, [3, 2], 3)
    assert rate(board("X...R.."), reach=3.5).permitted == EAST
    assert rate(board("X.R.."), harmless=1).permitted == EAST | WEST | STAY


def test_instinct_gives_up_progress_rather_than_enter_a_dead_end(board):
    assert rate(board("X.R.G", "##.##", "##.##", "##.##", "##.##", "##.##")).instinct != 3
    assert rate(board("X.R.G...", *["##.#####"] * 5)).instinct == 3


@pytest.mark.parametrize(("heading", "east"), [(2, 1.0), (0, 0.0)], ids=["coming", "leaving"])
def test_a_pincer_is_seen_before_it_closes(board, heading, east):
    """One ghost comes from the left. The robot may follow the other only if that is leaving."""
    scene = board("X.R.X.....", "##.#######", "#...######", "#.#.######", "#...######")
    assert risks(scene, (0, heading), horizon=4)[:4].tolist() == [east, 0, 1, math.inf]


def test_a_ghost_at_a_junction_turns_toward_the_robot_unless_its_turn_is_random(board):
    scene = board("R.X.", "##.#")  # heading north, it goes west with a chance of 0.8 + 0.2 / 2
    assert risks(scene, 3, horizon=3)[8] == pytest.approx(0.9)


@given(seed=st.integers(0, 999))
def test_risks_agree_with_a_plain_expectimax(board, seed):
    rng = np.random.default_rng(seed)
    free = np.ones((5, 7), bool)
    free[1::2, 1::2] = False
    grid, horizon = sk.Grid(~free, neighbours=4), 4
    robot, *ghosts = map(tuple, grid.cells_at(rng.choice(np.flatnonzero(free), 3, replace=False)).tolist())

    def ways(at, last):
        return [cell for cell in grid.options(at)[:-1] if cell != last]

    @functools.cache
    def after(robot, ghosts, left):
        if robot in dict(ghosts):
            return 1.0
        turns = list(itertools.product(*([(to, at) for to in ways(at, last)] for at, last in ghosts)))
        return np.mean([before(robot, turn, left - 1) for turn in turns])

    def before(robot, ghosts, left):
        return 1.0 if robot in dict(ghosts) else left and min(after(to, ghosts, left) for to in grid.options(robot))

    rows = np.where(free, ".", "#")
    for mark, (x, y) in zip("RXX", (robot, *ghosts), strict=True):
        rows[y, x] = mark
    expected = [after(to, tuple((at, None) for at in sorted(ghosts)), horizon) for to in grid.options(robot)]
    found = risks(board(*rows), 8, horizon=horizon, noise=1.0)
    assert found[np.isfinite(found)] == pytest.approx(expected, abs=1e-6)


@given(st.integers(0, 999), st.integers(1, 40))
def test_arrivals_agree_with_a_flood_from_each_threat(seed, horizon):
    rng = np.random.default_rng(seed)
    grid = sk.Grid(rng.random((9, 14)) < 0.25)
    hazards = np.zeros(5, TRACK)
    hazards["x"], hazards["y"] = grid.cells_at(rng.choice(np.flatnonzero(grid.free), 5)).T
    hazards["top_speed"], hazards["top_credit"] = rng.choice([0.25, 0.5, 1, 2, 7], 5), rng.choice([0, 0.25, 0.75], 5)
    arrivals = find_arrivals(Chart(grid), Frame(0, 0, 14, 9), hazards, horizon, 0.0)
    moves = np.array([tick_field(grid.exits, 14, grid.index((x, y))) for x, y in hazards[["x", "y"]].tolist()])
    ticks = np.ceil((moves - hazards["top_credit"][:, None]) / hazards["top_speed"][:, None])
    expected = np.where(moves == 0, 0, np.where(moves == FAR, math.inf, ticks)).min(axis=0).clip(max=horizon + 1)
    assert [arrivals.first_contact(cell) for cell in range(9 * 14)] == expected.tolist()
