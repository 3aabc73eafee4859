"""Imagined worlds, drawn from the belief, and how a plan fares in them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel
from skittish._random import Stream, uniform
from skittish.dynamics.atlas import Atlas, ticks_between
from skittish.dynamics.opponents import Opponents, earn_moves, make_move, whole_moves
from skittish.dynamics.tactics import Tactic
from skittish.lookahead.habits import imagine_habit
from skittish.lookahead.pace import imagine_pace
from skittish.lookahead.shield import Region, outrun
from skittish.lookahead.tracking import Scene, Tracks, embody
from skittish.world.moves import STAY, follow


class Aim(NamedTuple):
    """A plan succeeds by getting within `finish` ticks of the goal and then lasting `tail` more."""

    finish: int
    tail: int
    alive: float  # the worth of being merely alive, where success is worth 1


@kernel
def imagine_worlds(
    atlas: Atlas, scene: Scene, tracks: Tracks, cast: NDArray[np.int64], worlds: Opponents, stream: Stream, w: NDArray[np.float64]
) -> None:
    """Fill [worlds, cast] with opponents. World 0 is the likeliest; in the rest, a distrusted one may turn hunter."""
    for world in range(len(worlds)):
        for role in range(len(cast)):
            i, opponent = cast[role], worlds[world, role]
            track = tracks.records[i]
            embody(atlas, scene, track, opponent)
            imagine_pace(track, tracks.paces[i], opponent, world == 0, stream)
            imagine_habit(track, tracks.habits[i], opponent, world == 0, stream)
            if world and not track["obstacle"] and uniform(stream) < w[0] * (1 - track["trust"]):
                opponent["tactic"] = Tactic.CHASE.value if uniform(stream) < 0.5 else Tactic.CUT_OFF.value
                opponent["amount"], opponent["radius"], opponent["noise"], opponent["slack"] = 16, 2, 0.0, 0.9


@inlined
def exposed(atlas: Atlas, opponent: np.void, cell: int, moves: int, wary: bool) -> bool:
    """Whether a robot on `cell` could be caught by an opponent that has `moves` to make."""
    return ticks_between(atlas, np.int64(opponent["cell"]), cell) <= (moves if wary else 0)


@kernel
def rate_plan(
    atlas: Atlas,
    worlds: Opponents,
    wary: NDArray[np.bool_],
    robot: int,
    plan: NDArray[np.int32],
    aim: Aim,
    opponents: Opponents,
    region: Region,
    stream: Stream,
    w: NDArray[np.float64],
) -> tuple[float, float]:
    """Play a plan in each world. Returns its mean worth, and the share of worlds in which it succeeds.

    Where the plan ends early or has to be given up, it is worth what is left: more with room to run, and more if that
    is far ahead, as the robot will have seen it coming.
    """
    worth = successes = 0.0
    for world in range(1, len(worlds)):
        for i in range(len(opponents)):
            opponents[i] = worlds[world, i]
        cell, tick, done, caught = robot, 0, -1, False
        while tick < len(plan) and not caught:
            onward = np.int64(plan[tick])
            final = aim.tail == 0 and atlas.to_goal[onward] <= aim.finish
            blocked = False
            for i in range(len(opponents)):
                moves = whole_moves(opponents[i]["credit"] + opponents[i]["speed"])
                blocked |= exposed(atlas, opponents[i], onward, moves, wary[i] and not final)
            if blocked:
                break
            heading = 0
            while heading < STAY and (onward == cell or follow(cell, atlas.exits[cell], heading, atlas.width) != onward):
                heading += 1
            if heading == STAY and onward != cell:  # a wall has gone up since the plan was made
                break
            cell, tick = onward, tick + 1
            done += done >= 0 or atlas.to_goal[cell] <= aim.finish
            for i in range(0 if final else len(opponents)):
                for _ in range(earn_moves(opponents[i])):
                    make_move(atlas, opponents[i], cell, heading, stream)
                    caught |= opponents[i]["cell"] == cell
        if aim.tail == 0 and done >= 0:
            worth += w[1] ** tick
            successes += 1
            continue
        horizon = int(w[2])
        lasts, arrival = outrun(atlas, opponents, cell, 0, horizon, aim.finish if aim.tail == 0 else -1, 0, region)
        peril = 1.0 if caught else (1 - lasts / horizon) ** w[3]
        if done >= 0 and tick == len(plan):
            standing = w[1] ** (tick - done)
            successes += 1 - peril
        else:
            standing = aim.alive - w[7] * w[5] ** tick
        worth += standing * (1 - peril * (w[6] + (1 - w[6]) * w[5] ** tick))
    return worth / (len(worlds) - 1), successes / (len(worlds) - 1)
