"""Plans a way past what is of interest near a robot on wheels, with the beam search that robots in cells use."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from skittish.driving.routing.coverage import CELL, Coverage
from skittish.driving.routing.lookouts import LARGEST_BLOCK, SPAN, Layout, furnish, new_lookouts, rate
from skittish.driving.routing.settings import SearchSettings
from skittish.driving.routing.terrain import TERRAIN, Terrain
from skittish.exploration.beam import Outlook, best_path
from skittish.exploration.survey import concede
from skittish.exploration.window import CENTRE, MAX_REACH, MIDDLE, RADIUS, SIDE
from skittish.exploration.workspace import Workspace, workspace
from skittish.world.moves import DIAGONAL
from skittish.world.routes import Path

Way = list[complex]  # waypoints, about a block apart

_BESIDE = np.array([CENTRE + dx + dy * SIDE for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy])


class Ranges(NamedTuple):
    sight: float  # m within which known ground counts as seen
    lidar_range: float  # m; 0 with no lidar

    @property
    def block(self) -> int:
        """The cells along a side of the blocks over which it plans."""
        return min(max(round(max(self) / CELL / 3), 2), LARGEST_BLOCK)


class TourPlanner:
    """Its work is bounded by the window, whatever the size of the map."""

    def __init__(self, terrain: Terrain, settings: SearchSettings) -> None:
        self._terrain, self._settings = terrain, settings
        self._lookouts = new_lookouts()

    def survey(self, coverage: Coverage, at: complex, ranges: Ranges) -> None:
        """Centre the window on the robot, and note what has become known in it."""
        self._terrain.refresh(self._terrain.window(at, TERRAIN.depth))
        self._start, side = self._terrain.foothold(at), ranges.block * CELL
        at = at if self._start is None else self._start
        corner = side * complex(math.floor(at.real / side) - MIDDLE, math.floor(at.imag / side) - MIDDLE)
        self._layout = Layout(corner, ranges.block, *ranges)
        turn = self._terrain.step / self._terrain.spacing
        self._nodes = self._terrain.window(at, (SPAN + 1) * side * (abs(turn.real) + abs(turn.imag)))
        self._terrain.refresh(self._nodes)
        self._ground = coverage.ground(self._terrain)
        self._wanted, discovered = rate(self._ground, self._layout, self._settings, self._lookouts, _workspace().notes)
        coverage.discovered += discovered

    def plan(self, heading: complex, last: Way, others: Sequence[Way]) -> Way:
        """The best tour in the window that was last surveyed; empty if none sees anything."""
        if self._start is None or not self._wanted:
            return []
        start = self._start
        (window, notes, beam), settings, (rows, columns) = _workspace(), self._settings, self._nodes
        owners = np.empty((rows.stop - rows.start + 2, columns.stop - columns.start + 2), np.int16)
        box, queue = (rows.start, rows.stop, columns.start, columns.stop), np.empty(owners.size, np.uint32)
        furnish(self._ground, self._layout, settings, start, box, owners, queue, self._lookouts, notes, window)
        for way in [[start], *others]:  # what should be in sight already, and is not, is not to be had from near here
            concede(window, CENTRE, SIDE, self._spots(way))
        self._deter(start, heading)
        path, worth = np.empty(RADIUS, np.int32), np.zeros(RADIUS)
        before = np.concatenate(([CENTRE, CENTRE], (spots := self._spots(last))[spots != CENTRE]), dtype=np.int32)
        length, _ = best_path(window, beam, _outlook(settings), CENTRE, SIDE, before, path, worth)
        return self._lookouts.places[path[1:length]].tolist()  # type: ignore[no-any-return]

    def _deter(self, start: complex, heading: complex) -> None:
        """Make ways worth less that turn round."""
        doubt, places, settings = _workspace().window.doubt, self._lookouts.places, self._settings
        certain = 1 / _outlook(settings).detour  # the doubt that leaves a way worthless
        ahead = np.cos(np.angle((places[_BESIDE] - start) * heading.conjugate()))
        doubt[_BESIDE] += certain * settings.about_turn * abs(heading) * (1 - ahead) / 2
        np.minimum(doubt, certain, out=doubt)

    def _spots(self, way: Way) -> Path:
        """Of those waypoints that are in the window."""
        spots = (np.array(way, complex) - self._layout.corner) / (self._layout.block * CELL)
        spots = spots[(abs(spots.real - MIDDLE) < RADIUS) & (abs(spots.imag - MIDDLE) < RADIUS)]
        return np.asarray(spots.imag.astype(np.int32) * SIDE + spots.real.astype(np.int32))


def _workspace() -> Workspace:
    return workspace(MAX_REACH, given=True)


def _outlook(settings: SearchSettings) -> Outlook:
    return Outlook(settings.discount, DIAGONAL, settings.sequel)
