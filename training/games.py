"""Games played by intuition alone, and the lambda-returns that they teach (Sutton & Barto, 2nd ed., eq. 12.2)."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from skittish._jit import inlined, kernel, signed
from skittish._random import below, uniform
from skittish.dynamics.atlas import new_atlas, with_goal
from skittish.dynamics.opponents import OPPONENT, earn_moves
from skittish.lookahead.intuition.features import FEATURES, describe
from skittish.lookahead.intuition.ground import new_ground
from skittish.lookahead.intuition.network import appraise, new_network
from skittish.lookahead.intuition.traits import TRAITS, note_move
from skittish.lookahead.region import first_contact, new_region, outrun
from skittish.world.fields import FAR, NOWHERE, tick_field
from skittish.world.moves import STAY, allows, offset
from training.maps import draw_map
from training.sparring import draw_minds, spar

OUTCOMES = ("won", "caught", "late")
_WON, _CAUGHT, _LATE = range(3)
_GOALS, _GAMES = 12, 6  # on each map, and for each goal
_COUNTS = (1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 7)
_SPEEDS, _SPEED_SHARES = ((1, 1), (0.75, 1), (0.3, 0.75), (1, 1.6)), (0.33, 0.4, 0.22, 0.05)
_LIMIT = 300  # ticks
_DISCOUNT, _LAMBDA = 0.996, 0.75
_EXPLORING = 0.012  # the share of moves that are random
_WAVERING = 0.004  # noise on the worth of each move, so that no stand-off repeats for ever
_BEFORE = 0.3  # the share of ticks that also teach the position before the move


class _Notes(NamedTuple):
    """For each position of a game, in order."""

    rows: np.ndarray
    values: np.ndarray  # of the best move; in the end, what to learn
    kinds: np.ndarray  # how it came about


_BEST, _RANDOM, _TO_MOVE = range(3)


def play_map(layers, seed):
    """Some games on a new map. Returns rows of features, the value that each should have, and the outcomes."""
    rng, network = np.random.default_rng(seed), new_network(layers)
    grid, stream = draw_map(rng), rng.integers(2**63, size=1, dtype=np.uint64)
    cells, room = np.flatnonzero(grid.free), 2 * _LIMIT * _GOALS * _GAMES
    atlas, region = new_atlas(grid.exits.copy(), grid.width, None, None), new_region(len(grid.exits))
    notes = _Notes(np.empty((room, FEATURES), np.float32), np.empty(room, np.float32), np.empty(room, np.int8))
    minds, used, outcomes = iter(draw_minds((_GOALS * _GAMES, max(_COUNTS)), rng)), 0, Counter()
    for goal in rng.choice(cells, _GOALS).tolist():
        atlas = with_goal(atlas, grid.cell_at(goal), tick_field(grid.exits, grid.width, goal))
        ground = new_ground(atlas)
        for _ in range(_GAMES):
            robot, opponents = _deal(grid, cells, atlas.to_goal[cells], rng)
            cast = opponents, opponents.copy(), next(minds), np.zeros((len(opponents), TRAITS), np.float32)
            left = _Notes(*(each[used:] for each in notes))
            count, outcome = _play(atlas, ground, network, region, robot, *cast, left, stream)
            used, outcomes[OUTCOMES[outcome]] = used + count, outcomes[OUTCOMES[outcome]] + 1
    return notes.rows[:used], notes.values[:used], outcomes


def _deal(grid, cells, to_goal, rng):
    """A start, mostly far from the goal, and opponents that are mostly in the way."""
    start = rng.choice(np.flatnonzero(to_goal >= (0.6 * to_goal.max() if rng.random() < 0.75 else 3)))
    gaps = tick_field(grid.exits, grid.width, int(cells[start]))[cells]
    odds = (gaps >= 2) * (0.01 + ((to_goal < to_goal[start]) & (gaps >= 0.4 * to_goal[start])))
    opponents = np.zeros(rng.choice(_COUNTS), OPPONENT)
    opponents["cell"] = opponents["post"] = rng.choice(cells, len(opponents), p=odds / odds.sum())
    opponents["speed"], opponents["heading"] = rng.uniform(*rng.choice(_SPEEDS, p=_SPEED_SHARES)) + 1e-6, STAY
    if rng.random() < 0.15:
        opponents["speed"][1:] = rng.uniform(0.3, 1, len(opponents) - 1)
    return int(cells[start]), opponents


@kernel
def _play(atlas, ground, network, region, robot, opponents, poised, minds, traits, notes, stream):
    """Returns the positions noted, and the outcome. A race that cannot be lost counts as won.

    A move is judged by the position after it, which is as if the robot were to move again against `poised` opponents
    that have a tick's credit in hand.
    """
    count, outcome, value = 0, _LATE, 0.0
    for _ in range(_LIMIT):
        race = signed(NOWHERE)
        if first_contact(atlas, opponents, atlas.goal) >= atlas.to_goal[robot]:
            _, race = outrun(atlas, opponents, robot, 0, FAR + 1, 0, 0, region)
        if race != NOWHERE or uniform(stream) < _BEFORE:
            describe(atlas, ground, robot, opponents, traits, notes.rows[count])
            notes.kinds[count], count = _TO_MOVE, count + 1
        if race != NOWHERE:
            outcome, value = _WON, _DISCOUNT ** region.visits[race]["tick"]
            break
        for i in range(len(opponents)):
            poised[i] = opponents[i]
            poised[i]["credit"] += poised[i]["speed"]
        move, value, notes.kinds[count] = _choose(atlas, ground, network, robot, opponents, poised, traits, stream)
        robot += offset(move, atlas.width)
        describe(atlas, ground, robot, poised, traits, notes.rows[count])
        notes.values[count], count = value, count + 1
        if _answer(atlas, opponents, minds, traits, robot, move, stream):
            outcome, value = _CAUGHT, 0.0
            break
    _look_back(notes, count, value)
    return count, outcome


@inlined
def _choose(atlas, ground, network, robot, opponents, poised, traits, stream):
    """A move, the value of the best one, and whether it was random. It stays in reach only if it has to."""
    best, highest, any_move, options, row = STAY, -1.0, STAY, 0, network.units[0]
    for least in (2, 1):
        for move in range(STAY + 1):
            cell = robot + offset(move, atlas.width)
            if allows(atlas.exits[robot], move) and first_contact(atlas, opponents, cell) >= least:
                describe(atlas, ground, cell, poised, traits, row)
                value, options = appraise(network, row), options + 1
                value += 4 * _WAVERING * value * (1 - value) * (uniform(stream) - uniform(stream))
                best, highest = move if value > highest else best, max(value, highest)
                any_move = any_move if below(stream, options) else move
        if options:
            break
    exploring = uniform(stream) < _EXPLORING and any_move != best
    return any_move if exploring else best, highest, _RANDOM if exploring else _BEST


@inlined
def _answer(atlas, opponents, minds, traits, robot, heading, stream):
    """Play the opponents' turn. True if the robot is caught."""
    for i in range(len(opponents)):
        before, moves = signed(opponents[i]["cell"]), earn_moves(opponents[i])
        for _ in range(moves):
            spar(atlas, opponents, i, minds[i], robot, heading, stream)
            if opponents[i]["cell"] == robot:
                return True
        note_move(atlas, traits[i], before, signed(opponents[i]["cell"]), robot, 1.0 if moves else 0.0)
    return False


@inlined
def _look_back(notes, count, value):
    """Turn values into returns, from the `value` of the last position. A random move cuts a return short."""
    for i in range(count - 1, -1, -1):
        if notes.kinds[i] == _TO_MOVE:
            notes.values[i] = value
        else:
            best, notes.values[i] = notes.values[i], _DISCOUNT * value
            value = best if notes.kinds[i] == _RANDOM else best + _LAMBDA * (_DISCOUNT * value - best)
