"""From a map as its file has it to the grid that the robot plans on, and where a user's positions land on that."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from skittish.errors import NoRouteError, SkittishError
from skittish.formats.letters import MapFile
from skittish.world.grid import Grid, Point
from skittish.world.moves import Cell
from skittish.world.occupancy import OCCUPIED
from skittish.world.routes import Route, shortest_route


class Layout:
    """A map made ready for a robot of some `radius`, in cells of some `cell_size`; both are in metres.

    A position in cells always counts the file's own cells, so that changing the cell size moves nothing.

    Attributes:
        source: The map as its file has it.
        grid: The map to plan on. The methods return cells of this.
        metres: Whether positions are given in metres rather than cells.
    """

    def __init__(
        self,
        source: MapFile,
        *,
        radius: float = 0.0,
        cell_size: float | None = None,
        neighbours: int = 8,
        metres: bool = False,
    ) -> None:
        self.source, self.metres = source, metres
        self._radius, self._cell_size = radius, cell_size
        self.grid = self._fit(source.grid.replace(neighbours=neighbours))

    def start(self, position: Point | None = None) -> Cell:
        """The given start, or else the one that the file marks."""
        if position is not None:
            return self.locate(position, "start")
        if self.source.start is None:
            raise SkittishError("no start is given, and the map marks none")
        return self._place(self.source.start, f"the marked start {self.source.start}")

    def goal(self, position: Point | None = None) -> Cell | None:
        """The given goal, or else the one that the file marks, if any."""
        if position is not None:
            return self.locate(position, "goal")
        return self.source.goal and self._place(self.source.goal, f"the marked goal {self.source.goal}")

    def locate(self, position: Point, what: str = "position") -> Cell:
        """The free cell at a position. Otherwise the error says whether the map, radius or cell size blocks it."""
        grid, cell = self.source.grid, self._file_cell(position, what)
        if not self.metres:
            return self._place(grid.check_free(cell, what), f"{what} {cell}")
        what = f"{what} {_written(*position)} m"
        if blockage := grid.blockage(cell):
            raise SkittishError(f"{what} is {blockage}{self._swap_hint(position)}")
        return self._place(cell, what, position)

    def route(self, start: Point | None = None, goal: Point | None = None) -> Route:
        """The shortest route. If there is none, the error says whether the radius or cell size has closed it."""
        first, last = self.start(start), self.goal(goal)
        if last is None:
            raise SkittishError("no goal is given, and the map marks none")
        try:
            return shortest_route(self.grid, first, last)
        except NoRouteError:
            if not (self._radius or self._cell_size):
                raise
        Layout(self.source, metres=self.metres).route(start, goal)  # raises if the map itself has none
        raise NoRouteError("no route is wide enough; there is one with a smaller radius or cell size")

    def cover(self, positions: Sequence[Point], box: Sequence[Point] = ()) -> NDArray[np.intp]:
        """The flat indices of the cells lost if walls appear at `positions`, and all over a box between two corners."""
        walls = np.zeros(self.source.grid.occupancy.shape, np.bool_)
        for position in positions:
            walls[self._file_cell(position, "cell")[::-1]] = True
        if box:
            (left, top), (right, bottom) = np.sort([self._file_cell(each, "corner") for each in box], axis=0)
            walls[top : bottom + 1, left : right + 1] = True
        if self._radius or self._cell_size:
            after = self._fit(self.source.grid.replace(np.where(walls, OCCUPIED, self.source.grid.occupancy)))
            walls = self.grid.free & ~after.free
        return np.flatnonzero(walls)

    def _fit(self, grid: Grid) -> Grid:
        if self._cell_size is not None:
            return grid.coarsen(self._cell_size, self._radius)
        return grid.inflate(self._radius) if self._radius else grid

    def _file_cell(self, position: Point, what: str) -> Cell:
        if self.metres:
            return self.source.grid.to_cell(position, what)
        if any(value % 1 or value < 0 for value in position):
            hint = "for metres, use --metres, or `units: metres` in a scenario"
            raise SkittishError(f"{what} {_written(*position)} is not a whole cell, counted from 0; {hint}")
        return self.source.grid.check_cell(position, what)

    def _place(self, file_cell: Cell, what: str, point: Point | None = None) -> Cell:
        """Carry a free cell of the file over to the grid."""
        point = point or self.source.grid.to_world(file_cell)
        x, y = file_cell if self._cell_size is None else self.grid.to_cell(point, what)
        if self.grid.free[y, x]:
            return x, y
        if self._cell_size is None or self.source.grid.coarsen(self._cell_size).free[y, x]:
            cause = f"too near a wall or unmapped space for a robot of radius {self._radius:g} m"
        else:
            cause = f"its {self._cell_size:g} m cell also covers a wall or unmapped space"
        raise SkittishError(f"{what} is free on the map, but {cause}; {self._nearest_hint((x, y))}")

    def _nearest_hint(self, cell: Cell) -> str:
        free = self.grid.cells_at(np.flatnonzero(self.grid.free))
        if not len(free):
            return "that leaves no cell free, so try a smaller one"
        point = self.grid.to_world(free[np.square(free - cell).sum(axis=1).argmin()])
        nearest = f"{_written(*point)} m" if self.metres else self.source.grid.to_cell(point)
        return f"the nearest place that fits is {nearest}"

    def _swap_hint(self, point: Point) -> str:
        try:
            self.source.grid.check_free(self.source.grid.to_cell((point[1], point[0])))
        except SkittishError:
            return ""
        return f"; {_written(point[1], point[0])} m is free: are x and y swapped?"


def _written(x: float, y: float) -> str:
    """Enough digits for millimetres in UTM coordinates, and too few for rounding noise."""
    return f"({round(x, 6):.10g}, {round(y, 6):.10g})"
