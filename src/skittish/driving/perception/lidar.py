"""One robot's lidar: each scan is split into movers, for the tracker, and all else, for the floor."""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel
from skittish.driving.mapping import Floor
from skittish.driving.perception.corners import CORNER, Corners, blind_corners
from skittish.driving.perception.detection import detect, mark_fixed
from skittish.driving.perception.evidence import BEYOND_ANY, Patch, block_near_beams, record, vacate
from skittish.driving.perception.lookback import BLANKED, MUTED, Lookback, Views, looked_through
from skittish.driving.scan import Scan, beams_of
from skittish.driving.settings import Tuning
from skittish.driving.tracking.tracker import MoverTracker
from skittish.driving.tracking.tracks import INTRUDING, Sightings, Tracks
from skittish.errors import check_count


class ScanProcessor:
    """For a robot of `radius`, among movers that have `usual_radius` unless a scan shows otherwise.

    Attributes:
        corners: The blind corners in the last scan.
    """

    def __init__(self, radius: float, usual_radius: float, tuning: Tuning) -> None:
        check_count("lookback", tuning.lidar.lookback, 1, 100)
        check_count("evidence's most and longest together", tuning.evidence.most + tuning.evidence.longest, 1, 127)
        self.corners: Corners = np.empty(0, CORNER)
        self._radius, self._usual_radius, self._tuning = radius, usual_radius, tuning
        self._lookback = Lookback(tuning.lidar.lookback, tuning.lidar.lookback_spacing)
        self._time, self._heading = -math.inf, 0.0

    def shift(self, turn: complex, offset: complex) -> None:
        """Move the past scans as the robot's pose has jumped."""
        self._lookback.shift(turn, offset)
        self._heading += cmath.phase(turn)

    def take_in(
        self, floor: Floor, tracker: MoverTracker, time: float, scan: Scan, at: complex, heading: float
    ) -> None:
        """Give the tracker what moves in a checked, sound scan from this pose, and the floor all else."""
        tuning, views, ahead = self._tuning, self._lookback.views, time - tracker.now
        seconds, turn_rate = self._advance(time, heading)
        patch = Patch.of(floor, tuning.evidence)
        beams = beams_of(scan, at, heading, self._radius, tuning.lidar.reach, turn_rate * tuning.lidar.skew)
        block_near_beams(patch, beams)

        found, echoes = detect(patch, views, beams, tracker.tracks, ahead, self._usual_radius, tuning.detection)
        moving, fixed = tracker.observe(time, found), np.zeros(len(beams.ranges), np.bool_)
        mark_fixed(patch, views, echoes, found, moving, tuning.detection, fixed)

        _vacate_all(patch, found, moving, at, self._radius)
        record(floor, beams, fixed, seconds, tuning.evidence)
        self.corners = blind_corners(patch, beams, fixed, tuning.corners)
        self._lookback.add(time, beams)
        _note_absences(views, tracker.with_candidates, ahead, seconds, tuning.detection.tolerance)

    def _advance(self, time: float, heading: float) -> tuple[float, float]:
        """The seconds that a scan stands for, and how fast the robot turns. After a gap, past scans are dropped."""
        settings, seconds = self._tuning.lidar, time - self._time
        turned = abs(math.remainder(heading - self._heading, math.tau))
        self._time, self._heading = time, heading
        if 0 < seconds < settings.lookback * settings.lookback_spacing:
            return seconds, turned / max(seconds, 1e-3)
        self._lookback.clear()
        return settings.lookback_spacing, 0.0


@kernel
def _vacate_all(patch: Patch, found: Sightings, moving: NDArray[np.bool_], robot: complex, radius: float) -> None:
    """Unmap what movers were taken for before they moved. And the ground that the robot stands on is free."""
    for i, body in enumerate(found):
        if moving[i]:
            vacate(patch, body["at"], body["radius"], 1, patch.settled - 1, 0)
        if moving[i] and body["proof"] == INTRUDING:  # even what has settled cannot be inside it
            vacate(patch, body["at"], body["radius"] * (1.1 if body["sized"] else 0.5), 1, BEYOND_ANY, 0)
    vacate(patch, robot, radius, 0, 0, -1)
    vacate(patch, robot, radius / 2, 1, BEYOND_ANY, -1)  # after a jump; no beam can clear what is within `range_min`


@kernel
def _note_absences(views: Views, tracks: Tracks, ahead: float, seconds: float, tolerance: float) -> None:
    """Tell each track whether the latest scan looked through where it began, and where it should be."""
    for track in tracks:
        track["left"] |= looked_through(views, 0, track["footprint"], tolerance, 0.0, MUTED)
        if track["echoed"] and track["unseen"] + ahead > seconds / 2:
            at = track["at"] + ahead * track["velocity"]
            track["missed"] += seconds * looked_through(views, 0, at, track["radius"] / 2, 0.0, BLANKED)
