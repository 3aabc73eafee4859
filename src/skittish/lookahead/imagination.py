"""Imagined worlds, drawn from the belief, and how a plan fares in them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed
from skittish._random import Stream, below, uniform
from skittish.dynamics.atlas import Atlas, ticks_between
from skittish.dynamics.opponents import Opponents, earn_moves, make_move, whole_moves
from skittish.dynamics.tactics import Tactic
from skittish.lookahead.habits import imagine_habit
from skittish.lookahead.pace import imagine_pace
from skittish.lookahead.region import Region, outrun
from skittish.lookahead.tracking import Scene, Tracks, embody
from skittish.world.moves import NO_MOVE, STAY, follow, move_between, offset
from skittish.world.routes import Path

_SUSPICION = 0.9  # the share of worlds in which a wholly unpredictable opponent turns hunter
_TERRITORIAL = 0.3  # the share of those in which it hunts only what comes near
_CUNNING = 0.3  # the share of the rest in which it cuts the robot off, rather than chase
_POUNCE = 3  # moves within which one that has seemed erratic may prove not to be
_SIDESTEP = 3  # ticks within which a robot that has dodged must be back on its plan
_DISCOUNT = 0.999  # a tick
_ROOM = 18  # ticks: a robot that is sure to last this long is in no peril
_FORESIGHT = 0.95  # peril counts this much less for each tick that there is to see it coming
_LEAST_PERIL = 0.1  # but never less than this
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
                _suspect(opponent, cast.doubts[role], tedium, stream)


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


@kernel
def rate_plan(
    atlas: Atlas, cast: Cast, robot: int, plan: Path, aim: Aim, region: Region, stream: Stream
) -> tuple[float, float, int, int]:
    """Play a plan in each world. Returns its mean worth, its share of successes, its setbacks, and the work done.

    Setbacks have a bit for each world in which it has to be given up. There, or where it ends early, it is worth what
    is left: more with room to run, and more if that is far ahead.
    """
    worth, successes, setbacks, work, flooded = 0.0, 0.0, 0, 0, atlas.ledger[0]["flooded"]
    for world in range(1, len(cast.worlds)):
        cell, ticks, done, risk = _play(atlas, cast, world, robot, plan, aim, stream)
        unscathed = math.exp(-risk)
        work += ticks * len(cast.puppets)
        setbacks |= (ticks < len(plan)) << world
        if ticks == len(plan) and done >= 0:
            worth += unscathed * _DISCOUNT ** (ticks - done)
            successes += unscathed
        else:
            lasts, _ = outrun(atlas, cast.puppets, cell, 0, _ROOM, -1 if aim.tail else aim.finish, 0, region)
            soon = _FORESIGHT**ticks
            peril = (1 - lasts / _ROOM) * (_LEAST_PERIL + (1 - _LEAST_PERIL) * soon)
            worth += unscathed * (aim.alive - _SETBACK * soon) * (1 - peril)
            work += 20 * lasts
    worlds = len(cast.worlds) - 1
    return worth / worlds, successes / worlds, setbacks, work + flooding_work(atlas, flooded)


@inlined
def flooding_work(atlas: Atlas, before: int) -> int:
    """The work spent on distances since the atlas had flooded `before` cells."""
    return signed(atlas.ledger[0]["flooded"] - before) // 2


@inlined
def _play(
    atlas: Atlas, cast: Cast, world: int, robot: int, plan: Path, aim: Aim, stream: Stream
) -> tuple[int, int, int, float]:
    """Follow a plan while that is safe.

    Returns the last cell, the ticks played, those since the finish or -1, and the risk run.
    """
    puppets, cell, done, risk = cast.puppets, robot, -1, 0.0
    for i in range(len(puppets)):
        puppets[i] = cast.worlds[world, i]
    for tick in range(len(plan)):
        move = _steer(atlas, cast, cell, plan, tick, aim)
        if move == NO_MOVE:
            return cell, tick, done, risk  # before any has moved, so that the peril is judged as things stood
        onward = cell + offset(move, atlas.width)
        for i in range(len(puppets)):
            moves = 0 if _wins(atlas, onward, aim) else earn_moves(puppets[i])
            if not survives(atlas, puppets[i], moves, False, onward, move, stream):
                return cell, tick, done, risk
        for i in range(len(puppets) if len(cast.risks) else 0):
            risk += _FADING**tick * risk_at(cast, ticks_between(atlas, signed(puppets[i]["cell"]), onward))
        cell = onward
        done += done >= 0 or atlas.to_goal[cell] <= aim.finish
    return cell, len(plan), done, risk


@inlined
def _steer(atlas: Atlas, cast: Cast, cell: int, plan: Path, tick: int, aim: Aim) -> int:
    """The plan's move; if that is unsafe, a sidestep that loses no time, as the robot would find."""
    exits, onward = atlas.exits[np.uintp(cell)], signed(plan[tick])
    move = move_between(cell, exits, onward, atlas.width)
    if move != NO_MOVE and _out_of_reach(atlas, cast, onward, aim):
        return move
    ahead = min(_SIDESTEP, len(plan) - 1 - tick)
    best, nearest = NO_MOVE, ahead + 1
    for move in range(STAY if tick else 0):  # the first move is the one that will really be made
        onward = follow(cell, exits, move, atlas.width)
        left = ticks_between(atlas, onward, signed(plan[tick + ahead]))
        if onward != cell and left < nearest and _out_of_reach(atlas, cast, onward, aim):
            best, nearest = move, left
    return best


@inlined
def _out_of_reach(atlas: Atlas, cast: Cast, cell: int, aim: Aim) -> bool:
    for i in range(len(cast.puppets)):
        puppet = cast.puppets[i]
        moves = 0 if _wins(atlas, cell, aim) else whole_moves(puppet["credit"] + puppet["speed"])
        if cast.wary[i] and ticks_between(atlas, signed(puppet["cell"]), cell) <= moves:
            return False
    return True


@inlined
def _wins(atlas: Atlas, cell: int, aim: Aim) -> bool:
    """Whether entering a cell ends the game, before the opponents can move."""
    return bool(aim.tail == 0 and atlas.to_goal[np.uintp(cell)] <= aim.finish)
