"""A map that changes: what a robot has learned so far, or a world in which things collapse."""

import numpy as np
from numpy.typing import NDArray

from skittish.world.grid import Grid
from skittish.world.moves import MOVE_BY_SHIFT, Cell, allows, find_exits, options
from skittish.world.occupancy import FREE, OCCUPIED, UNKNOWN

Indices = NDArray[np.int64]
NO_CELLS: Indices = np.empty(0, np.int64)

_APART = 32  # rows between changes, as those that two robots see, from which each gets a box of its own


class Chart:
    """A mutable copy of a grid. Its arrays are updated in place.

    Attributes:
        occupancy: As in `Grid`.
        exits: Moves over cells known to be free: the only ones that may be made.
        prospects: Moves that may be planned. If the chart is `hopeful`, these cross unknown cells too.
        closings: Counts the updates that took prospects away.
        openings: Counts the updates that added prospects.
    """

    def __init__(self, grid: Grid, hopeful: bool = False) -> None:
        self.width, self.height, self.neighbours = grid.width, grid.height, grid.neighbours
        self.hopeful = hopeful
        self.occupancy = grid.occupancy.copy()
        self.exits = grid.exits.copy()
        self.prospects = find_exits(grid.occupancy <= FREE, grid.neighbours).ravel() if hopeful else self.exits
        self.closings = self.openings = 0

    @property
    def version(self) -> int:
        """Changes whenever the prospects do."""
        return self.closings + self.openings

    def update(self, free: Indices = NO_CELLS, blocked: Indices = NO_CELLS) -> None:
        """Overwrite cells, given as checked flat indices. One that is in both lists ends up blocked."""
        cells = self.occupancy.ravel()
        were_free, were_blocked = cells[free], cells[blocked]
        changed = np.concatenate((free[were_free != FREE], blocked[were_blocked != OCCUPIED]))
        cells[free], cells[blocked] = FREE, OCCUPIED
        if len(changed):
            lowest = UNKNOWN if self.hopeful else FREE
            self.openings += bool(((were_free > FREE) | (were_free < lowest)).any())
            self.closings += bool(((were_blocked <= FREE) & (were_blocked >= lowest)).any())
            changed.sort()
            first = 0
            for last in [*np.flatnonzero(np.diff(changed) > _APART * self.width).tolist(), len(changed) - 1]:
                self._refresh(*np.divmod(changed[first : last + 1], self.width))
                first = last + 1

    def options(self, cell: Cell) -> list[Cell]:
        """The cells that one legal move can reach, `cell` itself last."""
        return options(self.exits, self.width, cell)

    def allows(self, cell: Cell, onward: Cell) -> bool:
        """Whether one legal move, or staying, leads from a cell to another."""
        move = MOVE_BY_SHIFT.get((onward[0] - cell[0], onward[1] - cell[1]))
        return move is not None and bool(allows(self.exits.item(cell[1] * self.width + cell[0]), move))

    def _refresh(self, rows: Indices, columns: Indices) -> None:
        """Work out the exits again, in the box that holds these cells and their neighbours."""
        top, bottom = max(rows.min() - 1, 0), rows.max() + 2
        left, right = max(columns.min() - 1, 0), columns.max() + 2
        above, before = min(top, 1), min(left, 1)  # exits depend on one more ring of cells
        patch = self.occupancy[top - above : bottom + 1, left - before : right + 1]
        box = np.s_[top:bottom, left:right]
        inner = np.s_[above : above + bottom - top, before : before + right - left]
        self.exits.reshape(self.occupancy.shape)[box] = find_exits(patch == FREE, self.neighbours)[inner]
        if self.hopeful:
            self.prospects.reshape(self.occupancy.shape)[box] = find_exits(patch <= FREE, self.neighbours)[inner]
