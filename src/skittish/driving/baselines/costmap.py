"""A global costmap, as in Nav2: the map, what the lidar has marked on it, and the distance left to the goal."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from skittish.driving.scan import ECHO, Beams
from skittish.world.clearance import clearance
from skittish.world.fields import length_field
from skittish.world.grid import Grid
from skittish.world.moves import find_exits
from skittish.world.raster import Points, Raster

SPACING = 0.1  # m between nodes, or a little under
REPLANNING = 1.0  # s


class Costmap:
    """Unmapped space is a wall, unless that is all there is.

    Attributes:
        clearance: From the map's own walls.
        marks: Echoes from anything else, one to a node, until a beam passes through them.
        to_goal: The metres left, as last planned.
        has_route: Whether the map itself has one.
    """

    def __init__(self, grid: Grid, goal: complex | None, radius: float) -> None:
        self.clearance = clearance(grid if grid.free.any() else grid.replace(np.zeros_like(grid.occupancy)))
        stride = max(int(SPACING / abs(self.clearance.step) + 1e-6), 1)
        self._room = np.pad(self.clearance.values[::stride, ::stride], (0, 1))
        self.to_goal = Raster(np.zeros_like(self._room), self.clearance.corner, self.clearance.step * stride)
        self.marks: Points = np.empty(0, np.complex128)
        self.has_route = True
        self._goal, self._radius = goal, radius
        self._planned_at, self._planned_round = -math.inf, np.empty(0, np.intp)

    def mark(self, beams: Beams, movers: Points, radii: NDArray[np.float64]) -> None:
        """Take in a scan, but for its echoes from movers that are known."""
        if not len(beams.ranges):
            return
        apart = self.marks - beams.origin
        turned = np.angle(apart * beams.directions[0].conjugate()) * math.copysign(1, beams.increment) % math.tau
        before = (turned / abs(beams.increment)).astype(int)
        free_to = np.append(np.minimum(beams.ranges, np.roll(beams.ranges, -1)), 0.0)
        kept = self.marks[np.abs(apart) >= free_to[np.minimum(before, len(beams.ranges))] - SPACING / 2]
        echoes = (beams.origin + beams.ranges * beams.directions)[beams.kinds == ECHO]
        echoes = echoes[self._room.ravel()[self._nodes(echoes)] > SPACING]
        marks = np.append(echoes[(np.abs(echoes[:, None] - movers) > radii + SPACING).all(axis=1)], kept)
        self.marks = marks[np.unique(self._nodes(marks), return_index=True)[1]]

    def plan(self, now: float, at: complex) -> None:
        """Bring `to_goal` up to date, if that is due. Where the marks close every way, the old one stands."""
        if self._goal is None or now < self._planned_at + REPLANNING:
            return
        if self._planned_at == -math.inf:
            self.has_route = self._flood(self._room, at, self._goal)
        marked = self._nodes(self.marks)
        if self.has_route and not np.array_equal(marked, self._planned_round):
            unmarked = self._room > 0
            unmarked.ravel()[marked] = False
            to_marks = ndimage.distance_transform_edt(unmarked) * abs(self.to_goal.step)
            self._flood(np.minimum(self._room, to_marks), at, self._goal)
        self._planned_at, self._planned_round = now, marked

    def _flood(self, room: NDArray[np.floating], start: complex, goal: complex) -> bool:
        """Where the robot does not fit, the value is that of the nearest node where it does, plus the way there."""
        fits, spacing = room > self._radius, abs(self.to_goal.step)
        outside, (rows, columns) = ndimage.distance_transform_edt(~fits, return_indices=True)
        nearest = rows * fits.shape[1] + columns
        first, last = nearest.ravel()[self._nodes(np.array([start, goal]))].tolist()
        lengths = length_field(find_exits(fits, 8).ravel(), fits.shape[1], last)
        if not math.isfinite(lengths[first]):
            return False
        lengths[np.isinf(lengths)] = lengths[np.isfinite(lengths)].max()
        self.to_goal = self.to_goal._replace(values=((lengths[nearest] + outside) * spacing).astype(np.float32))
        return True

    def _nodes(self, points: Points) -> NDArray[np.intp]:
        local = (points - self.to_goal.corner) / self.to_goal.step
        nodes = np.rint([local.imag, local.real]).astype(int)
        return np.asarray(np.ravel_multi_index(tuple(nodes), self._room.shape, mode="clip"))
