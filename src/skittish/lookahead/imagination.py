"""Imagined worlds, drawn from the belief, and how a plan fares in them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed
from skittish._random import Stream, uniform
from skittish.dynamics.atlas import Atlas, ticks_between
from skittish.dynamics.opponents import Opponents, earn_moves, make_move, whole_moves
from skittish.dynamics.tactics import Tactic
from skittish.lookahead.habits import imagine_habit
from skittish.lookahead.pace import imagine_pace
from skittish.lookahead.region import Region, outrun
from skittish.lookahead.tracking import Scene, Tracks, embody
from skittish.world.moves import STAY, follow
from skittish.world.routes import Path

_SUSPICION = 0.7  # the share of worlds in which a wholly unpredictable opponent turns hunter
_DISCOUNT = 0.999  # a tick
_ROOM = 18  # ticks: a robot that is sure to last this long is in no peril
_FORESIGHT = 0.9  # peril counts this much less for each tick that there is to see it coming
_LEAST_PERIL = 0.05  # but never less than this
_SETBACK = 0.05  # the cost of having to give a plan up at once
_FADING = 0.85  # of a risk, for each tick that there is to steer away from it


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
    atlas: Atlas, scene: Scene, tracks: Tracks, nearest: NDArray[np.int64], cast: Cast, stream: Stream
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
            if world and not track["obstacle"] and uniform(stream) < _SUSPICION * cast.doubts[role]:
                opponent["tactic"] = Tactic.CHASE.value if uniform(stream) < 0.5 else Tactic.CUT_OFF.value
                opponent["amount"], opponent["radius"], opponent["noise"], opponent["slack"] = 16, 2, 0.0, 0.9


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


@kernel
def rate_plan(
    atlas: Atlas, cast: Cast, robot: int, plan: Path, aim: Aim, region: Region, stream: Stream
) -> tuple[float, float, int]:
    """Play a plan in each world. Returns its mean worth, the share of worlds in which it succeeds, and the work done.

    Where the plan ends early or has to be given up, it is worth what is left: more with room to run, and more if that
    is far ahead.
    """
    worth, successes, work, flooded = 0.0, 0.0, 0, atlas.ledger[0]["flooded"]
    for world in range(1, len(cast.worlds)):
        ticks, done, risk = _play(atlas, cast, world, robot, plan, aim, stream)
        unscathed = math.exp(-risk)
        work += ticks * len(cast.puppets)
        if ticks == len(plan) and done >= 0:
            worth += unscathed * _DISCOUNT ** (ticks - done)
            successes += unscathed
        else:
            cell, finish = signed(plan[ticks - 1]) if ticks else robot, -1 if aim.tail else aim.finish
            lasts, _ = outrun(atlas, cast.puppets, cell, 0, _ROOM, finish, 0, region)
            soon = _FORESIGHT**ticks
            peril = (1 - lasts / _ROOM) * (_LEAST_PERIL + (1 - _LEAST_PERIL) * soon)
            worth += unscathed * (aim.alive - _SETBACK * soon) * (1 - peril)
            work += 20 * lasts
    worlds = len(cast.worlds) - 1
    return worth / worlds, successes / worlds, work + flooding_work(atlas, flooded)


@inlined
def flooding_work(atlas: Atlas, before: int) -> int:
    """The work spent on distances since the atlas had flooded `before` cells."""
    return signed(atlas.ledger[0]["flooded"] - before) // 3


@inlined
def _play(
    atlas: Atlas, cast: Cast, world: int, robot: int, plan: Path, aim: Aim, stream: Stream
) -> tuple[int, int, float]:
    """Follow a plan while that is safe. Returns the ticks played, those since the finish or -1, and the risk run."""
    puppets, cell, done, risk = cast.puppets, robot, -1, 0.0
    for i in range(len(puppets)):
        puppets[i] = cast.worlds[world, i]
    for tick in range(len(plan)):
        onward, heading = signed(plan[tick]), 0
        while heading < STAY and (onward == cell or follow(cell, atlas.exits[cell], heading, atlas.width) != onward):
            heading += 1
        if heading == STAY and onward != cell:  # a wall has gone up since the plan was made
            return tick, done, risk
        final = aim.tail == 0 and atlas.to_goal[onward] <= aim.finish
        for i in range(len(puppets)):
            moves = 0 if final else whole_moves(puppets[i]["credit"] + puppets[i]["speed"])
            if cast.wary[i] and ticks_between(atlas, signed(puppets[i]["cell"]), onward) <= moves:
                return tick, done, risk  # before any has moved, so that the peril is judged as things stood
        for i in range(len(puppets)):
            if not survives(atlas, puppets[i], 0 if final else earn_moves(puppets[i]), False, onward, heading, stream):
                return tick, done, risk
        for i in range(len(puppets) if len(cast.risks) else 0):
            risk += _FADING**tick * risk_at(cast, ticks_between(atlas, signed(puppets[i]["cell"]), onward))
        cell = onward
        done += done >= 0 or atlas.to_goal[cell] <= aim.finish
    return len(plan), done, risk
