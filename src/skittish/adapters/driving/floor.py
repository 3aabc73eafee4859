"""The floor that a robot drives on: the map's walls, those that its lidar adds, and the cells that it plans over."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish._jit import inlined, kernel
from skittish.adapters.driving.clearance import MAPPED, OPEN, SCANNED, STANDING, Walls, fits, gap, slides
from skittish.dynamics.chassis import Pose
from skittish.world.chart import NO_CELLS
from skittish.world.fields import NOWHERE
from skittish.world.grid import Grid, Point
from skittish.world.occupancy import check_size

Points = NDArray[np.float64]  # [n, 2] in metres
Cells = NDArray[np.int32]  # [n, 2]

_FINEST = 2**24  # cells: a coarse map is subdivided, for the lidar's sake, only up to so many
_EMPTY_BOX = math.inf, math.inf, -math.inf, -math.inf  # left, bottom, right, top
_RINGS = 3  # of cells searched for a free one near a point


class Scan(NamedTuple):
    """One sweep of a planar lidar, as in ROS: an infinite range met nothing, and NaN says nothing."""

    ranges: ArrayLike  # m
    angle_min: float  # rad, of the first beam
    angle_increment: float  # rad
    range_max: float  # m
    range_min: float = 0.0  # m; shorter ranges say nothing
    mount: Pose = (0.0, 0.0, 0.0)  # of the lidar, in the robot's frame


class Floor:
    """Points are in the floor frame unless a name says `world`.

    A planning cell is free if a disc fits at its centre that is wide enough for every legal move to keep `clearance`.
    Unlike inflating and then coarsening, that does not close a door merely for lying across two cells.

    Attributes:
        map: As it was given.
        grid: The planning cells, as they were before any scan.
        free: [y, x] of the planning cells, as they are now.
    """

    def __init__(self, grid: Grid, clearance: float, cell_size: float) -> None:
        split = max(min(round(4 * grid.resolution / clearance), math.isqrt(_FINEST // grid.occupancy.size)), 1)
        blocked = np.where(grid.free[::-1], np.uint8(OPEN), np.uint8(MAPPED))
        self.walls = Walls(blocked.repeat(split, axis=0).repeat(split, axis=1), grid.resolution / split)
        self.map = grid
        self._room = max(math.hypot(clearance, cell_size / 2), 0.71 * cell_size)
        self._clearance, self._cell_size = clearance, cell_size
        width, height = (math.ceil(side * grid.resolution / cell_size) for side in (grid.width, grid.height))
        check_size(width, height)
        self.free = np.empty((height, width), np.bool_)
        _survey(self.walls, self._room, cell_size, (0, 0, width, height), self.free)
        self.grid = Grid(~self.free, resolution=cell_size, origin=grid.origin)
        self._corner, self._yaw = np.array(grid.origin[:2]), grid.origin[2]
        self._axes = np.array([[math.cos(self._yaw), -math.sin(self._yaw)], [math.sin(self._yaw), math.cos(self._yaw)]])

    def from_world(self, points: ArrayLike) -> Points:
        return (np.asarray(points) - self._corner) @ self._axes  # type: ignore[no-any-return]

    def pose_from_world(self, pose: NDArray[np.float64]) -> Pose:
        x, y = self.from_world(pose[:2]).tolist()
        return x, y, float(pose[2]) - self._yaw

    def to_world(self, points: Points) -> Points:
        return points @ self._axes.T + self._corner  # type: ignore[no-any-return]

    def centres(self, cells: ArrayLike) -> Points:
        return ((np.asarray(cells) + 0.5) * (1, -1) + (0, self.grid.height)) * self._cell_size  # type: ignore[no-any-return]

    def room_at(self, point: Point) -> float:
        """The distance to the nearest wall, up to the clearance."""
        return _gap(self.walls, *point, self._clearance)

    def foothold(self, point: Point, radius: float) -> int:
        """The nearest free planning cell to which a disc can slide from a point, as a flat index; or NOWHERE."""
        return _foothold(self.walls, self.free, self._cell_size, *point, radius)

    def take_in(self, scan: Scan, pose: Pose, bodies: Points, body_radius: float) -> tuple[Cells, Cells]:
        """Add what a scan hits, other than `bodies`, and clear what earlier scans added where this one sees through.

        Mapped walls and unmapped space are never cleared. Returns the planning cells that have opened and closed.
        """
        (x, y, heading), (ahead, left, turn) = pose, scan.mount
        cos, sin = math.cos(heading), math.sin(heading)
        x, y = x + ahead * cos - left * sin, y + ahead * sin + left * cos
        ranges = np.asarray(scan.ranges, np.float64)
        angles = heading + turn + scan.angle_min + scan.angle_increment * np.arange(len(ranges))
        valid = (ranges >= scan.range_min) & (ranges > 0)
        box = np.array(_EMPTY_BOX)
        _trace(self.walls, x, y, angles[valid], ranges[valid], float(scan.range_max), bodies, body_radius, box)
        return self._resurvey(box)

    def move_bodies(self, old: Points, new: Points, radius: float) -> tuple[Cells, Cells]:
        """Take down the discs at `old`, and raise ones at `new`. Returns the planning cells that opened and closed."""
        box = np.array(_EMPTY_BOX)
        _paint_discs(self.walls, old, radius, STANDING, OPEN, box)
        _paint_discs(self.walls, new, radius, OPEN, STANDING, box)
        return self._resurvey(box)

    def _resurvey(self, box: NDArray[np.float64]) -> tuple[Cells, Cells]:
        if box[0] > box[2]:
            return self.grid.cells_at(NO_CELLS), self.grid.cells_at(NO_CELLS)
        low = np.floor((box[:2] - self._room - self.walls.size) / self._cell_size).clip(0).astype(int)
        high = np.ceil((box[2:] + self._room + self.walls.size) / self._cell_size).astype(int)
        high, before = np.minimum(high, self.free.shape[::-1]), self.free.copy()
        _survey(self.walls, self._room, self._cell_size, (*low.tolist(), *high.tolist()), self.free)
        changed = np.flatnonzero(before != self.free)
        opened = self.free.ravel()[changed]
        return self.grid.cells_at(changed[opened]), self.grid.cells_at(changed[~opened])


@kernel
def _gap(walls: Walls, x: float, y: float, reach: float) -> float:
    return gap(walls, x, y, reach)


@kernel
def _survey(walls: Walls, room: float, size: float, box: tuple[int, ...], free: NDArray[np.bool_]) -> None:
    left, bottom, right, top = box
    for up in range(bottom, top):
        for column in range(left, right):
            free[len(free) - 1 - up, column] = fits(walls, (column + 0.5) * size, (up + 0.5) * size, room)


@kernel
def _foothold(walls: Walls, free: NDArray[np.bool_], size: float, x: float, y: float, radius: float) -> int:
    height, width = len(free), len(free[0])
    if not (0 <= x < width * size and 0 <= y < height * size):
        return NOWHERE
    column, up = min(int(x / size), width - 1), min(int(y / size), height - 1)
    if free[height - 1 - up, column] and slides(walls, x, y, (column + 0.5) * size, (up + 0.5) * size, radius):
        return (height - 1 - up) * width + column
    best, least, rings = NOWHERE, math.inf, _RINGS + int(radius / size)
    for near_up in range(max(up - rings, 0), min(up + rings + 1, height)):
        for near in range(max(column - rings, 0), min(column + rings + 1, width)):
            to_x, to_y = (near + 0.5) * size, (near_up + 0.5) * size
            distance = math.hypot(to_x - x, to_y - y)
            if free[height - 1 - near_up, near] and distance < least and slides(walls, x, y, to_x, to_y, radius):
                best, least = (height - 1 - near_up) * width + near, distance
    return best


@kernel
def _trace(
    walls: Walls,
    x: float,
    y: float,
    angles: NDArray[np.float64],
    ranges: NDArray[np.float64],
    range_max: float,
    bodies: Points,
    body_radius: float,
    box: NDArray[np.float64],
) -> None:
    """Clear along every beam, then mark every hit. `box` grows to hold the changes."""
    height, width = walls.cells.shape
    for beam in range(len(ranges)):
        dx, dy = math.cos(angles[beam]) * walls.size, math.sin(angles[beam]) * walls.size
        # A beam stops short of its hit, whose cell it may only have grazed.
        for step in range(int(min(min(ranges[beam], range_max) / walls.size, width + height)) - 1):
            _repaint(walls, x + step * dx, y + step * dy, SCANNED, OPEN, box)
    for beam in range(len(ranges)):
        if ranges[beam] < range_max:
            hit_x, hit_y = x + ranges[beam] * math.cos(angles[beam]), y + ranges[beam] * math.sin(angles[beam])
            explained = _beside_mapped_wall(walls, hit_x, hit_y)
            for i in range(len(bodies)):
                explained |= math.hypot(bodies[i, 0] - hit_x, bodies[i, 1] - hit_y) <= body_radius
            if not explained:
                _repaint(walls, hit_x, hit_y, OPEN, SCANNED, box)


@kernel
def _paint_discs(walls: Walls, centres: Points, radius: float, old: int, new: int, box: NDArray[np.float64]) -> None:
    reach = math.ceil(radius / walls.size)
    for i in range(len(centres)):
        for up in range(-reach, reach + 1):
            for right in range(-reach, reach + 1):
                if math.hypot(right, up) <= reach:
                    _repaint(walls, centres[i, 0] + right * walls.size, centres[i, 1] + up * walls.size, old, new, box)


@inlined
def _state(walls: Walls, x: float, y: float) -> int:
    column, row = x / walls.size, y / walls.size
    inside = 0 <= row < walls.cells.shape[0] and 0 <= column < walls.cells.shape[1]
    return int(walls.cells[int(row), int(column)]) if inside else MAPPED


@inlined
def _beside_mapped_wall(walls: Walls, x: float, y: float) -> bool:
    """Noise spreads a wall's echoes over the next cell, and would thicken it for good."""
    found = False
    for near in range(9):
        found |= _state(walls, x + (near % 3 - 1) * walls.size / 2, y + (near // 3 - 1) * walls.size / 2) == MAPPED
    return found


@inlined
def _repaint(walls: Walls, x: float, y: float, old: int, new: int, box: NDArray[np.float64]) -> None:
    if _state(walls, x, y) == old:
        walls.cells[int(y / walls.size), int(x / walls.size)] = new
        box[0], box[1], box[2], box[3] = min(box[0], x), min(box[1], y), max(box[2], x), max(box[3], y)
