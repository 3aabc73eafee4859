"""What the robot has been asked to do, how far it has got, and when to give up."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from skittish.adapters.ros.settings import NodeSettings
from skittish.dynamics.chassis import Pose
from skittish.world.grid import Point

Goal = Point | Pose  # on the map


class Outcome(NamedTuple):
    succeeded: bool
    reason: str


class Progress(NamedTuple):
    frame: str  # the map's
    pose: Pose
    elapsed: float  # s
    distance: float  # m still to go
    remaining: float  # s that this takes at full speed


class Task:
    """One request. It is over, for good, once it has an `outcome`.

    Args:
        name: `navigate`, or with no poses, `explore` or `patrol`.
        poses: The `PoseStamped`s to visit, in order.
        halts: Whether to come to rest on every pose, with its heading, or only on the last.
        laps: How many times to visit them all.
        visit: How many visits count as made already.
    """

    def __init__(
        self, name: str, poses: Sequence[Any] = (), *, halts: bool = True, laps: int = 1, visit: int = 0
    ) -> None:
        self.name, self.poses, self.visit = name, poses, visit
        self._halts, self._laps = halts, laps
        self.goals: list[Goal] = []  # the poses, once they have been placed on the map
        self.progress: Progress | None = None
        self.outcome: Outcome | None = None
        self._began: float | None = None
        self._held_since: float | None = None
        self._resting: tuple[float, Pose] | None = None  # since when the robot has been about where

    @property
    def visits_left(self) -> int:
        return max(len(self.poses) * self._laps - self.visit, 0)

    @property
    def index(self) -> int:
        """Of the pose that is next."""
        return self.visit % len(self.poses)

    @property
    def passes(self) -> bool:
        """Whether the next pose is only to be gone through."""
        return not self._halts and self.visits_left > 1

    @property
    def goal(self) -> Goal | None:
        """For the driver."""
        if not self.goals:
            return None
        goal = self.goals[self.index]
        return (goal[0], goal[1]) if self.passes else goal

    def elapsed(self, now: float) -> float:
        """Seconds since the first call."""
        self._began = now if self._began is None else min(self._began, now)
        return now - self._began

    def beyond(self) -> float:
        """Metres from the next pose to the last of this lap, in straight lines."""
        return sum(math.dist(a[:2], b[:2]) for a, b in itertools.pairwise(self.goals[self.index :]))

    def has_run_out(self, now: float, held: bool, settings: NodeSettings) -> bool:
        """Note whether the robot is `held` up, and say if that has gone on for too long."""
        if not held or self._held_since is None:
            self._held_since = now if held else None
        return self._held_since is not None and abs(now - self._held_since) > settings.patience

    def has_stalled(self, now: float, pose: Pose, settings: NodeSettings) -> bool:
        """Note where the robot is, and say if it has been there for too long."""
        if self._resting is None or math.dist(pose[:2], self._resting[1][:2]) > settings.progress_radius:
            self._resting = now, pose
        return abs(now - self._resting[0]) > settings.progress_timeout


def to_pose(request: Any) -> Task:
    """The task for a `NavigateToPose` goal."""
    return Task("navigate", [request.pose])


def through_poses(request: Any) -> Task:
    """The task for a `NavigateThroughPoses` goal. Jazzy lists the poses, and Kilted wraps them in `nav_msgs/Goals`."""
    poses = getattr(request.poses, "goals", request.poses)
    if poses is not request.poses:
        for pose in poses:
            if not pose.header.frame_id:
                pose.header = request.poses.header
    return Task("navigate", poses, halts=False)


def along_waypoints(request: Any) -> Task:
    """The task for a `FollowWaypoints` goal."""
    return Task("navigate", request.poses, laps=1 + request.number_of_loops, visit=request.goal_index)
