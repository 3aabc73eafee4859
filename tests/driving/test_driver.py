import copy
import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import skittish as sk
from skittish.driving.settings import DriveSettings, Tuning
from skittish.errors import SkittishWarning

PERIOD = 0.1


def room(*blocks, side=6.0, **frame):
    """A square of 5 cm cells, with blocks given as (left, bottom, right, top) in metres."""
    walls = np.zeros((round(side * 20),) * 2, bool)
    for left, bottom, right, top in np.rint(np.array(blocks).reshape(-1, 4) * 20).astype(int):
        walls[bottom:top, left:right] = True
    return sk.Grid(walls[::-1], resolution=0.05, **frame)


def clearances(grid, points):
    """From each point to the nearest blocked square or edge of an unturned map, by brute force."""
    rows, columns = np.nonzero(np.pad(~grid.free, 1, constant_values=True)[::-1])
    centres = (np.column_stack((columns, rows)) - 0.5) * grid.resolution
    return np.array([np.hypot(*(np.abs(centres - at) - grid.resolution / 2).clip(0).T).min() for at in points])


def drive(driver, pose, seconds=60, sense=lambda pose: {}, lag=0):
    """Poses and commands until the base is at rest on the goal. It obeys `lag` steps late, and is integrated apart."""
    poses, commands, queue = [np.array(pose, float)], [], [(0, 0, 0)] * lag
    for step in range(round(seconds / PERIOD)):
        commands.append(command := driver.step(step * PERIOD, **{"pose": poses[-1]} | sense(poses[-1])))
        queue.append(command[:3])
        if command.mode == "arrived" and not np.any(queue):
            break
        (x, y, heading), (forward, left, turn) = poses[-1], queue.pop(0)
        headings = heading + turn * PERIOD * np.linspace(0.05, 0.95, 10)
        shift = (complex(forward, left) * np.exp(1j * headings)).mean() * PERIOD
        poses.append(np.array([x + shift.real, y + shift.imag, heading + turn * PERIOD]))
    return np.array(poses), commands


def turned(commands):
    return sum(abs(command.turn) for command in commands) * PERIOD


def lidar(grid, pose, mount=(0.0, 0.0, 0.0), beams=180):
    x, y, heading = pose
    origin = complex(x, y) + complex(*mount[:2]) * np.exp(1j * heading)
    distances = np.arange(0.01, 5, 0.01)
    points = origin + np.exp(1j * (heading + mount[2] + np.arange(beams) * math.tau / beams))[:, None] * distances
    rows, columns = (
        (part / grid.resolution + 1).astype(int).clip(0, grid.width + 1) for part in (points.imag, points.real)
    )
    hits = np.pad(~grid.free, 1, constant_values=True)[::-1][rows, columns]
    ranges = np.where(hits.any(axis=1), distances[hits.argmax(axis=1)], np.inf)
    return sk.Scan(ranges, 0.0, math.tau / beams, range_max=5.0, mount=mount)


@settings(max_examples=20, phases=[Phase.generate])
@given(
    kind=st.sampled_from(["scatter", "rooms", "maze", "warehouse"]),
    seed=st.integers(0, 1000),
    chassis=st.builds(
        sk.Chassis,
        radius=st.floats(0.1, 0.3),
        max_speed=st.floats(0.5, 2),
        max_acceleration=st.floats(0.3, 3),
        max_turn_rate=st.floats(0.7, 3),
        max_turn_acceleration=st.floats(1, 8),
        margin=st.just(0.05),
        holonomic=st.booleans(),
        max_reverse_speed=st.sampled_from([0, 0.3]),
    ),
)
def test_it_arrives_within_its_limits_and_clear_of_walls(kind, seed, chassis):
    grid = sk.generate_map(kind, 12, seed=seed).replace(resolution=1.2)
    rng = np.random.default_rng(seed)
    start, goal = (grid.to_world(cell[::-1]) for cell in rng.choice(np.argwhere(grid.free), 2))
    driver = sk.Driver(grid, goal, chassis)
    poses, commands = drive(driver, (*start, rng.uniform(-3, 3)), seconds=200)

    assert commands[-1].mode == "arrived"
    assert math.dist(poses[-1, :2], goal) <= 0.1
    assert clearances(grid, poses[:, :2]).min() >= chassis.radius
    assert clearances(grid, commands[0].path).min(initial=9) >= chassis.radius
    velocities = np.array([(0, 0, 0)] + [command[:3] for command in commands])
    changes, slack = np.diff(velocities, axis=0) / PERIOD, 1 + 1e-9
    assert np.hypot(*velocities[:, :2].T).max() <= chassis.max_speed * slack
    assert np.hypot(*changes[:, :2].T).max() <= chassis.max_acceleration * slack
    assert np.abs(velocities[:, 2]).max() <= chassis.max_turn_rate * slack
    assert np.abs(changes[:, 2]).max() <= chassis.max_turn_acceleration * slack
    assert not velocities[:, 2 if chassis.holonomic else 1].any()


def test_a_moved_and_turned_map_gives_the_same_drive():
    wall, cos, sin = (2.9, 0, 3.1, 4), math.cos(1), math.sin(1)

    def moved(x, y):
        return 5 + x * cos - y * sin, -3 + x * sin + y * cos

    plain, _ = drive(sk.Driver(room(wall), (5.03, 1.03), navigator="shortest"), (1.03, 1.03, 0))
    driver = sk.Driver(room(wall, origin=(5, -3, 1)), moved(5.03, 1.03), navigator="shortest")
    other, commands = drive(driver, (*moved(1.03, 1.03), 1))
    assert other[:, :2] == pytest.approx(np.column_stack(moved(*plain[:, :2].T)), abs=0.02)
    assert commands[0].path[-1] == pytest.approx(moved(5.03, 1.03))


@pytest.mark.parametrize("offset", [0, 0.05, 0.1, 0.15])
@pytest.mark.parametrize("holonomic", [False, True])
def test_it_takes_a_door_that_is_20_cm_wider_than_it_wherever_that_lies(offset, holonomic):
    grid = room((2.9, 0, 3.1, 3 + offset), (2.9, 3.6 + offset, 3.1, 6))
    poses, commands = drive(sk.Driver(grid, (5, 1), sk.Chassis(holonomic=holonomic)), (2, 1, 0), seconds=25)
    assert commands[-1].mode == "arrived"
    assert clearances(grid, poses[:, :2]).min() >= 0.2


@pytest.mark.parametrize("lag", [0, 3, 5])
def test_a_base_that_obeys_late_does_not_weave(lag):
    grid = room((0, 1, 5, 5), (0, 5, 4, 6))
    poses, commands = drive(sk.Driver(grid, (4.5, 5.5), sk.Chassis(max_speed=1)), (0.5, 0.5, 0), 20, lag=lag)
    assert commands[-1].mode == "arrived"
    assert turned(commands) < 4.5
    assert clearances(grid, poses[:, :2]).min() >= 0.2


@pytest.mark.parametrize("width", [0.3, 0.35, 0.4])
@pytest.mark.parametrize("heading", [0, math.pi])
def test_it_leaves_a_bay_that_the_map_says_is_too_tight(width, heading):
    grid = room((0, 0, 1.5, 3), (0, 3 + width, 1.5, 6))
    assert drive(sk.Driver(grid, (4, 4)), (0.6, 3 + width / 2, heading), 25)[1][-1].mode == "arrived"


@pytest.mark.parametrize("width", [0.45, 0.5, 0.55])
@pytest.mark.parametrize("heading", [0, 3, math.pi])
def test_it_leaves_a_bay_that_it_only_just_fits_without_touching(width, heading):
    grid = room((0, 0, 1.5, 3), (0, 3 + width, 1.5, 6))
    poses, commands = drive(sk.Driver(grid, (4, 4)), (0.6, 3 + width / 2, heading), 25)
    assert commands[-1].mode == "arrived"
    assert clearances(grid, poses[:80, :2]).min() >= 0.2 - 1e-4


@pytest.mark.parametrize("seed", range(3))
def test_it_keeps_to_one_side_of_a_pillar_when_its_pose_jitters(seed):
    rng, grid = np.random.default_rng(seed), room((3, 2.5, 3.5, 3.5))
    poses, commands = drive(
        sk.Driver(grid, (5.5, 3)), (0.5, 3, 0), 15, lambda pose: {"pose": pose + rng.normal(0, (0.06, 0.06, 0.02))}
    )
    assert "arrived" in [command.mode for command in commands]
    aside = poses[poses[:, 0] < 3, 1] - 3
    assert min(aside.max(), -aside.min()) < 0.05
    assert clearances(grid, poses[:, :2]).min() >= 0.2


@pytest.mark.parametrize("holonomic", [False, True])
def test_it_ends_on_the_heading_of_its_goal(holonomic):
    poses, commands = drive(sk.Driver(room(), (3, 3, -2.5), sk.Chassis(holonomic=holonomic)), (1, 1, 0))
    assert commands[-1].mode == "arrived"
    assert (*poses[-1, :2], math.remainder(poses[-1, 2], math.tau)) == pytest.approx((3, 3, -2.5), abs=0.1)


@pytest.mark.parametrize("reverse", [0, 0.4])
def test_it_backs_away_only_if_it_may(reverse):
    grid = room((0, 0, 6, 2.6), (2, 3.4, 6, 6))
    walker = ([(6 - 0.05 * step, 3)] for step in range(999))
    driver = sk.Driver(grid, (5.5, 3), sk.Chassis(max_turn_rate=0.5, max_reverse_speed=reverse))
    _, commands = drive(driver, (2.6, 3, 0), 8, lambda _: {"opponents": next(walker)})
    assert min(command.forward for command in commands) == pytest.approx(-reverse)


def test_with_a_hunter_on_its_heels_it_does_not_slow_for_the_goal():
    chaser, chassis = Chaser((0.4, 3), speed=1), sk.Chassis(max_speed=1, max_acceleration=10)
    poses, _ = drive(
        sk.Driver(room(), (5, 3), chassis),
        (1.1, 3, 0),
        4,
        lambda pose: {"opponents": [sk.Sighting(chaser(pose)["opponents"][0], hostile=True)]},
    )
    assert poses[:, 0].max() > 4.95
    assert min(chaser.gaps) > 0.2 + 0.25


def test_a_new_map_takes_effect_even_if_it_covers_the_goal():
    driver = sk.Driver(room(), (5, 3))
    assert driver.step(0, (1, 3, 0), [(1, 5)]).mode == "travel"
    driver.grid = room((4, 0, 6, 6))
    command = driver.step(0.1, (1, 3, 0), [(1, 5)])
    assert (command.mode, command.movers[0].id) == ("no-route", 0)


def test_no_mover_is_ignored_for_being_one_of_many():
    bystanders = [(x, y) for x in np.arange(0.5, 11.6, 0.5) for y in (0.5, 1, 11, 11.5)]
    chaser = Chaser((10, 6), speed=0.4)
    driver = sk.Driver(room(side=12), (11, 6))
    _, commands = drive(driver, (1, 6, 0), sense=lambda pose: {"opponents": bystanders + chaser(pose)["opponents"]})
    assert (commands[-1].mode, len(commands[-1].movers)) == ("arrived", 93)
    assert min(chaser.gaps) > 0.2 + 0.25


@pytest.mark.parametrize("radius", [0.05, 0.95, 1.1])
def test_a_base_of_any_size_takes_such_a_door(radius):
    grid = room((5, 0, 5.5, 4), (5, 4.2 + 2 * radius, 5.5, 9), side=9)
    poses, commands = drive(sk.Driver(grid, (7.5, 2), sk.Chassis(radius=radius)), (2, 3, 0))
    assert commands[-1].mode == "arrived"
    assert clearances(grid, poses[::3, :2]).min() >= radius


def test_a_gap_that_is_too_narrow_is_not_tried():
    grid = room((2.95, 0, 3, 3), (2.95, 3.35, 3, 6))
    _, commands = drive(sk.Driver(grid, (5, 3.2), navigator="shortest"), (1, 3.2, 0), seconds=1)
    assert {(*command[:3], command.mode) for command in commands} == {(0, 0, 0, "no-route")}


def test_it_leaves_a_wall_that_it_starts_against():
    _, commands = drive(sk.Driver(room(), (4, 4), navigator="shortest"), (0.15, 1, math.pi))
    assert commands[-1].mode == "arrived"


def test_it_passes_an_opponent_that_stands_still():
    driver = sk.Driver(room(), (5.5, 3), opponent_radius=0.6)
    poses, commands = drive(driver, (0.5, 3, 0), sense=lambda _: {"opponents": [(3, 3), (99, 99)]})
    assert commands[-1].mode == "arrived"
    assert np.hypot(*(poses[:, :2] - (3, 3)).T).min() > 0.6 + 0.2


class Chaser:
    """Goes straight at the robot, and turns in no time. Call it as `drive`'s `sense`."""

    def __init__(self, at, speed=0.5, noise=0.0):
        self.at, self.speed, self.noise, self.gaps = np.array(at, float), speed, noise, []
        self.rng = np.random.default_rng(0)

    def __call__(self, pose):
        self.gaps.append(math.dist(pose[:2], self.at))
        self.at += (pose[:2] - self.at) / self.gaps[-1] * self.speed * PERIOD
        return {"opponents": [self.at + self.rng.normal(0, self.noise, 2)]}


@pytest.mark.parametrize(
    ("options", "noise"),
    [({}, 0), ({}, 0.05), ({"cell_size": 0.5}, 0), ({"chassis": sk.Chassis(holonomic=True)}, 0), ({"seed": 1}, 0)],
)
def test_it_gets_past_an_equally_fast_chaser_that_meets_it_head_on(options, noise):
    grid, chaser = room(side=12), Chaser((10, 6), noise=noise)
    poses, commands = drive(sk.Driver(grid, (11, 6), **options), (1, 6, 0), 120, chaser)
    arrival = np.flatnonzero(np.hypot(*(poses[:, :2] - (11, 6)).T) < 0.2)[0]
    assert min(chaser.gaps[:arrival]) > 0.2 + 0.25
    assert clearances(grid, poses[:, :2]).min() >= 0.2
    assert "evade" in {command.mode for command in commands}
    assert commands[0].danger < 0.1 < 0.5 < commands[arrival].danger


def test_with_no_goal_it_patrols_and_keeps_away_from_a_chaser():
    chaser = Chaser((15, 15), speed=0.4)
    _, commands = drive(sk.Driver(room(side=16)), (5, 5, 0), seconds=70, sense=chaser)
    assert commands[0].mode == "patrol"
    assert min(chaser.gaps) > 0.2 + 0.25


def test_it_freezes_before_someone_who_fills_the_corridor():
    driver = sk.Driver(room((0, 0, 6, 2.6), (0, 3.4, 6, 6)), (5.5, 3))
    poses, commands = drive(driver, (1, 3, 0), 8, lambda _: {"opponents": [(3, 3)]})
    assert "freeze" in {command.mode for command in commands}
    assert poses[:, 0].max() < 3 - 0.25 - 0.2


def test_it_keeps_out_of_the_way_of_a_walker_in_a_doorway():
    walker, gaps = np.array([6.0, 3.0]), []

    def walk(pose):
        walker[0] -= 0.5 * PERIOD
        gaps.append(math.dist(pose[:2], walker))
        return {"opponents": [walker]}

    driver = sk.Driver(room((2.5, 0, 3.5, 2.5), (2.5, 3.5, 3.5, 6)), (5.5, 3))
    assert drive(driver, (0.5, 3, 0), sense=walk)[1][-1].mode == "arrived"
    assert min(gaps) > 0.2 + 0.25


@pytest.mark.parametrize("cell_size", [None, 0.5])
def test_among_opponents_it_goes_round_what_the_lidar_shows_to_a_goal_beside_a_wall(cell_size):
    truth, driver = room((2.5, 1, 3, 4.5)), sk.Driver(room(), (5.75, 3), cell_size=cell_size)
    poses, commands = drive(driver, (1, 3, 0), sense=lambda at: {"scan": lidar(truth, at), "opponents": [(0.3, 5.7)]})
    assert commands[-1].mode == "arrived"
    assert clearances(truth, poses[:, :2]).min() >= 0.2


def test_among_opponents_a_sealed_goal_is_named():
    command = sk.Driver(room((2.9, 0, 3.1, 6)), (5, 3)).step(0, (1, 3, 0), [(5, 5)])
    assert (*command[:3], command.mode) == (0, 0, 0, "no-route")


def test_one_seed_gives_one_drive_and_so_does_a_copy():
    drivers = [sk.Driver(room(), (5, 3), seed=seed) for seed in (0, 0, 1)]
    drivers.append(copy.deepcopy(drivers[0]))
    first, again, other, copied = (drive(driver, (1, 3, 0), 3, Chaser((4, 3)))[0] for driver in drivers)
    assert np.array_equal(first, again)
    assert np.array_equal(first, copied)
    assert not np.array_equal(first, other)


def test_no_kernel_is_compiled_or_loaded_in_a_step():
    """In a process of its own, as any earlier test would have loaded them."""
    program = """
import gc, numba, skittish as sk
from dataclasses import replace
from skittish.driving.planning.warm_up import warm_up
def kernels():
    return [each for each in gc.get_objects() if isinstance(each, numba.core.dispatcher.Dispatcher)]
def loaded():
    return {(kernel.__name__, str(signature)) for kernel in kernels() for signature in kernel.signatures}
driver = sk.Driver(sk.Grid([[True]]))  # as the ROS node begins
ours = [kernel for kernel in kernels() if ".driving." in kernel.__module__ and "nogil" in kernel.targetoptions]
print([kernel.__name__ for kernel in ours if not kernel.signatures])
lobby = replace(sk.example("lobby"), tracker=sk.Tracker(), chassis=driver.chassis)
world = sk.DriveSimulator(lobby)
world.step((0, 0, 0))
before = loaded()
warm_up()  # it must need the very signatures that a driver does
driver.grid, driver.goal = lobby.grid, lobby.goal
for step in range(120):
    now, (x, y, heading), opponents, scan = world.sense()[:4]
    if step == 60:
        driver.goal, driver.grid = None, sk.Grid.unmapped(400, 400).replace(resolution=0.07)
    command = driver.step(now, (x + 0.3 * (step == 30), y, heading), opponents, scan, pose_time=now - 0.01)
    list(command.movers)
    if world.step(command):
        world.reset()
print(sorted(name for name, _ in loaded() - before))
"""
    unused, late = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert (unused, late) == ("['_find_blocked']", "[]")  # that one is a grid navigator's, which loads it when built


def test_a_deadline_or_budget_of_nothing_still_drives():
    for settings_ in ({"deadline": 0}, {"budget": 0}, {"budget": lambda danger: 0}, {"without": "lookahead"}):
        command = sk.Driver(room(), (5, 3), **settings_).step(0, (1, 3, 0), [(2, 3)])
        assert (command.mode, command.forward) == ("travel", pytest.approx(0.1))


def test_a_part_that_only_a_navigator_in_cells_has_is_ignored_with_a_warning():
    with pytest.warns(SkittishWarning, match="ignores it"):
        sk.Driver(room(), without="shield")


@settings(max_examples=15, phases=[Phase.generate])
@given(seed=st.integers(0, 1000))
def test_wild_sightings_never_drive_it_into_a_wall(seed):
    rng, grid = np.random.default_rng(seed), room((2, 2, 4, 4))
    driver = sk.Driver(grid, (5, 5), sk.Chassis(max_speed=1.5, holonomic=seed % 2 == 1), budget=0)
    poses, commands = drive(driver, (1, 1, 0), 8, lambda _: {"opponents": rng.uniform(-1, 7, (rng.integers(12), 2))})
    assert np.isfinite([command[:3] for command in commands]).all()
    assert clearances(grid, poses[:, :2]).min() >= 0.2


@pytest.mark.parametrize("mount", [(0, 0, 0), (0.15, -0.05, math.pi / 2)])
def test_it_goes_round_what_only_the_lidar_shows(mount):
    truth = room((2.5, 1, 3, 4.5))
    driver = sk.Driver(room(), (5, 3), navigator="shortest")
    poses, commands = drive(driver, (1, 3, 0), sense=lambda pose: {"scan": lidar(truth, pose, mount)})
    assert commands[-1].mode == "arrived"
    assert clearances(truth, poses[:, :2]).min() >= 0.2


def test_beams_that_say_nothing_change_nothing():
    scan = sk.Scan([math.nan, 0, -math.inf, 0.05, math.inf, 7] * 60, 0, math.tau / 360, range_max=5, range_min=0.1)
    with_scan, without = (
        sk.Driver(room(), (5, 3), navigator="shortest").step(0, (1, 3, 0), (), s) for s in (scan, None)
    )
    assert with_scan.forward == without.forward > 0
    assert np.array_equal(with_scan.path, without.path)


@pytest.mark.parametrize(
    ("fault", "mode"),
    [
        ({"pose": (math.nan, 3, 0)}, "invalid"),
        ({"pose": (1, 3, math.inf)}, "invalid"),
        ({"opponents": [(4, math.nan)]}, "invalid"),
        ({"opponents": [sk.Sighting((4, 3), velocity=(math.nan, 0))]}, "invalid"),
        ({"odometry": (math.inf, 0, 0)}, "invalid"),
        ({"now": math.nan}, "invalid"),
        ({"scan": sk.Scan([1.0], math.nan, 0.1, 5.0)}, "invalid"),
        ({"pose_time": 0.4}, "stale"),
        ({"sensor_time": 0.4}, "stale"),
        ({"pose_time": 1e9}, "stale"),
        ({"now": 0.5}, "stale"),
        ({"now": 5.0}, "stale"),
        ({"pose": (-1, 3, 0)}, "lost"),
        ({"pose": (1e300, 3, 0)}, "lost"),
        ({"pose": (3, 5.5, 0)}, "lost"),
    ],
)
def test_bad_input_stops_the_base_until_it_has_come_to_rest(fault, mode):
    driver = sk.Driver(room((2, 5, 4, 6)), (5, 3), navigator="shortest")
    assert [driver.step(step * PERIOD, (1, 3, 0)) for step in range(10)][-1].forward > 0.45
    stop = driver.step(**{"now": 1.0, "pose": (1, 3, 0)} | fault)
    assert (*stop[:3], stop.mode, len(stop.path)) == (0, 0, 0, mode, 0)
    then = 1.0 if mode == "invalid" else fault.get("now", 1.0)
    speeds = [driver.step(then + step * PERIOD, (1, 3, 0)).forward for step in range(1, 8)]
    assert speeds[:3] == [0, 0, 0]
    assert next(filter(None, speeds)) <= 0.1 + 1e-9


def test_an_old_pose_is_carried_forward():
    grid, history = room((2.9, 0, 3.1, 4)), []
    driver = sk.Driver(grid, (5, 1), sk.Chassis(max_speed=1.0), navigator="shortest")

    class Delayed:
        def step(self, now, pose):
            history.append((now, pose))
            then, old = history[max(len(history) - 3, 0)]
            return driver.step(now, old, pose_time=then)

    poses, commands = drive(Delayed(), (1, 1, 0))
    assert commands[-1].mode == "arrived"
    assert clearances(grid, poses[:, :2]).min() >= 0.2


def test_the_default_navigator_drives_and_takes_a_new_goal():
    driver = sk.Driver(room((2.9, 0, 3.1, 4)))
    driver.goal = 5, 1
    assert drive(driver, (1, 1, 0))[1][-1].mode == "arrived"


@pytest.mark.parametrize(
    ("build", "complaint"),
    [
        (lambda: sk.Driver(room(), (7, 1)), "off the map"),
        (lambda: sk.Driver(room(), (0.1, 1)), "of a wall"),
        (lambda: sk.Driver(room(), (math.nan, 1)), "goal"),
        (lambda: sk.Driver("office.yaml"), "needs a Grid"),
        (lambda: sk.Driver(room(), chassis=sk.Chassis(max_speed=0)), "max_speed"),
        (lambda: sk.Driver(room(), (1, 2, 3, 4)), "heading"),
        (lambda: sk.Driver(room(), without="dangre"), "did you mean 'danger'"),
        (lambda: sk.Driver(room()).step(0, (1, 1, 0), np.ones((2001, 2))), "over the limit"),
        (lambda: sk.Driver(room()).step(0, (1, 1, 0), [sk.Sighting((2, 2), radius=-1)]), "radius"),
        (lambda: sk.Driver(room()).step(0, (1, 1, 0), [sk.Sighting((2, 2), velocity=3)]), "velocity"),
        (lambda: sk.Driver(room()).step(0, (1, 1, 0), [sk.Sighting((2, 2), hostile="yes")]), "hostile"),
        (lambda: sk.Driver(room()).step(0, (1, 1, 0), [sk.Sighting((2, 2), id=7)] * 2), "same id"),
        (lambda: sk.Driver(room(), tuning=Tuning(drives=DriveSettings(doubling=0))), "drives.doubling .* above 0"),
        (lambda: sk.Driver(room(), tuning=Tuning(passers=DriveSettings())), "passers must be a PasserCosts"),
        (lambda: sk.Driver(room(), period=1, timeout=1), "timeout"),
        (lambda: sk.Driver(room()).step(0, (1, 1)), "heading"),
        (lambda: sk.Driver(room()).step(0, (1, 1, 0), [(1, 2, 3), (4, 5, 6)]), "opponents"),
        (lambda: sk.Driver(room()).step(0, (1, 1, 0), scan=[1.0]), "must be a Scan"),
    ],
)
def test_mistakes_are_named(build, complaint):
    with pytest.raises(sk.SkittishError, match=complaint):
        build()
