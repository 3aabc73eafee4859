"""Boredom on wheels, through the driver, in the simulator."""

import copy
import math
import pickle

import numpy as np
import pytest
from scipy import ndimage

import skittish as sk
from skittish.driving.mapping import Floor
from skittish.driving.routing.coverage import CELL, Coverage
from skittish.driving.routing.terrain import Terrain

CHASSIS = sk.Chassis(max_speed=1.0, max_acceleration=2.0)
PERIOD = 0.2  # s; half as many steps as usual
SHORT = sk.Lidar(beams=180, range=4)


def floor_of(*blocks, size=(12, 6), **frame):
    """Cells of 5 cm, with blocks given as (left, bottom, right, top) in metres."""
    walls = np.zeros((size[1] * 20, size[0] * 20), bool)
    for left, bottom, right, top in np.rint(np.reshape(blocks, (-1, 4)) * 20).astype(int):
        walls[bottom:top, left:right] = True
    return sk.Grid(walls[::-1], resolution=0.05, **frame)


def three_rooms(door=1.0):
    return floor_of((4, 0, 4.1, 4), (4, 4 + door, 4.1, 6), (8, 0, 8.1, 1), (8, 1 + door, 8.1, 6))


class Game:
    def __init__(self, grid, *starts, mapped=False, lidar=SHORT, movers=(), tracker=None, holonomic=False, **settings):
        chassis = CHASSIS._replace(holonomic=holonomic)
        rules = {"chassis": chassis, "lidar": lidar, "tracker": tracker, "period": PERIOD, "limit": 1000}
        self.world = sk.DriveSimulator(
            sk.DriveScenario(grid, starts[0], None, movers, teammates=starts[1:], **rules), 0
        )
        given = grid if mapped else grid.replace(np.full_like(grid.occupancy, -1))
        self.drivers = [sk.Driver(given, None, chassis, period=PERIOD, **settings) for _ in starts]
        self._places = ndimage.distance_transform_edt(np.pad(grid.free, 1))[1:-1, 1:-1] > 6

    def play(self, seconds, until=None):
        """[steps, robots] where each has been. It stops early once all are in the mode `until`."""
        trail = []
        for _ in range(round(seconds / PERIOD)):
            readings = [self.world.sense(robot) for robot in range(len(self.drivers))]
            self.commands = [driver.step(*read[:4]) for driver, read in zip(self.drivers, readings, strict=True)]
            assert self.world.step(*self.commands) is None
            trail.append(self.world.poses[:, :2] @ (1, 1j))
            if {command.mode for command in self.commands} == {until}:
                break
        return np.array(trail)

    @property
    def seen(self):
        return 1 - self.drivers[0].built_map.unknown[self._places].mean()


@pytest.mark.parametrize(("door", "view", "holonomic"), [(0.7, math.tau, False), (1.0, 2.0, False), (1.0, 1.6, True)])
def test_it_searches_an_unknown_floor_and_then_patrols_every_room(door, view, holonomic):
    game = Game(three_rooms(door), (6, 3), lidar=SHORT._replace(field_of_view=view), holonomic=holonomic)
    game.play(120, until="patrol")
    assert (game.commands[0].mode, game.seen) == ("patrol", pytest.approx(1, abs=0.005))
    rooms = set()
    while len(rooms) < 3 and game.world.time < 180:
        rooms.update(game.play(1).real.ravel() // 4)
    assert rooms == {0, 1, 2}


def test_it_gives_up_on_what_it_can_see_but_not_reach():
    game = Game(three_rooms(door=0.3), (6, 3))
    game.play(30, until="patrol")
    assert game.commands[0].mode == "patrol"


def test_it_leaves_a_door_in_which_someone_stands_and_searches_there_once_they_have_gone():
    visitor = sk.Actor("recorded", track=[(0, 4.05, 4.5), (30, 4.05, 4.5)])
    game = Game(three_rooms(), (5.5, 4.5, math.pi), movers=[visitor], tracker=sk.Tracker())
    assert game.play(30).real.max() > 8
    while game.seen < 0.99 and game.world.time < 100:
        game.play(2)
    assert game.seen >= 0.99


def test_it_comes_back_from_beyond_its_window():
    game = Game(floor_of(size=(45, 2)), (12, 1))
    game.play(90, until="patrol")
    assert game.seen == 1


def test_three_that_share_search_sooner_than_one():
    grid, starts, times = floor_of((0, 2, 13, 14), (15, 2, 28, 14), size=(28, 14)), [(14, 1), (13, 1), (15, 1)], []
    for robots in 1, 3:
        game = Game(grid, *starts[:robots])
        for one, other in zip(game.drivers, game.drivers[1:], strict=False):
            other.share(one)
        times.append(len(game.play(90, until="patrol")))
        assert game.seen > 0.99
    assert times[1] < times[0] / 2.5


def test_drivers_that_share_pass_each_other_with_no_sensor():
    game = Game(floor_of(size=(8, 3)), (1, 1.5, 0), (7, 1.5, math.pi), mapped=True, lidar=None)
    game.drivers[0].share(game.drivers[1])
    game.drivers[0].goal, game.drivers[1].goal = (7, 1.5), (1, 1.5)
    assert game.play(25, until="arrived")[-1] == pytest.approx([7 + 1.5j, 1 + 1.5j], abs=0.11)


def test_a_teammate_that_is_no_longer_stepped_is_still_in_the_way():
    parked, driver = (sk.Driver(floor_of(), goal) for goal in ((4, 3), (7, 3)))
    driver.share(parked)
    parked.step(0.0, (4, 3, 0))
    *_, command = (driver.step(60 + step / 10, (1, 3, 0)) for step in range(20))
    assert np.hypot(*(command.path - (4, 3)).T).min() > 0.4


@pytest.mark.parametrize("sight", [1, 10**9])
def test_any_sight_gives_a_patrol(sight):
    game = Game(three_rooms(), (6, 3), mapped=True, lidar=None, sight=sight)
    assert abs(game.play(6) - (6 + 3j)).max() > 1


def test_sharing_late_keeps_what_each_has_scanned():
    game = Game(three_rooms(), (2, 2), (10, 4))
    game.play(1)
    known = game.drivers[0].built_map.free | game.drivers[1].built_map.free
    game.drivers[0].share(game.drivers[1])
    assert all(driver.built_map.free[known].all() for driver in game.drivers)
    with pytest.raises(sk.SkittishError, match="only with another Driver"):
        game.drivers[0].share("everyone")


def test_with_no_lidar_it_patrols_as_closely_as_sight_says_though_the_map_keeps_changing():
    game, trails = Game(floor_of(size=(8, 6)), (1, 1), mapped=True, lidar=None, sight=6), []
    for cells in range(15):
        walls = np.pad(floor_of(size=(8, 6)).occupancy, cells, constant_values=100)
        game.drivers[0].grid = sk.Grid(walls, resolution=0.05, origin=(-cells / 20, -cells / 20, 0))
        trails.append(game.play(2))
    places = np.arange(0.5, 8) + 1j * np.arange(0.5, 6)[:, None]
    assert abs(places.ravel() - np.concatenate(trails)).min(axis=0).max() < 6 * 0.25 + CELL


def test_sight_stops_at_a_thin_wall_and_what_was_seen_stays_put_on_a_turned_map():
    floor = Floor(floor_of((4, 0, 4.05, 6)))
    terrain, coverage = Terrain(floor, CHASSIS), Coverage(floor, "steady", 0)
    terrain.refresh(terrain.whole)
    coverage.look(terrain, 3 + 3j, 2.0)
    seen = coverage.centres(np.flatnonzero(coverage.boredom.last_seen))
    assert seen.real.max() < 4
    assert len(seen) * CELL**2 == pytest.approx(4 * math.pi - (4 * math.pi / 3 - math.sqrt(3)), rel=0.1)
    floor.replace(floor_of(size=(20, 20), origin=(3.03, -8, 0.7)))
    coverage.follow(floor)
    assert np.array_equal(coverage.centres(np.flatnonzero(coverage.boredom.last_seen)), seen)


def test_a_copy_searches_the_same_way():
    game = Game(floor_of((3, 0, 3.1, 3), size=(6, 4)), (1, 1), patrol="chua")
    game.play(2)
    twins = copy.deepcopy(game.drivers[0]), pickle.loads(pickle.dumps(game.drivers[0]))
    for _ in range(80):
        reading = game.world.sense()
        game.play(PERIOD)
        assert all(twin.step(*reading[:4])[:3] == game.commands[0][:3] for twin in twins)
    assert game.commands[0].mode == "patrol"
