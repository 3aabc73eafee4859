"""The node's parameters: its own, the fields of `Chassis` and the keywords of `Driver`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from skittish.dynamics.chassis import Chassis
from skittish.errors import SkittishError, check_count, check_number, unknown_name

POSE_TYPES = "PoseStamped", "PoseWithCovarianceStamped", "Odometry"

_DRIVER_KEYWORDS = (
    "period",
    "timeout",
    "tolerance",
    "heading_tolerance",
    "opponent_radius",
    "seed",
    "navigator",
    "cell_size",
    "budget",
    "deadline",
    "without",
    "sight",
)
_ROS_PARAMETERS = "use_sim_time", "start_type_description_service", "qos_overrides"


class NodeSettings(NamedTuple):
    stamped: bool = False  # whether `cmd_vel` is a TwistStamped
    use_tf: bool = True
    require_scan: bool = False  # whether to stand until the first scan has come
    zero_is_clear: bool = False  # whether a range of 0.0 means that nothing is within reach, as +inf does
    base_frame: str = "base_link"
    odom_frame: str = "odom"
    pose_type: str = "PoseStamped"  # of the `pose` topic, which serves where TF does not
    scan_frame: str = ""  # a scan in this frame (`base_frame` if empty) is placed by `scan_mount`, and others by TF
    scan_mount: Sequence[float] = (0.0, 0.0, 0.0)  # m, m and rad
    free_threshold: int = 25  # per cent occupied
    localisation_timeout: float = 3.0  # s; longer than `timeout`, as SLAM falls silent while it closes a loop
    patience: float = 10.0  # s for which a task may be held up, by bad input or for want of a route
    progress_radius: float = 0.25  # m; a goal fails if the robot stays within this...
    progress_timeout: float = 60.0  # ...for so many seconds, as when its motors are off
    waypoint_tolerance: float = 0.5  # m, within which a pose to go through has been passed

    def checked(self) -> "NodeSettings":
        """The same, with frames named as TF names them. Raises at the first bad value."""
        for name in ("stamped", "use_tf", "require_scan", "zero_is_clear"):
            if not isinstance(getattr(self, name), bool):
                raise SkittishError(f"{name} must be true or false, not {getattr(self, name)!r}")
        for name in ("base_frame", "odom_frame", "scan_frame"):
            if not isinstance(getattr(self, name), str):
                raise SkittishError(f"{name} must be the name of a frame, not {getattr(self, name)!r}")
        for name in ("localisation_timeout", "patience", "progress_radius", "progress_timeout", "waypoint_tolerance"):
            check_number(name, getattr(self, name), above=True)
        check_count("free_threshold", self.free_threshold, 0, 99)
        if self.pose_type not in POSE_TYPES:
            raise unknown_name("pose_type", self.pose_type, POSE_TYPES)
        if not isinstance(self.scan_mount, Sequence) or len(self.scan_mount) != 3:
            raise SkittishError(f"scan_mount must be [x, y, yaw], not {self.scan_mount!r}")
        mount = [check_number("scan_mount", number, -math.inf) for number in self.scan_mount]
        base, odom, scan = (frame.lstrip("/") for frame in (self.base_frame, self.odom_frame, self.scan_frame))
        return self._replace(base_frame=base, odom_frame=odom, scan_frame=scan or base, scan_mount=mount)


class Parameters(NamedTuple):
    settings: NodeSettings
    chassis: Chassis
    keywords: dict[str, Any]  # for `Driver`, which checks them
    warnings: list[str]


def read_parameters(given: Mapping[str, Any]) -> Parameters:
    """Sort what the node was started with. Other names are only warned of, since nodes may share a file."""
    groups = NodeSettings._fields, Chassis._fields, _DRIVER_KEYWORDS
    own, limits, keywords = ({name: given[name] for name in group if name in given} for group in groups)
    known = [name for group in groups for name in group]
    strays = [name for name in given if name.partition(".")[0] not in (*known, *_ROS_PARAMETERS)]
    warnings = [str(unknown_name("parameter", name, known)) for name in strays]
    return Parameters(NodeSettings(**own).checked(), Chassis(**limits).checked(), keywords, warnings)
