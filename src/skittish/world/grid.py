"""The map: which cells are free, and where they lie in metres."""

import functools
import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish.errors import SkittishError, check_count, check_number
from skittish.world.moves import Cell, Exits, find_exits, options
from skittish.world.occupancy import FREE, OCCUPIED, UNKNOWN, Occupancy, check_size, coarsen, inflate, to_occupancy

Point = tuple[float, float]


class Grid:
    """An immutable map of free, occupied and unknown cells.

    A cell is `(x, y)`: column, then row from the top. Arrays are indexed `[y, x]`.

    Args:
        cells: True, 1 or 100 is occupied; False or 0 is free; -1 is unknown. 2 to 99 is partly occupied, as in ROS,
            and is never entered.
        resolution: Metres along a cell's side.
        origin: `(x, y, yaw)` of the bottom-left corner, in metres and radians.
        neighbours: 8, or 4 to forbid diagonal moves.
    """

    def __init__(
        self,
        cells: ArrayLike,
        *,
        resolution: float = 1.0,
        origin: tuple[float, float, float] = (0.0, 0.0, 0.0),
        neighbours: int = 8,
    ) -> None:
        self._adopt(to_occupancy(cells, one_is_occupied=True), resolution, origin, neighbours)

    @classmethod
    def from_occupancy(
        cls,
        occupancy: ArrayLike,
        *,
        resolution: float = 1.0,
        origin: tuple[float, float, float] = (0.0, 0.0, 0.0),
        neighbours: int = 8,
    ) -> Self:
        """A grid from ROS percentages, top row first. Unlike in `Grid(...)`, 1 means 1% occupied."""
        return cls.wrap(to_occupancy(occupancy, one_is_occupied=False), resolution, origin, neighbours)

    @classmethod
    def wrap(
        cls,
        occupancy: Occupancy,
        resolution: float = 1.0,
        origin: tuple[float, float, float] = (0.0, 0.0, 0.0),
        neighbours: int = 8,
    ) -> Self:
        """Takes over a valid array that nothing else holds, with no check or copy."""
        grid = cls.__new__(cls)
        grid._adopt(occupancy, resolution, origin, neighbours)
        return grid

    @classmethod
    def unmapped(cls, width: int, height: int, **frame: Any) -> Self:
        """A grid of unknown cells. `frame` takes the keywords of `Grid`."""
        check_size(check_count("width", width, 1), check_count("height", height, 1))
        return cls.from_occupancy(np.full((height, width), UNKNOWN, np.int8), **frame)

    def _adopt(self, occupancy: Occupancy, resolution: float, origin: tuple[float, ...], neighbours: int) -> None:
        if neighbours not in (4, 8):
            raise SkittishError(f"neighbours must be 4 or 8, not {neighbours!r}")
        if not isinstance(origin, tuple | list | np.ndarray) or len(origin) != 3:
            raise SkittishError(f"origin must be (x, y, yaw), not {origin!r}")
        x, y, yaw = (check_number("origin", value, -math.inf) for value in origin)
        self.occupancy: Occupancy = _frozen(occupancy)
        self.height: int = occupancy.shape[0]
        self.width: int = occupancy.shape[1]
        self.resolution = check_number("resolution", resolution, above=True)
        self.origin = x, y, yaw
        self.neighbours = int(neighbours)

    @cached_property
    def free(self) -> NDArray[np.bool_]:
        """Where the robot may go."""
        return _frozen(self.occupancy == FREE)

    @cached_property
    def occupied(self) -> NDArray[np.bool_]:
        """Where there are walls."""
        return _frozen(self.occupancy == OCCUPIED)

    @cached_property
    def unknown(self) -> NDArray[np.bool_]:
        """Where nothing has been mapped."""
        return _frozen(self.occupancy == UNKNOWN)

    @cached_property
    def partial(self) -> NDArray[np.bool_]:
        """Where the occupancy is 1 to 99%. These cells are never entered."""
        return _frozen((self.occupancy > FREE) & (self.occupancy < OCCUPIED))

    @cached_property
    def exits(self) -> Exits:
        """The legal moves from each cell, for kernels. See `skittish.world.moves`."""
        return find_exits(self.free, self.neighbours).ravel()

    def replace(self, occupancy: ArrayLike | None = None, **frame: Any) -> Self:
        """A copy with other `occupancy`, `resolution`, `origin` or `neighbours`."""
        return self.from_occupancy(self.occupancy if occupancy is None else occupancy, **self._frame() | frame)

    def blank(self) -> Self:
        """The same frame, with every cell unknown."""
        return self.wrap(np.full_like(self.occupancy, UNKNOWN), **self._frame())

    def block(self, cells: ArrayLike) -> Self:
        """A copy with walls on these cells."""
        occupancy = self.occupancy.copy()
        occupancy.ravel()[self.check_cells(cells)] = OCCUPIED
        return self.wrap(occupancy, **self._frame())

    def _frame(self) -> dict[str, Any]:
        return {"resolution": self.resolution, "origin": self.origin, "neighbours": self.neighbours}

    def inflate(self, radius: float) -> Self:
        """Occupy each free cell where a disc of `radius` metres would overlap anything but free cells."""
        return self.replace(inflate(self.occupancy, check_number("radius", radius) / self.resolution))

    def coarsen(self, cell_size: float, radius: float = 0.0) -> Self:
        """Resample to cells of `cell_size` metres. A cell is free only if all that it covers is, so no wall vanishes.

        Every move between the new cells also clears the walls by `radius` metres. That keeps narrower doors open than
        inflating before or after does, because only the lines between the cells' centres have to be clear.
        """
        cell_size, radius = check_number("cell size", cell_size, above=True), check_number("radius", radius)
        factor = cell_size / self.resolution
        if factor < 1 - 1e-6:
            raise SkittishError(f"cell size {cell_size:g} m is finer than the map's own {self.resolution:g} m")
        if factor < 1 + 1e-6:
            return self.inflate(radius)
        return self.replace(coarsen(self.occupancy, factor, radius / self.resolution), resolution=cell_size)

    def to_world(self, cell: Cell) -> Point:
        """The centre of a cell, in metres."""
        x, y = self.check_cell(cell)
        along, up = (x + 0.5) * self.resolution, (self.height - y - 0.5) * self.resolution
        left, bottom, yaw = self.origin
        cos, sin = math.cos(yaw), math.sin(yaw)
        return left + along * cos - up * sin, bottom + along * sin + up * cos

    def to_cell(self, point: Point, what: str = "position") -> Cell:
        """The cell that holds a point given in metres. Raises off the map."""
        try:
            east, north = (float(value) - corner for value, corner in zip(point, self.origin[:2], strict=True))
        except (TypeError, ValueError, OverflowError):
            raise SkittishError(f"{what} must be two numbers (x, y) in metres, not {point!r}") from None
        cos, sin = math.cos(self.origin[2]), math.sin(self.origin[2])
        # Rounding keeps a point typed on a cell's edge, such as 0.15 m on a 5 cm grid, on the side it belongs to.
        along = round((east * cos + north * sin) / self.resolution, 9)
        up = round((north * cos - east * sin) / self.resolution, 9)
        if not (0 <= along < self.width and 0 <= up < self.height):
            size = f"{self.width * self.resolution:g} x {self.height * self.resolution:g} m"
            corner = f"({self.origin[0]:.10g}, {self.origin[1]:.10g})"
            raise SkittishError(f"{what} ({point[0]}, {point[1]}) m is off the map, which spans {size} from {corner}")
        return math.floor(along), self.height - 1 - math.floor(up)

    def check_cell(self, cell: Any, what: str = "cell") -> Cell:
        """`cell` as a tuple of ints. Raises, calling it `what`, unless it lies on the map."""
        try:
            given_x, given_y = cell
            x, y = int(given_x), int(given_y)
            whole = x == given_x and y == given_y
        except (TypeError, ValueError, OverflowError):
            whole = False
        if not whole:
            raise SkittishError(f"{what} must be two whole numbers (x, y), not {cell!r}")
        if not (0 <= x < self.width and 0 <= y < self.height):
            size = f"{self.width} cells wide and {self.height} high"
            raise SkittishError(f"{what} ({x}, {y}) is off the map, which is {size}{self._swap_hint(x, y)}")
        return x, y

    def check_free(self, cell: Any, what: str = "cell") -> Cell:
        """Like `check_cell`, and the cell must be free."""
        x, y = self.check_cell(cell, what)
        if self.occupancy[y, x] != FREE:
            raise SkittishError(f"{what} ({x}, {y}) is {self.blockage((x, y))}{self._swap_hint(x, y)}")
        return x, y

    def blockage(self, cell: Cell) -> str | None:
        """Why a checked cell cannot be entered, in words, or None if it can."""
        words = {FREE: None, OCCUPIED: "inside a wall", UNKNOWN: "in unmapped space"}
        return words.get(int(self.occupancy[cell[1], cell[0]]), "on a partly occupied cell")

    def check_cells(self, cells: ArrayLike, what: str = "cell") -> NDArray[np.int64]:
        """Cells given as an (n, 2) array or a list, as flat indices. Raises unless all lie on the map."""
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "iu" and cells.shape[1:] == (2,):
            try:
                return np.asarray(np.ravel_multi_index((cells[:, 1], cells[:, 0]), self.occupancy.shape), np.int64)
            except (ValueError, TypeError):
                cells = cells.tolist()  # to name the cell at fault
        return np.array([self.index(self.check_cell(cell, what)) for cell in list_cells(cells, what)], np.int64)

    def _swap_hint(self, x: int, y: int) -> str:
        if 0 <= y < self.width and 0 <= x < self.height and self.occupancy[x, y] == FREE:
            return f"; ({y}, {x}) is free: are x and y swapped? A cell is (column, row)"
        return ""

    def index(self, cell: Cell) -> int:
        """The flat index of a checked cell."""
        return cell[1] * self.width + cell[0]

    def cell_at(self, index: int) -> Cell:
        """The cell with this flat index."""
        y, x = divmod(int(index), self.width)
        return x, y

    def cells_at(self, indices: NDArray[np.integer[Any]]) -> NDArray[np.int32]:
        """Flat indices as an (n, 2) array of (x, y)."""
        cells = np.empty((*indices.shape, 2), np.int32)
        np.divmod(indices, self.width, out=(cells[..., 1], cells[..., 0]), casting="unsafe")
        return cells

    def options(self, cell: Cell) -> list[Cell]:
        """The cells that one legal move can reach, `cell` itself last."""
        return options(self.exits, self.width, self.check_cell(cell))

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[Occupancy]]:
        """Rebuild copies, which would otherwise be writable, and so make each kernel compile again."""
        return functools.partial(self.from_occupancy, **self._frame()), (self.occupancy,)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Grid)
            and self._frame() == other._frame()
            and np.array_equal(self.occupancy, other.occupancy)
        )

    def __hash__(self) -> int:
        return hash((self.width, self.height, self.resolution, self.origin, self.neighbours))

    def _repr_png_(self) -> bytes:
        from skittish.views.notebook import grid_png

        return grid_png(self)

    def __repr__(self) -> str:
        return f"<Grid {self.width}x{self.height}, {self.resolution:g} m a cell, {np.count_nonzero(self.free)} free>"


def check_grid(grid: object, user: str) -> Grid:
    if not isinstance(grid, Grid):
        raise SkittishError(f"{user} needs a Grid, such as Grid(array) or load_map(path), not {type(grid).__name__}")
    return grid


def tuples_at(grid: Grid, indices: NDArray[np.integer[Any]]) -> list[Cell]:
    """`grid.cells_at`, as a list of tuples."""
    return [(x, y) for x, y in grid.cells_at(indices).tolist()]


def list_cells(cells: Any, what: str) -> list[Any]:
    """What a user gave as cells, as a list whose items have yet to be checked."""
    try:
        return list(cells)
    except TypeError:
        raise SkittishError(f"expected a list of (x, y), one for each {what}, not {cells!r}") from None


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
