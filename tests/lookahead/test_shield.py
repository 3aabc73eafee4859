"""The worst case, on boards that can be worked by hand."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skittish as sk
from skittish.lookahead.region import find_arrivals
from skittish.lookahead.settings import ShieldSettings
from skittish.lookahead.shield import Shield
from skittish.lookahead.tracker import THREAT
from skittish.lookahead.window import Frame
from skittish.world.chart import Chart
from skittish.world.fields import FAR, tick_field

EAST, SOUTH, WEST, NORTH, STAY = 1, 2, 4, 8, 256


def threats(cells, speed=1.0):
    return np.array([(x, y, speed, 0.0, 0) for x, y in cells], THREAT)


def race(scene, speed=1.0, lead=0):
    straight = scene.path(*((x, 0) for x in range(1, 5)))
    way = Shield(scene.window, ShieldSettings()).race(threats(scene.opponents, speed), scene.robot, straight, 0.0, lead)
    return scene.cells(way)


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


def test_moves_are_rated_by_how_long_the_robot_is_then_sure_to_last(board):
    scene = board("X.R..")  # the far end is touched on tick 4
    moves = Shield(scene.window, ShieldSettings()).rate_moves(threats(scene.opponents), scene.robot, scene.moves, -1.0)
    assert (moves.permitted, moves.instinct) == (EAST | STAY, 3)
    assert moves.shortfalls == {3: 0, 2: 0}


def test_reach_rules_out_the_cells_that_a_body_would_touch(board):
    scene = board("X...R..")
    shield = Shield(scene.window, ShieldSettings())
    shield.reach = 3.5
    assert shield.rate_moves(threats(scene.opponents), scene.robot, scene.moves, -1.0).permitted == EAST


@pytest.mark.parametrize(("heading", "safe"), [(2, SOUTH | STAY), (0, EAST | SOUTH | STAY)], ids=["coming", "leaving"])
def test_a_pincer_is_seen_before_it_closes(board, heading, safe):
    """One ghost comes from the left. The robot may follow the other only if that is leaving."""
    scene = board("X.R.X.....", "##.#######", "#...######", "#.#.######", "#...######")
    pack = scene.models("ghost")
    pack["heading"] = 0, heading
    shield = Shield(scene.window, ShieldSettings())
    lasting = shield.avoid_pincers(scene.window.cache(), pack, scene.robot, scene.moves, -1.0, 4)
    assert lasting == safe


@given(st.integers(0, 999), st.integers(1, 40))
def test_arrivals_agree_with_a_flood_from_each_threat(seed, horizon):
    rng = np.random.default_rng(seed)
    grid = sk.Grid(rng.random((9, 14)) < 0.25)
    hazards = threats(grid.cells_at(rng.choice(np.flatnonzero(grid.free), 5)))
    hazards["speed"], hazards["credit"] = rng.choice([0.25, 0.5, 1, 2, 7], 5), rng.choice([0, 0.25, 0.75], 5)
    arrivals = find_arrivals(Chart(grid), Frame(0, 0, 14, 9), hazards, horizon, 0.0)
    moves = np.array([tick_field(grid.exits, 14, grid.index((x, y))) for x, y in hazards[["x", "y"]].tolist()])
    ticks = np.ceil((moves - hazards["credit"][:, None]) / hazards["speed"][:, None])
    expected = np.where(moves == 0, 0, np.where(moves == FAR, math.inf, ticks)).min(axis=0).clip(max=horizon + 1)
    assert [arrivals.first_contact(cell) for cell in range(9 * 14)] == expected.tolist()
