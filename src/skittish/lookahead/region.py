"""The safe region: where the robot can get to before any opponent could, whatever they do."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, signed, subroutine
from skittish.dynamics.atlas import Atlas, ticks_between
from skittish.dynamics.opponents import Opponents
from skittish.world.fields import FAR, NOWHERE
from skittish.world.moves import STAY, follow

_VISIT = np.dtype([("cell", "i4"), ("tick", "i4"), ("parent", "i4")])


class Region(NamedTuple):
    """Room for a breadth-first search of the safe region."""

    visits: NDArray[np.void]  # [cells + 1] of _VISIT, in order
    marks: NDArray[np.int32]  # [cells]: the cell's place in `visits`, if that visit names it


def new_region(cells: int) -> Region:
    return Region(np.zeros(cells + 1, _VISIT), np.zeros(cells, np.int32))


@inlined
def first_contact(atlas: Atlas, opponents: Opponents, cell: int) -> int:
    """The first tick on which an opponent could be on `cell`; 0 if one is there now."""
    first = float(FAR)
    for i in range(len(opponents)):
        opponent = opponents[i]
        moves = ticks_between(atlas, cell, signed(opponent["cell"]))
        first = min(first, max((moves - opponent["credit"]) / opponent["speed"], 0.5) if moves else 0.0)
    return math.ceil(first)


@subroutine
def outrun(
    atlas: Atlas, opponents: Opponents, cell: int, tick: int, horizon: int, finish: int, lead: int, region: Region
) -> tuple[int, int]:
    """Search from `cell`, entered on `tick`, for the longest that the robot is sure to last, up to `horizon` ticks.

    Also returns the visit that gets within `finish` of the goal, `lead` ticks before any opponent could, or NOWHERE.
    """
    visits, marks = region
    visits[0]["cell"], visits[0]["tick"], visits[0]["parent"], marks[cell] = cell, tick, NOWHERE, 0
    head, tail, longest = 0, 1, 0
    while head < tail and longest < horizon:
        cell, tick = signed(visits[head]["cell"]), signed(visits[head]["tick"])
        contact = first_contact(atlas, opponents, cell)
        if atlas.to_goal[cell] <= finish and contact >= tick + lead:
            return horizon, head
        if contact > tick:
            longest = max(longest, contact - 1)
            for move in range(STAY):
                other = follow(cell, atlas.exits[cell], move, atlas.width)
                if marks[other] >= tail or visits[marks[other]]["cell"] != other:
                    visits[tail]["cell"], visits[tail]["tick"], visits[tail]["parent"] = other, tick + 1, head
                    marks[other] = tail
                    tail += 1
        head += 1
    return min(longest, horizon), NOWHERE
