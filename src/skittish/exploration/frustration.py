"""Stops a search from queuing for ever at a door that an opponent holds."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from skittish.exploration.settings import Shunning
from skittish.world.chart import Chart
from skittish.world.moves import MOVES, STAY, Cell


class Frustration:
    """The places that a robot shuns for a while, because hazards there keep turning it back."""

    def __init__(self, chart: Chart, settings: Shunning) -> None:
        self._chart, self._settings = chart, settings
        self._setbacks = 0
        self._blockers: Sequence[Cell] = ()
        self._shunned: dict[Cell, int] = {}  # the ticks left for each

    def note(self, hazards: Sequence[Cell], diverted: bool, rewarded: bool) -> None:
        """Count one tick."""
        self._shunned = {cell: left - 1 for cell, left in self._shunned.items() if left > 1}
        self._setbacks = 0 if rewarded else self._setbacks + diverted
        self._blockers = hazards or (self._blockers if self._setbacks else ())
        if self._setbacks >= self._settings.setbacks:
            self._shunned |= dict.fromkeys(self._blockers, self._settings.ticks)
            self._setbacks = 0

    @contextmanager
    def fenced_off(self) -> Iterator[None]:
        """Meanwhile, the chart lacks the moves that close in on a shunned cell."""
        chart = self._chart
        cells = [(y * chart.width + x, mask) for (x, y), mask in self._fence()]
        saved = [(cell, chart.exits[cell], chart.prospects[cell]) for cell, _ in cells]
        for cell, mask in cells:
            chart.exits[cell] &= mask
            chart.prospects[cell] &= mask
        try:
            yield
        finally:
            for cell, exits, prospects in saved:
                chart.exits[cell], chart.prospects[cell] = exits, prospects

    def _fence(self) -> Iterator[tuple[Cell, int]]:
        around = range(-self._settings.radius, self._settings.radius + 1)
        for (x, y), dx, dy in itertools.product(self._shunned, around, around):
            if 0 <= x + dx < self._chart.width and 0 <= y + dy < self._chart.height:
                yield (x + dx, y + dy), _no_nearer(dx, dy)


@functools.cache
def _no_nearer(x: int, y: int) -> int:
    """The exits of the cell at (x, y) that lead no nearer to (0, 0)."""
    away = max(abs(x), abs(y))
    return sum(1 << move for move, (dx, dy) in enumerate(MOVES[:STAY]) if max(abs(x + dx), abs(y + dy)) >= away)
