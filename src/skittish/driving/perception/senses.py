"""All that a robot senses, each input at its own time, gathered into one floor and one set of tracks."""

import math

import numpy as np

from skittish.driving.inputs import Inputs
from skittish.driving.mapping import Floor
from skittish.driving.odometry import Odometry
from skittish.driving.perception.lidar import ScanProcessor
from skittish.driving.settings import Tuning
from skittish.driving.tracking.tracker import MoverTracker
from skittish.driving.tracking.tracks import sighted


class Senses:
    """For a robot of `radius`, among movers that have `usual_radius` unless a sensor says otherwise."""

    def __init__(self, radius: float, usual_radius: float, tuning: Tuning) -> None:
        self.tracker = MoverTracker(usual_radius, tuning.tracking)
        self.lidar = ScanProcessor(radius, usual_radius, tuning)
        self._sighted = self._scanned = math.nan

    def take_in(self, inputs: Inputs, floor: Floor, odometry: Odometry, teammates: dict[complex, float]) -> None:
        """Sightings go first, so that someone who has just been reported is not mapped as an obstacle.

        `teammates` has the radius of the one at each place.
        """
        tracker = self.tracker
        tracker.advance(inputs.now)
        if jump := odometry.measure(inputs.pose_time, inputs.pose, inputs.odometry):
            tracker.shift(*jump)
            self.lidar.shift(*jump)
        if len(inputs.sightings) and inputs.sightings_time != self._sighted:
            tracker.observe(inputs.sightings_time, inputs.sightings, inputs.names)
            self._sighted = inputs.sightings_time
        if teammates:
            friends = sighted(np.array([*teammates]))
            friends["radius"], friends["hostile"] = [*teammates.values()], False
            tracker.observe(inputs.now, friends)
        if inputs.scan is not None and inputs.scan_time != self._scanned:
            x, y, heading = inputs.scan_pose or odometry.pose_at(inputs.scan_time)
            self.lidar.take_in(floor, tracker, inputs.scan_time, inputs.scan, complex(x, y), heading)
            self._scanned = inputs.scan_time
        tracker.forget()
