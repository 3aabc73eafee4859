"""Ways to interesting cells that lie beyond the window."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel
from skittish.world.chart import Chart, Indices
from skittish.world.fields import FAR, NOWHERE, Ticks, flood
from skittish.world.moves import Exits
from skittish.world.routes import Path, quickest_path


class Wavefront:
    """Floods outward from the robot no farther than it is asked to, so that a near target is cheap on any map."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._ticks = np.full(chart.exits.size, FAR, np.int32)
        self._queue = np.empty(chart.exits.size + 1, np.uint32)
        self._start = self._reached = 0
        _widen(chart.exits, chart.width, self._ticks, self._queue, 0, 0, 1)  # compile now what a tick might need
        self.path_to(0)

    def rings(self, exits: Exits, cell: int) -> Iterator[Indices]:
        """The cells that can be reached, nearest first, in ever wider rings. The first move is over known ground."""
        chart, ticks, queue = self._chart, self._ticks, self._queue
        ticks[queue[: self._reached]] = FAR
        *moves, _ = chart.options((cell % chart.width, cell // chart.width))
        sources = [cell, *(y * chart.width + x for x, y in moves)]
        ticks[sources], queue[: len(sources)] = 0, sources
        self._start, self._reached, rim, radius = cell, len(sources), 1, 0
        yield np.array(sources)
        while rim < (told := self._reached):
            radius += 8 + radius // 4
            rim, self._reached = _widen(exits, chart.width, ticks, queue, rim, self._reached, radius)
            yield queue[told : self._reached].astype(np.int64)

    def path_to(self, target: int) -> Path:
        """The quickest way to a cell of the latest rings."""
        self._ticks[self._start] = FAR  # the way back must end on one of the legal first moves
        back = quickest_path(self._chart.prospects, self._chart.width, self._ticks, target, self._start)
        return np.append(back, np.int32(self._start))[::-1].copy()


@kernel
def _widen(
    exits: Exits, width: int, ticks: Ticks, queue: NDArray[np.uint32], rim: int, reached: int, radius: int
) -> tuple[int, int]:
    """Carry a flood on from its rim, `queue[rim:reached]`, to `radius` ticks. Returns the new rim."""
    rim = reached = rim + flood(exits, width, ticks, queue[rim:], reached - rim, NOWHERE, radius)
    while rim > 0 and ticks[queue[rim - 1]] == radius:
        rim -= 1
    return rim, reached
