"""Routes as CSV, for spreadsheets and waypoint followers."""

import math
from itertools import accumulate, pairwise

from skittish.formats.files import PathLike, write_csv
from skittish.world.grid import Grid
from skittish.world.routes import Route


def save_route(route: Route, grid: Grid, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a row for each cell: its step, its column and row, its centre in metres, and the metres travelled."""
    points = [grid.to_world(cell) for cell in route.cells]
    travelled = accumulate((math.dist(here, there) for here, there in pairwise(points)), initial=0.0)
    rows = (
        (step, *cell, *(round(metres, 6) for metres in (*point, distance)))
        for step, (cell, point, distance) in enumerate(zip(route.cells, points, travelled, strict=True))
    )
    write_csv(path, ("step", "x", "y", "x_metres", "y_metres", "distance_metres"), rows, overwrite)
