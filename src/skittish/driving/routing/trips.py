"""The way to the nearest place of interest, however far, sought a slice at a time."""

import math
from collections.abc import Sequence

import numpy as np

from skittish.drives.boredom import NEVER
from skittish.driving.routing.coverage import CELL, Coverage
from skittish.driving.routing.marching import Wave, descend
from skittish.driving.routing.settings import SearchSettings
from skittish.driving.routing.terrain import Terrain
from skittish.driving.routing.tours import Senses, Way
from skittish.world.chart import NO_CELLS, Indices


class Trip:
    """Floods outward from the robot. If all that it can reach is dull, it begins the next round of patrol.

    Attributes:
        way: None until it has been found; empty if there is nowhere to go.
    """

    def __init__(
        self, terrain: Terrain, coverage: Coverage, at: complex, senses: Senses, settings: SearchSettings
    ) -> None:
        self._terrain, self._coverage, self._senses, self._settings = terrain, coverage, senses, settings
        self.way: Way | None = None
        start = terrain.foothold(at)
        self._start, self._radius, self._target = at if start is None else start, settings.first_radius, NO_CELLS
        seeds = NO_CELLS if start is None else np.array([terrain.index(start)])
        self._wave: Wave | None = Wave(terrain.tolls, terrain.spacing, seeds, np.zeros(len(seeds)), terrain.fence)
        self._rings = [(NO_CELLS, np.empty(0, np.float32))]  # the cells that have been reached, and their costs
        self._level = -math.inf

    def is_worthwhile(self) -> bool:
        return bool(self._coverage.boredom.interesting(self._target).any())

    def seek(self, others: Sequence[Way]) -> None:
        """Do one step's work, leaving to teammates what lies where their ways end."""
        terrain, boredom, wave, work = self._terrain, self._coverage.boredom, self._wave, self._settings.work
        assert wave is not None
        if wave.level < math.inf:
            while work > 0 and wave.level < math.inf:
                self._radius *= 2 if wave.level >= self._radius else 1
                work -= terrain.refresh(terrain.window(self._start, self._radius + 1), work)
                work -= wave.advance(work, self._radius)
            cells, costs = self._coverage.reached(terrain, wave.costs, self._start, self._level, wave.level)
            self._rings.append((cells, costs))
            self._level = wave.level
            if self._choose(wave, cells, costs, others) or wave.level < math.inf or work < self._settings.work / 2:
                return
        cells, costs = (np.concatenate(part) for part in zip(*self._rings, strict=True))
        dull = cells[~boredom.interesting(cells)]
        if len(dull) and (boredom.stale != NEVER or len(dull) == len(cells)):  # until all is explored, it helps others
            boredom.renew(dull, in_team=bool(others))
        if not (self._choose(wave, cells, costs, others) or self._choose(wave, cells, costs, ())):
            self.way, self._wave, self._rings = [], None, []

    def _choose(self, wave: Wave, cells: Indices, costs: np.ndarray, others: Sequence[Way]) -> bool:
        """Take the nearest of these cells that is of interest, if any is."""
        terrain, wanted = self._terrain, self._coverage.boredom.interesting(cells)
        cells, costs = cells[wanted], costs[wanted]
        for way in others:
            untaken = abs(self._coverage.centres(cells) - way[-1]) > 2 * self._senses.sight
            cells, costs = cells[untaken], costs[untaken]
        if len(cells):
            self._target = cells[[costs.argmin()]]
            end, stride = self._coverage.centres(self._target)[0], round(self._senses.block * CELL / terrain.spacing)
            back = descend(wave.costs, terrain.spot(end), int(2 * costs.min() / terrain.spacing) + 2)
            self.way = (terrain.corner + terrain.step * back[:: max(stride, 1)][::-1]).tolist()
            self._wave, self._rings = None, []
        return bool(len(cells))
