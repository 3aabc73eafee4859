"""The part of the map in which the robot imagines the future, so that a tick's cost ignores the map's size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel, signed
from skittish.dynamics.atlas import SMALL_MAP, forget_pages, new_atlas, with_goal
from skittish.lookahead.intuition.ground import Ground, new_ground
from skittish.world.chart import Chart
from skittish.world.fields import tick_field
from skittish.world.moves import NO_MOVE, Cell, Exits, find_exits, move_between
from skittish.world.routes import Path

SIDE = 64  # cells, on a map too large to be staged whole
_SLACK = 10  # how far the robot may stray from the middle before the stage moves
_FADING = 0.97  # of dullness, each tick


class Stage:
    """A window on a chart. Cells in it are flat indices of its own.

    Attributes:
        left, top: Its corner on the map.
        dullness: For each cell, a fading count of the robot's visits.
    """

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        whole = chart.width * chart.height <= SMALL_MAP
        self.width, self.height = (side if whole else min(side, SIDE) for side in (chart.width, chart.height))
        self.left = self.top = 0
        cells = self.width * self.height
        self.atlas = new_atlas(np.ones(cells, np.uint8), self.width, None, np.zeros(cells, np.int32))
        self.dullness = np.zeros(cells, np.float32)
        self._inward = find_exits(np.ones((self.height, self.width), np.bool_), 8)
        self._version = -1
        self._aimed: tuple[Cell | None, NDArray[np.int32] | None] | None = None
        self._ground: Ground | None = None

    def follow(self, robot: Cell) -> bool:
        """Keep the robot near the middle and the map up to date. True if the stage has moved."""
        chart = self._chart
        left = min(max(robot[0] - self.width // 2, 0), chart.width - self.width)
        top = min(max(robot[1] - self.height // 2, 0), chart.height - self.height)
        moved = max(abs(left - self.left), abs(top - self.top)) > _SLACK or not self._holds(robot)
        if moved:
            self.left, self.top = left, top
            self.dullness[:] = 0
        if moved or chart.version != self._version:
            self._version, self._aimed = chart.version, None
            self.atlas.exits[:] = (self._crop(chart.prospects) & self._inward).ravel()
            forget_pages(self.atlas)
        return moved

    def aim(self, goal: Cell | None, ticks: NDArray[np.int32] | None) -> None:
        """Set the goal. One that may lie off the stage needs `ticks`, its field over the whole map."""
        if self._aimed is not None and self._aimed[0] == goal and self._aimed[1] is ticks:
            return
        atlas, self._aimed, self._ground = self.atlas, (goal, ticks), None
        if ticks is not None:
            atlas.to_goal[:] = self._crop(ticks).ravel()
        else:
            atlas.to_goal[:] = 0 if goal is None else tick_field(atlas.exits, self.width, self.index(goal))
        self.atlas = with_goal(atlas, goal and (goal[0] - self.left, goal[1] - self.top), atlas.to_goal)

    def ground(self) -> Ground:
        """What intuition needs to know of the map and the goal."""
        self._ground = self._ground or new_ground(self.atlas)
        return self._ground

    def note_visit(self, cell: int) -> None:
        self.dullness *= _FADING
        self.dullness[cell] += 1

    def index(self, cell: Cell) -> int:
        return (cell[1] - self.top) * self.width + cell[0] - self.left

    def indices(self, route: NDArray[np.int32]) -> Path:
        """A route of (x, y) as indices, as far as it stays on the stage."""
        path = np.empty(len(route), np.int32)
        return path[: _index_route(route, self.left, self.top, self.width, self.height, path)]

    def cells(self, path: Path) -> NDArray[np.int32]:
        """Indices as a route of (x, y)."""
        route = np.empty((len(path), 2), np.int32)
        np.divmod(path, self.width, out=(route[:, 1], route[:, 0]))
        route += np.array((self.left, self.top), np.int32)
        return route

    def is_open(self, path: Path) -> bool:
        """Whether each of a path's moves is still legal."""
        return _is_open(self.atlas.exits, self.width, path)

    def _holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] - self.left < self.width and 0 <= cell[1] - self.top < self.height

    def _crop(self, flat: NDArray[Any]) -> NDArray[Any]:
        whole = flat.reshape(self._chart.height, self._chart.width)
        return whole[self.top : self.top + self.height, self.left : self.left + self.width]


@kernel
def _is_open(exits: Exits, width: int, path: Path) -> bool:
    for i in range(1, len(path)):
        if move_between(signed(path[i - 1]), exits[path[i - 1]], signed(path[i]), width) == NO_MOVE:
            return False
    return True


@kernel
def _index_route(route: NDArray[np.int32], left: int, top: int, width: int, height: int, path: Path) -> int:
    for i in range(len(route)):
        x, y = route[i, 0] - left, route[i, 1] - top
        if not (0 <= x < width and 0 <= y < height):
            return i
        path[i] = y * width + x
    return len(route)
