"""What a scan says of each cell: an occupancy grid in log odds (Moravec and Elfes, 1985), counted in time.

Departure: instead of tracing each beam, it fills the outline of all that the scan looked through. Every cell then
counts once, however many beams cross it, and the work vectorises.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, subroutine
from skittish.driving.mapping import Evidence, Floor, byte
from skittish.driving.perception.settings import EvidenceSettings
from skittish.driving.scan import BLANK, BLOCKED, ECHO, Beams, end_of
from skittish.world.occupancy import FREE, Occupancy
from skittish.world.raster import length, squared

TICK = 0.0125  # s of looking that make one step of evidence

# What a scan makes of a cell, as bits.
_PASSED = 1
_BLANKED = 2
_HIT = 4

BEYOND_ANY = 128  # more evidence than a cell can hold


class Patch(NamedTuple):
    """A floor's arrays, for kernels."""

    mapped: Occupancy
    evidence: Evidence
    corner: complex
    per_metre: complex  # 1 / step
    settled: int  # the evidence from which an obstacle is part of the background

    @classmethod
    def of(cls, floor: Floor, settings: EvidenceSettings) -> "Patch":
        return cls(floor.mapped, floor.evidence, floor.corner, 1 / floor.step, settings.settled)


def record(floor: Floor, beams: Beams, fixed: NDArray[np.bool_], seconds: float, settings: EvidenceSettings) -> None:
    """Add a scan that stands for so many seconds. Only the echoes that are `fixed` make obstacles."""
    patch, weight = Patch.of(floor, settings), min(max(round(seconds / TICK), 1), settings.longest)
    bottom, top, left, right = _extent(patch, beams)
    marks = np.zeros((top - bottom, right - left), np.uint8)
    _record(patch, beams, fixed, weight, settings, bottom, left, marks)
    floor.refresh(bottom, top, left, right)


@inlined
def cell_of(patch: Patch, at: complex) -> complex:
    """`column + 1j * row`, not rounded."""
    return (at - patch.corner) * patch.per_metre


@subroutine
def near_wall(patch: Patch, at: complex, within: float, least: int) -> bool:
    """Whether a mapped wall, or an obstacle with at `least` so much evidence, lies so near along both axes."""
    bottom, top, left, right = _cells_round(patch, at, within)
    for row in range(bottom, top):
        mapped, odds = patch.mapped[row], patch.evidence[row]
        for column in range(np.uintp(left), np.uintp(right)):
            if mapped[column] > FREE or odds[column] >= least:
                return True
    return False


@inlined
def is_cleared(patch: Patch, at: complex) -> bool:
    """Whether scans have shown a point to be free."""
    row, top, column, right = _cells_round(patch, at, 0.0)
    return bool(row < top and column < right and patch.evidence[row, column] < 0)


@subroutine
def vacate(patch: Patch, centre: complex, radius: float, low: int, high: int, value: int) -> None:
    """Give `value` to the cells that a disc touches and whose evidence is from `low` to `high`."""
    bottom, top, left, right = _cells_round(patch, centre, radius)
    middle, span = cell_of(patch, centre), radius * length(patch.per_metre)
    for row in range(bottom, top):
        for column in range(left, right):
            gap = complex(max(abs(column + 0.5 - middle.real) - 0.5, 0), max(abs(row + 0.5 - middle.imag) - 0.5, 0))
            if low <= patch.evidence[row, column] <= high and length(gap) < span:
                patch.evidence[row, column] = value


@subroutine
def _cells_round(patch: Patch, at: complex, within: float) -> tuple[int, int, int, int]:
    middle, span = cell_of(patch, at), within * length(patch.per_metre)
    return _clipped(patch, middle.imag - span, middle.imag + span, middle.real - span, middle.real + span)


@inlined
def _clipped(patch: Patch, bottom: float, top: float, left: float, right: float) -> tuple[int, int, int, int]:
    """The cells of the map that a box overlaps, the ends excluded."""
    rows, columns = patch.mapped.shape
    return (
        int(min(max(bottom, 0), rows)),
        int(min(max(top + 1, 0), rows)),
        int(min(max(left, 0), columns)),
        int(min(max(right + 1, 0), columns)),
    )


@kernel
def _extent(patch: Patch, beams: Beams) -> tuple[int, int, int, int]:
    origin = cell_of(patch, beams.origin)
    bottom, top, left, right = origin.imag, origin.imag, origin.real, origin.real
    for beam in range(len(beams.ranges)):
        end = cell_of(patch, end_of(beams, beam))
        bottom, top, left, right = min(bottom, end.imag), max(top, end.imag), min(left, end.real), max(right, end.real)
    return _clipped(patch, bottom, top, left, right)


@kernel
def _record(
    patch: Patch,
    beams: Beams,
    fixed: NDArray[np.bool_],
    weight: int,
    settings: EvidenceSettings,
    bottom: int,
    left: int,
    marks: NDArray[np.uint8],
) -> None:
    """`marks` is a blank sheet over the cells from `[bottom, left]`."""
    offset = complex(left, bottom)
    _outline(patch, beams, settings, offset, marks)
    for row in range(1, len(marks)):
        here, below = marks[row], marks[row - 1]
        for column in range(len(here)):
            here[column] ^= below[column]
    _trace_lone_beams(patch, beams, settings, offset, marks)
    _spare_blind_zone(patch, beams, offset, marks)
    for beam in range(len(fixed)):
        end = end_of(beams, beam)
        fit = max(settings.fit, 2 * beams.noise) + settings.fit_rate * beams.ranges[beam]
        if fixed[beam] and not near_wall(patch, end, fit, BEYOND_ANY):
            _mark(marks, cell_of(patch, end) - offset, _HIT)
    for row in range(len(marks)):
        _weigh(marks[row], patch.mapped[bottom + row][left:], patch.evidence[bottom + row][left:], weight, settings)
    # Something thin may cover no cell's middle, and what is new cannot wait for a majority. So an echo outweighs all
    # else in its cell, unless a stronger obstacle is near enough to have made it.
    for beam in range(len(fixed)):
        end = end_of(beams, beam)
        blur = max(settings.blur, 3.5 * beams.noise) + settings.blur_rate * beams.ranges[beam]
        row, top, column, right = _cells_round(patch, end, 0.0)
        if bottom <= row < min(top, bottom + marks.shape[0]) and left <= column < min(right, left + marks.shape[1]):
            odds, mark = patch.evidence[row, column], marks[row - bottom, column - left]
            lost = weight if mark & _PASSED else 0
            if mark & _HIT and not near_wall(patch, end, blur, max(odds + lost, 0) + 1):
                patch.evidence[row, column] = min(max(odds + 2 * lost, settings.first), settings.most)
            marks[row - bottom, column - left] = 0


@subroutine
def _outline(patch: Patch, beams: Beams, settings: EvidenceSettings, offset: complex, marks: NDArray[np.uint8]) -> None:
    """Draw round the wedges between each beam and the next, each of which reaches as far as the shorter of the two."""
    count, origin = len(beams.ranges), cell_of(patch, beams.origin) - offset
    farthest = settings.widest / max(abs(beams.increment), 1e-9)
    last_bit, last = 0, origin
    for beam in range(count if beams.closed else count - 1):
        other = (beam + 1) % count
        bit = _BLANKED if beams.kinds[beam] == BLANK or beams.kinds[other] == BLANK else _PASSED
        metres = max(min(beams.ranges[beam], beams.ranges[other], farthest) - settings.standoff, 0.0)
        start = origin + metres * beams.directions[beam] * patch.per_metre
        end = origin + metres * beams.directions[other] * patch.per_metre
        if bit != last_bit:
            _draw(marks, last, origin, last_bit)
            last = origin
        _draw(marks, last, start, bit)
        _draw(marks, start, end, bit)
        last_bit, last = bit, end
    _draw(marks, last, origin, last_bit)


@subroutine
def _draw(marks: NDArray[np.uint8], one: complex, other: complex, bit: int) -> None:
    """In each column, toggle the first cell whose middle is above an edge: the even-odd rule then fills the shape."""
    west, east = (one, other) if one.real < other.real else (other, one)
    slope = (east.imag - west.imag) / max(east.real - west.real, 1e-12)
    first, last = max(west.real + 0.5, 0), min(east.real + 0.5, marks.shape[1])
    for column in range(int(first), int(last)):
        row = max(west.imag + (column + 0.5 - west.real) * slope + 0.5, 0)
        if row < len(marks):
            marks[int(row), column] ^= bit


@subroutine
def _trace_lone_beams(
    patch: Patch, beams: Beams, settings: EvidenceSettings, offset: complex, marks: NDArray[np.uint8]
) -> None:
    """Where beams are too far apart for wedges, each speaks for the cells that it crosses."""
    origin, scale = cell_of(patch, beams.origin) - offset, length(patch.per_metre)
    start = settings.widest / max(abs(beams.increment), 1e-9) if len(beams.ranges) > 1 else 0.0
    for beam in range(len(beams.ranges)):
        stride = beams.directions[beam] * patch.per_metre * (1 / scale)
        for cells in range(int(start * scale), int(beams.ranges[beam] * scale) - 1):
            _mark(marks, origin + cells * stride, _BLANKED if beams.kinds[beam] == BLANK else _PASSED)


@inlined
def _mark(marks: NDArray[np.uint8], cell: complex, bit: int) -> None:
    if 0 <= cell.imag < marks.shape[0] and 0 <= cell.real < marks.shape[1]:
        marks[int(cell.imag), int(cell.real)] |= bit


@subroutine
def _spare_blind_zone(patch: Patch, beams: Beams, offset: complex, marks: NDArray[np.uint8]) -> None:
    """Within `range_min` no obstacle is cleared, and unknown ground only by a beam that has echoed from beyond."""
    bottom, top, left, right = _cells_round(patch, beams.origin, beams.range_min)
    up, across = int(offset.imag), int(offset.real)
    for row in range(max(bottom, up), min(top, up + marks.shape[0])):
        for column in range(max(left, across), min(right, across + marks.shape[1])):
            away = (complex(column + 0.5, row + 0.5) - cell_of(patch, beams.origin)) / patch.per_metre
            if marks[row - up, column - across] and squared(away) < beams.range_min**2:
                turned = away * beams.directions[0].conjugate()
                angle = math.atan2(turned.imag, turned.real) * math.copysign(1, beams.increment) % math.tau
                beam = int(min(angle / max(abs(beams.increment), 1e-9) + 0.5, len(beams.kinds) - 1))
                if patch.evidence[row, column] > 0 or beams.kinds[beam] != ECHO:
                    marks[row - up, column - across] = 0


@inlined
def _weigh(
    marks: NDArray[np.uint8], mapped: Occupancy, odds: Evidence, weight: int, settings: EvidenceSettings
) -> None:
    """Update a row. A cell that was looked through is free even if an echo fell in it, or noise would thicken walls.

    Evidence leaps as it changes sign, so that a cell which a wall half covers does not flicker.
    """
    most, first, step = byte(settings.most), byte(settings.first), byte(weight)
    fade = byte(math.ceil(weight * settings.blank_share))
    for i in range(len(marks)):
        old, mark = odds[i], byte(marks[i])
        lower = max(byte(old - step), byte(-most))
        lower = min(lower, byte(-first)) if lower <= 0 else lower
        higher = min(byte((byte(-first) if (old == 0) & (mapped[i] == FREE) else old) + step), most)
        higher = max(higher, first) if higher >= 0 else higher
        faded = min(old, max(byte(old - fade), byte(0)))
        odds[i] = lower if mark & _PASSED else higher if mark & _HIT else faded if mark & _BLANKED else old


@kernel
def block_near_beams(patch: Patch, beams: Beams) -> None:
    """Block the beams with no echo that meet a known obstacle within `range_min`: they are too near, not too far."""
    scale = length(patch.per_metre)
    if near_wall(patch, beams.origin, beams.range_min, 1):
        for beam in range(len(beams.ranges)):
            for cells in range(int(beams.range_min * scale) + 1 if beams.kinds[beam] != ECHO else 0):
                if near_wall(patch, beams.origin + beams.directions[beam] * (cells / scale), 0.6 / scale, 1):
                    beams.kinds[beam], beams.ranges[beam] = BLOCKED, 0.0
