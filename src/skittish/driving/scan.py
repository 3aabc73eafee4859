"""A lidar's sweep: as the user gives it, and as beams in the map's frame."""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish._jit import inlined, kernel
from skittish.driving.checks import check_array
from skittish.dynamics.chassis import Pose
from skittish.errors import SkittishError
from skittish.world.raster import Points, length

# What a beam says.
BLOCKED = 0  # it met the robot itself, or something nearer than `range_min`
MUTE = 1  # nothing: NaN, or a negative range
BLANK = 2  # a range of 0.0 or next to it, which most lidars give for no echo and some for a fault
CLEAR = 3  # it met nothing
ECHO = 4

_CODES = 0.02  # m; some lidars say why there was no echo by a range shorter than this
_SKIN = 0.04  # m beyond the robot's radius within which an echo is its own, blurred by noise
_WIDEST = 2 * math.tau  # rad; a sweep may overlap itself, but a wider one must be in degrees
_SHARPEST = 0.4  # m; a greater second difference of ranges is an edge, not noise
_DROPOUT = math.radians(2.5)  # a narrower run of blank beams is a fault, and says nothing


class Scan(NamedTuple):
    """One sweep of a planar lidar, as in ROS (REP 117): +inf met nothing, -inf is too near, and NaN says nothing."""

    ranges: ArrayLike  # m
    angle_min: float  # rad, of the first beam
    angle_increment: float  # rad; negative if the beams go clockwise
    range_max: float  # m
    range_min: float = 0.0  # m; shorter ranges say nothing
    mount: Pose = (0.0, 0.0, 0.0)  # of the lidar, in the robot's frame


class Beams(NamedTuple):
    """A scan in the map's frame."""

    origin: complex  # m
    directions: Points  # [n] unit vectors
    ranges: NDArray[np.float64]  # [n] m to the echo, or else as far as the beam is heeded; 0 if MUTE or BLOCKED
    kinds: NDArray[np.uint8]  # [n]
    increment: float  # rad from each beam to the next
    range_min: float  # m
    closed: bool  # whether the first beam follows the last, as they make a full turn
    noise: float  # m, the standard deviation of a range, as this scan shows it
    smear: float  # rad by which their directions may be off, as the robot turned during the sweep


def checked(scan: object) -> Scan:
    """The same scan, in plain floats. Raises unless it has the form of one; see also `is_sound`."""
    if not isinstance(scan, Scan):
        raise SkittishError(f"scan must be a Scan(ranges, angle_min, angle_increment, ...), not {type(scan).__name__}")
    ranges = check_array(scan.ranges, (-1,), "a scan's ranges must be a list of metres")
    first, increment, most, least = check_array(scan[1:5], (4,), "a scan's angles and limits must be numbers").tolist()
    x, y, heading = check_array(scan.mount, (3,), "a scan's mount must be (x, y, heading)").tolist()
    if _WIDEST < (sweep := abs(increment) * (len(ranges) - 1)) < math.inf:
        raise SkittishError(f"a scan's angles must be in radians, but its {len(ranges)} beams sweep {sweep:g}")
    if -math.inf < most < least < math.inf:
        raise SkittishError(f"a scan's range_max ({most:g}) is below its range_min ({least:g}); range_max comes first")
    return Scan(ranges, first, increment, most, least, (x, y, heading))


def is_sound(scan: Scan) -> bool:
    """Whether all of a checked scan but its ranges is finite. If not, the lidar has failed, and the robot must stop."""
    return all(map(math.isfinite, (*scan[1:5], *scan.mount)))


def beams_of(scan: Scan, at: complex, heading: float, radius: float, reach: float, smear: float = 0.0) -> Beams:
    """A checked, sound scan from a robot of `radius` at this pose, heeded out to `reach` metres."""
    ranges, (ahead, left, turn) = np.asarray(scan.ranges), scan.mount
    origin = at + complex(ahead, left) * cmath.rect(1, heading)
    arrays = np.empty(len(ranges), np.complex128), np.empty(len(ranges)), np.empty(len(ranges), np.uint8)
    closed = abs(abs(scan.angle_increment) * len(ranges) - math.tau) < 1.5 * abs(scan.angle_increment)
    beams = Beams(origin, *arrays, scan.angle_increment, min(max(scan.range_min, 0.0), reach), closed, 0.0, smear)
    _interpret(ranges, heading + turn + scan.angle_min, max(min(scan.range_max, reach), 0.0), at, radius, beams)
    return beams._replace(noise=_noise_of(beams))


@inlined
def end_of(beams: Beams, beam: int) -> complex:
    return complex(beams.origin + beams.ranges[beam] * beams.directions[beam])


@kernel
def _interpret(
    given: NDArray[np.float64], first: float, reach: float, robot: complex, radius: float, beams: Beams
) -> None:
    direction, turn = cmath.rect(1.0, first), cmath.rect(1.0, beams.increment)
    for beam in range(len(given)):
        metres = beams.range_min if given[beam] == -math.inf else given[beam]
        if 0 <= given[beam] < _CODES:
            kind, metres = BLANK, reach
        elif metres >= reach:
            kind, metres = CLEAR, reach
        elif metres >= beams.range_min and length(beams.origin + metres * direction - robot) > radius + _SKIN:
            kind = ECHO
        else:
            kind, metres = BLOCKED if metres >= 0 else MUTE, 0.0
        beams.directions[beam], beams.ranges[beam], beams.kinds[beam] = direction, metres, kind
        direction *= turn
    end = 0
    while end < len(given):
        start = end
        while end < len(given) and beams.kinds[end] == BLANK:
            end += 1
        if (end - start) * abs(beams.increment) < _DROPOUT:
            beams.ranges[start:end], beams.kinds[start:end] = 0.0, MUTE
        end += 1


@kernel
def _noise_of(beams: Beams) -> float:
    """From the second differences of ranges along surfaces. Their roots are averaged, so that corners count little."""
    total, count, ranges = 0.0, 1, beams.ranges
    for beam in range(1, len(ranges) - 1):
        bend = abs(ranges[beam - 1] - 2 * ranges[beam] + ranges[beam + 1])
        if beams.kinds[beam] == ECHO and bend < _SHARPEST:
            total, count = total + math.sqrt(bend), count + 1
    return (total / count / 0.822) ** 2 / math.sqrt(6)  # 0.822 is the mean root of a standard normal's size
