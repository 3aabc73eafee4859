"""The way to the nearest place of interest, however far, sought a slice at a time."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from skittish.drives.boredom import NEVER
from skittish.driving.routing.costs import Flood
from skittish.driving.routing.coverage import CELL, Coverage
from skittish.driving.routing.marching import Wave, descend
from skittish.driving.routing.settings import SearchSettings
from skittish.driving.routing.terrain import Terrain
from skittish.driving.routing.tours import Ranges, Way
from skittish.world.chart import NO_CELLS, Indices


class Trip:
    """Floods outward from the robot. If all that it can reach is dull, it begins the next round of patrol.

    Attributes:
        way: None until it has been found; empty if there is nowhere to go.
    """

    def __init__(
        self, terrain: Terrain, coverage: Coverage, at: complex, ranges: Ranges, settings: SearchSettings
    ) -> None:
        self._terrain, self._coverage, self._ranges, self._settings = terrain, coverage, ranges, settings
        self.way: Way | None = None
        start, self._target, self._level = terrain.foothold(at), NO_CELLS, -math.inf
        self._start = at if start is None else start
        self._flood: Flood | None = Flood(terrain, self._start, terrain.fence)
        self._rings = [(NO_CELLS, np.empty(0, np.float32))]  # the cells that have been reached, and their costs

    def is_worthwhile(self) -> bool:
        return bool(self._coverage.boredom.interesting(self._target).any())

    def seek(self, others: Sequence[Way]) -> None:
        """Do one step's work, leaving to teammates what lies where their ways end."""
        assert self._flood is not None
        boredom, wave, work = self._coverage.boredom, self._flood.wave, self._settings.work
        if wave.level < math.inf:
            is_spent = self._flood.advance(work) < work / 2
            self._rings.append(self._coverage.reached(self._terrain, wave.costs, self._start, self._level, wave.level))
            self._level = wave.level
            if self._choose(wave, *self._rings[-1], others) or is_spent:
                return
        cells, costs = (np.concatenate(part) for part in zip(*self._rings, strict=True))
        dull = cells[~boredom.interesting(cells)]
        if len(dull) and (boredom.stale != NEVER or len(dull) == len(cells)):  # until all is explored, it helps others
            boredom.renew(dull, in_team=bool(others))
        if not (self._choose(wave, cells, costs, others) or self._choose(wave, cells, costs, ())):
            self.way, self._flood, self._rings = [], None, []

    def _choose(self, wave: Wave, cells: Indices, costs: NDArray[np.float32], others: Sequence[Way]) -> bool:
        """Take the nearest of these cells that is of interest, if any is."""
        terrain, wanted = self._terrain, self._coverage.boredom.interesting(cells)
        cells, costs = cells[wanted], costs[wanted]
        for way in others:
            untaken = abs(self._coverage.centres(cells) - way[-1]) > 2 * self._ranges.sight
            cells, costs = cells[untaken], costs[untaken]
        if len(cells):
            self._target = cells[[costs.argmin()]]
            end, stride = self._coverage.centres(self._target)[0], round(self._ranges.block * CELL / terrain.spacing)
            back = descend(wave.costs, terrain.spot(end), int(2 * costs.min() / terrain.spacing) + 2)
            self.way = (terrain.corner + terrain.step * back[:: max(stride, 1)][::-1]).tolist()
            self._flood, self._rings = None, []
        return bool(len(cells))
