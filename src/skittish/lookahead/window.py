"""The part of the map in which plans are made, so that their cost ignores the map's size."""

import hashlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed
from skittish.dynamics.distances import SMALL_MAP, DistanceCache, new_cache, with_goal
from skittish.lookahead.scratch import per_thread
from skittish.world.chart import Chart
from skittish.world.fields import FAR, NOWHERE, tick_field
from skittish.world.moves import NO_MOVE, Cell, Exits, coordinates, find_exits, move_between
from skittish.world.routes import Path
from skittish.world.terrain import CostToGo

SIDE = 64  # cells, on a map too large to be taken whole
_SLACK = 10  # cells by which the window may lag behind the robot
_PAGE_STEP = 1056  # cells; windows of about one size share their pages


class Frame(NamedTuple):
    """Where a window lies on its map."""

    left: int
    top: int
    width: int
    height: int


class Terrain(NamedTuple):
    """The ground in a window, as the robot values it."""

    to_go: NDArray[np.float64]  # [cells]: the cost of the cheapest way to a goal; all 0 with none
    costs: NDArray[np.float64]  # [cells]


class Window:
    """A rectangle of a chart that follows the robot. Cells in it are flat indices of its own.

    Attributes:
        visits: For each cell, a fading count of the robot's visits.
    """

    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        width, height = chart.width, chart.height
        if width * height > SMALL_MAP:  # a thin map gets a long window
            width = min(width, max(SIDE, SIDE * SIDE // height))
            height = min(height, SIDE * SIDE // width)
        self.frame = Frame(0, 0, width, height)
        cells = width * height
        self.terrain = Terrain(np.zeros(cells), np.ones(cells))
        self.visits = np.zeros(cells, np.float32)
        self._inward = find_exits(np.ones((height, width), np.bool_), 8)
        self._to_goal, self._goalward = np.zeros(cells, np.int32), np.empty(cells, np.uint8)
        self._goal: Cell | None = None
        self._crop()

    def follow(self, robot: Cell) -> None:
        """Keep the robot near the middle, as far as the map's borders allow, and the walls up to date."""
        chart, frame = self.chart, self.frame
        left = _corner(robot[0], frame.left, frame.width, chart.width)
        top = _corner(robot[1], frame.top, frame.height, chart.height)
        if (left, top) != frame[:2]:
            self.frame = frame._replace(left=left, top=top)
            self.visits[:] = 0
        if self.frame is not frame or chart.version != self._version:
            self._crop()

    def aim(self, goal: Cell | None, fields: tuple[CostToGo, CostToGo] | None = None) -> None:
        """Head for a goal. One that may lie outside needs `fields` over the whole map: in ticks, and in cost."""
        frame = self.frame
        self._goal = goal and (goal[0] - frame.left, goal[1] - frame.top)
        if fields is None:
            self._to_goal[:] = 0 if goal is None else tick_field(self.exits, frame.width, self.index(goal))
            self.terrain.to_go[:], self.terrain.costs[:] = self._to_goal, 1
        else:
            ticks, costs = fields
            _crop_fields(frame, self.chart.width, ticks.values, costs.values, costs.costs, self._to_goal, self.terrain)

    def cache(self) -> DistanceCache:
        """Distances within the window. It borrows the thread's pages, so it must not be kept beyond a tick."""
        pages = _pages(-(-len(self.exits) // _PAGE_STEP) * _PAGE_STEP)
        own = pages._replace(
            exits=self.exits, width=self.frame.width, goalward=self._goalward, page_of=self._page_of, sheet=self._sheet
        )
        return with_goal(own, self._goal, self._to_goal)

    def index(self, cell: Cell) -> int:
        """NOWHERE for a cell outside."""
        return locate(self.frame, *cell)

    def path(self, route: NDArray[np.int32]) -> Path:
        """A route of (x, y) as indices, as far as it stays in the window and its moves are open."""
        path = np.empty(len(route), np.int32)
        return path[: _index_route(self.frame, self.exits, route, path)]

    def route(self, path: Path) -> NDArray[np.int32]:
        """Indices as a route of (x, y)."""
        route = np.empty((len(path), 2), np.int32)
        _place_path(self.frame, path, route)
        return route

    def _crop(self) -> None:
        chart, (left, top, width, height) = self.chart, self.frame
        whole = chart.prospects.reshape(chart.height, chart.width)
        self.exits: Exits = (whole[top : top + height, left : left + width] & self._inward).ravel()
        self._version, self._page_of = chart.version, np.zeros(len(self.exits), np.int32)
        # Named by its contents, so that a copy of the navigator in another process meets no stranger's pages.
        digest = hashlib.blake2b(self.exits.tobytes(), digest_size=8, salt=width.to_bytes(8)).digest()
        self._sheet = int.from_bytes(digest, signed=True)


def _corner(robot: int, corner: int, side: int, whole: int) -> int:
    """Along one axis. It always closes up to a border, or the cells there would never be in it."""
    centred = min(max(robot - side // 2, 0), whole - side)
    return centred if abs(centred - corner) > _SLACK or centred in (0, whole - side) else corner


@per_thread
def _pages(cells: int) -> DistanceCache:
    return new_cache(np.ones(cells, np.uint8), cells, None, np.zeros(cells, np.int32))._replace(whole=True)


@inlined
def locate(frame: Frame, x: int, y: int) -> int:
    """The index of a cell of the map; NOWHERE if it is outside."""
    x, y = x - frame.left, y - frame.top
    return y * frame.width + x if 0 <= x < frame.width and 0 <= y < frame.height else NOWHERE


@inlined
def on_map(frame: Frame, cell: int) -> Cell:
    x, y = coordinates(cell, frame.width)
    return x + frame.left, y + frame.top


@kernel
def _crop_fields(
    frame: Frame,
    width: int,
    ticks: NDArray[np.float64],
    to_go: NDArray[np.float64],
    costs: NDArray[np.float64],
    to_goal: NDArray[np.int32],
    terrain: Terrain,
) -> None:
    for y in range(frame.height):
        source, target = np.uintp((frame.top + y) * width + frame.left), np.uintp(y * frame.width)
        for x in range(np.uintp(frame.width)):
            to_goal[target + x] = min(ticks[source + x], FAR)
        for x in range(np.uintp(frame.width)):
            terrain.to_go[target + x] = to_go[source + x]
        for x in range(np.uintp(frame.width)):
            terrain.costs[target + x] = costs[source + x] if len(costs) else 1.0


@kernel
def _index_route(frame: Frame, exits: Exits, route: NDArray[np.int32], path: Path) -> int:
    for i in range(len(route)):
        path[i] = cell = locate(frame, signed(route[i, 0]), signed(route[i, 1]))
        if cell == NOWHERE or (
            i and move_between(signed(path[i - 1]), exits[path[i - 1]], cell, frame.width) == NO_MOVE
        ):
            return i
    return len(route)


@kernel
def _place_path(frame: Frame, path: Path, route: NDArray[np.int32]) -> None:
    for i in range(len(path)):
        route[i, 0], route[i, 1] = on_map(frame, signed(path[i]))
