"""What the last few scans looked through. An echo from such a place is of something that has moved there.

This is the free-space check of Yoon, Tang and Barfoot (2019). It needs no map, and only a pose that is
consistent for a second or two.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, subroutine
from skittish.driving.scan import BLANK, CLEAR, MUTE, Beams
from skittish.world.raster import Points, length

# What a sector holds in place of a range, from the most telling to the least.
MEASURED = 1e4  # no range is longer
BLANKED = 1e5  # its beams were BLANK
MUTED = 1e6  # they were MUTE

_SECTORS = 1024  # of a turn; a power of two
_TRUSTED = 0.8  # of a beam with no echo; further out, dark things come and go


class Views(NamedTuple):
    """Scans, each as the least range in every sector of the compass. The first is the latest."""

    origins: Points  # [scans]
    frames: Points  # [scans] unit vectors that turn a direction on the map into one on the scan's compass
    smears: NDArray[np.float64]  # [scans] rad
    blind: NDArray[np.float64]  # [scans] m, `range_min`
    ranges: NDArray[np.float32]  # [scans, sectors] m; 0 where nothing looked


class Lookback:
    """Keeps the latest scan, and `count` others that are `spacing` seconds apart."""

    def __init__(self, count: int, spacing: float) -> None:
        ranges = np.zeros((count + 1, _SECTORS), np.float32)
        (origins, frames), (smears, blind) = np.ones((2, count + 1), np.complex128), np.zeros((2, count + 1))
        self.views = Views(origins, frames, smears, blind, ranges)
        self._spacing, self._due, self._kept = spacing, -math.inf, 0

    def add(self, now: float, beams: Beams) -> None:
        slot = 0
        if now >= self._due:
            slot = 1 + self._kept % (len(self.views.origins) - 1)
            self._due, self._kept = now + self._spacing, self._kept + 1
        _add(self.views, beams, slot)

    def shift(self, turn: complex, offset: complex) -> None:
        self.views.origins[:] = self.views.origins * turn + offset
        self.views.frames[:] /= turn

    def clear(self) -> None:
        self.views.ranges[:] = 0
        self._due = -math.inf


@subroutine
def looked_through(views: Views, scan: int, at: complex, within: float, smear: float, least: float) -> bool:
    """Whether a scan saw past everything so near to a point. A quarter of the beams must be at `least` so telling."""
    away = at - views.origins[scan]
    metres = length(away)
    if metres <= views.blind[scan] + 2 * within:
        return False
    (middle, half), looked = _window(views, scan, away, within, smear), 0
    for offset in range(2 * half + 1):
        seen = views.ranges[scan, (middle + (offset - 1 - 2 * half if offset > half else offset)) % _SECTORS]
        if seen < metres + within:
            return False
        looked += seen <= least
    return 2 * looked > half


@subroutine
def echoed_from(views: Views, at: complex, within: float) -> bool:
    """Whether the latest scan had an echo so near to a point."""
    away = at - views.origins[0]
    middle, half = _window(views, 0, away, within, 0.0)
    for sector in range(middle - half, middle + half + 1):
        if abs(views.ranges[0, sector % _SECTORS] - length(away)) < within:
            return True
    return False


@inlined
def _window(views: Views, scan: int, away: complex, within: float, smear: float) -> tuple[int, int]:
    """The sector in a direction, and how many on each side of it the disc `within` covers."""
    angle = within / max(length(away), 1e-9) + smear + views.smears[scan]
    return int(_sector(away * views.frames[scan])), int(min(angle * _SECTORS / math.tau + 1, _SECTORS // 4))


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
        kind, middle = beams.kinds[beam], first + beam * stride
        metres = MUTED if kind == MUTE else BLANKED if kind == BLANK else beams.ranges[beam]
        metres *= _TRUSTED if kind == CLEAR else 1.0
        for sector in range(math.floor(middle - half + 0.5), math.floor(middle + half + 0.5) + 1):
            latest[sector % _SECTORS] = min(latest[sector % _SECTORS], metres)
    for scan in (0, slot):
        views.origins[scan], views.blind[scan] = beams.origin, beams.range_min
        views.frames[scan], views.smears[scan] = 1, beams.smear
    for sector in range(_SECTORS):
        views.ranges[slot, sector] = latest[sector] = latest[sector] if latest[sector] <= MUTED else 0
