"""What a navigator answers: a move, and the reasons for it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish.world.moves import Cell
from skittish.world.routes import NO_ROUTE


class Belief(NamedTuple):
    """What the robot makes of one opponent or moving obstacle."""

    cell: Cell  # where it was last seen
    behaviour: str  # the likeliest, in words
    speed: float  # moves a tick
    trust: float  # 0 to 1: how well its moves have been predicted of late
    unseen: int = 0  # ticks since it was last seen


class Decision(NamedTuple):
    """One move. A navigator of your own need fill in only `cell`."""

    cell: Cell  # where to be after this tick
    danger: float = 0.0  # 0 to 1
    mode: str = "move"  # why it moved so
    route: NDArray[np.int32] = NO_ROUTE  # [n, 2]: the cells that it plans to visit, from `cell` on
    arrival: float | None = None  # its estimate of the chance of reaching the goal, if it makes one
    beliefs: tuple[Belief, ...] = ()
    boredom: float = 0.0  # 0 to 1: how dull it finds the place where it stands
    work: int = 0  # counted deliberation, in units of about one imagined move
