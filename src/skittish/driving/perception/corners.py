"""Blind corners: edges in a scan behind which someone could be hidden, about to step out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel
from skittish.driving.perception.evidence import Patch, near_wall
from skittish.driving.perception.settings import CornerSettings
from skittish.driving.scan import BLANK, Beams, end_of

CORNER = np.dtype(
    [
        ("at", "c16"),  # m, where someone who rounded it would come into view
        ("outward", "c16"),  # the unit vector out of hiding
    ]
)
Corners = NDArray[Any]  # [n] of CORNER


def blind_corners(patch: Patch, beams: Beams, fixed: NDArray[np.bool_], settings: CornerSettings) -> Corners:
    """Only echoes that are `fixed` make corners."""
    corners = np.empty(2 * len(beams.ranges), CORNER)
    return corners[: _find(patch, beams, fixed, settings, corners)]


@kernel
def _find(patch: Patch, beams: Beams, fixed: NDArray[np.bool_], settings: CornerSettings, corners: Corners) -> int:
    count, room = 0, settings.room
    for beam in range(len(beams.ranges)):
        for side in range(-1, 2 if fixed[beam] and beams.ranges[beam] < settings.reach else -1, 2):
            beyond, away = _next_heard(beams, beam, side), beams.directions[beam]
            depth = beams.ranges[beyond] - beams.ranges[beam] if beyond >= 0 else 0.0
            at, outward = end_of(beams, beam) + room * away, away * complex(0, side * np.sign(beams.increment))
            if _has_room(patch, at - 0.7 * room * outward, away, depth, room) and _is_wide(beams, beam, -side, room):
                corners[count]["at"], corners[count]["outward"], count = at, outward, count + 1
    return count


@inlined
def _has_room(patch: Patch, start: complex, away: complex, depth: float, room: float) -> bool:
    """Whether someone fits anywhere along the near end of a shadow's edge. Behind a grazed wall, nobody does."""
    for steps in range(min(int(depth / room - 0.5), 3)):
        if not near_wall(patch, start + steps * room * away, room / 3, patch.settled):
            return True
    return False


@inlined
def _next_heard(beams: Beams, beam: int, side: int) -> int:
    """The nearest beam on one side that says how far it went, or -1."""
    for steps in range(1, 4):
        other = beam + side * steps
        if (beams.closed or 0 <= other < len(beams.ranges)) and beams.kinds[other % len(beams.ranges)] >= BLANK:
            return other % len(beams.ranges)
    return -1


@inlined
def _is_wide(beams: Beams, edge: int, side: int, room: float) -> bool:
    """Whether the shadow that begins at an edge could hide someone. That of a table's leg could not."""
    metres = beams.ranges[edge] + room
    for steps in range(1, min(int(1.3 * room / (metres * abs(beams.increment) + 1e-9)), len(beams.ranges))):
        other = edge + side * steps
        if (beams.closed or 0 <= other < len(beams.ranges)) and beams.ranges[other % len(beams.ranges)] > metres:
            return False
    return True
