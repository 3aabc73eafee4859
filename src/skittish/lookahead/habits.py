"""A belief over how an opponent behaves.

A *habit* is a tactic, a radius within which the opponent chases instead, and a manner: how faithfully it keeps to them.
The family is broad and every member is noisy, so that a stranger is matched by its nearest relation, and not trusted.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, signed, subroutine
from skittish._random import Stream
from skittish.dynamics.atlas import Atlas, ticks_between
from skittish.dynamics.tactics import Tactic, choose_move
from skittish.lookahead.pace import Weights, draw
from skittish.world.moves import STAY, allows, offset


class _Ploy(NamedTuple):
    """A tactic with its amount."""

    tactic: Tactic
    amount: int
    words: str
    prior: float
    obstacle_prior: float = 0.0


_PLOYS = (
    _Ploy(Tactic.CHASE, 0, "chases", 0.24, 0.001),
    _Ploy(Tactic.WANDER, 0, "wanders", 0.05, 0.2),
    _Ploy(Tactic.WAIT, 0, "waits", 0.06, 0.1),
    _Ploy(Tactic.CRUISE, 0, "patrols", 0.05, 0.65),
    _Ploy(Tactic.RETURN, 0, "keeps a post", 0.04, 0.05),
    *(_Ploy(Tactic.GUARD, amount, "guards the goal", 0.034) for amount in (0, 1, 2, 3, 5)),
    _Ploy(Tactic.BEELINE, 0, "heads straight for the robot", 0.05),
    *(_Ploy(Tactic.INTERCEPT, amount, "intercepts", 0.06) for amount in (4, 12)),
    *(_Ploy(Tactic.LEAD, amount, "runs ahead", 0.027) for amount in (2, 4, 7)),
    _Ploy(Tactic.BLOCK, 16, "blocks the way", 0.04),
    _Ploy(Tactic.CUT_OFF, 16, "cuts the robot off", 0.08),
    *(_Ploy(Tactic.AMBUSH, amount, "ambushes", 0.03) for amount in (2, 4)),
    *(_Ploy(Tactic.STALK, amount, "stalks from the goal's side", 0.04) for amount in (4, 12)),
)
_TACTICS, _AMOUNTS = np.array([(ploy.tactic, ploy.amount) for ploy in _PLOYS], np.int64).T.copy()
_RADII = np.array([0, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16])
_NOISE, _SLACK, _MANNER_PRIOR = np.array(
    [(0.01, 0.0, 0.5), (0.2, 0.0, 0.2), (0.05, 0.9, 0.2), (0.45, 0.5, 0.1)]
).T.copy()
_FORGETTING = 0.01  # the chance, each move, that the habit has changed

PLOYS, _RINGS, _MANNERS = len(_PLOYS), len(_RADII), len(_NOISE)
HABITS = _MANNERS * _RINGS * PLOYS


def _prior(ploys: list[float], chasing: float) -> Weights:
    passive = np.isin(_TACTICS, (Tactic.WANDER, Tactic.WAIT, Tactic.CRUISE, Tactic.RETURN, Tactic.GUARD))
    switches = chasing * np.where(passive, 0.8, 0.35)
    rings = np.where(_RADII[:, None] == 0, 1 - switches, switches / (_RINGS - 1))
    prior = _MANNER_PRIOR[:, None, None] * rings * ploys
    return np.asarray(prior.ravel() / prior.sum(), np.float32)


HABIT_PRIORS = np.array([_prior([p.prior for p in _PLOYS], 1.0), _prior([p.obstacle_prior for p in _PLOYS], 0.01)])


@functools.cache
def describe(habit: int) -> str:
    """A habit, in words."""
    manner, ring, ploy = np.unravel_index(habit, (_MANNERS, _RINGS, PLOYS))
    tactic, words = _PLOYS[ploy].tactic, _PLOYS[ploy].words
    if _NOISE[manner] >= 0.2 and tactic != Tactic.WANDER:
        words += " erratically"
    return f"{words}, chases within {_RADII[ring]}" if ring and tactic != Tactic.CHASE else words


@subroutine
def update_habits(
    atlas: Atlas,
    track: np.void,
    weights: Weights,
    opponent: np.void,
    arrived: int,
    moves: int,
    moving: float,
    robot: int,
    heading: int,
    fits: NDArray[np.float32],
    stream: Stream,
) -> float:
    """Weigh a tick on which `opponent` went to `arrived` in `moves`, when the chance that a move was due was `moving`.

    Returns the chance that it would have spent a move standing still. `fits` is room for [manners, ploys].
    """
    cell, exits, options = signed(opponent["cell"]), atlas.exits[opponent["cell"]], 0
    for move in range(STAY + 1):
        options += allows(exits, move)
    idle = 0
    for ploy in range(PLOYS):
        predicted = cell
        for _ in range(max(moves, 1)):
            opponent["cell"] = predicted
            move = choose_move(atlas, opponent, _TACTICS[ploy], _AMOUNTS[ploy], robot, heading, stream)
            predicted += offset(move, atlas.width)
        gap = abs(predicted - arrived)
        beside = moves > 0 and predicted != cell and (gap == 1 or gap == atlas.width)
        idle |= (predicted == cell and _TACTICS[ploy] != Tactic.WANDER) << ploy
        for manner in range(_MANNERS):
            slack = 0.5 * _SLACK[manner] + 0.01
            fit = 1 - slack if predicted == arrived else 0.6 * slack if beside else 0.0
            noise = 1.0 if _TACTICS[ploy] == Tactic.WANDER else _NOISE[manner]
            fit = (1 - noise) * fit + noise / options
            fits[manner, ploy] = fit if moves else 1 - moving + moving * fit
    opponent["cell"] = cell

    distance, idling, total, habit = ticks_between(atlas, cell, robot), 0.0, 0.0, 0
    for manner in range(_MANNERS):
        for ring in range(_RINGS):
            for far in range(PLOYS):
                ploy = 0 if distance <= _RADII[ring] else far
                noise = 1.0 if _TACTICS[ploy] == Tactic.WANDER else _NOISE[manner]
                idling += weights[habit] * ((1 - noise) * (idle >> ploy & 1) + noise / options)
                weights[habit] *= fits[manner, ploy]
                total += weights[habit]
                habit += 1

    prior, forgetting = HABIT_PRIORS[track["obstacle"]], _FORGETTING * moving
    kept, forgotten = np.float32((1 - forgetting) / total), np.float32(forgetting)
    for habit in range(HABITS):
        weights[habit] = weights[habit] * kept + prior[habit] * forgotten
    track["likeliest_habit"] = typical_habit(weights)
    track["trust"] += 0.15 * (1.0 if moves else moving) * (total - track["trust"])
    return idling


@subroutine
def typical_habit(weights: Weights) -> int:
    """The likeliest ploy and manner, with a radius on the high side: to plan for too small a one is to be surprised."""
    first, most = 0, 0.0
    for manner in range(_MANNERS):
        for ploy in range(PLOYS):
            habit, weight = manner * _RINGS * PLOYS + ploy, 0.0
            for ring in range(_RINGS):
                weight += weights[habit + ring * PLOYS]
            if weight > most:
                first, most = habit, weight
    habit, weight = first, weights[first]
    while weight < 0.8 * most:
        habit += PLOYS
        weight += weights[habit]
    return habit


@inlined
def imagine_habit(track: np.void, weights: Weights, opponent: np.void, likeliest: bool, stream: Stream) -> None:
    """Give an imagined opponent the likeliest habit, or one drawn from the belief."""
    habit = signed(track["likeliest_habit"]) if likeliest else draw(weights, stream)
    manner, ring, ploy = habit // (_RINGS * PLOYS), habit // PLOYS % _RINGS, habit % PLOYS
    opponent["tactic"], opponent["amount"], opponent["radius"] = _TACTICS[ploy], _AMOUNTS[ploy], _RADII[ring]
    opponent["noise"], opponent["slack"] = _NOISE[manner] - _NOISE[0], _SLACK[manner]
