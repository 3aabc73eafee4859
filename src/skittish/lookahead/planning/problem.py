"""What a tick's searches and rollouts have in common: the ground, an aim, and worlds sampled from the belief."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed
from skittish._random import Stream
from skittish.dynamics.distances import DistanceCache, ticks_between
from skittish.dynamics.opponents import OPPONENT, Opponents, touches, whole_moves
from skittish.lookahead.belief.pace import ROUNDING
from skittish.lookahead.belief.tracks import Threats, Tracks, sample_model
from skittish.lookahead.window import Frame

MAX_OPPONENTS = 8  # the nearest, which plans are made against. The shield counts them all.


class Aim(NamedTuple):
    """A plan succeeds by getting within `finish` of the goal, in cost to go, and then lasting `tail` more ticks."""

    finish: float
    tail: int
    alive: float  # the worth of being merely alive, where success is worth 1

    @property
    def holding(self) -> bool:
        """Whether all that it asks is to last."""
        return self.finish == math.inf

    @property
    def attainable(self) -> bool:
        return self.finish >= 0


SURVIVAL = Aim(finish=-1.0, tail=0, alive=1.0)  # with nowhere to go, all worth lies in having room to run


class Problem(NamedTuple):
    cache: DistanceCache
    to_go: NDArray[np.float64]  # [cells], as in the window
    costs: NDArray[np.float64]  # [cells]
    worlds: Opponents  # [1 + samples, opponents]; the first is the likeliest
    wary: NDArray[np.bool_]  # [opponents]: whether to stay out of its reach, even where it is not expected to strike
    robot: int
    first_moves: int  # a bit for each move that may come first


def sample_worlds(
    frame: Frame, tracks: Tracks, threats: Threats, reach: float, samples: int, stream: Stream
) -> Opponents:
    """Models of threats that are in the window."""
    worlds = np.zeros((1 + samples, len(threats)), OPPONENT)
    _draw(frame, tracks, threats, reach, stream, worlds)
    return worlds


@kernel
def _draw(frame: Frame, tracks: Tracks, threats: Threats, reach: float, stream: Stream, worlds: Opponents) -> None:
    for world in range(len(worlds)):
        for i in range(len(threats)):
            opponent, threat = worlds[world, i], threats[i]
            sample_model(frame, tracks, threat, opponent, world == 0, stream)
            opponent["reach"] = reach
            if threat["harmless"] and threat["longest_stride"] == 0:
                opponent["speed"] = ROUNDING


@inlined
def victory(aim: Aim) -> float:
    """The cost to go at which the game ends; negative if it goes on."""
    return -1.0 if aim.tail else aim.finish


@inlined
def moves_to_touch(cache: DistanceCache, opponent: np.void, cell: int) -> int:
    """About the fewest moves after which it touches a cell: exactly that, if it has no reach."""
    return less_reach(cache, opponent, cell, ticks_between(cache, signed(opponent["cell"]), cell))


@inlined
def less_reach(cache: DistanceCache, opponent: np.void, cell: int, moves: int) -> int:
    """The same, given the `moves` after which it would stand on the cell."""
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
