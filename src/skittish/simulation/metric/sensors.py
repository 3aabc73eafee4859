"""What a robot's lidar and tracker make of the world."""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, subroutine
from skittish._random import GOLDEN, Stream, scramble, uniform
from skittish.dynamics.metric.bodies import Actors, Robots
from skittish.errors import SkittishError, check_count, check_number
from skittish.world.raster import Points, length, squared
from skittish.world.rays import OpenSquares, cast

MAX_BEAMS = 16_384
MAX_LAG = 10  # s


class Lidar(NamedTuple):
    """A planar lidar at the robot's centre, facing forward. It sees walls, clutter, movers and other robots."""

    beams: int = 360
    range: float = 8.0  # m
    field_of_view: float = math.tau  # rad
    noise: float = 0.01  # m, the standard deviation of a range
    lag: float = 0.0  # s by which a scan is late, rounded up to whole steps

    def checked(self) -> "Lidar":
        """The same with plain numbers, as kernels need."""
        view = check_number("the lidar's field_of_view, in radians,", self.field_of_view, 0, 6.3, above=True)
        return Lidar(
            check_count("the lidar's beams", self.beams, 1, MAX_BEAMS),
            check_number("the lidar's range", self.range, above=True),
            min(view, math.tau),
            check_number("the lidar's noise", self.noise),
            check_number("the lidar's lag", self.lag, 0, MAX_LAG),
        )


class Tracker(NamedTuple):
    """Reports the position and radius of each mover in sight, in no order, and neither its kind nor its velocity."""

    range: float = 8.0  # m
    noise: float = 0.02  # m, the standard deviation of a position along each axis
    lag: float = 0.0  # s by which a report is late, rounded up to whole steps
    dropout: float = 0.0  # the chance that it misses a mover at a step
    through_walls: bool = False  # as cameras in the ceiling would

    def checked(self) -> "Tracker":
        """The same with plain numbers, as kernels need."""
        if self.through_walls not in (True, False):
            raise SkittishError(f"the tracker's through_walls must be True or False, not {self.through_walls!r}")
        return Tracker(
            check_number("the tracker's range", self.range, above=True),
            check_number("the tracker's noise", self.noise),
            check_number("the tracker's lag", self.lag, 0, MAX_LAG),
            check_number("the tracker's dropout", self.dropout, 0, 1),
            bool(self.through_walls),
        )


@inlined
def beam_angles(lidar: Lidar) -> tuple[float, float]:
    """The first beam's angle from straight ahead, and the angle between beams. One of them points straight ahead."""
    between = lidar.field_of_view / lidar.beams
    return -(lidar.beams // 2) * between, between


@kernel
def sweep(
    squares: OpenSquares,
    lidar: Lidar,
    robots: Robots,
    which: int,
    robot_radius: float,
    actors: Actors,
    stream: Stream,
    ranges: NDArray[np.float32],
) -> None:
    """Fill in the `lidar.beams` ranges that one of the robots measures. One that meets nothing is infinite."""
    origin, (first, between) = robots[which]["at"], beam_angles(lidar)
    first += robots[which]["heading"]
    direction, onward = cmath.rect(1.0, first), cmath.rect(1.0, between)
    for beam in range(lidar.beams):
        ranges[beam] = cast(squares, origin, direction, lidar.range)
        direction *= onward
    for i in range(len(actors)):
        _shade(lidar, first, actors[i]["at"] - origin, actors[i]["radius"], ranges)
    for i in range(len(robots)):
        if i != which:
            _shade(lidar, first, robots[i]["at"] - origin, robot_radius, ranges)
    for beam in range(lidar.beams):
        noisy = min(max(ranges[beam] + lidar.noise * normal(stream), 0.0), lidar.range)
        ranges[beam] = noisy if ranges[beam] < np.float32(lidar.range) else np.inf


@subroutine
def _shade(lidar: Lidar, first: float, centre: complex, radius: float, ranges: NDArray[np.float32]) -> None:
    """Shorten the beams that meet a disc. `centre` is from the lidar, and `first` is in the map's frame."""
    if not radius < length(centre) < lidar.range + radius:
        return
    between, half = beam_angles(lidar)[1], math.asin(radius / length(centre))
    bearing = (math.atan2(centre.imag, centre.real) - first) % math.tau
    for middle in (bearing - math.tau, bearing, bearing + math.tau):
        lowest, highest = math.ceil((middle - half) / between), math.floor((middle + half) / between)
        for beam in range(max(lowest, 0), min(highest + 1, lidar.beams)):
            along = length(centre) * math.cos(beam * between - middle)
            inside = math.sqrt(max(radius * radius - squared(centre) + along * along, 0.0))
            ranges[beam] = min(ranges[beam], along - inside)


@kernel
def spot(squares: OpenSquares, tracker: Tracker, origin: complex, actors: Actors, stream: Stream, seen: Points) -> None:
    """Fill in where a tracker reports each of the `actors`, or NaN."""
    for i in range(len(actors)):
        apart = actors[i]["at"] - origin
        distance, seen[i] = length(apart), complex(np.nan, np.nan)
        if not 0 < distance <= tracker.range or uniform(stream) < tracker.dropout:
            continue
        if tracker.through_walls or cast(squares, origin, apart * (1 / distance), distance) >= distance:
            seen[i] = actors[i]["at"] + tracker.noise * complex(normal(stream), normal(stream))


@inlined
def normal(stream: Stream) -> float:
    """A draw of mean 0 and variance 1, all but Gaussian: the sum of four uniform ones, from one draw of 64 bits."""
    stream[0] += GOLDEN
    bits, total = scramble(stream[0]), 0.0
    for quarter in range(4):
        total += float((bits >> np.uint64(16 * quarter)) & np.uint64(0xFFFF))
    return (total / 0xFFFF - 2) * math.sqrt(3)
