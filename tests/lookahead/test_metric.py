import cmath
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import label

import skittish as sk
from skittish.lookahead.metric.habits import HABITS
from skittish.lookahead.metric.tracks import TRACK, learn, match
from skittish.lookahead.metric.vectors import nearest_pass
from skittish.lookahead.metric.ways import lead_to, new_ways, renew, slide

CHASES, LEADS, CUTS_OFF, GUARDS, AIMLESS = range(len(HABITS))
SPEED, PERIOD = 4.0, 0.1  # the robot's, in cells a second


def ways_of(walls):
    grid = sk.Grid(walls)
    return new_ways(grid.exits.copy(), grid.width, 4.0)


def detours(walls, goal):
    ways = ways_of(walls)
    lead_to(ways, complex(*goal))
    return ways.to_goal.reshape(walls.shape)


def watch(ways, sightings, robot=lambda time: (50 + 50j, 0j)):
    """Yields the tracks of each sighting's places, in their order."""
    tracks = np.zeros(0, TRACK)
    for step, places in enumerate(sightings):
        places, now = np.array(places, complex), step * PERIOD
        tracks, owners = match(tracks, now, places, 4.0)
        learn(ways, tracks, owners, now, places, places.round(), *robot(now), SPEED)
        yield tracks[owners]


def test_there_is_no_detour_in_the_open():
    assert detours(np.zeros((30, 40), bool), (7, 11)).max() < 1e-4


def test_the_way_round_a_wall_is_as_long_as_a_taut_string():
    walls = np.zeros((60, 60), bool)
    walls[:40, 30] = True
    goal, rng = 10 + 10j, np.random.default_rng(0)
    field = detours(walls, (10, 10))
    for x, y in rng.integers((35, 0), (60, 38), (50, 2)).tolist():
        string = abs(29 + 40j - goal) + 2 + abs(complex(x, y) - (31 + 40j))
        assert abs(complex(x, y) - goal) + field[y, x] == pytest.approx(string, rel=0.03)


@pytest.mark.parametrize("kind", ["scatter", "rooms", "maze", "warehouse"])
def test_ways_lie_between_straight_lines_and_four_neighbour_routes(kind):
    grid = sk.generate_map(kind, 40, seed=1)
    y, x = np.argwhere(grid.free)[100].tolist()
    field, (regions, _) = detours(~grid.free, (x, y)), label(grid.free)
    assert np.array_equal(np.isfinite(field), regions == regions[y, x])
    rows, columns = np.indices(field.shape)
    lengths = (field + np.hypot(columns - x, rows - y))[np.isfinite(field)]
    assert (lengths <= sk.distance_field(sk.Grid(~grid.free, neighbours=4), (x, y))[np.isfinite(field)] + 0.5).all()
    assert (lengths + 0.5 >= 0.9 * sk.distance_field(grid, (x, y))[np.isfinite(field)]).all()


@settings(max_examples=50)
@given(seed=st.integers(0, 99), steps=st.lists(st.complex_numbers(max_magnitude=6), max_size=30))
def test_a_body_never_slides_into_a_wall_or_through_one(seed, steps):
    walls = np.random.default_rng(seed).random((12, 12)) < 0.3
    walls[5:7, 5] = False
    ways, at, (regions, _) = ways_of(walls), 5 + 5j, label(~walls)
    for step in steps:
        at = slide(ways, at, step)
        for x in (math.floor(at.real + 1e-9), math.ceil(at.real - 1e-9)):
            assert min(x, at.imag) >= 0
            assert regions[round(at.imag), x] == regions[5, 5]


def test_a_pass_is_measured_between_its_ends():
    assert nearest_pass(-3 + 1j, 5 + 1j) == pytest.approx(1)
    assert nearest_pass(3 + 4j, 6 + 8j) == pytest.approx(5)


def test_gaps_follow_a_wall_that_goes_up_on_a_map_larger_than_a_hubs_window():
    walls = np.zeros((300, 300), bool)
    ways, robot = ways_of(walls), lambda _: (280 + 150j, 0j)
    assert next(watch(ways, [[260 + 150j, 10 + 150j]], robot))["gap"] == pytest.approx([20, 270])
    walls[140:161, 270] = True
    ways.exits[:] = sk.Grid(walls).exits
    renew(ways, changed=True)
    assert next(watch(ways, [[260 + 150j]], robot))["gap"] == pytest.approx([2 * math.hypot(9, 11) + 2], rel=0.05)


@pytest.mark.parametrize("noise", [0.0, 0.3])
def test_opponents_that_cross_keep_their_tracks_in_any_order(noise):
    rng, velocities = np.random.default_rng(0), np.array([6, -2j])
    orders = [rng.permutation(2) for _ in range(100)]
    paths = np.array([10 + 20j, 40 + 32j]) + velocities * PERIOD * np.arange(100)[:, None]
    paths += noise * rng.normal(size=(100, 2, 2)) @ (1, 1j)
    *_, tracks = watch(ways_of(np.zeros((99, 99), bool)), (at[order] for at, order in zip(paths, orders, strict=True)))
    assert tracks["sightings"].tolist() == [100, 100]
    assert tracks["drift"] == pytest.approx(velocities[orders[-1]], abs=0.6)
    assert tracks["speed"] == pytest.approx(abs(velocities[orders[-1]]), rel=0.25)


def test_an_opponent_outlasts_a_short_gap_in_sightings_but_not_a_long_one():
    ways, walk = ways_of(np.zeros((99, 99), bool)), [[10 + 0.4 * step + 10j] for step in range(60)]
    for missed, sightings in ((5, 55), (30, 10)):
        *_, tracks = watch(ways, walk[:20] + [[]] * missed + walk[20 + missed :])
        assert tracks["sightings"] == sightings


@pytest.mark.parametrize(
    ("heading", "habits"),
    [
        (lambda at, robot: robot - at, [CHASES]),
        (lambda at, robot: robot + 1j * min(abs(robot - at), 12) - at, [CUTS_OFF]),
        (lambda at, robot: 1, [GUARDS, AIMLESS]),
        (lambda at, robot: 0, [GUARDS, AIMLESS]),
    ],
)
def test_a_habit_is_recognised(heading, habits):
    def robot(time):
        return 30 + 10j + SPEED * 1j * time, SPEED * 1j

    path = [[60 + 35j]]
    for step in range(70):
        to = heading(path[-1][0], robot(step * PERIOD)[0])
        path.append([path[-1][0] + cmath.rect(SPEED * PERIOD * bool(to), cmath.phase(to))])
    *_, tracks = watch(ways_of(np.zeros((99, 99), bool)), path, robot)
    assert tracks["belief"][0, habits].sum() > 0.6
