"""What the last few scans looked through. An echo from such a place is of something that has moved there.

This is the free-space check of Yoon, Tang and Barfoot (2019).
It needs no map, and only a pose that is consistent for a second or two.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, subroutine
from skittish.driving.scan import MUTE, Beams
from skittish.world.raster import Points, length

_SECTORS = 1024  # of a turn; a power of two


class Views(NamedTuple):
    """Scans, each as the least range in every sector of the compass. The first is the latest."""

    origins: Points  # [scans]
    blind: NDArray[np.float64]  # [scans] m, `range_min`
    ranges: NDArray[np.float32]  # [scans, sectors] m; infinite where nothing looked


class Lookback:
    """Keeps the latest scan, and `count` others that are `spacing` seconds apart."""

    def __init__(self, count: int, spacing: float) -> None:
        ranges = np.full((count + 1, _SECTORS), np.inf, np.float32)
        self.views = Views(np.zeros(count + 1, np.complex128), np.zeros(count + 1), ranges)
        self._spacing, self._due, self._kept = spacing, -math.inf, 0

    def add(self, now: float, beams: Beams) -> None:
        slot = 0
        if now >= self._due:
            slot = 1 + self._kept % (len(self.views.origins) - 1)
            self._due, self._kept = now + self._spacing, self._kept + 1
        _add(self.views, beams, slot)

    def clear(self) -> None:
        self.views.ranges[:] = np.inf
        self._due = -math.inf


@subroutine
def looked_through(views: Views, scan: int, at: complex, within: float) -> bool:
    """Whether a scan saw past everything so near to a point. Beams that said nothing are skipped, if they are few."""
    away = at - views.origins[scan]
    metres = length(away)
    if metres < max(views.blind[scan], within):
        return False
    middle, half = int(_sector(away)), int(min(within / metres * _SECTORS / math.tau + 1, _SECTORS // 4))
    looked = 0
    for offset in range(2 * half + 1):
        seen = views.ranges[scan, (middle + (offset - 1 - 2 * half if offset > half else offset)) % _SECTORS]
        if seen < metres + within:
            return False
        looked += seen < math.inf
    return looked > half


@inlined
def _sector(direction: complex) -> float:
    return (math.atan2(direction.imag, direction.real) / math.tau + 1) * _SECTORS


@kernel
def _add(views: Views, beams: Beams, slot: int) -> None:
    """Each beam speaks for the sectors up to its neighbours, so that what lies between two is judged by both."""
    latest = views.ranges[0]
    latest[:] = math.inf
    stride = max(min(beams.increment / math.tau, 1.0), -1.0) * _SECTORS
    first, half = _sector(beams.directions[0]) if len(beams.ranges) else 0.0, min(abs(stride), _SECTORS / 64)
    for beam in range(len(beams.ranges)):
        if beams.kinds[beam] != MUTE:
            middle = first + beam * stride
            for sector in range(math.floor(middle - half + 0.5), math.floor(middle + half + 0.5) + 1):
                latest[sector % _SECTORS] = min(latest[sector % _SECTORS], beams.ranges[beam])
    for scan in (0, slot):
        views.origins[scan], views.blind[scan] = beams.origin, beams.range_min
    for sector in range(_SECTORS):
        views.ranges[slot, sector] = latest[sector]
