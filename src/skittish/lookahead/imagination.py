"""Imagined worlds, drawn from the belief."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed
from skittish._random import Stream, below, uniform
from skittish.dynamics.atlas import Atlas, ticks_between
from skittish.dynamics.opponents import Opponents, make_move
from skittish.dynamics.tactics import Tactic
from skittish.lookahead.habits import imagine_habit
from skittish.lookahead.pace import imagine_pace
from skittish.lookahead.tracking import Scene, Tracks, embody

_SUSPICION = 0.9  # the share of worlds in which a wholly unpredictable opponent turns hunter
_LEAST_DOUBT = 0.3  # however well it has been predicted, since it has not yet been seen in every plight
_TERRITORIAL = 0.3  # the share of those in which it hunts only what comes near
_CUNNING = 0.45  # the share of the rest in which it cuts the robot off, rather than chase
_POUNCE = 3  # moves within which one that has seemed erratic may prove not to be


class Aim(NamedTuple):
    """A plan succeeds by getting within `finish` ticks of the goal and then lasting `tail` more."""

    finish: int
    tail: int
    alive: float  # the worth of being merely alive, where success is worth 1


class Cast(NamedTuple):
    """The opponents that plans are imagined against."""

    worlds: Opponents  # [worlds, cast]; the first is the likeliest
    wary: NDArray[np.bool_]  # [cast]: whether to stay out of its reach, even where it is not expected to strike
    doubts: NDArray[np.float64]  # [cast]: from 0 to 1, how badly it has been predicted
    puppets: Opponents  # [cast], which are moved about
    risks: NDArray[np.float64]  # of a tick spent 0, 1, 2... moves from an opponent; empty if only contact counts


@kernel
def imagine_worlds(
    atlas: Atlas, scene: Scene, tracks: Tracks, nearest: NDArray[np.int64], tedium: float, cast: Cast, stream: Stream
) -> None:
    """Fill in the cast's worlds and doubts, from the first of the `nearest` tracks."""
    for role in range(len(cast.puppets)):
        i = nearest[role]
        track = tracks.records[i]
        cast.doubts[role] = 1 - track["trust"]
        for world in range(len(cast.worlds)):
            opponent = cast.worlds[world, role]
            embody(atlas, scene, track, opponent)
            imagine_pace(track, tracks.paces[i], opponent, world == 0, stream)
            imagine_habit(track, tracks.habits[i], opponent, world == 0, stream)
            if world and not track["obstacle"]:
                _suspect(opponent, max(cast.doubts[role], _LEAST_DOUBT), tedium, stream)


@inlined
def _suspect(opponent: np.void, doubt: float, tedium: float, stream: Stream) -> None:
    """What the belief puts down to noise may be a purpose that it cannot describe, so give doubt a dangerous form."""
    if uniform(stream) < _SUSPICION * doubt:
        opponent["slack"] = 0.9
        if uniform(stream) < _TERRITORIAL + tedium:  # in a stand-off, one that would come from afar has done so
            opponent["radius"] = max(opponent["radius"], _POUNCE + 1 + below(stream, 5))
        else:
            opponent["tactic"] = Tactic.CUT_OFF.value if uniform(stream) < _CUNNING else Tactic.CHASE.value
            opponent["amount"], opponent["radius"], opponent["noise"] = 16, 2, 0.0
    if uniform(stream) < 1.2 * doubt:
        opponent["radius"], opponent["noise"] = max(opponent["radius"], _POUNCE), 0.0


@inlined
def survives(atlas: Atlas, opponent: np.void, moves: int, wary: bool, cell: int, heading: int, stream: Stream) -> bool:
    """Whether the robot can step onto `cell` and last through an opponent's `moves`, which are then made."""
    if ticks_between(atlas, signed(opponent["cell"]), cell) <= (moves if wary else 0):
        return False
    for _ in range(moves):
        make_move(atlas, opponent, cell, heading, stream)
        if opponent["cell"] == cell:
            return False
    return True


@inlined
def risk_at(cast: Cast, gap: int) -> float:
    return float(cast.risks[gap]) if gap < len(cast.risks) else 0.0


@inlined
def flooding_work(atlas: Atlas, before: int) -> int:
    """The work spent on distances since the atlas had flooded `before` cells."""
    return signed(atlas.ledger[0]["flooded"] - before) // 2
