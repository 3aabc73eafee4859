"""What is solid in a game in metres: the map's walls, and clutter that the map does not show."""

import cmath
import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish.errors import SkittishError
from skittish.world.clearance import FINEST, clearance
from skittish.world.grid import Grid, Point
from skittish.world.occupancy import OCCUPIED
from skittish.world.raster import Points, Raster, interpolate
from skittish.world.rays import OpenSquares, open_squares

Box = tuple[Point, Point]  # m: its lowest x and y, then its highest

MAX_NODES = 2**26  # of clearance: 400 m by 400 m

_ROUNDING = 0.01  # m, to which a place is written in a message


class Walls(NamedTuple):
    """Made by `walls_of`, and never changed."""

    grid: Grid  # with the clutter
    clearance: Raster
    squares: OpenSquares

    def check_fit(self, point: Point, radius: float, what: str, margin: float = 0.0, spare: float = 0.0) -> None:
        """Raise unless a disc fits at a point, with a `margin`. The error names a place that has some to `spare`."""
        x, y = point
        try:
            blockage = self.grid.blockage(self.grid.to_cell(point, what))
        except SkittishError as error:
            fault = str(error)
        else:
            room = interpolate(self.clearance, complex(x, y))[0]
            if room >= radius + margin - 1e-6:
                return
            tight = f"only {room:.2f} m from a wall, too near for a body of radius {radius:g} m"
            tight += f" and its margin of {margin:g} m" if margin else ""
            fault = f"{what} ({x:.10g}, {y:.10g}) m is {blockage or tight}"
        places = self.places(radius + max(margin, spare) + _ROUNDING)
        if not len(places):
            raise SkittishError(f"{fault}; nowhere on this map is wide enough")
        nearest = places[np.abs(places - complex(x, y)).argmin()]
        written = f"({round(nearest.real, 2):.10g}, {round(nearest.imag, 2):.10g}) m"
        raise SkittishError(f"{fault}; the nearest place that fits is {written}")

    def places(self, radius: float) -> Points:
        """Points all over the floor where a disc fits."""
        return self.nodes(np.flatnonzero(self.lattice(radius).free))

    def lattice(self, radius: float) -> Grid:
        """A map with a cell round each of the clearance's nodes, which is free if a disc fits there."""
        values, corner, step = self.clearance
        origin = corner - step * (0.5 + 0.5j)
        return Grid(values[::-1] < radius, resolution=abs(step), origin=(origin.real, origin.imag, cmath.phase(step)))

    def nodes(self, cells: NDArray[np.intp]) -> Points:
        """Where these flat indices of a lattice lie."""
        height, width = self.clearance.values.shape
        local = cells % width + 1j * (height - 1 - cells // width)
        return np.asarray(self.clearance.corner + self.clearance.step * local)


@functools.lru_cache(maxsize=4)
def walls_of(grid: Grid, clutter: tuple[Box, ...] = ()) -> Walls:
    """Whatever is not free on the map is solid, unmapped space included."""
    split = max(math.floor(grid.resolution / FINEST + 1e-6), 1)
    if grid.occupancy.size * split**2 > MAX_NODES:
        size = f"{grid.width * grid.resolution:g} x {grid.height * grid.resolution:g} m"
        side = math.isqrt(MAX_NODES) * grid.resolution / split
        raise SkittishError(f"this map spans {size}, over the simulator's limit of {side:.0f} x {side:.0f} m")
    solid = _cluttered(grid, clutter, split) if clutter else grid
    return Walls(solid, clearance(solid), open_squares(solid))


def extent(grid: Grid) -> Box:
    """The box that holds a whole map."""
    corners = np.array([0, grid.width, 1j * grid.height, grid.width + 1j * grid.height])
    corners = complex(*grid.origin[:2]) + cmath.rect(grid.resolution, grid.origin[2]) * corners
    return (corners.real.min(), corners.imag.min()), (corners.real.max(), corners.imag.max())


def _cluttered(grid: Grid, clutter: tuple[Box, ...], split: int) -> Grid:
    """The map with each cell split, and those that a box covers filled."""
    cells, side = grid.occupancy[::-1].repeat(split, axis=0).repeat(split, axis=1), grid.resolution / split
    corner, step = complex(*grid.origin[:2]), cmath.rect(side, grid.origin[2])
    for (left, bottom), (right, top) in clutter:
        middle = complex(left + right, bottom + top) / 2
        half_width, half_height = ((each + side) / 2 - 1e-6 for each in (right - left, top - bottom))
        local, reach = (middle - corner) / step, math.hypot(half_width, half_height) / side
        rows, columns = (
            np.arange(max(int(centre - reach), 0), min(int(centre + reach) + 1, count))
            for centre, count in zip((local.imag, local.real), cells.shape, strict=True)
        )
        off = corner + step * (columns + 0.5 + 1j * (rows[:, None] + 0.5)) - middle
        covered = (np.abs(off.real) < half_width) & (np.abs(off.imag) < half_height)
        cells[np.ix_(rows, columns)] = np.where(covered, OCCUPIED, cells[np.ix_(rows, columns)])
    return grid.replace(cells[::-1], resolution=side)
