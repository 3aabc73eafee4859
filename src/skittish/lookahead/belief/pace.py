"""A belief over how fast an opponent is, and on which ticks it moves.

Each *pace* is a speed with a starting credit. One more hypothesis, the last, is that it keeps no beat at all.
"""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, signed, subroutine, vectorised
from skittish._random import Stream, uniform
from skittish.dynamics.opponents import MAX_SPEED
from skittish.lookahead.settings import BeliefSettings

Weights = NDArray[np.float32]

MOST_MOVES = 4  # in one tick, that a pace describes. Anything faster is taken to make its longest stride on every tick.
ROUNDING = 1e-6  # added to speeds and credits, so that no move is lost to it
_PERIOD = 60  # ticks after which every pace repeats
_UNUSUAL = 0.03  # the prior odds of being faster than the robot, and of keeping no beat
_BEND = 0.1  # the least chance that a move goes unseen, as two may bend and cover one cell
_SLIP = 1e-4  # the chance of a move that its pace does not pay for
_MARGIN = 1.15  # times its mean speed, that is allowed for in one that keeps no beat


def _tabulate() -> tuple[NDArray[np.float32], NDArray[np.float32], Weights]:
    slow = {Fraction(n, d) for d in (6, 20) for n in range(1, d + 1)}
    fast = {Fraction(n, d) for d in (3, 4, 10) for n in range(d + 1, 2 * d + 1)} | {Fraction(n, 2) for n in (5, 6, 8)}
    paces = [(s.numerator, s.denominator, phase) for s in sorted(slow | fast) for phase in range(s.denominator)]
    moves, ticks, phase = np.array(paces).T
    # Round speeds are likelier than odd ones, and a game starts with no credit.
    prior = np.where(phase == 0, 1.0, 0.3 / ticks) * np.where(moves > ticks, _UNUSUAL, 1) / np.maximum(ticks, 2) ** 1.5
    credits = (phase + moves * np.arange(_PERIOD)[:, None]) % ticks / ticks
    prior = np.append((1 - _UNUSUAL) * prior / prior.sum(), _UNUSUAL)
    return (moves / ticks).astype(np.float32), credits.astype(np.float32), prior.astype(np.float32)


SPEEDS, _CREDITS, PACE_PRIOR = _tabulate()  # [paces], slowest first; [_PERIOD, paces]; [paces + 1]
_DUE = (_CREDITS + SPEEDS + 1e-4).astype(np.uint8)
_PACES, _NO_FASTER = len(SPEEDS), np.count_nonzero(SPEEDS <= 1)

# The fields of a track that this module keeps.
PACE_FIELDS = [
    ("age", "i4"),  # in ticks
    ("beats", "i4"),  # ticks on which it has moved, since it last seemed to be idle
    ("moves", "i4"),  # that it has been seen to make
    ("longest_run", "i4"),  # the most ticks in a row on which it has moved
    ("run", "i4"),  # the same, up to now
    ("longest_stride", "i4"),  # the most moves in one tick
    ("likeliest_pace", "i4"),
    ("strides", "f4", MOST_MOVES + 1),  # a fading count of the ticks on which it made 0, 1, 2... moves
    ("speed", "f8"),  # expected; 0 until it has moved
    ("top_speed", "f8"),  # with the next, the quickest pace that the shield allows for
    ("top_credit", "f8"),
]


@subroutine
def reset_pace(track: np.void, weights: Weights) -> None:
    track["age"] = track["beats"] = track["moves"] = track["longest_stride"] = track["longest_run"] = track["run"] = 0
    for pace in range(_PACES + 1):
        weights[pace] = PACE_PRIOR[pace]
    for moves in range(MOST_MOVES + 1):
        track["strides"][moves] = 1.0 if moves <= 1 else 0.01


@vectorised
def chance_of_moving(track: np.void, weights: Weights) -> float:
    """The chance that at least one move is due on the coming tick."""
    due, chance = _DUE[track["age"] % _PERIOD], np.float32(0)
    for pace in range(_PACES):
        chance += weights[pace] * (due[pace] > 0)
    return float(chance + weights[_PACES] * (1 - track["strides"][0] / _total(track["strides"])))


@subroutine
def update_pace(track: np.void, weights: Weights, moves: int, idling: float, settings: BeliefSettings) -> None:
    """Weigh a tick on which it was seen to make `moves`. It spends a share `idling` of its moves standing still."""
    track["longest_stride"], track["beats"] = max(track["longest_stride"], moves), track["beats"] + (moves > 0)
    track["moves"], moves = track["moves"] + moves, min(moves, MOST_MOVES)
    track["run"] = track["run"] + 1 if moves else 0
    track["longest_run"] = max(track["longest_run"], track["run"])
    due, strides = _DUE[track["age"] % _PERIOD], track["strides"]
    wasted = np.float32(idling if moves == 0 else max(idling, _BEND))
    weights[_PACES] *= strides[moves] / _total(strides) / (1 if moves == 0 else max(1 - idling, _BEND))
    for pace in range(_PACES):
        weights[pace] *= np.float32(1) if due[pace] == moves else wasted if due[pace] > moves else np.float32(_SLIP)
    renormalise(weights, PACE_PRIOR, settings.pace_forgetting)
    for count in range(MOST_MOVES + 1):
        strides[count] = (1 - 1 / _PERIOD) * strides[count] + (count == moves)


@subroutine
def sum_up_pace(track: np.void, weights: Weights, settings: BeliefSettings) -> None:
    """Write down its expected speed, and the quickest pace that the shield should allow for."""
    credits, speed, likeliest = _CREDITS[track["age"] % _PERIOD], weights[_PACES] * _mean_stride(track), 0
    for pace in range(_PACES):
        speed += weights[pace] * SPEEDS[pace]
        likeliest = pace if weights[pace] > weights[likeliest] else likeliest
    track["speed"], track["likeliest_pace"] = speed * (track["longest_stride"] > 0), likeliest
    stride = max(track["longest_stride"], 1)
    # Until it is seen to make two moves in a tick, it is taken to be no faster than the robot.
    top, faster, credit = _PACES if stride > 1 else _NO_FASTER, 0.0, 0.0
    while faster < settings.implausible and top > 0:
        top -= 1
        faster += weights[top]
    for pace in range(top + 1):
        if weights[pace] > settings.implausible / 4:
            credit = max(credit, credits[pace] + SPEEDS[pace] - SPEEDS[top])
    speed = SPEEDS[top]
    irregular = weights[_PACES] > settings.irregular or speed < _proven_speed(track)
    if irregular:
        speed = min(max(speed, _proven_speed(track), _MARGIN * _mean_stride(track)), stride)
    if irregular or track["beats"] < 2:  # it may move on any tick: it takes two moves to tell slow from idle
        credit = max(stride - speed, credit)
    if stride > 2:
        speed, credit = stride, 0.0
    if stride > MOST_MOVES:
        track["speed"] = stride
    track["top_speed"], track["top_credit"] = speed + ROUNDING, credit + ROUNDING


@inlined
def sample_pace(track: np.void, weights: Weights, opponent: np.void, likeliest: bool, stream: Stream) -> None:
    """Give a model of the opponent the likeliest pace, or one drawn from the belief."""
    pace = signed(track["likeliest_pace"]) if likeliest and weights[_PACES] < 0.5 else draw(weights, stream)
    if track["longest_stride"] > MOST_MOVES:
        speed, credit = float(min(track["longest_stride"], MAX_SPEED)), 0.0
    elif pace == _PACES:
        speed, credit = _mean_stride(track), uniform(stream)
    else:
        speed, credit = SPEEDS[pace], _CREDITS[track["age"] % _PERIOD, pace]
    opponent["speed"], opponent["credit"] = max(speed, _proven_speed(track)) + ROUNDING, credit + ROUNDING


@inlined
def draw(weights: Weights, stream: Stream) -> int:
    """An index, in proportion to weights that sum to 1."""
    left, index = uniform(stream), 0
    while index < len(weights) - 1 and left >= weights[index]:
        left -= weights[index]
        index += 1
    return index


@inlined
def renormalise(weights: Weights, prior: Weights, forgetting: float) -> float:
    """End a Bayesian update, and mix a little of the prior back in. Returns the likelihood of what was seen."""
    total = _total(weights)
    kept, forgotten = np.float32((1 - forgetting) / total), np.float32(forgetting)
    for i in range(len(weights)):
        weights[i] = weights[i] * kept + prior[i] * forgotten
    return total


@inlined
def _proven_speed(track: np.void) -> float:
    """The least that pays for its longest run. That is never forgotten, as it may have dawdled since by choice."""
    return 1 - 1 / max(float(track["longest_run"]), 1.0)


@vectorised
def _total(weights: Weights) -> float:
    total = np.float32(0)
    for i in range(len(weights)):
        total += weights[i]
    return float(total)


@inlined
def _mean_stride(track: np.void) -> float:
    moves = 0.0
    for count in range(MOST_MOVES + 1):
        moves += count * track["strides"][count]
    return moves / _total(track["strides"])
