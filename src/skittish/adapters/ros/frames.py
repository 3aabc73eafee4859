"""Where the robot is on the map, and where the things are that messages place in other frames.

Frames are as in REP 105. Each message is carried into the odometry's frame at its own stamp, and from there onto the
map by the localiser's newest correction. So when localisation jumps, the robot and all that it senses jump together.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from skittish.adapters.ros.messages import (
    IDENTITY,
    Transform,
    from_above,
    read_frame,
    read_points,
    read_pose,
    read_scan,
    read_stamp,
    read_time,
    read_transform,
)
from skittish.adapters.ros.settings import NodeSettings
from skittish.dynamics.chassis import Pose
from skittish.errors import SkittishError
from skittish.world.grid import Point

Lookup = Callable[[str, str, int], Any]  # target, source and stamp to a TransformStamped; raises MissingError
Keywords = dict[str, Any]  # keywords of `Driver.step`

LATEST = 0  # as a stamp, in TF
_MAX_TILT = 20  # degrees; a lidar that leans further sees the floor or the ceiling


class MissingError(SkittishError):
    """Something that the robot needs has not come, or has stopped coming."""


class Fix(NamedTuple):
    """Where the robot was at one time."""

    frame: str  # the map's
    pose: Pose
    time: float  # s
    anchor: str | None = None  # the frame in which TF follows the robot: the odometry's, or else the map's
    correction: Transform = IDENTITY  # from `anchor` to the map
    odometry: Pose | None = None  # the pose in the odometry's frame, if there is one


def without_tf(target: str, source: str, stamp: int) -> Any:
    """The `Lookup` of a node that does not listen to TF."""
    raise MissingError("TF is not in use")


class Frames:
    def __init__(self, lookup: Lookup, settings: NodeSettings) -> None:
        self._lookup, self._settings = lookup, settings

    def fix(self, now: float, frame: str, pose_message: Any) -> Fix:
        """The newest fix on a map in `frame`: from TF, or else from the last message on the `pose` topic, if any."""
        settings = self._settings
        for anchor in (settings.odom_frame, frame):
            try:
                local, time = self._find(anchor, settings.base_frame, LATEST)
                correction, corrected = self._find(frame, anchor, LATEST)
            except MissingError as error:
                fault = error
                continue
            if corrected and now - corrected > settings.localisation_timeout:
                raise MissingError(f"the transform from {anchor!r} to {frame!r} has stopped; is the localiser running?")
            odometry = from_above(local) if anchor == settings.odom_frame else None
            return Fix(frame, from_above(correction @ local), time, anchor, correction, odometry)
        if pose_message is None:
            raise MissingError(f"no pose has come yet, by topic or by TF; has AMCL an initial pose? ({fault})")
        pose = getattr(pose_message.pose, "pose", pose_message.pose)  # two of the types wrap it with a covariance
        to_map, _ = self._find(frame, read_frame(pose_message), LATEST)
        return Fix(frame, read_pose(pose, to_map), read_time(pose_message))

    def goal(self, fix: Fix, message: Any) -> Point | Pose:
        """A `PoseStamped` as `(x, y, heading)` on the map, or as `(x, y)` if its quaternion is all zeros."""
        frame = read_frame(message)
        stamp = read_stamp(message) if read_time(message) < fix.time else LATEST  # "now" is newer than any transform
        x, y, heading = read_pose(message.pose, IDENTITY if frame == fix.frame else self._to_map(fix, frame, stamp))
        return (x, y) if math.isnan(heading) else (x, y, heading)

    def opponents(self, fix: Fix, message: Any) -> Keywords:
        """A `PoseArray`'s positions on the map."""
        return {"opponents": read_points(message, self._to_map(fix, read_frame(message), read_stamp(message)))}

    def scan(self, fix: Fix, message: Any) -> Keywords:
        """A `LaserScan`, and where the robot was then, if TF knows."""
        settings, frame, stamp = self._settings, read_frame(message), read_stamp(message)
        if frame == settings.scan_frame:
            x, y, yaw = settings.scan_mount
            scan = read_scan(message, (x, y, yaw))
        else:
            mount, _ = self._find(settings.base_frame, frame, stamp)
            if abs(mount[2, 2]) < math.cos(math.radians(_MAX_TILT)):
                raise SkittishError(f"the lidar's frame {frame!r} is more than {_MAX_TILT}° from level")
            scan = read_scan(message, from_above(mount), upright=mount[2, 2] > 0)
        if settings.zero_is_clear:
            scan = scan._replace(ranges=np.where(np.equal(scan.ranges, 0), np.inf, scan.ranges))
        if fix.anchor is None:
            return {"scan": scan}
        return {"scan": scan, "scan_pose": from_above(self._to_map(fix, settings.base_frame, stamp))}

    def _to_map(self, fix: Fix, frame: str, stamp: int) -> Transform:
        anchor = fix.anchor or fix.frame
        if frame != fix.frame:
            return fix.correction @ self._find(anchor, frame, stamp)[0]
        with suppress(MissingError):  # it fails for a stamp past the newest correction, which then is the one used
            return fix.correction @ self._find(anchor, frame, stamp)[0]
        return IDENTITY

    def _find(self, target: str, source: str, stamp: int) -> tuple[Transform, float]:
        """The transform from `source` to `target`, and its time in seconds, which is 0 if it never changes."""
        if target == source:
            return IDENTITY, 0.0
        try:
            found = self._lookup(target, source, stamp)
        except MissingError as error:
            raise MissingError(f"no transform from the frame {source!r} to {target!r}: {error}") from error
        return read_transform(found.transform.translation, found.transform.rotation), read_time(found)
