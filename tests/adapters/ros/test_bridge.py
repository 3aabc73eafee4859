"""All that the node decides, with the simulator as its robot and without ROS."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

import skittish as sk
from skittish.adapters.ros.bridge import Bridge
from skittish.adapters.ros.frames import Frames, MissingError, without_tf
from skittish.adapters.ros.gate import Gate
from skittish.adapters.ros.health import cause_of_stop, diagnose
from skittish.adapters.ros.settings import NodeSettings
from skittish.adapters.ros.tasks import Task, along_waypoints, through_poses
from skittish.dynamics.chassis import STILL
from tests.adapters.ros.robot import CHASSIS, Message, StockRobot, grid_message, pose_message, two_rooms
from tests.adapters.ros.tree import TransformException, Tree, edge, matrix, stamped


def at(*pose, **where):
    return pose_message(Message(), *pose, **where)


class Rig:
    """A bridge wired to a stock robot, as the node would wire it."""

    def __init__(self, settings=None, **robot):
        self.tree, self.sent = Tree(Message), [STILL]
        self.driver, self.gate = sk.Driver(sk.Grid([[True]]), None, CHASSIS), Gate(self.sent.append)
        self.bridge = Bridge(self.driver, self.gate, self.lookup, NodeSettings(**settings or {}).checked())
        self.robot = StockRobot(lambda _: Message(), self.publish, **robot)

    def lookup(self, *arguments):
        try:
            return self.tree.lookup(*arguments)
        except TransformException as error:
            raise MissingError(str(error)) from error

    def publish(self, topic, message):
        if topic.startswith("tf"):
            self.tree.add(message, static=topic == "tf_static")
        else:
            self.bridge.receive(topic, message)

    def play(self, steps=1):
        for _ in range(steps):
            report = self.bridge.drive(lambda: self.robot.now)
            self.robot.step(self.sent[-1])
        return report

    def start(self, *poses):
        self.gate.start(task := Task("navigate", poses))
        return task

    def finish(self, task, steps=600):
        """Play until the task ends, and return where the robot went."""
        if self.gate.task is not task:
            self.gate.start(task)
        trail = []
        while task.outcome is None and len(trail) < steps:
            self.play()
            trail.append(self.robot.pose[:2])
        return np.array(trail)


def test_it_drives_through_the_door_round_an_unmapped_box_and_turns_to_the_heading():
    rig = Rig(clutter=[((3.9, 1.8), (4.3, 2.2))])
    rig.finish(task := rig.start(at(4.5, 1.0, 2.0)))
    assert task.outcome == (True, "arrived")
    assert rig.robot.pose == pytest.approx((4.5, 1.0, 2.0), abs=0.15)
    assert (rig.sent[-1], task.progress.distance) == (STILL, pytest.approx(0, abs=0.1))

    walls = two_rooms().inflate(0.15).occupied
    added = [rig.driver.built_map.to_world((x, y)) for y, x in np.argwhere(rig.driver.built_map.occupied & ~walls)]
    assert len(added) > 5
    assert np.abs(np.subtract(added, (4.1, 2.0))).max() < 0.35  # so the lidar's mount is allowed for

    count = len(rig.sent)
    report = rig.play(10)
    assert len(rig.sent) <= count + 2  # others may now drive the base
    assert (report.mode, cause_of_stop(report, rig.gate.outcome), diagnose(report, []).level) == (
        "idle",
        "arrived",
        "OK",
    )


def test_it_explores_while_the_map_grows_and_stops_when_all_is_seen():
    rig = Rig(slam=True)
    rig.play()
    first = rig.driver.grid
    trail = rig.finish(task := Task("explore"), steps=900)
    assert task.outcome == (True, "nothing is left to explore")
    assert trail[:, 0].max() > 2.5
    rig.play(10)
    assert rig.driver.grid.width > first.width
    assert rig.driver.grid.free.sum() > 0.95 * (two_rooms().free.sum() - 20 * 20)


def test_exploring_does_not_end_at_the_edge_of_a_map_that_has_yet_to_grow():
    rig = Rig()
    rig.bridge.receive("map", grid_message(Message(), np.full((20, 20), -1), origin=(0.5, 0.5, 0.0)))
    trail = rig.finish(task := Task("explore"), steps=50)
    assert (task.outcome, math.dist(trail[0], trail[-1]) > 1) == (None, True)


def test_a_patrol_goes_on_until_it_is_stopped():
    rig = Rig()
    trail = rig.finish(task := Task("patrol"), steps=60)
    assert (task.outcome, math.dist(trail[0], trail[-1]) > 0.5) == (None, True)


def test_it_passes_through_poses_without_stopping():
    rig, poses = Rig(), [at(1.8, 1.1, 3.0), at(2.3, 2.0, 3.0), at(2.0, 3.0, 3.0)]
    trail = rig.finish(task := through_poses(SimpleNamespace(poses=poses)))
    assert task.outcome.succeeded
    assert [np.hypot(*(trail - point).T).min() < 0.55 for point in ((1.8, 1.1), (2.3, 2.0))] == [True, True]
    assert STILL not in rig.sent[3:30]
    assert rig.robot.pose[:2] == pytest.approx((2.0, 3.0), abs=0.15)


def test_kilteds_goals_lend_their_frame_to_poses_that_have_none():
    goals = stamped(Message(goals=[at(1, 1, frame=""), at(2, 2, frame="odom")]), "map", 0)
    assert [pose.header.frame_id for pose in through_poses(Message(poses=goals)).poses] == ["map", "odom"]


def test_waypoints_are_looped_from_the_one_asked_for():
    rig, request = Rig(), Message(poses=[at(1.0, 1.0), at(1.6, 1.0)], number_of_loops=1, goal_index=1)
    trail = rig.finish(task := along_waypoints(request))
    assert task.outcome.succeeded
    assert np.count_nonzero(np.diff(trail[:, 0] > 1.3)) == 3


@pytest.mark.parametrize(
    ("poses", "reason"),
    [
        ([at(9.0, 1.0)], "off the map"),
        ([at(3.0, 1.0)], "wall|no way"),
        ([at(5.4, 3.4)], "gave up after 1 s: no way to the goal"),
        ([at(math.nan, 1.0)], "finite"),
        ([at(1.0, 1.0, frame="moon")], "no transform from the frame 'moon'"),
        ([at(1.0, 1.0), at(9.0, 1.0)], "pose 2 of 2"),
        ([], "no pose"),
    ],
)
def test_a_goal_that_cannot_be_reached_fails_with_a_reason_and_never_starts_later(poses, reason):
    rig = Rig({"patience": 1})
    rig.finish(task := rig.start(*poses), steps=30)
    assert not task.outcome.succeeded
    assert any(each in task.outcome.reason for each in reason.split("|"))
    count = len(rig.sent)
    rig.bridge.receive("map", grid_message(Message(), np.zeros((80, 200))))
    rig.play(5)
    assert set(rig.sent[count - 1 :]) == {STILL}


def test_a_base_that_does_not_obey_fails_the_goal():
    rig = Rig({"progress_timeout": 1})
    task = rig.start(at(2.0, 1.0))
    for _ in range(12):
        rig.bridge.drive(lambda: rig.robot.now)
        rig.robot.step(STILL)
    assert task.outcome == (False, "the robot has not moved 0.25 m in 1 s")


@pytest.mark.parametrize(
    ("silent", "complaint", "steps"),
    [
        ("base_footprint", "the pose is older", 7),
        ("scan", "the scan is older", 7),
        ("opponents", "the opponents is older", 7),
        ("odom", "is the localiser running?", 17),
    ],
)
def test_it_stops_when_an_input_does_says_why_and_goes_on_when_it_is_back(silent, complaint, steps):
    rig = Rig({"localisation_timeout": 0.5}, camera=True, start=(0.5, 0.5, 1.0))
    task = rig.start(at(2.3, 3.3))
    assert rig.play(3).command.forward > 0
    rig.robot.silent.add(silent)
    report = rig.play(steps)
    assert (rig.sent[-1], report.mode, diagnose(report, []).level) == (STILL, "stale", "ERROR")
    assert complaint in report.fault
    rig.robot.silent.clear()
    assert (rig.play(12).command.forward > 0, task.outcome) == (True, None)


def test_a_goal_ends_if_the_map_moves_to_another_frame():
    rig = Rig()
    task = rig.start(at(2.0, 1.0))
    rig.play()
    rig.bridge.receive("map", grid_message(Message(), np.zeros((80, 80)), frame="upstairs"))
    rig.play()
    assert (task.outcome, rig.sent[-1]) == ((False, "the map is no longer in the frame 'map'"), STILL)


def test_a_jump_in_localisation_moves_no_mover_and_does_not_jolt_the_base():
    rig = Rig(movers=[sk.Actor("still", (1.0, 3.2))], camera=True, start=(0.6, 1.0, 0.0))
    rig.start(at(2.5, 1.2))
    rig.play(10)
    rig.robot.jump(matrix(0.0, 0.35, 0.05))
    for _ in range(6):
        command = rig.play().command
        mover = min(command.movers, key=lambda mover: math.dist(mover.at, (0.84, 3.6)))
        assert math.hypot(*mover.velocity) < 0.15
        assert command.forward > 0.3
    assert mover.at == pytest.approx((0.84, 3.6), abs=0.1)


class TestFrames:
    """By hand: odom is at (10, 0) on the map. The robot faces +y, and goes from (1, 0) to (1, 1) of odom."""

    @pytest.fixture
    def rig(self):
        rig = Rig.__new__(Rig)
        rig.tree = Tree(Message)
        rig.tree.add(edge(Message(), "base_link", "laser", matrix(0.2, 0.0, 0.5, roll=math.pi)), static=True)
        rig.tree.add(edge(Message(), "base_link", "tilted", matrix(pitch=0.36)), static=True)
        for time in (5.0, 6.0):
            rig.tree.add(edge(Message(), "odom", "base_link", matrix(1.0, time - 5, math.pi / 2), time))
            rig.tree.add(edge(Message(), "map", "odom", matrix(10.0), time))
        rig.frames = Frames(rig.lookup, NodeSettings().checked())
        rig.fix = rig.frames.fix(6.0, "map", None)
        return rig

    @staticmethod
    def scan(frame):
        return stamped(Message(ranges=[1.0], angle_min=0.1, angle_increment=0.2), frame, 5.5)

    def test_the_fix_is_the_newest(self, rig):
        assert (rig.fix.time, *rig.fix.pose, *rig.fix.odometry) == pytest.approx(
            (6, 11, 1, math.pi / 2, 1, 1, math.pi / 2)
        )

    @pytest.mark.parametrize(("time", "y"), [(5.5, 2.5), (0.0, 3.0), (6.05, 3.0)])
    def test_a_goal_is_placed_at_its_own_stamp_or_else_the_latest(self, rig, time, y):
        assert rig.frames.goal(rig.fix, at(2, 0, 1, frame="base_link", time=time)) == pytest.approx(
            (11, y, 1 + math.pi / 2)
        )

    def test_a_goal_with_a_quaternion_of_zeros_has_no_heading(self, rig):
        goal = at(2, 3, frame="odom")
        goal.pose.orientation.w = 0.0
        assert rig.frames.goal(rig.fix, goal) == pytest.approx((12, 3))

    def test_a_scan_is_placed_at_its_own_stamp_and_mirrored_if_upside_down(self, rig):
        scan, pose = rig.frames.scan(rig.fix, self.scan("/laser")).values()
        assert (scan.angle_min, scan.angle_increment, *scan.mount) == pytest.approx((-0.1, -0.2, 0.2, 0, 0.5))
        assert pose == pytest.approx((11, 0.5, math.pi / 2))

    @pytest.mark.parametrize(("clear", "read"), [(False, 0.0), (True, math.inf)])
    def test_a_range_of_zero_is_clear_only_if_it_is_said_to_be(self, rig, clear, read):
        frames, message = Frames(without_tf, NodeSettings(zero_is_clear=clear).checked()), self.scan("base_link")
        message.ranges = [0.0, 2.0]
        assert list(frames.scan(rig.fix._replace(anchor=None), message)["scan"].ranges) == [read, 2]

    def test_a_lidar_that_leans_is_refused(self, rig):
        with pytest.raises(sk.SkittishError, match="20° from level"):
            rig.frames.scan(rig.fix, self.scan("tilted"))

    def test_sightings_on_the_map_jump_with_the_localiser(self, rig):
        rig.tree.add(edge(Message(), "map", "odom", matrix(10.5), 7.0))
        seen = stamped(Message(poses=[at(12, 2).pose]), "map", 6.0)
        assert rig.frames.opponents(rig.frames.fix(6.0, "map", None), seen)["opponents"] == pytest.approx(
            np.array([[12.5, 2]])
        )


class TestWithoutTf:
    @pytest.fixture
    def rig(self):
        sent, settings = [], NodeSettings(scan_frame="laser", scan_mount=(0.1, 0, 0)).checked()
        gate = Gate(sent.append)
        bridge = Bridge(sk.Driver(sk.Grid([[True]])), gate, without_tf, settings)
        gate.start(Task("navigate", [at(3.5, 1)]))  # the order must not matter
        assert bridge.drive(lambda: 9.9).fault == "no map has come yet"
        bridge.receive("map", grid_message(Message(), np.zeros((40, 40)), 0.1))
        assert "no pose has come yet" in bridge.drive(lambda: 9.95).fault
        bridge.receive("pose", stamped(Message(pose=at(1, 1)), "/map", 10))  # an Odometry
        assert bridge.drive(lambda: 10.0).command.forward > 0
        bridge.receive("pose", at(1, 1, time=10))
        return SimpleNamespace(bridge=bridge, sent=sent)

    @staticmethod
    def scan(frame, time):
        return stamped(Message(ranges=[1.0], angle_min=2, angle_increment=0.1, range_min=0, range_max=5), frame, time)

    def test_a_command_lasts_only_while_its_input_is_fresh(self, rig):
        rig.bridge.expire(10.49)
        assert rig.sent[-1] != STILL
        rig.bridge.expire(10.51)
        assert rig.sent[-1] == STILL

    @pytest.mark.parametrize(("done", "moves"), [(10.49, True), (10.51, False)])
    def test_a_command_that_comes_too_late_is_not_sent(self, rig, done, moves):
        report = rig.bridge.drive(iter((10.1, done, done)).__next__)
        assert (rig.sent[-1] != STILL, "overloaded" not in report.fault) == (moves, moves)

    def test_a_new_map_and_a_scan_do_not_jolt_the_base(self, rig):
        rig.bridge.receive("map", grid_message(Message(), np.zeros((50, 50)), 0.1))
        rig.bridge.receive("scan", self.scan("laser", 10.1))
        rig.bridge.drive(lambda: 10.1)
        assert rig.sent[-1][0] > rig.sent[-2][0] > 0

    @pytest.mark.parametrize(
        ("topic", "message", "complaint"),
        [
            ("pose", at(1, 1, time=10, frame="odom"), "from the frame 'odom' to 'map'"),
            ("pose", at(1, 1, time=9), "older than the timeout"),
            ("pose", at(1, 1, time=11), "in the future"),
            ("pose", at(math.nan, 1, time=10), "not finite"),
            ("pose", at(9, 1, time=10), "off the map"),
            ("opponents", stamped(Message(poses=[]), "camera", 10), "from the frame 'camera'"),
            ("scan", scan("lidar", 10), "from the frame 'lidar'"),
            ("map", grid_message(Message(), np.full((40, 40), -1), 0.1), "unmapped space"),
            ("map", grid_message(Message(), np.zeros((40, 40)), 0.0), "resolution"),
        ],
    )
    def test_what_cannot_be_trusted_stops_the_robot_and_says_why(self, rig, topic, message, complaint):
        rig.bridge.receive(topic, message)
        assert complaint in rig.bridge.drive(lambda: 10.1).fault
        assert rig.sent[-1] == STILL
