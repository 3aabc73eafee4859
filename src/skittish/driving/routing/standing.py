"""Movers that stand still, which routes go round."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from skittish.driving.routing.guidance import Movers
from skittish.driving.routing.terrain import Disc


class StandingSettings(NamedTuple):
    settling: float = 1.0  # s for which a mover must have stood still
    sway: float = 0.2  # m that it may seem to shift, and still be taken to stand in the same place
    memory: float = 30.0  # s for which it is taken to stand there, once out of sight
    interval: float = 0.25  # s between looks


STANDING = StandingSettings()


class Standing:
    """One that goes out of sight is remembered, or the robot would turn back to its door again and again."""

    def __init__(self) -> None:
        self.discs: frozenset[Disc] = frozenset()
        self._centres, self._radii, self._seen = np.empty(0, complex), np.empty(0), np.empty(0)
        self._looked = -math.inf

    def note(self, now: float, movers: Movers) -> None:
        if 0 <= now - self._looked < STANDING.interval:
            return
        self._looked, fresh = now, movers.still >= STANDING.settling
        if self.discs or fresh.any():
            away = cdist(*(np.column_stack((points.real, points.imag)) for points in (self._centres, movers.at)))
            same = fresh & (away < STANDING.sway)
            there, stirring = same.any(axis=1), (away < self._radii[:, None] + STANDING.sway).any(axis=1)
            kept, new = there | (~stirring & (abs(now - self._seen) < STANDING.memory)), fresh & ~same.any(axis=0)
            self._centres = np.append(self._centres[kept], movers.at[new])
            self._radii = np.append(self._radii[kept], movers.radius[new])
            self._seen = np.append(np.where(there, now, self._seen)[kept], np.full(np.count_nonzero(new), now))
            self.discs = frozenset(zip(self._centres.tolist(), self._radii.tolist(), strict=True))
