"""How a base turns to make up for a lidar that does not see all round."""

import cmath
import math

import numpy as np

from skittish.driving.perception.settings import LidarSettings
from skittish.driving.scan import Scan
from skittish.dynamics.chassis import Chassis, Pose


class Looking:
    """A holonomic base keeps such a lidar facing the way that it goes, and any base looks round while it has no route.

    Attributes:
        gaze: The middle of the view, as a unit vector in the base's frame; 0 if the lidar has no blind side.
        reach: The metres within which a search expects to see all round; 0 with no lidar. It is less for a narrow one,
            so that the robot goes up to what it has not seen, and so faces it.
    """

    def __init__(self, chassis: Chassis, settings: LidarSettings) -> None:
        self.gaze = 0j
        self.reach = 0.0
        self._chassis, self._settings = chassis, settings
        self._view = math.tau  # rad
        self._mount: Pose | None = None
        self._cut_off_since = math.inf

    def note(self, scan: Scan) -> None:
        """Lidars that take turns, on different mounts, are taken to see all round."""
        beams, is_alone = np.size(scan.ranges), self._mount in (None, scan.mount)
        self._view, self._mount = beams * abs(scan.angle_increment), scan.mount
        middle = scan.mount[2] + scan.angle_min + scan.angle_increment * (beams - 1) / 2
        self.gaze = cmath.rect(1, middle) if is_alone and 0 < self._view < self._settings.all_round else 0j
        self.reach = min(scan.range_max, self._settings.reach)
        if self.gaze:
            self.reach = min(self.reach, max(self.reach * self._view / math.tau, self._settings.least_reach))

    def spin(self, now: float, is_cut_off: bool) -> float:
        """The rate at which to turn, in case what shut the way has gone: a pause, a full turn, and so on."""
        self._cut_off_since = min(self._cut_off_since, now) if is_cut_off else math.inf
        if not (is_cut_off and self.gaze):
            return 0.0
        rate, pause = min(self._view / self._settings.dwell, self._chassis.max_turn_rate), self._settings.pause
        return rate if (now - self._cut_off_since) % (pause + math.tau / rate) >= pause else 0.0
