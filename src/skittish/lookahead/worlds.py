"""Worlds sampled from the belief, and how near their opponents are to catching the robot."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed
from skittish._random import Stream, below, uniform
from skittish.dynamics.distances import DistanceCache, ticks_between
from skittish.dynamics.opponents import KINDS, Opponents, touches, whole_moves
from skittish.dynamics.tactics import Tactic
from skittish.lookahead.settings import WorldSettings
from skittish.lookahead.tracks import Tracks, sample_model
from skittish.lookahead.window import Frame
from skittish.world.fields import FAR

MAX_OPPONENTS = 8  # the nearest, which plans are made against. The shield counts them all.
_INTERCEPTOR = KINDS["interceptor"]
_AHEAD, _RADIUS = _INTERCEPTOR.amount, _INTERCEPTOR.radius


class Aim(NamedTuple):
    """A plan succeeds by getting within `finish` of the goal, in cost to go, and then lasting `tail` more ticks."""

    finish: float
    tail: int
    alive: float  # the worth of being merely alive, where success is worth 1


class Worlds(NamedTuple):
    """Models of the opponents that plans are made against."""

    samples: Opponents  # [1 + worlds, opponents]; the first is the likeliest
    wary: NDArray[np.bool_]  # [opponents]: whether to stay out of its reach, even where it is not expected to strike
    doubts: NDArray[np.float64]  # [opponents]: from 0 to 1, how badly it has been predicted


class Pursuers(NamedTuple):
    """Models of opponents, as hazards for the safe region."""

    cache: DistanceCache
    opponents: Opponents

    def first_contact(self, cell: int) -> int:
        first = float(FAR)
        for i in range(len(self.opponents)):
            opponent = self.opponents[i]
            moves = ticks_between(self.cache, cell, signed(opponent["cell"]))  # one page serves the whole region
            moves = _less_reach(self.cache, opponent, cell, moves)
            first = min(first, max((moves - opponent["credit"]) / opponent["speed"], 0.5) if moves else 0.0)
        return math.ceil(first)


@kernel
def sample_worlds(
    frame: Frame, tracks: Tracks, chosen: NDArray[np.int64], worlds: Worlds, settings: WorldSettings, stream: Stream
) -> None:
    """Fill in the samples from the `chosen` tracks."""
    for column in range(len(chosen)):
        track, doubt = tracks.records[chosen[column]], max(worlds.doubts[column], settings.least_doubt)
        for world in range(len(worlds.samples)):
            opponent = worlds.samples[world, column]
            sample_model(frame, tracks, chosen[column], opponent, world == 0, stream)
            if world and not track["obstacle"]:
                _suspect(opponent, doubt, settings, stream)


@inlined
def _suspect(opponent: np.void, doubt: float, settings: WorldSettings, stream: Stream) -> None:
    """With a chance of `doubt` make it a hunter, and with that chance again one that never errs at close quarters."""
    if opponent["tactic"] >= Tactic.ROAM:
        if uniform(stream) < doubt:
            opponent["tactic"] = Tactic.PROWL.value
        return
    if uniform(stream) < doubt:
        opponent["slack"] = 1
        if uniform(stream) < settings.territorial:
            opponent["radius"] = max(opponent["radius"], settings.pounce + 1 + below(stream, 5))
        else:
            opponent["tactic"] = Tactic.CUT_OFF.value if uniform(stream) < settings.cunning else Tactic.CHASE.value
            opponent["amount"], opponent["radius"], opponent["noise"] = _AHEAD, _RADIUS, 0.0
    if settings.pounce and uniform(stream) < doubt:
        opponent["radius"], opponent["noise"] = max(opponent["radius"], settings.pounce), 0.0


@inlined
def moves_to_touch(cache: DistanceCache, opponent: np.void, cell: int) -> int:
    """About the fewest moves after which it touches a cell: exactly that, if it has no reach."""
    return _less_reach(cache, opponent, cell, ticks_between(cache, signed(opponent["cell"]), cell))


@inlined
def _less_reach(cache: DistanceCache, opponent: np.void, cell: int, moves: int) -> int:
    if opponent["reach"] <= 1:
        return moves
    return 0 if touches(cache, opponent, cell) else max(moves - math.ceil(opponent["reach"]) + 1, 1)


@inlined
def threatens(cache: DistanceCache, opponent: np.void, wary: bool, cell: int) -> bool:
    """Whether it touches a cell now; or, if the robot is `wary` of it, could on its coming turn."""
    return moves_to_touch(cache, opponent, cell) <= (whole_moves(opponent["credit"] + opponent["speed"]) if wary else 0)


@inlined
def flooding_work(cache: DistanceCache, before: int) -> int:
    """The work spent on distances since the cache had flooded `before` cells."""
    return signed(cache.ledger[0]["flooded"] - before) // 2
