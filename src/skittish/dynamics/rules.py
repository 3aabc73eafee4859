"""One tick of the game: who moves when, and what ends it.

The robots move first. Entering an opponent's cell loses, and entering the goal wins. Then each opponent adds its speed
to a credit and moves once for each whole credit; landing on a robot catches it. With a `reach`, so does coming
nearer than that.
"""

import numpy as np
from numpy.typing import NDArray

from skittish._jit import subroutine
from skittish._random import Stream
from skittish.dynamics.distances import DistanceCache
from skittish.dynamics.opponents import Opponents, take_turn, touches
from skittish.world.fields import NOWHERE
from skittish.world.moves import follow

PLAYING, WON, CAUGHT = 0, 1, 2

# [opponents, 2 + waypoints]: the index of the waypoint that it is walking to, how many it has, and then their cells
Rounds = NDArray[np.int32]


@subroutine
def play_tick(
    cache: DistanceCache,
    robots: NDArray[np.int64],
    moves: NDArray[np.int64],
    opponents: Opponents,
    rounds: Rounds,
    stream: Stream,
) -> int:
    """Make the robots' `moves`, then the opponents', in place. An opponent whose cell is NOWHERE is out of the game."""
    status = PLAYING
    for i in range(len(robots)):
        robots[i] = follow(robots[i], cache.exits[robots[i]], moves[i], cache.width)
        if robots[i] == cache.goal:
            status = WON
    for i in range(len(opponents)):
        for j in range(len(robots)):
            if opponents[i]["cell"] != NOWHERE and touches(cache, opponents[i], robots[j]):
                return CAUGHT
    if status == WON:
        return WON
    for i in range(len(opponents)):
        if opponents[i]["cell"] != NOWHERE and take_turn(cache, opponents[i], robots, moves, rounds[i], stream):
            status = CAUGHT
    return status
