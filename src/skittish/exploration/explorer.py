"""Where a robot goes when it has no goal."""

import numpy as np

from skittish.drives.boredom import NEVER, Boredom
from skittish.world.chart import Chart, Indices
from skittish.world.fields import FAR, tick_field
from skittish.world.occupancy import FREE
from skittish.world.routes import Path, quickest_path
from skittish.world.sight import visible_cells


class Explorer:
    """Searches what has never been seen, then patrols what has not been seen for longest."""

    def __init__(self, chart: Chart, sight: int | None, seed: int, patrol: str = "steady") -> None:
        self._chart, self._memory = chart, Boredom(chart.exits.size)
        self.mode, self.boredom, self.work = "search", 0.0, 0
        self._flood(0)

    def saw(self, free: Indices, blocked: Indices) -> None:
        self._memory.dull(np.concatenate((free, blocked)))

    def plan(self, cell: int) -> Path:
        chart, memory = self._chart, self._memory
        memory.dull(visible_cells(chart.occupancy, (cell % chart.width, cell // chart.width), 1).astype(np.int64))
        path = self._flood(cell)
        memory.now += 1
        self.mode = "search" if memory.stale == NEVER else "patrol"
        return path if len(path) > 1 and chart.occupancy.flat[path[1]] == FREE else path[:1]

    def _flood(self, cell: int) -> Path:
        chart, memory = self._chart, self._memory
        ticks = tick_field(chart.prospects, chart.width, cell)
        if not ((ticks < FAR) & (memory.last_seen <= memory.stale)).any():
            memory.renew(np.flatnonzero(ticks < FAR))
        target = int(np.where(memory.last_seen <= memory.stale, ticks, FAR).argmin())
        return quickest_path(chart.prospects, chart.width, ticks, target, cell)[::-1].copy()
