"""A belief over how fast an opponent is, and on which ticks it moves.

Each *pace* is a speed with a starting credit. One more hypothesis, the last, is that it keeps no beat at all.
"""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, signed, subroutine
from skittish._random import Stream, uniform

Weights = NDArray[np.float32]

MOST_MOVES = 4  # in one tick; anything faster counts as this fast
_PERIOD = 60  # ticks after which every pace repeats
_FORGETTING = 0.004  # the chance, each tick, that the pace has changed
_SPRINT = 8  # ticks; the best speed that it has kept up for so long is never forgotten
_BEATS = 2  # moves that it takes to tell a slow opponent from one that has been idle
_PLAUSIBLE = 0.015  # the shield ignores paces that together are less likely than this


def _tabulate() -> tuple[NDArray[np.float32], NDArray[np.float32], Weights]:
    slow = {Fraction(n, d) for d in (6, 20) for n in range(1, d + 1)}
    fast = {Fraction(n, d) for d in (3, 4, 10) for n in range(d + 1, 2 * d + 1)} | {Fraction(n, 2) for n in (5, 6, 8)}
    paces = [(s.numerator, s.denominator, phase) for s in sorted(slow | fast) for phase in range(s.denominator)]
    moves, ticks, phase = np.array(paces).T
    # Round speeds are likelier than odd ones, and a game starts with no credit.
    prior = np.where(phase == 0, 1.0, 0.3 / ticks) * np.where(moves > ticks, 0.03, 1.0) / np.maximum(ticks, 2) ** 1.5
    credits = (phase + moves * np.arange(_PERIOD)[:, None]) % ticks / ticks
    prior = np.append(0.97 * prior / prior.sum(), 0.03)
    return (moves / ticks).astype(np.float32), credits.astype(np.float32), prior.astype(np.float32)


SPEEDS, _CREDITS, PACE_PRIOR = _tabulate()  # [paces], slowest first; [_PERIOD, paces]; [paces + 1]
_DUE = (_CREDITS + SPEEDS + 1e-4).astype(np.uint8)
_PACES, _NO_FASTER = len(SPEEDS), np.count_nonzero(SPEEDS <= 1)


@inlined
def chance_of_moving(track: np.void, weights: Weights) -> float:
    """The chance that at least one move is due on the coming tick."""
    due, chance = _DUE[track["age"] % _PERIOD], np.float32(0)
    for pace in range(_PACES):
        chance += weights[pace] * (due[pace] > 0)
    return float(chance + weights[_PACES] * (1 - track["strides"][0] / _total(track["strides"])))


@subroutine
def update_pace(track: np.void, weights: Weights, moves: int, idling: float) -> None:
    """Weigh a tick on which it was seen to make `moves`. It spends a share `idling` of its moves standing still."""
    moves = min(moves, MOST_MOVES)
    due, strides, total = _DUE[track["age"] % _PERIOD], track["strides"], np.float32(0)
    wasted = np.float32(idling if moves == 0 else max(idling, 0.1))  # two moves may also bend, and cover one cell
    weights[_PACES] *= strides[moves] / _total(strides) / (1 if moves == 0 else max(1 - idling, 0.1))
    for pace in range(_PACES):
        weights[pace] *= np.float32(1) if due[pace] == moves else wasted if due[pace] > moves else np.float32(1e-4)
    for pace in range(_PACES + 1):
        total += weights[pace]
    for pace in range(_PACES + 1):
        weights[pace] = weights[pace] * (np.float32(1 - _FORGETTING) / total) + _FORGETTING * PACE_PRIOR[pace]
    for count in range(MOST_MOVES + 1):
        strides[count] = 0.98 * strides[count] + (count == moves)
    track["recent"], moved = (track["recent"] << 1 | (moves > 0)) & (2**_SPRINT - 1), 0
    for tick in range(_SPRINT):
        moved += track["recent"] >> tick & 1
    track["sprint"] = max(track["sprint"], (moved - 1) / (_SPRINT - 1))
    surprised = total < 0.05 and track["age"] > 4
    track["offbeat"] = 1.0 if surprised else 0.96 * track["offbeat"]
    track["longest_stride"], track["beats"] = max(track["longest_stride"], moves), track["beats"] + (moves > 0)


@subroutine
def sum_up_pace(track: np.void, weights: Weights) -> None:
    """Write down its expected speed, and the quickest pace that the shield should allow for."""
    credits, speed, likeliest = _CREDITS[track["age"] % _PERIOD], weights[_PACES] * _mean_stride(track), 0
    for pace in range(_PACES):
        speed += weights[pace] * SPEEDS[pace]
        likeliest = pace if weights[pace] > weights[likeliest] else likeliest
    track["speed"], track["likeliest_pace"] = speed, likeliest
    # Until it is seen to make two moves in a tick, it is taken to be no faster than the robot.
    top, faster = _PACES if track["longest_stride"] > 1 else _NO_FASTER, 0.0
    while faster < _PLAUSIBLE and top > 0:
        top -= 1
        faster += weights[top]
    low, slower, credit = -1, 0.0, 0.0
    while slower < 0.15 and low < top:
        low += 1
        slower += weights[low]
    track["low_speed"] = SPEEDS[low] + 1e-6
    for pace in range(top + 1):
        if weights[pace] > _PLAUSIBLE / 4:
            credit = max(credit, credits[pace] + SPEEDS[pace] - SPEEDS[top])
    track["top_speed"], track["top_credit"] = SPEEDS[top] + 1e-6, credit + 1e-6
    irregular = track["offbeat"] > 0.3 or weights[_PACES] > 0.2 or track["sprint"] > track["top_speed"] + 0.05
    stride = max(track["longest_stride"], 1)
    if irregular:
        track["top_speed"] = min(max(track["top_speed"], track["sprint"], 1.15 * _mean_stride(track)), stride)
    if irregular or track["beats"] < _BEATS:  # it may move on any tick
        track["top_credit"] = max(stride - track["top_speed"], credit) + 2e-6


@inlined
def imagine_pace(track: np.void, weights: Weights, opponent: np.void, likeliest: bool, stream: Stream) -> None:
    """Give an imagined opponent the likeliest pace, or one drawn from the belief."""
    pace = signed(track["likeliest_pace"]) if likeliest and weights[_PACES] < 0.5 else draw(weights, stream)
    if pace == _PACES:
        opponent["speed"], opponent["credit"] = _mean_stride(track) * (0.9 + 0.3 * uniform(stream)), uniform(stream)
    else:
        opponent["speed"], opponent["credit"] = SPEEDS[pace] + 1e-6, _CREDITS[track["age"] % _PERIOD, pace] + 1e-6
    if track["sprint"] > opponent["speed"] + 0.05 and (likeliest or uniform(stream) < 0.7):
        opponent["speed"] = track["sprint"] + 1e-6


@inlined
def draw(weights: Weights, stream: Stream) -> int:
    """An index, in proportion to weights that sum to 1."""
    left, index = uniform(stream), 0
    while index < len(weights) - 1 and left >= weights[index]:
        left -= weights[index]
        index += 1
    return index


@inlined
def _total(strides: Weights) -> float:
    total = 0.0
    for count in range(MOST_MOVES + 1):
        total += strides[count]
    return total


@inlined
def _mean_stride(track: np.void) -> float:
    moves = 0.0
    for count in range(MOST_MOVES + 1):
        moves += count * track["strides"][count]
    return moves / _total(track["strides"])
