"""The floor as a robot knows it: the map that it was given, what scans have added, and the clearance that is left.

Cells are indexed `[row, column]`, bottom row first. They are grouped in tiles, so that work follows what has changed.
"""

import cmath
import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, short, subroutine
from skittish.driving.buffers import Buffer, copy_overlap
from skittish.errors import SkittishError
from skittish.world.clearance import FINEST
from skittish.world.grid import Grid
from skittish.world.occupancy import FREE, OCCUPIED, UNKNOWN, Occupancy
from skittish.world.raster import Raster

Evidence = NDArray[np.int8]  # [rows, columns] log odds in steps: above 0 for an obstacle, below for free ground
Box = tuple[int, int, int, int]  # bottom, top, left and right, the ends excluded

byte = cast(Callable[[Any], int], np.int8)  # keeps a kernel's arithmetic narrow, so that it vectorises well

TILE = 32  # cells a side
SATURATION = 1.0  # m; clearance is measured no further, unless a large robot needs it
SURROUNDINGS = 15.0  # m round the robot in which clearance is kept up to date

_MOST_CELLS = 2**25  # a coarse map is subdivided only up to so many
_MOST_HALO = 120  # cells over which clearance is measured, so that two squares add up within 16 bits


class Floor:
    """Several drivers may share one. Scans never clear a wall of the given map, and add nothing beyond its edge.

    Attributes:
        grid: The map as it was given.
        corner, step: Cell `[row, column]` has its bottom-left corner at `corner + step * (column + 1j * row)`.
        mapped: The given map, on those cells.
        evidence: What scans say of each. Call `refresh` after changing it.
        cells: The two together: FREE, UNKNOWN, or above 0 for a wall.
        version: Rises whenever `cells` changes.
        changed: [tile rows, tile columns] the version at which each tile last changed.
    """

    _measured: tuple[Box, int] | None  # the last call of `clearance`
    _scratch: NDArray[np.int16]

    def __init__(self, grid: Grid, saturation: float = SATURATION) -> None:
        self.saturation = max(saturation, SATURATION)
        self.version = 0
        self.corner = self._evidence_corner = self.step = 0j
        self._mapped_buffer, self._cell_buffer = Buffer(np.int8), Buffer(np.int8)
        self._evidence_buffers = [Buffer(np.int8), Buffer(np.int8)]  # taken in turn, as it is copied between them
        self._clearance_buffer = Buffer(np.float32)
        self.evidence: Evidence = np.zeros((0, 0), np.int8)
        self.replace(grid)

    def replace(self, grid: Grid) -> None:
        """Take another map of the same world. What has been scanned stays where it is, in metres."""
        if not isinstance(grid, Grid):
            raise SkittishError(f"a driver needs a Grid, such as load_map returns, not {type(grid).__name__}")
        split = max(min(math.floor(grid.resolution / FINEST + 1e-6), math.isqrt(_MOST_CELLS // grid.occupancy.size)), 1)
        corner, step = complex(*grid.origin[:2]), cmath.rect(grid.resolution / split, grid.origin[2])
        self.mapped: Occupancy = self._mapped_buffer.full((split * grid.height, split * grid.width), FREE)
        upright = grid.occupancy[::-1, None]
        self.mapped.reshape(grid.height, split, -1)[:] = upright.repeat(split, axis=2) if split > 1 else upright
        self.grid = grid
        if (corner, step, self.mapped.shape) != (self.corner, self.step, self.evidence.shape):
            self._move_evidence(corner, step)
            self._lay_out(corner, step)
        self.refresh(0, self.mapped.shape[0], 0, self.mapped.shape[1])

    def absorb(self, other: "Floor") -> None:
        """Take what has been scanned on another floor, where nothing has been on this one."""
        theirs = np.zeros_like(self.evidence)
        _resample(other.evidence, (other.corner - self.corner) / self.step, other.step / self.step, theirs)
        np.copyto(self.evidence, theirs, where=self.evidence == 0)
        self.refresh(0, self.mapped.shape[0], 0, self.mapped.shape[1])

    @property
    def built_map(self) -> Grid:
        """The given map with what scans have added. Each of its cells is the worst of the floor's that it covers."""
        split = len(self.cells) // self.grid.height
        blocks = self.cells[::-1].reshape(self.grid.height, split, self.grid.width, split)
        most, least = blocks.max(axis=1).max(axis=2), blocks.min(axis=1).min(axis=2)
        return self.grid.replace(np.where(most > FREE, most, least))

    def clearance(self, at: complex, reach: float = SURROUNDINGS) -> Raster:
        """The distance to ground that is not known to be free, up to `saturation`. It holds within `reach` of `at`.

        Later calls update the same array.
        """
        box = self.tiles_round(at, reach)
        if (box, self.version) != self._measured:
            _measure_stale(self.cells, self._stale, box, abs(self.step), self._scratch, self._clearance.values)
            self._measured = box, self.version
        return self._clearance

    def measure(self, row: int, column: int, rows: int, columns: int, *, unknown: bool = True) -> NDArray[np.float32]:
        """Clearance afresh, at the bottom-left corners of a block of cells. It is from walls, and `unknown` ground."""
        values = np.empty((rows, columns), np.float32)
        _measure_block(self.cells, unknown, row, column, abs(self.step), self._scratch, values)
        return values

    def tiles_round(self, at: complex, reach: float) -> Box:
        """The tiles of the map that lie within `reach` of a point, along either axis."""
        middle, span = (at - self.corner) / self.step / TILE, reach / abs(self.step) / TILE
        rows, columns = self.changed.shape
        bottom, top = min(max(middle.imag - span, 0), rows), min(max(middle.imag + span + 1, 0), rows)
        left, right = min(max(middle.real - span, 0), columns), min(max(middle.real + span + 1, 0), columns)
        return int(bottom), int(top), int(left), int(right)

    def refresh(self, bottom: int, top: int, left: int, right: int) -> None:
        """Bring a block of `cells` up to date with the map and the evidence."""
        layers, box = (self.mapped, self.evidence, self.cells), (bottom, top, left, right)
        self.version += _refresh(*layers, box, self.version + 1, self.changed, _halo(self._scratch), self._stale)

    def _move_evidence(self, corner: complex, step: complex) -> None:
        old = self.evidence
        self._evidence_buffers.reverse()
        self.evidence = self._evidence_buffers[0].full(self.mapped.shape, 0)
        if step == self.step:
            # Whole cells only. The remainder is carried to the next shift, so that many small ones add up to no drift.
            shift = (corner - self._evidence_corner) / step
            up, right = round(shift.imag), round(shift.real)
            copy_overlap(old, self.evidence, up, right)
            self._evidence_corner += step * complex(right, up)
        else:
            _resample(old, (self._evidence_corner - corner) / step, self.step / step, self.evidence)
            self._evidence_corner = corner

    def _lay_out(self, corner: complex, step: complex) -> None:
        rows, columns = self.mapped.shape
        tiles = rows // TILE + 1, columns // TILE + 1  # of the cells' corners, of which there is one more each way
        self.corner, self.step = corner, step
        self.version += 1
        self.cells: Occupancy = self._cell_buffer.full((rows, columns), FREE)
        self.cells[:] = self.mapped
        self.changed = np.full(tiles, self.version)
        self._stale = np.ones(tiles, np.bool_)
        self._clearance = Raster(self._clearance_buffer.full((rows + 1, columns + 1), 0), corner, step)
        self._measured = None
        side = TILE + 2 * min(math.ceil(self.saturation / abs(step) - 1e-6), _MOST_HALO)
        self._scratch = np.zeros((3, side + 1, side), np.int16)


@kernel
def _refresh(
    mapped: Occupancy,
    evidence: Evidence,
    cells: Occupancy,
    box: Box,
    version: int,
    changed: NDArray[np.int64],
    halo: int,
    stale: NDArray[np.bool_],
) -> bool:
    """Returns whether any cell changed. The tiles within `halo` cells of one that did become stale."""
    (bottom, top, first, last), any_changed = box, False
    for row in range(bottom, top):
        given, odds, states = mapped[row][first:last], evidence[row][first:last], cells[row][first:last]
        differences = byte(0)
        for i in range(len(states)):  # without a branch, so that it vectorises: most rows end here
            differences = byte(differences | (_combined(given[i], odds[i]) ^ states[i]))
        for i in range(len(states) if differences else 0):
            state, column = _combined(given[i], odds[i]), first + i
            if state != states[i]:
                states[i], changed[row // TILE, column // TILE], any_changed = state, version, True
                rows = stale[max(row - halo, 0) // TILE : (row + halo) // TILE + 1]
                rows[:, max(column - halo, 0) // TILE : (column + halo) // TILE + 1] = True
    return any_changed


@inlined
def _combined(given: int, odds: int) -> int:
    scanned = byte(OCCUPIED if odds > 0 else FREE)
    return given if (given > FREE) | (odds == 0) else scanned


@kernel
def _resample(old: Evidence, offset: complex, scale: complex, new: Evidence) -> None:
    """Copy evidence to cells that are turned or of another size: `offset + scale * old cell` is the new cell."""
    samples = math.ceil(1.5 * abs(scale))  # a side of each old cell, enough to leave no new cell out
    for row in range(len(old)):
        for column in range(old.shape[1]):
            for sample in range(samples * samples if old[row, column] else 0):
                within = complex(sample % samples + 0.5, sample // samples + 0.5) * (1 / samples)
                to = offset + scale * (complex(column, row) + within)
                if 0 <= to.imag < new.shape[0] and 0 <= to.real < new.shape[1]:
                    before = new[int(to.imag), int(to.real)]
                    new[int(to.imag), int(to.real)] = max(before, old[row, column]) if before else old[row, column]


@kernel
def _measure_stale(
    cells: Occupancy,
    stale: NDArray[np.bool_],
    box: Box,
    size: float,
    scratch: NDArray[np.int16],
    values: NDArray[np.float32],
) -> None:
    bottom, top, left, right = box
    for row in range(bottom * TILE, top * TILE, TILE):
        for column in range(left * TILE, right * TILE, TILE):
            if stale[row // TILE, column // TILE]:
                stale[row // TILE, column // TILE] = False
                _measure_tile(cells, True, row, column, size, scratch, values, row, column)


@kernel
def _measure_block(
    cells: Occupancy,
    unknown: bool,
    row: int,
    column: int,
    size: float,
    scratch: NDArray[np.int16],
    values: NDArray[np.float32],
) -> None:
    for up in range(0, values.shape[0], TILE):
        for right in range(0, values.shape[1], TILE):
            _measure_tile(cells, unknown, row + up, column + right, size, scratch, values, up, right)


@inlined
def _halo(scratch: NDArray[np.int16]) -> int:
    return (len(scratch[0, 0]) - TILE) // 2


@subroutine
def _measure_tile(
    cells: Occupancy,
    unknown: bool,
    row: int,
    column: int,
    size: float,
    scratch: NDArray[np.int16],
    values: NDArray[np.float32],
    to_row: int,
    to_column: int,
) -> None:
    """An exact distance transform, cut off at the halo: up and down the columns, then the least sum along the rows.

    Trying every offset does more arithmetic than Felzenszwalb and Huttenlocher's envelope, but it all vectorises.
    """
    halo, side = _halo(scratch), len(scratch[0, 0])
    passable, gaps, squares = scratch[0], scratch[1], scratch[2]
    first, let_through = column - halo, FREE if unknown else UNKNOWN
    passable[:] = 0
    for y in range(max(halo - row, 0), min(side, len(cells) + halo - row)):
        states, flags = cells[row - halo + y][max(first, 0) : max(first + side, 0)], passable[y][max(-first, 0) :]
        for x in range(len(states)):
            flags[x] = (states[x] == FREE) | (states[x] == let_through)
    below, above = gaps[0], gaps[side]
    below[:] = halo
    above[:] = halo
    for y in range(halo + TILE - 1):
        for x in range(side):
            gaps[y + 1, x] = min(short(gaps[y, x] + 1), short(halo)) * passable[y, x]
    for y in range(side - 1, halo - 1, -1):
        for x in range(side):
            above[x] = short(above[x] + 1) * passable[y, x]
        for x in range(side if y < halo + TILE else 0):
            gap = min(gaps[y, x], above[x])
            gaps[y, x] = gap * gap
    # Rows are laid end to end, for one long loop. What it makes of the halo is not used.
    count, flat, least = (TILE - 1) * side + TILE, gaps[halo:].reshape(-1), squares.reshape(-1)
    least[:count] = halo * halo
    for offset in range(halo):
        west, east, across = flat[halo - 1 - offset :], flat[halo + offset :], short(offset * offset)
        for i in range(count):
            least[i] = min(least[i], short(min(west[i], east[i]) + across))
    for y in range(min(TILE, len(values) - to_row)):
        metres = values[to_row + y][to_column : to_column + TILE]
        for x in range(len(metres)):
            metres[x] = np.sqrt(np.float32(squares[y, x])) * np.float32(size)
