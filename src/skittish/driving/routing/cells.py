"""The terrain as a grid navigator sees it."""

import math

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel
from skittish.driving.routing.marching import Nodes
from skittish.driving.routing.terrain import Terrain
from skittish.world.fields import FAR, tick_field
from skittish.world.grid import Grid
from skittish.world.moves import Cell
from skittish.world.occupancy import check_size
from skittish.world.raster import Raster, interpolate

_NEARBY = 3  # cells round a point among which a free one is sought


class Cells:
    """A snapshot. A cell is free if nobody stands in it, and every move from its centre leaves the body its clearance.

    Unlike inflating and then coarsening, that does not close a door merely for lying across two cells.
    """

    def __init__(self, terrain: Terrain, size: float) -> None:
        floor = terrain.floor
        height, width = (math.ceil(side * abs(floor.step) / size - 1e-9) for side in floor.cells.shape)
        check_size(width, height)
        terrain.refresh(terrain.whole)
        needed = min(max(math.hypot(terrain.clearance, size / 2), 0.71 * size), 0.99 * terrain.floor.saturation)
        blocked, room = np.empty((height, width), np.bool_), Raster(terrain.room, 0j, 1 + 0j)
        _find_blocked(room, terrain.tolls, terrain.fence, size / terrain.spacing, needed, blocked)
        self.grid, self.version = Grid(blocked, resolution=size, origin=floor.grid.origin), terrain.version
        self._terrain, self._corner, self._step = terrain, terrain.corner, terrain.step / terrain.spacing * size
        self._ticks: dict[Cell, NDArray[np.int32]] = {}

    def centre(self, cell: Cell) -> complex:
        return self._corner + self._step * complex(cell[0] + 0.5, self.grid.height - cell[1] - 0.5)

    def under(self, at: complex) -> Cell | None:
        """None off the map."""
        spot = (at - self._corner) / self._step
        inside = 0 <= spot.real < self.grid.width and 0 <= spot.imag < self.grid.height
        return (int(spot.real), self.grid.height - 1 - int(spot.imag)) if inside else None

    def is_free(self, cell: Cell | None) -> bool:
        return cell is not None and bool(self.grid.free[cell[1], cell[0]])

    def near(self, at: complex | None) -> Cell | None:
        """The nearest free cell to a point that no wall hides from it."""
        if at is None or (cell := self.under(at)) is None:
            return None
        if self.is_free(cell):
            return cell
        (x, y), (left, top) = cell, (max(side - _NEARBY, 0) for side in cell)
        rows, columns = np.nonzero(self.grid.free[top : y + _NEARBY + 1, left : x + _NEARBY + 1])
        cells = zip((left + columns).tolist(), (top + rows).tolist(), strict=True)
        nearest = sorted(cells, key=lambda cell: abs(self.centre(cell) - at))
        return next((cell for cell in nearest if self._terrain.is_clear(at, self.centre(cell))), None)

    def joined(self, cell: Cell, goal: Cell) -> bool:
        if goal not in self._ticks:
            self._ticks = {goal: tick_field(self.grid.exits, self.grid.width, self.grid.index(goal))}
        return bool(self._ticks[goal][self.grid.index(cell)] < FAR)


@kernel
def _find_blocked(
    room: Raster, tolls: Nodes, fence: float, scale: float, needed: float, blocked: NDArray[np.bool_]
) -> None:
    """A cell is `scale` nodes wide."""
    for up in range(len(blocked)):
        for column in range(blocked.shape[1]):
            spot = complex(column + 0.5, up + 0.5) * scale
            toll = tolls[min(int(spot.imag + 0.5), len(tolls) - 1), min(int(spot.real + 0.5), tolls.shape[1] - 1)]
            blocked[len(blocked) - 1 - up, column] = interpolate(room, spot)[0] < needed or fence <= toll < np.inf
