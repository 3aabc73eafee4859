import cmath
import copy
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skittish as sk
from skittish.driving.mapping import Floor
from skittish.driving.routing import NOBODY, Movers, make_router
from skittish.driving.routing.marching import Wave
from skittish.world.clearance import clearance
from skittish.world.raster import interpolate

CHASSIS = sk.Chassis(radius=0.2, margin=0.05)


def room(*blocks, size=(6, 6), unknown=(), **frame):
    """Cells of 5 cm, with blocks given as (left, bottom, right, top) in metres."""
    cells = np.zeros((round(size[1] * 20), round(size[0] * 20)), np.int8)
    for boxes, value in ((unknown, -1), (blocks, 1)):
        for left, bottom, right, top in np.rint(np.reshape(boxes, (-1, 4)) * 20).astype(int):
            cells[bottom:top, left:right] = value
    return sk.Grid(cells[::-1], resolution=0.05, **frame)


def heading_for(goal, floor, chassis=CHASSIS, **options):
    router = make_router(floor if isinstance(floor, Floor) else Floor(floor), chassis, **options)
    router.goal = goal
    return router


def settled(router, at, steps=1, movers=NOBODY, lidar_range=0.0, now=0.0):
    """The guidance after so many steps, and any more that it asks for."""
    for step in range(500):
        guidance = router.guide(now + step / 10, at, movers, lidar_range)
        if step + 1 >= steps and guidance.mode != "wait":
            break
    return guidance


def slide(router, at, metres=40, **options):
    """Where a point goes that follows the gradient, 5 cm a step."""
    trail = [at]
    for step in range(round(metres * 20)):
        guidance = settled(router, trail[-1], now=step / 10, **options)
        if guidance.target is None or (guidance.halts and abs(guidance.target - trail[-1]) < 0.15):
            break
        gradient = interpolate(guidance.cost_to_go, trail[-1])[1]
        trail.append(trail[-1] - 0.05 * gradient / abs(gradient))
    return np.array(trail)


def least_room(grid, points):
    raster = clearance(grid)
    return min(interpolate(raster, at)[0] for at in points)


def standing(at, seconds):
    return Movers(np.array([at]), np.array([0.25]), np.array([float(seconds)]))


@given(seed=st.integers(0, 1000), work=st.integers(1, 400))
@settings(max_examples=10)
def test_a_wave_in_slices_agrees_with_iterating_the_upwind_equation(seed, work):
    rng = np.random.default_rng(seed)
    tolls = np.where(rng.random((20, 25)) < 0.15, np.inf, rng.uniform(1, 3, (20, 25)))
    tolls[10, 10] = 1
    tolls = np.pad(tolls, 1, constant_values=np.inf).astype(np.float32)
    exact = np.full(tolls.shape, 1e6)
    for _ in range(100):
        exact[11, 11] = 0
        low, high = np.sort([np.minimum(np.roll(exact, 1, axis), np.roll(exact, -1, axis)) for axis in (0, 1)], axis=0)
        both = (low + high + np.sqrt((2 * tolls**2 - (high - low) ** 2).clip(0))) / 2
        exact = np.minimum(exact, np.where(high - low < tolls, both, low + tolls))
    wave = Wave(tolls, 1.0, np.array([11 * 27 + 11]), np.zeros(1))
    while wave.level < math.inf:
        wave.advance(work)
    assert np.minimum(wave.costs, 1e6) == pytest.approx(exact, rel=0.01)


def test_in_the_open_the_cost_is_the_distance_and_the_slope_points_at_the_goal():
    raster = settled(heading_for((10, 10), room(size=(20, 20))), 3 + 3j).cost_to_go
    for angle in np.linspace(0, math.tau, 50):
        cost, gradient = interpolate(raster, 10 + 10j + cmath.rect(7, angle))
        assert cost == pytest.approx(7, rel=0.02)
        assert abs(cmath.phase(gradient / cmath.rect(1, angle))) < math.radians(4.5)


def test_the_way_round_a_wall_is_as_long_as_geometry_says_and_keeps_its_distance():
    grid = room((2.9, 0, 3.1, 4))
    router = heading_for((5, 1), grid)
    trail = slide(router, 1 + 1j)
    assert abs(trail[-1] - (5 + 1j)) < 0.15
    for way in trail, router.path(1 + 1j):
        assert least_room(grid, way) > 0.35
        assert 2 * abs(2 + 3.2j) - 0.15 < abs(np.diff(way)).sum() < 2 * abs(2 + 3.8j)


@given(angle=st.floats(0, math.pi), shift=st.floats(0, 0.1), thickness=st.sampled_from([0.08, 2.0]))
@settings(max_examples=25)
def test_a_door_is_taken_if_it_is_wide_enough_and_never_if_not(angle, shift, thickness):
    turn, middle = cmath.rect(1, angle), 3 + 3j + shift
    local = ((np.arange(120) + 0.5 + 1j * (np.arange(120)[::-1, None] + 0.5)) / 20 - middle) / turn
    half_cell = (abs(turn.real) + abs(turn.imag)) / 40
    for width, mode in (0.6 + 2 * half_cell, "travel"), (0.44 - 2 * half_cell, "no-route"):
        grid = sk.Grid((abs(local.real) < thickness / 2) & (abs(local.imag) > width / 2), resolution=0.05)
        goal = middle + 2 * turn
        assert settled(heading_for((goal.real, goal.imag), grid), middle - 2 * turn).mode == mode


@pytest.mark.parametrize("x", [2.9, 2.95, 3.0])
def test_beside_a_thin_wall_the_slope_leads_back_to_the_same_side(x):
    raster = settled(heading_for((4, 1), room((x, 0, x + 0.05, 5))), 1 + 1j).cost_to_go
    assert np.isfinite(raster.values).all()
    for gap in 0.1, 0.15, 0.2:
        (near, slope), (far, other_slope) = (interpolate(raster, complex(at, 1)) for at in (x - gap, x + 0.05 + gap))
        assert near > far + 7
        assert slope.real > 0 > other_slope.real


@pytest.mark.parametrize("width", [0.3, 0.45, 0.5])
def test_it_leads_out_of_a_tight_dock_by_its_mouth(width):
    walls = (2, 2.95, 3.2, 3), (2, 3 + width, 3.2, 3.05 + width), (1.95, 2.95, 2, 3.05 + width)
    trail = slide(heading_for((1, 3.2), room(*walls)), complex(2.25, 3 + width / 2))
    assert trail.real.max() > 3.2
    assert abs(trail[-1] - (1 + 3.2j)) < 0.15


def test_a_moved_and_turned_map_gives_the_same_way():
    def moved(point):
        return 5 - 3j + point * cmath.rect(1, 1)

    wall, goal = (2.9, 0, 3.1, 4), moved(5 + 1j)
    turned = slide(heading_for((goal.real, goal.imag), room(wall, origin=(5, -3, 1))), moved(1 + 1j))
    assert turned == pytest.approx(moved(slide(heading_for((5, 1), room(wall)), 1 + 1j)), abs=1e-3)


def test_a_coarse_map_is_driven_at_the_scale_of_the_body(drawn):
    grid = drawn("...", "##.", "...")
    trail = slide(heading_for((0.5, 2.5), grid), 0.5 + 0.5j)
    assert abs(trail[-1] - (0.5 + 2.5j)) < 0.15
    assert least_room(grid, trail) > 0.3


def test_the_unknown_is_crossed_only_with_a_lidar():
    router = heading_for((5, 3), room(unknown=[(3, 0, 6, 6)]))
    modes = [settled(router, 1 + 3j, lidar_range=reach).mode for reach in (0, 8, 0)]
    assert modes == ["no-route", "travel", "no-route"]


def test_a_new_map_takes_effect_at_once_even_if_it_covers_the_goal():
    floor = Floor(room())
    router = heading_for((5, 3), floor)
    for grid, mode in (room(), "travel"), (room((4, 0, 6, 6)), "no-route"), (room(size=(4, 4)), "no-route"):
        floor.replace(grid)
        assert router.guide(0, 1 + 3j).mode == mode
    floor.replace(room(size=(9, 9), origin=(-1, -1, 0)))
    assert abs(slide(router, 1 + 3j)[-1] - (5 + 3j)) < 0.15


def scan_in(floor, box, evidence):
    left, bottom, right, top = (round(side * 20) for side in box)
    floor.evidence[bottom:top, left:right] = evidence
    floor.refresh(bottom, top, left, right)


def test_it_follows_what_scans_shut_and_open():
    floor = Floor(room((2.9, 1, 3.1, 5)))
    router = heading_for((5, 1), floor)
    settled(router, 1 + 1j)
    scan_in(floor, (2.9, 0, 3.1, 1), 1)
    settled(router, 1 + 1j)
    assert router.path(1 + 1j).imag.max() > 5
    scan_in(floor, (2.9, 0, 3.1, 1), -1)
    settled(router, 1 + 1j, steps=10)
    assert router.path(1 + 1j).imag.max() < 1.1


def test_it_goes_round_someone_who_stands_in_a_door_and_remembers_them_out_of_sight():
    router, door = heading_for((5, 1), room((2.9, 1, 3.1, 5))), 3 + 0.5j

    def goes_round(movers, now):
        assert settled(router, 1 + 1j, 10, movers, now=now).mode == "travel"
        return router.path(1 + 1j).imag.max() > 5

    router.goal = 5, 2
    assert not goes_round(standing(door, 0.5), 0)
    assert goes_round(standing(door, 2), 1)
    assert goes_round(NOBODY, 10)
    assert not goes_round(NOBODY, 60)
    assert goes_round(standing(door, 2), 61)
    assert not goes_round(standing(door + 0.1, 0), 62)


def test_on_a_map_larger_than_its_window_it_turns_back_once_from_a_way_that_is_shut():
    floor = Floor(room((2, 2, 88, 16), size=(90, 18)))
    router = heading_for((80, 1), floor)
    guidance = settled(router, 25 + 1j)
    assert interpolate(guidance.cost_to_go, 25 + 1j)[0] == pytest.approx(55, rel=0.01)
    assert interpolate(guidance.cost_to_go, 10.5 + 1j)[0] == pytest.approx(69.5, rel=0.01)
    assert abs(np.diff(router.path(25 + 1j))).sum() == pytest.approx(55, rel=0.01)
    scan_in(floor, (30, 0, 30.1, 2), 1)
    trail = slide(router, 25 + 1j, metres=170)
    assert abs(trail[-1] - (80 + 1j)) < 0.15
    assert np.count_nonzero(np.diff(np.diff(trail.real) > 0)[:400]) == 1
    assert abs(np.diff(trail)).sum() < (24 + 16 + 88 + 16 + 9) * 1.02


def test_a_copy_that_is_made_during_a_flood_goes_the_same_way():
    router = heading_for((85, 1), room(size=(90, 18)))
    assert router.guide(0, 1 + 1j).mode == "wait"
    twins = router, copy.deepcopy(router), pickle.loads(pickle.dumps(router))
    first, *others = (slide(twin, 1 + 1j, 4, movers=standing(3 + 1j, 5), lidar_range=5) for twin in twins)
    assert all(np.array_equal(first, other) for other in others)


@pytest.mark.parametrize(
    ("goal", "complaint"),
    [((7, 1), "off the map"), ((0.1, 1), "of a wall"), ((3.15, 3.15), "of a wall"), ((math.nan, 1), "goal")],
)
def test_a_bad_goal_is_named_and_the_last_one_kept(goal, complaint):
    router = heading_for((3.17, 3.17), room((2, 2, 3, 3)))
    with pytest.raises(sk.SkittishError, match=complaint):
        router.goal = goal
    assert router.goal == (3.17, 3.17)
