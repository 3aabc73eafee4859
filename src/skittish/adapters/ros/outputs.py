"""The topics that the node publishes."""

import math
import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, PoseStamped, Twist, TwistStamped
from nav_msgs.msg import OccupancyGrid, Path
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Float32, Header, String
from visualization_msgs.msg import Marker, MarkerArray

from skittish.adapters.ros.bridge import Report
from skittish.adapters.ros.health import diagnose, wiring_faults
from skittish.adapters.ros.messages import mover_markers, write_grid, write_path
from skittish.adapters.ros.settings import NodeSettings
from skittish.driving.driver import Driver
from skittish.dynamics.chassis import Velocity

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

_MAP_INTERVAL = 2.0  # s between copies of the built map


class Outputs:
    def __init__(self, node: Node, settings: NodeSettings) -> None:
        self._node, self._settings = node, settings
        self._velocities = node.create_publisher(TwistStamped if settings.stamped else Twist, "cmd_vel", 1)
        self._paths = node.create_publisher(Path, "plan", 1)
        self._dangers = node.create_publisher(Float32, "danger", 1)
        self._modes = node.create_publisher(String, "~/mode", LATCHED)
        self._causes = node.create_publisher(String, "~/stop_reason", LATCHED)
        self._movers = node.create_publisher(MarkerArray, "~/movers", 1)
        self._maps = node.create_publisher(OccupancyGrid, "~/built_map", LATCHED)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 1)
        self._said: dict[Any, str] = {}
        self._wiring: list[str] = []
        self._drawn, self._mapped = False, -math.inf

    def send(self, velocity: Velocity) -> None:
        message = TwistStamped(header=self._header(self._settings.base_frame))
        message.twist.linear.x, message.twist.linear.y, message.twist.angular.z = map(float, velocity)
        self._velocities.publish(message if self._settings.stamped else message.twist)

    def flush(self) -> None:
        """Give the last command a moment to reach the base, before the process ends."""
        self._velocities.wait_for_all_acked(Duration(seconds=1))

    def show(self, report: Report, cause: str, driver: Driver) -> None:
        """Publish what came of a period. What is costly to write is written only if somebody listens."""
        for publisher, text in ((self._modes, report.mode), (self._causes, cause)):
            if self._said.get(publisher) != text:
                self._said[publisher] = text
                publisher.publish(String(data=text))
        if report.task is not None or self._drawn:  # and once more after a task, to wipe the drawing
            self._draw(report)
            self._drawn = report.task is not None
        if report.frame and self._maps.get_subscription_count() and time.monotonic() > self._mapped + _MAP_INTERVAL:
            self._mapped, message = time.monotonic(), OccupancyGrid(header=self._header(report.frame))
            write_grid(message, driver.built_map)
            self._maps.publish(message)

    def diagnose(self, report: Report | None) -> None:
        """Publish diagnostics, and log any new fault on `cmd_vel`."""
        node, topic = self._node, self._velocities.topic_name
        ends = node.get_publishers_info_by_topic(topic), node.get_subscriptions_info_by_topic(topic)
        wiring = wiring_faults(*ends, (node.get_namespace(), node.get_name()), self._velocities.msg_type.__name__)
        for fault in wiring:
            if fault not in self._wiring:
                node.get_logger().warning(fault)
        self._wiring, (level, message) = wiring, diagnose(report, wiring)
        name = f"{node.get_fully_qualified_name().lstrip('/')}: driver"
        status = DiagnosticStatus(level=getattr(DiagnosticStatus, level), name=name, message=message)
        if report is not None:
            values = {
                "mode": report.mode,
                "danger": f"{report.command.danger:.2f}",
                "movers": len(report.command.movers),
            }
            status.values = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
        self._diagnostics.publish(DiagnosticArray(header=self._header(""), status=[status]))

    def _draw(self, report: Report) -> None:
        command, header = report.command, self._header(report.frame)
        self._dangers.publish(Float32(data=float(command.danger)))
        if self._paths.get_subscription_count():
            path = Path(header=header)
            write_path(path, command.path, PoseStamped)
            self._paths.publish(path)
        if self._movers.get_subscription_count():
            movers = () if report.task is None else command.movers
            self._movers.publish(MarkerArray(markers=mover_markers(movers, header, Marker, Point)))

    def _header(self, frame: str) -> Header:
        return Header(stamp=self._node.get_clock().now().to_msg(), frame_id=frame)
