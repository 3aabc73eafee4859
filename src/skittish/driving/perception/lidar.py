"""One robot's lidar: each scan is split into movers, for the tracker, and all else, for the floor."""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel
from skittish.driving.mapping import Floor
from skittish.driving.perception.detection import detect, fixed_beams
from skittish.driving.perception.evidence import Patch, mute_blocked, record, vacate
from skittish.driving.perception.lookback import BLANKED, MUTED, Lookback, Views, looked_through
from skittish.driving.perception.settings import DetectionSettings, EvidenceSettings, LidarSettings
from skittish.driving.scan import Scan, beams_of
from skittish.driving.tracking import Sightings, Tracker, Tracks
from skittish.errors import check_count


class Lidar:
    """For a robot of `radius`, among movers that have `usual_radius` unless a scan shows otherwise."""

    def __init__(
        self,
        radius: float,
        usual_radius: float,
        settings: LidarSettings,
        detection: DetectionSettings,
        evidence: EvidenceSettings,
    ) -> None:
        check_count("lookback", settings.lookback, 1, 100)
        check_count("the most evidence, with twice the longest scan,", evidence.most + 2 * evidence.longest, 1, 127)
        self._radius, self._usual_radius = radius, usual_radius
        self._settings, self._detection, self._evidence = settings, detection, evidence
        self._lookback = Lookback(settings.lookback, settings.lookback_spacing)
        self._time, self._heading = -math.inf, 0.0

    def shift(self, turn: complex, offset: complex) -> None:
        """Move the past scans as the robot's pose has jumped."""
        self._lookback.shift(turn, offset)
        self._heading += cmath.phase(turn)

    def take_in(self, floor: Floor, tracker: Tracker, time: float, scan: Scan, at: complex, heading: float) -> None:
        """Give the tracker what moves in a checked, sound scan from this pose, and the floor all else."""
        settings, seconds, views = self._settings, time - self._time, self._lookback.views
        if not 0 < seconds < settings.lookback * settings.lookback_spacing:
            self._lookback.clear()
            seconds, self._heading = settings.lookback_spacing, heading
        smear = abs(math.remainder(heading - self._heading, math.tau)) * settings.skew / max(seconds, 1e-3)
        patch, ahead = Patch.of(floor, self._evidence), time - tracker.now
        beams = beams_of(scan, at, heading, self._radius, settings.reach)._replace(smear=smear)
        mute_blocked(patch, beams)
        found, echoes = detect(patch, views, beams, tracker.tracks, ahead, self._usual_radius, self._detection)
        moving, fixed = tracker.observe(time, found), np.zeros(len(beams.ranges), np.bool_)
        fixed_beams(views, echoes, found, moving, self._detection, fixed)
        _vacate_all(patch, found, moving, at, self._radius)
        record(floor, beams, fixed, seconds, self._evidence)
        self._lookback.add(time, beams)
        _note_absences(views, tracker.with_candidates, ahead, seconds, self._detection.tolerance)
        self._time, self._heading = time, heading


@kernel
def _vacate_all(patch: Patch, found: Sightings, moving: NDArray[np.bool_], robot: complex, radius: float) -> None:
    """A mover's first echoes were mapped before it had moved. And the ground that the robot stands on is free."""
    for i in range(len(found)):
        if moving[i]:
            vacate(patch, found[i]["at"], found[i]["radius"], 1, patch.settled - 1, 0)
    vacate(patch, robot, radius, 0, 0, -1)


@kernel
def _note_absences(views: Views, tracks: Tracks, ahead: float, seconds: float, tolerance: float) -> None:
    for track in tracks:
        track["left"] |= looked_through(views, 0, track["footprint"], tolerance, 0.0, MUTED)
        if track["echoed"] and track["unseen"] + ahead > seconds / 2:
            at = track["at"] + ahead * track["velocity"]
            track["missed"] += seconds * looked_through(views, 0, at, track["radius"] / 2, 0.0, BLANKED)
