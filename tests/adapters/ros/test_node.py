"""The node in a process of its own, over real rclpy and DDS. `end_to_end.sh` runs this.

DDS announces itself on every network, whatever it is told, so this runs only where there is none but the loopback.
"""

# ruff: noqa: E402 (ROS is imported only once it is known to be there)

import math
import os
import signal
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

rclpy = pytest.importorskip("rclpy")
if [name for name, network in psutil.net_if_stats().items() if network.isup] != ["lo"]:
    pytest.skip("there is a network besides the loopback; run end_to_end.sh", allow_module_level=True)

STAND_INS = Path(__file__).parent / "stand_ins"
sys.path.append(str(STAND_INS))  # last, so that a real tf2_ros is preferred

import tf2_ros
from action_msgs.msg import GoalStatus
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Pose, PoseArray, PoseStamped, TransformStamped, Twist, TwistStamped
from lifecycle_msgs.srv import GetState
from nav_msgs.msg import OccupancyGrid
from nav_msgs.msg import Path as Plan
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Float32, String
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

import skittish as sk
from skittish.dynamics.chassis import STILL
from tests.adapters.ros.launching import commands
from tests.adapters.ros.robot import StockRobot, pose_message
from tests.adapters.ros.tree import stamped

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
KINDS = {kind.__name__: kind for kind in (TransformStamped, LaserScan, OccupancyGrid, PoseArray, Pose)}
PARAMETERS = "max_speed:=0.6", "patience:=1"


class Robot:
    """The stock robot on ROS's topics. It owns /clock, and while it is driven it waits for each command."""

    def __init__(self, namespace, process, twist=TwistStamped, **robot):
        tf = ["--ros-args", "-r", "/tf:=tf", "-r", "/tf_static:=tf_static", "-r", "/clock:=clock"]
        self.node = node = rclpy.create_node("robot", namespace=namespace, cli_args=tf)
        self.process, self.heard, self._executor = process, defaultdict(list), SingleThreadedExecutor()
        self._executor.add_node(node)
        for kind, topic, quality in (
            (twist, "cmd_vel", 10),
            (Plan, "plan", 1),
            (Float32, "danger", 1),
            (String, "skittish/mode", LATCHED),
            (String, "skittish/stop_reason", LATCHED),
            (MarkerArray, "skittish/movers", 1),
            (OccupancyGrid, "skittish/built_map", LATCHED),
            (DiagnosticArray, "diagnostics", 10),
        ):
            node.create_subscription(
                kind, topic, lambda message, heard=self.heard[topic]: heard.append(message), quality
            )
        senders = {
            "tf": tf2_ros.TransformBroadcaster(node).sendTransform,
            "tf_static": tf2_ros.StaticTransformBroadcaster(node).sendTransform,
            "map": node.create_publisher(OccupancyGrid, "map", LATCHED).publish,
            "scan": node.create_publisher(LaserScan, "scan", qos_profile_sensor_data).publish,
            "opponents": node.create_publisher(PoseArray, "opponents", 1).publish,
        }
        self.maps, self.goals = senders["map"], node.create_publisher(PoseStamped, "goal_pose", 1)
        self._clock = node.create_publisher(Clock, "/clock", 1)
        self.body = StockRobot(lambda kind: KINDS[kind](), lambda topic, message: senders[topic](message), **robot)

    @property
    def velocity(self):
        last = (self.heard["cmd_vel"] or [Twist()])[-1]
        twist = getattr(last, "twist", last)
        return twist.linear.x, twist.linear.y, twist.angular.z

    @property
    def far_corner(self):
        """Of the first room."""
        return max((0.8, 0.7), (2.3, 2.4), key=lambda corner: math.dist(corner, self.body.pose[:2]))

    def said(self, topic):
        return (self.heard[f"skittish/{topic}"] or [String(data="unheard")])[-1].data

    def listen(self, condition, seconds):
        """With the clock standing."""
        deadline = time.monotonic() + seconds
        while not condition() and time.monotonic() < deadline:
            self._executor.spin_once(timeout_sec=0.005)
        return condition()

    def stands(self):
        """A stop that was sent before an answer may still be heard after it."""
        return self.listen(lambda: self.velocity == STILL, 30)

    def until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert self.process.poll() is None
            assert time.monotonic() < deadline, (self.said("mode"), self.said("stop_reason"), self.body.pose)
            self.body.step(self.velocity)
            self._clock.publish(Clock(clock=stamped(PoseStamped(), "", self.body.now).header.stamp))
            self._await_command(len(self.heard["cmd_vel"]))

    def _await_command(self, count):
        def is_idle():
            return self.said("mode") in ("idle", "unheard")

        self.listen(lambda: len(self.heard["cmd_vel"]) > count, 0.02)
        self.listen(lambda: len(self.heard["cmd_vel"]) > count or is_idle(), 0.5)

    def result(self, future):
        self.until(future.done)
        return future.result()

    def call(self, kind, name, **request):
        client = self.node.create_client(kind, name)
        self.until(client.service_is_ready)
        response = self.result(client.call_async(kind.Request(**request)))
        self.node.destroy_client(client)
        return response

    def send(self, kind, name, feedback=None, **goal):
        client = ActionClient(self.node, kind, name)
        self.until(client.server_is_ready)
        heard = [] if feedback is None else feedback
        return self.result(client.send_goal_async(kind.Goal(**goal), lambda message: heard.append(message.feedback)))

    def set_off(self):
        assert self.call(Trigger, "skittish/patrol").success
        self.until(lambda: self.velocity[0] > 0.2)


@contextmanager
def launched(name, prelude="", parameters=PARAMETERS, **robot):
    """The node as the launch file starts it, but after a `prelude` of Python. The robot starts first."""
    namespace = f"{name}_{os.getpid()}"
    (command,) = commands(robot="turtlebot4", namespace=namespace, use_sim_time="true", python=sys.executable)
    program = f"import runpy, sys\nsys.path.append({str(STAND_INS)!r})\n{prelude}\nrunpy.run_module({command[2]!r})"
    own = [
        "-r",
        "/clock:=clock",
        "-r",
        "/diagnostics:=diagnostics",
        *(part for each in parameters for part in ("-p", each)),
    ]
    with subprocess.Popen([command[0], "-c", program, *command[3:], *own], cwd=STAND_INS.parents[3]) as process:
        robot = Robot(namespace, process, **robot)
        try:
            robot.until(lambda: (robot.said("mode"), robot.said("stop_reason")) == ("idle", ""), seconds=600)
            yield robot
        finally:
            process.kill()
            robot.node.destroy_node()


def at(*pose, **where):
    return pose_message(PoseStamped(), *pose, **where)


@pytest.fixture(scope="module", autouse=True)
def ros():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_LOCALHOST_ONLY", "1")
        patch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        rclpy.init()
        yield
        rclpy.shutdown()


@pytest.fixture(scope="module")
def robot():
    """One for many tests, each of which starts from wherever the last left it."""
    with launched("stock", slam=True, camera=True, movers=[sk.Actor("still", (0.5, 3.4))]) as robot:
        yield robot


@pytest.fixture
def actions():
    return pytest.importorskip("nav2_msgs.action")


def test_it_explores_a_growing_map_and_shows_what_it_believes(robot):
    assert robot.call(Trigger, "skittish/explore").success
    robot.until(lambda: robot.said("stop_reason") == "nothing is left to explore")
    robot.until(lambda: sum(cell == 0 for cell in robot.heard["skittish/built_map"][-1].data) > 7000)
    bodies = [each for array in robot.heard["skittish/movers"] for each in array.markers if each.ns == "bodies"]
    assert min(math.dist((body.pose.position.x, body.pose.position.y), (0.5, 3.4)) for body in bodies) < 0.1
    assert {plan.header.frame_id for plan in robot.heard["plan"] if plan.poses} == {"map"}
    assert all(0 <= danger.data <= 1 for danger in robot.heard["danger"])
    assert robot.heard["cmd_vel"][-1].header.frame_id == "base_link"


def test_rvizs_goal_is_driven_to_with_its_heading(robot):
    robot.goals.publish(at(2.0, 2.0, -2.0))
    robot.until(lambda: robot.said("stop_reason") == "arrived")
    assert robot.body.pose == pytest.approx((2.0, 2.0, -2.0), abs=0.15)


def test_it_stops_when_asked_and_when_the_lidar_does(robot):
    robot.set_off()
    robot.body.silent.add("scan")
    robot.until(lambda: "scan is older" in robot.said("stop_reason") and robot.velocity == STILL)
    robot.body.silent.clear()
    robot.set_off()
    assert robot.call(Trigger, "skittish/stop").success
    robot.until(lambda: robot.said("stop_reason") == "stopped on request")
    assert robot.stands()


def test_it_warns_of_a_rival_on_cmd_vel(robot):
    def diagnosis():
        return robot.heard["diagnostics"][-1].status[0]

    robot.until(lambda: robot.heard["diagnostics"] and diagnosis().level == diagnosis().OK)
    rival = robot.node.create_publisher(TwistStamped, "cmd_vel", 1)
    robot.until(lambda: diagnosis().level == diagnosis().WARN)
    robot.node.destroy_publisher(rival)
    assert f"also published by {robot.node.get_fully_qualified_name()}" in diagnosis().message


def test_parameters_can_be_read_and_not_changed(robot):
    values = robot.call(GetParameters, "skittish/get_parameters", names=["radius", "margin"]).values
    assert [value.double_value for value in values] == [0.175, 0.05]
    faster = Parameter("max_speed", value=9.0).to_parameter_msg()
    assert not robot.call(SetParameters, "skittish/set_parameters", parameters=[faster]).results[0].successful


def test_a_commander_finds_nav2_active_and_navigates_to_a_pose(robot, actions):
    from nav2_msgs.srv import ClearEntireCostmap

    assert robot.call(GetState, "bt_navigator/get_state").current_state.label == "active"
    robot.call(ClearEntireCostmap, "local_costmap/clear_entirely_local_costmap")
    pose = *robot.far_corner, 1.0
    goal = robot.send(actions.NavigateToPose, "navigate_to_pose", feedback := [], pose=at(*pose))
    assert robot.result(goal.get_result_async()).status == GoalStatus.STATUS_SUCCEEDED
    assert robot.body.pose == pytest.approx(pose, abs=0.15)
    assert feedback[0].distance_remaining > 1 > 0.2 > feedback[-1].distance_remaining
    assert feedback[-1].navigation_time.sec >= feedback[0].estimated_time_remaining.sec >= 1
    assert feedback[-1].current_pose.pose.position.x == pytest.approx(pose[0], abs=0.15)


def test_it_navigates_through_poses_and_follows_waypoints(robot, actions):
    poses, feedback = [at(2.2, 0.8), at(2.2, 2.0)], []
    wrapper = type(actions.NavigateThroughPoses.Goal().poses)
    given = poses if wrapper is list else wrapper(goals=poses)
    goal = robot.send(actions.NavigateThroughPoses, "navigate_through_poses", feedback, poses=given)
    assert robot.result(goal.get_result_async()).status == GoalStatus.STATUS_SUCCEEDED
    assert {each.number_of_poses_remaining for each in feedback} >= {2, 1}

    goal = robot.send(actions.FollowWaypoints, "follow_waypoints", feedback := [], poses=[at(1.6, 2.0), at(1.2, 1.6)])
    assert robot.result(goal.get_result_async()).status == GoalStatus.STATUS_SUCCEEDED
    assert {each.current_waypoint for each in feedback} == {0, 1}


def test_goals_are_pre_empted_cancelled_and_failed_with_a_reason(robot, actions):
    def send(*pose):
        return robot.send(actions.NavigateToPose, "navigate_to_pose", pose=at(*pose))

    older, newer = send(*robot.far_corner), send(*robot.far_corner, 1.0)
    answer = robot.result(older.get_result_async())
    assert (answer.status, answer.result.error_msg) == (GoalStatus.STATUS_ABORTED, "pre-empted by a newer request")

    robot.until(lambda: robot.velocity[0] > 0.2)
    assert robot.result(newer.cancel_goal_async()).goals_canceling
    assert robot.result(newer.get_result_async()).status == GoalStatus.STATUS_CANCELED
    assert robot.stands()

    answer = robot.result(send(50.0, 1.0).get_result_async())
    assert (answer.status, answer.result.error_code) == (GoalStatus.STATUS_ABORTED, 200)
    assert "off the map" in answer.result.error_msg


def test_rvizs_panel_pauses_and_resumes_it(robot, actions):
    from nav2_msgs.srv import ManageLifecycleNodes

    robot.set_off()
    for command, active in ((ManageLifecycleNodes.Request.PAUSE, False), (ManageLifecycleNodes.Request.RESUME, True)):
        assert robot.call(ManageLifecycleNodes, "lifecycle_manager_navigation/manage_nodes", command=command).success
        assert robot.call(Trigger, "lifecycle_manager_navigation/is_active").success == active
        assert robot.stands()
        assert robot.call(Trigger, "skittish/explore").success == active
    robot.call(Trigger, "skittish/stop")


def test_a_client_is_told_when_the_node_exits(robot, actions):
    ended = robot.send(actions.NavigateToPose, "navigate_to_pose", pose=at(*robot.far_corner)).get_result_async()
    robot.until(lambda: robot.velocity[0] > 0.2)
    robot.process.send_signal(signal.SIGINT)
    assert robot.listen(lambda: ended.done() and robot.velocity == STILL, 30)
    assert ended.result().result.error_msg == "the node is shutting down"
    assert robot.process.wait(30) == 0


ON_THE_SECOND_MAP = """
import time
from skittish.adapters.ros import bridge
def once(*arguments, read=bridge.read_grid):
    bridge.read_grid = lambda *_: {}
    return read(*arguments)
bridge.read_grid = once
"""


def test_a_map_that_takes_for_ever_holds_up_neither_a_stop_nor_a_hang_up():
    prelude, parameters = ON_THE_SECOND_MAP.format("time.sleep(3600)"), (*PARAMETERS, "stamped:=false")
    with launched("slow", prelude, parameters, twist=Twist) as robot:
        robot.set_off()
        robot.maps(OccupancyGrid())
        robot.until(lambda: robot.velocity == STILL)
        robot.call(Trigger, "skittish/stop")
        robot.listen(lambda: False, 0.2)
        count = len(robot.heard["cmd_vel"])
        robot.process.send_signal(signal.SIGHUP)
        assert robot.listen(lambda: len(robot.heard["cmd_vel"]) > count, 30)
        assert (robot.velocity, robot.process.wait(30)) == (STILL, 0)


def test_an_exception_stops_the_base():
    with launched("faulty", ON_THE_SECOND_MAP.format("1 / 0")) as robot:
        robot.set_off()
        robot.maps(OccupancyGrid())
        robot.until(lambda: robot.velocity == STILL or robot.process.poll() is not None)
        assert robot.stands()
        assert robot.process.wait(30) == 1
