import cmath

import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

import skittish as sk
from skittish.driving.mapping import Floor
from skittish.driving.prediction.flow import FlowFields, detour, landmark_at, node_at, toward


def hall(door=None):
    """12 m square; with a `door`, a wall at x = 6 is open for 1.2 m above that height."""
    walls = np.zeros((120, 120), bool)
    if door is not None:
        walls[:, 58:62] = True
        walls[door * 10 : door * 10 + 12] = False
    return sk.Grid(walls[::-1], resolution=0.1)


def watch(grid, robot, mover, seconds, told=None, **settings):
    """What a driver believes after seeing `mover(now, its place, the robot's)` from the places `robot(now)`."""
    driver, at = sk.Driver(grid, (1, 11), sk.Chassis(max_speed=1), **settings), None
    for now in np.arange(0, seconds, 0.1):
        at, here = mover(now, at, robot(now)), robot(now)
        sighting = sk.Sighting((at.real, at.imag), **told or {})
        pose = here.real, here.imag, 0
        command = driver.step(now, pose, [sighting], odometry=pose)
    return command.movers[0]


def chaser(now, at, robot):
    return 10 + 6j if at is None else at + 0.07 * cmath.rect(1, cmath.phase(robot - at))


def crossing(now):
    return 3 + 3j + 1j * now


def test_following_the_flow_is_about_as_short_as_the_shortest_way():
    floor, start, end = Floor(hall(door=9)), 2 + 2j, 10 + 3j
    flow, at, gone = FlowFields(floor).around(0.0, floor, start), start, 0.0
    while abs(end - at) > 0.1 and gone < 40:
        at, gone = at + 0.1 * toward(detour(flow, node_at(flow, at), landmark_at(flow, end)), end - at), gone + 0.1
        assert floor.grid.free[floor.grid.to_cell((at.real, at.imag))[::-1]]
    tree = KDTree(np.argwhere(floor.grid.free[::-1])[:, ::-1] / 10)
    source, target = tree.query([(2, 2), (10, 3)])[1]
    assert gone == pytest.approx(dijkstra(tree.sparse_distance_matrix(tree, 0.23), indices=source)[target], rel=0.08)


def test_turning_to_follow_the_robot_shows_a_hunter():
    assert watch(hall(), crossing, chaser, 5).hostility > 0.9
    assert watch(hall(), crossing, chaser, 5, without="history").hostility < 0.1


def test_walking_straight_on_shows_a_passer_by_even_if_it_began_toward_the_robot():
    mover = watch(hall(), crossing, lambda now, *_: 10 + 6j - 0.7 * now * cmath.rect(1, 0.4), 5)
    assert mover.hostility < 0.05
    assert complex(*mover.velocity) == pytest.approx(-cmath.rect(0.7, 0.4), abs=0.01)
    straight_on = complex(*mover.at) + complex(*mover.velocity) * mover.times
    assert mover.forecast @ (1, 1j) == pytest.approx(straight_on, abs=0.05)
    assert (np.diff(mover.spread) > 0).all()


@pytest.mark.parametrize("hostile", [True, False])
def test_what_the_user_says_stands(hostile):
    told = {"radius": 0.5, "id": "forklift", "hostile": hostile}
    mover = watch(hall(), crossing, chaser, 4, told)
    assert (mover.radius, mover.id, mover.hostility) == (0.5, "forklift", hostile)


def test_a_told_velocity_counts_from_the_first_sighting():
    mover = watch(hall(), crossing, lambda *_: 9 + 6j, 0.1, {"velocity": (-1, 0)})
    assert mover.velocity == pytest.approx((-1, 0), abs=0.02)


def test_one_who_stands_is_expected_to_stay():
    mover = watch(hall(), crossing, lambda *_: 9 + 6j, 5)
    assert mover.forecast[-1] == pytest.approx((9, 6), abs=0.01)
    assert mover.spread[-1] < 0.4


def test_a_forecast_goes_through_the_door_and_not_the_wall():
    grid = hall(door=5)
    mover = watch(grid, lambda _: 1 + 1j, lambda now, *_: 1.5 + 7.8j + now * cmath.rect(1, -0.45), 3)
    assert mover.forecast[-1, 0] > 6.5
    assert all(grid.free[grid.to_cell(point)[::-1]] for point in mover.forecast)


def test_danger_rises_with_nearness_and_with_hostility():
    def danger(x, hostile):
        return sk.Driver(hall(), (1, 11)).step(0, (1, 6, 0), [sk.Sighting((x, 6), hostile=hostile)]).danger

    table = np.array([[danger(x, hostile) for x in (9, 4, 2)] for hostile in (False, None, True)])
    assert (np.diff(table, axis=0) > 0).all()
    assert (np.diff(table, axis=1) > 0).all()
    assert 0 <= table.min() < 0.01 < 0.8 < table.max() <= 1
