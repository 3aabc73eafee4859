"""Boredom: places grow dull as they are seen, and interesting again with time."""

import numpy as np

from skittish.world.chart import Indices

NEVER = 0  # in place of the tick at which a cell was last seen


class Boredom:
    """When each cell was last seen, and how long ago that must be for it to be worth another look.

    Attributes:
        last_seen: A tick for each flat index.
        now: The present tick, from 1.
        stale: Cells last seen at this tick or before it are interesting. While it is NEVER, only new ones are.
        discoveries: Counts the sightings that took in an interesting cell.
    """

    def __init__(self, cells: int) -> None:
        self.last_seen = np.zeros(cells, np.int32)
        self.now, self.stale, self.discoveries = 1, NEVER, 0

    def dull(self, cells: Indices) -> None:
        """Note that these cells are in sight."""
        if len(cells):
            self.discoveries += bool(self.last_seen[cells].min() <= self.stale)
            self.last_seen[cells] = self.now

    def renew(self, cells: Indices) -> None:
        """Make the half of these cells that has gone unseen for longest interesting again."""
        self.stale = min(int(np.median(self.last_seen[cells])), self.now - 1)
