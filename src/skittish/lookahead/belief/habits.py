"""A belief over how an opponent behaves.

A *habit* is a policy, a radius within which the opponent chases instead, and a manner: how faithfully it keeps to them.
The family is broad and every member is noisy, so that a stranger is matched by its nearest relation, and not trusted.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from skittish._jit import count_bits, inlined, signed, subroutine
from skittish._random import Stream
from skittish.dynamics.distances import DistanceCache, ticks_between
from skittish.dynamics.tactics import Tactic, choose_move, sees, ways_on
from skittish.lookahead.belief.pace import Weights, draw, renormalise
from skittish.lookahead.settings import BeliefSettings
from skittish.lookahead.window import Frame, locate, on_map
from skittish.world.fields import NOWHERE
from skittish.world.moves import NO_MOVE, STAY, move_between, offset

# A policy is a tactic with one of its amounts.
_SIGHTS = (6, 12, 255)
_FAMILY = {
    Tactic.CHASE: ("chases", (0,)),
    Tactic.WANDER: ("wanders", (0,)),
    Tactic.WAIT: ("waits", (0,)),
    Tactic.CRUISE: ("patrols", (0,)),
    Tactic.RETURN: ("keeps a post", (0,)),
    Tactic.GUARD: ("guards the goal", (0, 1, 2, 3, 5)),
    Tactic.BEELINE: ("heads straight for the robot", (0,)),
    Tactic.INTERCEPT: ("intercepts", (4, 12)),
    Tactic.LEAD: ("runs ahead", (2, 4, 7)),
    Tactic.BLOCK: ("blocks the way", (16,)),
    Tactic.CUT_OFF: ("cuts the robot off", (16,)),
    Tactic.AMBUSH: ("ambushes", (2, 4)),
    Tactic.STALK: ("stalks from the goal's side", (4, 12)),
    Tactic.SEEK: ("hunts by sight", _SIGHTS),
    Tactic.ROAM: ("roams without turning back", (0,)),
    Tactic.PROWL: ("hunts without turning back", (0, 1)),
}
_TACTICS, _AMOUNTS = np.array([(tactic, amount) for tactic, (_, all_) in _FAMILY.items() for amount in all_]).T.copy()
_POSTS = np.where(_TACTICS == Tactic.SEEK, 1 + np.searchsorted(_SIGHTS, _AMOUNTS), 0)  # which of a track's it uses
_RADII = np.array([0, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16])
_NOISE, _SLACK, _MANNER_PRIOR = np.array([(0, 0, 0.5), (0.2, 0, 0.2), (0.05, 0.9, 0.2), (0.45, 0.5, 0.1)]).T.copy()
_SLIP = 0.01  # the chance of a move that the habit forbids
_COMMON = 4  # times the prior of any other tactic: chasing and guarding, or for an obstacle patrolling

POLICIES, _RINGS, MANNERS = len(_TACTICS), len(_RADII), len(_NOISE)
HABITS = MANNERS * _RINGS * POLICIES

# The fields of a track that this module keeps.
HABIT_FIELDS = [
    ("posts", "i4", (1 + len(_SIGHTS), 2)),  # where it was first seen, and where with each sight it last saw the robot
    ("likeliest_habit", "i4"),
    ("keeps_going", "f8"),  # the probability that it never turns back
    ("trust", "f8"),  # the recent probability that the belief gave to its moves
]


def _prior(common: list[Tactic], others: NDArray[np.bool_], switching: float) -> Weights:
    policies = (
        np.where(np.isin(_TACTICS, common), _COMMON, np.maximum(others, _SLIP**2)) / np.bincount(_TACTICS)[_TACTICS]
    )
    switches = np.where(_TACTICS >= Tactic.SEEK, _SLIP, switching)
    rings = np.where(_RADII[:, None] == 0, 1 - switches, switches / (_RINGS - 1))
    prior = _MANNER_PRIOR[:, None, None] * rings * policies
    return np.asarray(prior.ravel() / prior.sum(), np.float32)


_PRIORS = np.array(  # for an opponent, and for a moving obstacle
    [
        _prior([Tactic.CHASE, Tactic.GUARD], _TACTICS >= 0, 0.6),
        _prior([Tactic.CRUISE], _TACTICS <= Tactic.RETURN, _SLIP),
    ]
)


@functools.cache
def describe(habit: int) -> str:
    """A habit, in words."""
    manner, ring, policy = np.unravel_index(habit, (MANNERS, _RINGS, POLICIES))
    words, _ = _FAMILY[tactic := _TACTICS[policy]]
    if _NOISE[manner] >= 0.2 and tactic not in (Tactic.WANDER, Tactic.ROAM):
        words += " erratically"
    return f"{words}, chases within {_RADII[ring]}" if ring and tactic != Tactic.CHASE else words


@subroutine
def reset_habits(track: np.void, weights: Weights, settings: BeliefSettings) -> None:
    for habit in range(HABITS):
        weights[habit] = _PRIORS[track["obstacle"], habit]
    track["trust"] = settings.first_trust
    _sum_up(track, weights)


@subroutine
def fit_policies(
    cache: DistanceCache,
    frame: Frame,
    track: np.void,
    opponent: np.void,
    arrived: int,
    moves: int,
    robot: int,
    heading: int,
    fits: NDArray[np.float32],
    stream: Stream,
) -> None:
    """Fill `fits[0]` with the chance that each manner and policy takes `opponent` to `arrived` in `moves`.

    `fits[1]` gets the chance that it spends a move standing still.
    """
    cell, exits = signed(opponent["cell"]), cache.exits[opponent["cell"]]
    made = move_between(cell, exits, arrived, cache.width)
    for policy in range(POLICIES):
        tactic, amount, post = _TACTICS[policy], _AMOUNTS[policy], track["posts"][_POSTS[policy]]
        opponent["cell"], opponent["post"] = cell, _post(frame, track, policy, cell)
        lost = tactic == Tactic.SEEK and opponent["post"] == cell and not sees(cache, cell, robot, amount)
        randomness = 1.0 if tactic == Tactic.WANDER or tactic == Tactic.ROAM else 0.5 * lost
        for _ in range(0 if randomness else max(moves, 1)):
            opponent["cell"] += offset(
                choose_move(cache, opponent, tactic, amount, robot, heading, stream), cache.width
            )
        if tactic == Tactic.SEEK:
            post[0], post[1] = on_map(frame, arrived if lost else signed(opponent["post"]))

        options = ways_on(exits, signed(opponent["heading"])) if tactic >= Tactic.ROAM else signed(exits) | 1 << STAY
        each, stays, gap = 1 / count_bits(np.uint64(options)), opponent["cell"] == cell, abs(opponent["cell"] - arrived)
        possible = made == NO_MOVE or options >> made & 1
        beside = moves > 0 and not stays and (gap == 1 or gap == cache.width)
        for manner in range(MANNERS):
            noise, slack = max(randomness, _NOISE[manner], _SLIP), _SLACK[manner] / 2 + _SLIP
            intended = 1 - slack if gap == 0 else 0.6 * slack * beside
            fits[0, manner, policy] = (1 - noise) * intended + noise * each if possible else _SLIP**2
            fits[1, manner, policy] = (1 - noise) * stays + noise * each * (options >> STAY)
    opponent["cell"] = cell


@subroutine
def update_habits(
    cache: DistanceCache,
    track: np.void,
    weights: Weights,
    fits: NDArray[np.float32],
    robot: int,
    moved: bool,
    due: float,
    settings: BeliefSettings,
) -> float:
    """Weigh a tick by its `fits`, when the chance that a move was due was `due`. Returns the chance of an idle move."""
    distance, idling = ticks_between(cache, signed(track["cell"]), robot), 0.0
    chance = np.float32(1.0 if moved else due)
    for manner in range(MANNERS):
        for ring in range(_RINGS):
            for far in range(POLICIES):
                habit, policy = (manner * _RINGS + ring) * POLICIES + far, 0 if distance <= _RADII[ring] else far
                idling += weights[habit] * fits[1, manner, policy]
                weights[habit] *= 1 - chance + chance * fits[0, manner, policy]
    likelihood = renormalise(weights, _PRIORS[track["obstacle"]], settings.habit_forgetting * due)
    track["trust"] += settings.trust_rate * chance * (likelihood - track["trust"])
    _sum_up(track, weights)
    return idling


@subroutine
def _sum_up(track: np.void, weights: Weights) -> None:
    """Note the likeliest policy and manner, with a radius on the high side: too small a one makes for surprises."""
    first, most, track["keeps_going"] = 0, 0.0, 0.0
    for manner in range(MANNERS):
        for policy in range(POLICIES):
            habit, weight = manner * _RINGS * POLICIES + policy, 0.0
            for ring in range(_RINGS):
                weight += weights[habit + ring * POLICIES]
            if weight > most:
                first, most = habit, weight
            track["keeps_going"] += weights[habit] * (_TACTICS[policy] >= Tactic.ROAM)
    habit, weight = first, weights[first]
    while weight < 0.8 * most:
        habit += POLICIES
        weight += weights[habit]
    track["likeliest_habit"] = habit


@inlined
def sample_habit(
    frame: Frame, track: np.void, weights: Weights, opponent: np.void, likeliest: bool, stream: Stream
) -> None:
    """Give a model of the opponent the likeliest habit, or one drawn from the belief."""
    habit = signed(track["likeliest_habit"]) if likeliest else draw(weights, stream)
    manner, ring, policy = habit // (_RINGS * POLICIES), habit // POLICIES % _RINGS, habit % POLICIES
    opponent["tactic"], opponent["amount"], opponent["radius"] = _TACTICS[policy], _AMOUNTS[policy], _RADII[ring]
    opponent["noise"], opponent["slack"] = _NOISE[manner], _SLACK[manner]
    opponent["post"] = _post(frame, track, policy, signed(track["cell"]))


@inlined
def _post(frame: Frame, track: np.void, policy: int, cell: int) -> int:
    post = locate(frame, signed(track["posts"][_POSTS[policy], 0]), signed(track["posts"][_POSTS[policy], 1]))
    return cell if post == NOWHERE else post
