"""The node: parameters, topics and a timer round a `Bridge`."""

import functools
import inspect
import signal
from contextlib import suppress
from typing import Any

from skittish.adapters.ros.bridge import Bridge
from skittish.adapters.ros.messages import write_path, write_twist
from skittish.driving.driver import Driver
from skittish.driving.records import Command
from skittish.dynamics.chassis import Chassis
from skittish.errors import MissingExtraError, unknown_name

try:
    import rclpy
    from geometry_msgs.msg import PoseArray, PoseStamped, PoseWithCovarianceStamped, Twist, TwistStamped
    from nav_msgs.msg import OccupancyGrid, Odometry, Path
    from rcl_interfaces.msg import ParameterDescriptor
    from rclpy.node import Node
    from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
    from rclpy.signals import SignalHandlerOptions
    from sensor_msgs.msg import LaserScan
    from std_msgs.msg import Float32
except ImportError as error:
    advice = "source your ROS 2 installation, and use a Python environment made with --system-site-packages"
    raise MissingExtraError(f"this needs ROS 2 ({error}); {advice}") from error

POSE_TYPES = {kind.__name__: kind for kind in (PoseStamped, PoseWithCovarianceStamped, Odometry)}
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)  # hears reliable publishers too


class SkittishNode(Node):  # type: ignore[misc]
    """Takes `map`, `pose`, `goal_pose`, `opponents` and `scan`; gives `cmd_vel`, `plan` and `danger`.

    Its parameters are the fields of `Chassis`, the keywords of `Driver`, and those that are declared here.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__("skittish", **options)
        keywords = (p for p in inspect.signature(Driver).parameters.values() if p.kind is p.KEYWORD_ONLY)
        settings = {keyword.name: self._parameter(keyword.name, keyword.default) for keyword in keywords}
        self._base_frame, self._stamped = self._parameter("base_frame", "base_link"), self._parameter("stamped", False)
        if (pose_type := self._parameter("pose_type", "PoseStamped")) not in POSE_TYPES:
            raise unknown_name("pose_type", pose_type, POSE_TYPES)
        self._bridge = Bridge(
            lambda text: self.get_logger().warning(text, throttle_duration_sec=2.0),
            self._parameter("scan_frame", self._base_frame),
            self._parameter("scan_mount", [0.0, 0.0, 0.0]),
            self._parameter("free_threshold", 25),
            chassis=Chassis._make(self._parameter(*field) for field in Chassis._field_defaults.items()),
            **settings,
        )
        for kind, topic, role, quality in (
            (OccupancyGrid, "map", "map", LATCHED),
            (PoseStamped, "goal_pose", "goal", 1),
            (POSE_TYPES[pose_type], "pose", "pose", NEWEST),
            (PoseArray, "opponents", "opponents", NEWEST),
            (LaserScan, "scan", "scan", NEWEST),
        ):
            self.create_subscription(kind, topic, functools.partial(self._bridge.receive, role), quality)
        self._velocities = self.create_publisher(TwistStamped if self._stamped else Twist, "cmd_vel", 1)
        self._paths, self._dangers = self.create_publisher(Path, "plan", 1), self.create_publisher(Float32, "danger", 1)
        self._path: Any = None
        self.create_timer(settings["period"], self._drive)

    def stop(self) -> None:
        """Tell the base to stop."""
        self._publish(self._bridge.stop(self._now()))

    def _parameter(self, name: str, default: Any) -> Any:
        """Untyped, so that `max_speed:=1` does as well as `1.0`. The driver checks the values."""
        return self.declare_parameter(name, default, ParameterDescriptor(read_only=True, dynamic_typing=True)).value

    def _now(self) -> float:
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def _drive(self) -> None:
        if (command := self._bridge.command(self._now())) is not None:
            self._publish(command)

    def _publish(self, command: Command) -> None:
        velocity = TwistStamped()
        velocity.header.stamp, velocity.header.frame_id = self.get_clock().now().to_msg(), self._base_frame
        write_twist(velocity.twist, command)
        self._velocities.publish(velocity if self._stamped else velocity.twist)
        self._dangers.publish(Float32(data=float(command.danger)))
        if command.path is not self._path:
            self._path, path = command.path, Path()
            path.header.stamp, path.header.frame_id = velocity.header.stamp, self._bridge.frame
            write_path(path, command.path, PoseStamped)
            self._paths.publish(path)


def main() -> None:
    """Run the node until it is interrupted. However it ends, its last word to the base is a stop."""
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)  # ROS's own handlers would close the topics first
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    node = SkittishNode()
    try:
        with suppress(KeyboardInterrupt):
            while True:
                rclpy.spin_once(node, timeout_sec=0.1)  # Python sees a signal only between waits
    finally:
        node.stop()
        node.destroy_node()
        rclpy.shutdown()
