"""The moves that the shield permits, and the one to make with no time to think."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel
from skittish.lookahead.belief.tracks import Threats
from skittish.lookahead.settings import ShieldSettings
from skittish.lookahead.shield.region import Arrivals, Region, find_arrivals, first_contact, outrun, region_for
from skittish.lookahead.window import Window
from skittish.world.moves import STAY, Exits, offset


class Moves(NamedTuple):
    """The moves that leave the robot out of everyone's reach for this tick; failing any, the least bad."""

    permitted: int  # a bit for each
    cells: list[int]  # to which they lead
    instinct: int  # the one of those after which the robot is sure to last longest, and then the most appealing


def rate_moves(
    window: Window, threats: Threats, reach: float, moves: int, finish: float, settings: ShieldSettings
) -> Moves:
    """Judge the `moves` whose bits are set. Getting within `finish` of the goal ends the game."""
    arrivals = find_arrivals(window.chart, window.frame, threats, settings.horizon, reach)
    ground, ratings = (window.exits, window.to_go, window.visits), np.empty((STAY + 1, 3))
    _rate(*ground, arrivals, window.robot, moves, finish, settings.crowding, region_for(len(window.exits)), ratings)
    rows = ratings.tolist()
    longest, _, instinct = max(rows)
    cells = {1 << move: int(cell) for move, (lasts, _, cell) in enumerate(rows) if lasts >= min(longest, 1)}
    return Moves(sum(cells), [*cells.values()], int(instinct))


@kernel
def _rate(
    exits: Exits,
    to_go: NDArray[np.float64],
    visits: NDArray[np.float32],
    arrivals: Arrivals,
    robot: int,
    moves: int,
    finish: float,
    crowding: float,
    region: Region,
    ratings: NDArray[np.float64],
) -> None:
    """For each move: the ticks that the robot is then sure to last (negative if ruled out), its appeal, its cell."""
    width = arrivals.frame.width
    for move in range(STAY + 1):
        cell, lasts, appeal = robot + offset(move, width), -2, 0.0
        if moves >> move & 1:
            contact = first_contact(arrivals, cell)
            lasts, _, _ = outrun(exits, width, to_go, arrivals, cell, 1, arrivals.horizon, finish, 0, region)
            lasts -= contact == 0
            appeal = crowding * ((to_go[cell] <= finish) - 1 / (contact + 1)) - to_go[cell] - visits[cell]
        ratings[move, 0], ratings[move, 1], ratings[move, 2] = lasts, appeal, cell
