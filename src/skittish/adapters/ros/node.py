"""The node: parameters, topics, services and timers round a `Bridge`."""

import functools
import signal
import threading
import time
from importlib.util import find_spec
from typing import Any

import rclpy
from geometry_msgs.msg import PoseArray, PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import LaserScan
from std_srvs.srv import Trigger

from skittish.adapters.ros.bridge import Bridge, Report
from skittish.adapters.ros.frames import Lookup, without_tf
from skittish.adapters.ros.gate import Gate
from skittish.adapters.ros.health import cause_of_stop
from skittish.adapters.ros.outputs import LATCHED, Outputs
from skittish.adapters.ros.settings import NodeSettings, read_parameters
from skittish.adapters.ros.tasks import Task
from skittish.adapters.ros.worker import Worker
from skittish.driving.driver import Driver
from skittish.world.grid import Grid

_POSE_TYPES = {kind.__name__: kind for kind in (PoseStamped, PoseWithCovarianceStamped, Odometry)}
_NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)  # hears reliable publishers too
# The signals that would end the process or, in the last case, suspend it with the base still running.
_EXITS = "SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGALRM", "SIGXCPU", "SIGPWR", "SIGTSTP"


class SkittishNode(Node):  # type: ignore[misc]
    """Its callbacks only take note, or stop the base. The driver runs on another thread, woken once a period."""

    def __init__(self, **options: Any) -> None:
        super().__init__("skittish", automatically_declare_parameters_from_overrides=True, **options)
        given = {name: parameter.value for name, parameter in self.get_parameters_by_prefix("").items()}
        settings, chassis, keywords, warnings = read_parameters(given)
        for warning in warnings:
            self.get_logger().warning(warning)
        self.get_logger().info("Starting; the first time, compiling takes a minute or so")
        self._driver = Driver(Grid([[True]]), None, chassis, **keywords)  # with no floor, until a map comes
        self._show_parameters(settings._asdict() | chassis._asdict())
        self._outputs = Outputs(self, settings)
        self._gate = Gate(self._outputs.send)
        self._bridge = Bridge(self._driver, self._gate, self._listen_to_tf(settings), settings)
        self._report: Report | None = None
        self._logged = self._gate.outcome
        self._nav2 = self._serve_nav2()

        for kind, topic, quality in (
            (OccupancyGrid, "map", LATCHED),
            (_POSE_TYPES[settings.pose_type], "pose", _NEWEST),
            (PoseArray, "opponents", _NEWEST),
            (LaserScan, "scan", _NEWEST),
        ):
            self.create_subscription(kind, topic, functools.partial(self._bridge.receive, topic), quality)
        self.create_subscription(PoseStamped, "goal_pose", lambda pose: self._gate.start(Task("navigate", [pose])), 1)
        for name in ("explore", "patrol"):
            self.create_service(Trigger, f"~/{name}", functools.partial(self._roam, name))
        self.create_service(Trigger, "~/stop", self._stop)

        self._worker, steady = Worker(self._drive), Clock(clock_type=ClockType.STEADY_TIME)
        # On the system's clock, a timer would stall when that is set back, and leave the base running.
        pace = self.get_clock() if self.get_parameter("use_sim_time").value else steady
        self.create_timer(self._driver.period, self._worker.wake, clock=pace)
        self.create_timer(self._driver.period / 2, self._watch, clock=steady)
        self.create_timer(1.0, lambda: self._outputs.diagnose(self._report), clock=steady)

    def shut_down(self) -> None:
        """Stop the base for good, and tell any client whose goal that ends."""
        self._gate.close("the node is shutting down")
        self._outputs.flush()
        for timer in self.timers:
            timer.cancel()
        self._worker.close(timeout=1.0)
        if self._nav2 is not None and self._nav2.update():
            deadline = time.monotonic() + 0.5  # rclpy does not say when a result has gone out
            while time.monotonic() < deadline:
                self.executor.spin_once(timeout_sec=0.01)

    def _show_parameters(self, values: dict[str, Any]) -> None:
        """Let `ros2 param` read those that were not given too, and change none."""
        self.declare_parameters("", [(name, value) for name, value in values.items() if not self.has_parameter(name)])
        self.add_on_set_parameters_callback(lambda _: SetParametersResult(reason="it is read only as the node starts"))

    def _listen_to_tf(self, settings: NodeSettings) -> Lookup:
        if not settings.use_tf or self._lacks("tf2_ros", "TF is not read"):
            return without_tf
        from skittish.adapters.ros.tf import Transforms

        return Transforms(self)

    def _serve_nav2(self) -> Any:
        if self._lacks("nav2_msgs", "Nav2's actions are not served"):
            return None
        from skittish.adapters.ros.nav2 import Nav2Facade

        return Nav2Facade(self, self._gate, lambda: self._report is not None and self._report.ready)

    def _lacks(self, package: str, consequence: str) -> bool:
        if missing := find_spec(package) is None:
            self.get_logger().warning(f"{package} is not installed, so {consequence}")
        return missing

    def _roam(self, name: str, request: Any, response: Any) -> Any:
        self._gate.start(task := Task(name))
        response.success, response.message = task.outcome or (True, "")
        return response

    def _stop(self, request: Any, response: Any) -> Any:
        self._gate.stop("stopped on request")
        response.success = True
        return response

    def _now(self) -> float:
        return float(self.get_clock().now().nanoseconds / 1e9)

    def _drive(self) -> None:
        self._report = report = self._bridge.drive(self._now)
        self._outputs.show(report, cause_of_stop(report, self._gate.outcome), self._driver)
        if report.fault and report.task is not None:
            self.get_logger().warning(f"Stopped: {report.fault}", throttle_duration_sec=2.0)
        if (outcome := self._gate.outcome) is not self._logged:
            self._logged = outcome
            self.get_logger().info(f"{'Done' if outcome.succeeded else 'Ended'}: {outcome.reason}")

    def _watch(self) -> None:
        if self._worker.busy_for() > self._driver.period:
            self._bridge.expire(self._now() + self._driver.period / 2)  # by the next look, it would be too late
        if self._nav2 is not None:
            self._nav2.update()


def main() -> None:
    """Run the node until a signal or an exception ends it. Either way, its last word to the base is a stop."""
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)  # ROS's own handlers would close the topics first
    node, executor, ended = SkittishNode(), SingleThreadedExecutor(), threading.Event()
    for number in signal.Signals:
        if number.name in _EXITS and (number.name, signal.getsignal(number)) != ("SIGHUP", signal.SIG_IGN):  # nohup
            signal.signal(number, lambda *_: ended.set())  # it raises nothing, so a second cannot cut the stop short
    executor.add_node(node)
    node.get_logger().info("Started")
    try:
        while not ended.is_set():
            executor.spin_once(timeout_sec=0.05)  # Python sees a signal only between waits
    finally:
        node.shut_down()
        node.destroy_node()
        rclpy.shutdown()
