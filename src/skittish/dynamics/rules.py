"""One tick of the game: who moves when, and what ends it.

The robots move first. Entering an opponent's cell loses, and entering the goal wins. Then each opponent adds its speed
to a credit and moves once for each whole credit; landing on a robot catches it.
"""

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, signed, subroutine
from skittish._random import Stream
from skittish.dynamics.atlas import Atlas, ticks_between
from skittish.dynamics.opponents import Opponents, earn_moves, make_move
from skittish.world.fields import NOWHERE
from skittish.world.moves import follow

PLAYING, WON, CAUGHT = 0, 1, 2

# [opponents, 2 + waypoints]: the index of the waypoint that it is walking to, how many it has, and then their cells
Rounds = NDArray[np.int32]


@subroutine
def play_tick(
    atlas: Atlas,
    robots: NDArray[np.int64],
    moves: NDArray[np.int64],
    opponents: Opponents,
    rounds: Rounds,
    stream: Stream,
) -> int:
    """Make the robots' `moves`, then the opponents', in place. An opponent whose cell is NOWHERE is out of the game."""
    status = PLAYING
    for i in range(len(robots)):
        robots[i] = follow(robots[i], atlas.exits[robots[i]], moves[i], atlas.width)
        if robots[i] == atlas.goal:
            status = WON
    for i in range(len(opponents)):
        if _holds(robots, opponents[i]["cell"]):
            return CAUGHT
    if status == WON:
        return WON
    for i in range(len(opponents)):
        opponent = opponents[i]
        for _ in range(earn_moves(opponent) if opponent["cell"] != NOWHERE else 0):
            _keep_round(opponent, rounds[i])
            prey = _nearest(atlas, robots, signed(opponent["cell"]))
            make_move(atlas, opponent, robots[prey], moves[prey], stream)
            if _holds(robots, opponent["cell"]):
                status = CAUGHT
                break
    return status


@inlined
def _holds(robots: NDArray[np.int64], cell: int) -> bool:
    found = False
    for i in range(len(robots)):
        found |= robots[i] == cell
    return found


@inlined
def _nearest(atlas: Atlas, robots: NDArray[np.int64], cell: int) -> int:
    nearest = 0
    for i in range(1, len(robots)):
        if ticks_between(atlas, cell, robots[i]) < ticks_between(atlas, cell, robots[nearest]):
            nearest = i
    return nearest


@inlined
def _keep_round(opponent: np.void, round_: NDArray[np.int32]) -> None:
    """On reaching a waypoint, make the next one the opponent's post."""
    if round_[1] and opponent["cell"] == opponent["post"]:
        round_[0] = (round_[0] + 1) % round_[1]
        opponent["post"] = round_[2 + round_[0]]
