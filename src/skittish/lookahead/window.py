"""The part of the map in which plans are made, so that their cost ignores the map's size."""

import hashlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed
from skittish.dynamics.distances import BLANK, SMALL_MAP, DistanceCache, new_cache
from skittish.lookahead.scratch import per_thread
from skittish.world.chart import Chart
from skittish.world.fields import FAR, NOWHERE, tick_field
from skittish.world.moves import NO_MOVE, STAY, Cell, Exits, coordinates, find_exits, move_between
from skittish.world.routes import Path
from skittish.world.terrain import CostToGo

SIDE = 64  # cells, on a map too large to be taken whole
_SLACK = 10  # cells by which the window may lag behind the robot
_FADING = 0.97  # of the robot's visits, each tick
_MOST_PAGES = 2048  # of distances that a thread keeps for windows of one size
_PAGE_STEP = 1056  # cells; windows of about one size share their pages


class Frame(NamedTuple):
    """Where a window lies on its map."""

    left: int
    top: int
    width: int
    height: int


class Window:
    """A rectangle of a chart that follows the robot. Cells in it are flat indices of its own.

    Attributes:
        robot: Its cell.
        to_go: For each cell, the cost of the cheapest way to a goal; all 0 with none.
        costs: For each cell, that of crossing it.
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
        self.robot = 0
        self.to_go, self.costs = np.zeros(cells), np.ones(cells)
        self.visits = np.zeros(cells, np.float32)
        self._inward = find_exits(np.ones((height, width), np.bool_), 8)
        self._to_goal, self._goalward = np.zeros(cells, np.int32), np.full(cells, STAY, np.uint8)
        self._goal: Cell | None = None
        self._fields: tuple[CostToGo, CostToGo] | None = None  # those that have been cropped for it
        self._crop()
        self.cache()  # so that its pages are ready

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
        self.robot = self.index(robot)

    def aim(self, goal: Cell | None, fields: tuple[CostToGo, CostToGo] | None = None) -> None:
        """Head for a goal. One that may lie outside needs `fields` over the whole map: in ticks, and in cost."""
        frame, inside = self.frame, goal and (goal[0] - self.frame.left, goal[1] - self.frame.top)
        if fields is not None and fields is self._fields and inside == self._goal:
            return
        self._goal, self._fields, self._goalward[:] = inside, fields, BLANK if goal else STAY
        if fields is None:
            self._to_goal[:] = 0 if goal is None else tick_field(self.exits, frame.width, self.index(goal))
            self.to_go[:], self.costs[:] = self._to_goal, 1
        else:
            whole = fields[0].values, fields[1].values, fields[1].costs
            _crop_fields(frame, self.chart.width, whole, self._to_goal, self.to_go, self.costs)

    def cache(self) -> DistanceCache:
        """Distances within the window. It borrows the thread's pages, so it must not be kept beyond a tick."""
        pages, (x, y) = _pages(-(-len(self.exits) // _PAGE_STEP) * _PAGE_STEP), self._goal or (-1, -1)
        return pages._replace(
            exits=self.exits,
            width=self.frame.width,
            goal_x=x,
            goal_y=y,
            to_goal=self._to_goal,
            goalward=self._goalward,
            page_of=self._page_of,
            sheet=self._sheet,
        )

    def tread(self) -> None:
        """Count a visit to the robot's cell."""
        self.visits *= _FADING
        self.visits[self.robot] += 1

    def open_moves(self) -> int:
        """A bit for each of the robot's moves over ground that is known to be free. Plans may cross the unknown."""
        x, y = on_map(self.frame, self.robot)
        return int(self.chart.exits[y * self.chart.width + x]) | 1 << STAY

    def can_begin(self, path: Path) -> bool:
        """Whether a path's first move is open."""
        return move_between(self.robot, self.open_moves(), int(path[0]), self.frame.width) != NO_MOVE

    def toll(self, path: Path) -> float:
        """What a path costs beyond its ticks."""
        return float(self.costs[path].sum()) - len(path)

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
        self._fields = None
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
    cache = new_cache(np.ones(cells, np.uint8), cells, None, np.zeros(cells, np.int32), min(cells, _MOST_PAGES))
    cache.ticks[:] = cache.moves[:] = 0  # memory is slow to touch for the first time, and no tick should pay for that
    return cache._replace(whole=True)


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
    whole: tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]],
    to_goal: NDArray[np.int32],
    to_go: NDArray[np.float64],
    costs: NDArray[np.float64],
) -> None:
    """Fill the last three from the `whole` map's. Its costs may be empty."""
    for y in range(frame.height):
        source, target = np.uintp((frame.top + y) * width + frame.left), np.uintp(y * frame.width)
        for x in range(np.uintp(frame.width)):
            to_goal[target + x] = min(whole[0][source + x], FAR)
            to_go[target + x] = whole[1][source + x]
            costs[target + x] = whole[2][source + x] if len(whole[2]) else 1.0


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
