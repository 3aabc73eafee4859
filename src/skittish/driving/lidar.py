"""One robot's lidar: each scan is split into movers, for the tracker, and all else, for the floor."""

import math
from typing import NamedTuple

import numpy as np

from skittish.driving.detection import Detections, DetectionSettings, Floats, detect
from skittish.driving.evidence import EvidenceSettings, Patch, mute_blocked, record, vacate
from skittish.driving.lookback import Lookback
from skittish.driving.mapping import Floor
from skittish.driving.scan import Scan, beams_of
from skittish.world.grid import Grid
from skittish.world.raster import Points


class LidarSettings(NamedTuple):
    reach: float = 12.0  # m beyond which a scan is not heeded
    lookback: int = 6  # past scans with which each new one is compared
    lookback_spacing: float = 0.25  # s between them
    evidence: EvidenceSettings = EvidenceSettings()
    detection: DetectionSettings = DetectionSettings()


class Lidar:
    """For a robot of `radius`, among movers that have `usual_radius` unless a scan shows otherwise."""

    def __init__(self, radius: float, usual_radius: float, settings: LidarSettings = LidarSettings()) -> None:  # noqa: B008
        self._radius, self._usual_radius, self._settings = radius, usual_radius, settings
        self._lookback = Lookback(settings.lookback, settings.lookback_spacing)
        self._time = -math.inf
        # Load the kernels now, so that no step waits for them.
        nobody = np.empty(0, np.complex128), np.empty(0)
        self.take_in(Floor(Grid([[0]])), 0.0, Scan(np.empty(0), 0.0, 0.0, 0.0), 0j, 0.0, *nobody)
        self._time = -math.inf

    def take_in(
        self, floor: Floor, now: float, scan: Scan, at: complex, heading: float, centres: Points, radii: Floats
    ) -> Detections:
        """Map what is fixed in a checked, sound scan from this pose, and return what is not.

        Args:
            centres, radii: Of the movers that are known already, where they should be now.
        """
        settings, patch, seconds = self._settings, Patch.of(floor), now - self._time
        if not 0 <= seconds < settings.lookback * settings.lookback_spacing:
            self._lookback.clear()
            seconds = settings.lookback_spacing
        beams = beams_of(scan, at, heading, self._radius, settings.reach)
        mute_blocked(patch, beams)
        settled = settings.evidence.settled
        known = centres, radii, self._usual_radius
        found, fixed = detect(patch, self._lookback.views, beams, *known, settled, settings.detection)
        # A mover's first echoes were mapped before it had moved. And the ground that the robot stands on is free.
        vacate(patch, found.centres, found.radii, 1, settled - 1, 0)
        vacate(patch, np.array([at]), np.array([self._radius]), 0, 0, -1)
        record(floor, beams, fixed, seconds, settings.evidence)
        self._lookback.add(now, beams)
        self._time = now
        return found
