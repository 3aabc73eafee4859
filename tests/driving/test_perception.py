"""Perception alone, from a robot that is moved by hand among walls and discs whose scans are worked out exactly."""

import itertools
import math
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skittish import Chassis, Driver, Grid, Scan, SkittishError
from skittish.driving.mapping import Floor
from skittish.driving.perception.lidar import ScanProcessor
from skittish.driving.perception.settings import CornerSettings, EvidenceSettings
from skittish.driving.scan import beams_of, checked
from skittish.driving.settings import Tuning
from skittish.driving.tracking.tracker import MoverTracker
from skittish.driving.tracking.tracks import sighted

HOME = 3 + 5j


def box(left, bottom, right, top):
    return list(
        itertools.pairwise(
            [complex(x, y) for x, y in [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)]]
        )
    )


ROOM = box(1, 1, 9, 9)


def ranges_among(walls, discs, at, angles):
    ways, ranges = np.exp(-1j * angles), np.full(len(angles), np.inf)
    for one, other in walls:
        a, b = (one - at) * ways, (other - at) * ways
        metres = a.real + (b - a).real * a.imag / (a.imag - b.imag + 1e-300)
        ranges = np.where((a.imag * b.imag <= 0) & (metres > 0), np.minimum(ranges, metres), ranges)
    for centre, radius in discs:
        local = (centre - at) * ways
        metres = local.real - np.sqrt((radius**2 - local.imag**2).clip(0))
        ranges = np.where((abs(local.imag) < radius) & (metres > 0), np.minimum(ranges, metres), ranges)
    return ranges


def legs(at, now):
    """Two legs that swing by 0.6 m along the y axis, of which one always stands all but still."""
    swing = 0.2j * math.sin(5 * now)
    return [(at + 0.1 + swing, 0.06), (at - 0.1 - swing, 0.06)]


class Rig:
    """`reported` turns true ranges into what the lidar says."""

    def __init__(self, walls=ROOM, *, mapped=False, beams=360, hertz=10, view=math.tau, noise=0.01, **lidar):
        self.floor = Floor(Grid(np.full((200, 200), 0 if mapped else -1), resolution=0.05))
        self.tracker, self.lidar = MoverTracker(0.3), ScanProcessor(0.2, 0.3, Tuning())
        self.walls, self.hertz, self.noise, self.now, self.rng = walls, hertz, noise, 0.0, np.random.default_rng(0)
        self.angles, self.reported = (np.arange(beams) / beams - 0.5) * view, lidar.pop("reported", lambda r: r)
        self.limits = {"range_max": 10.0} | lidar

    def watch(self, seconds, discs=lambda now: [], robot=lambda now: (HOME, 0.0), sightings=lambda now: [], late=0.0):
        """Returns the tracks after each scan. `late` is how much older the scan is than its pose."""
        history = []
        for _ in range(round(seconds * self.hertz)):
            now = self.now = self.now + 1 / self.hertz
            at, heading = robot(now - late)
            ranges = ranges_among(self.walls, discs(now), at, heading + self.angles)
            ranges = np.where(ranges < self.limits["range_max"], ranges, np.inf)
            ranges = self.reported(ranges + self.rng.normal(0, self.noise, len(ranges)))
            scan = checked(Scan(ranges, self.angles[0], self.angles[1] - self.angles[0], **self.limits))
            self.tracker.advance(now)
            self.tracker.observe(now, sighted(np.array(sightings(now), complex)))
            self.lidar.take_in(self.floor, self.tracker, now, scan, *robot(now))
            self.tracker.tracks["memory"] = 1.5
            self.tracker.forget()
            history.append(self.tracker.tracks.copy())
        return history

    def cells(self, left, bottom, right, top):
        return self.floor.cells[round(bottom * 20) : round(top * 20), round(left * 20) : round(right * 20)]


def walker(now):
    return complex(5.5, 3 + now)


def rolling(now):
    return HOME + 0.4 * now * (1 - 1j), 0.5 * now


@pytest.mark.parametrize(
    "lidar", [{}, {"beams": 1500, "hertz": 40}, {"beams": 180, "hertz": 5}, {"view": -math.tau}], ids=str
)
@pytest.mark.parametrize("radius", [0.25, 0.55])
def test_a_body_is_found_and_sized_from_a_moving_robot_and_is_not_mapped(lidar, radius):
    rig = Rig(**lidar)
    [track] = rig.watch(2, lambda now: [(walker(now), radius)], rolling)[-1]
    assert abs(track["at"] - walker(2)) < 0.08
    assert abs(track["velocity"] - 1j) < 0.2
    assert track["radius"] == pytest.approx(radius, rel=0.1)
    assert not (rig.cells(1.3, 1.3, 8.7, 8.7) > 0).any()


def test_two_legs_are_one_mover_of_the_usual_size():
    for now, [track] in enumerate(Rig(beams=720).watch(4, lambda now: legs(walker(now), now))[10:], 11):
        assert abs(track["at"] - walker(now / 10)) < 0.25
        assert abs(track["velocity"] - 1j) < 0.5
        assert track["radius"] == 0.3


@pytest.mark.parametrize("nothing", [math.inf, 0.0, 0.007, math.nan])
@pytest.mark.parametrize("velocity", [1, -1, 1j])
def test_someone_is_found_against_empty_space_however_the_lidar_reports_it(nothing, velocity):
    rig = Rig([], reported=lambda ranges: np.where(np.isinf(ranges), nothing, ranges))
    [track] = rig.watch(1, lambda now: [(6 + 5j + velocity * now, 0.25)])[-1]
    assert abs(track["velocity"] - velocity) < 0.2


def test_two_who_brush_past_each_other_stay_two():
    history = Rig().watch(4, lambda now: [(walker(now), 0.25), (complex(5.9, 7 - now), 0.25)])
    assert {tuple(tracks["number"]) for tracks in history[5:]} == {(0, 1)}
    assert sorted(history[-1]["velocity"].imag) == pytest.approx([-1, 1], abs=0.15)


@pytest.mark.parametrize("late", [0, 0.03])
def test_furniture_is_no_mover_as_the_robot_drives_and_spins(late):
    chairs = [(complex(x, y), 0.04) for x in (5, 5.4, 5.8) for y in (6, 6.4)]
    rig = Rig(ROOM + box(4, 2, 4.8, 2.8))
    assert not any(map(len, rig.watch(5, lambda now: chairs, lambda now: (HOME + 0.8 * now, 1.5 * now), late=late)))
    assert all(rig.cells(at.real - 0.1, at.imag - 0.1, at.real + 0.1, at.imag + 0.1).max() > 0 for at, _ in chairs)


def test_something_thin_that_comes_and_goes_is_no_mover():
    assert not any(map(len, Rig(beams=1000).watch(5, lambda now: [(5 + 5j, 0.02)] * (now % 1 > 0.5))))


def test_stray_echoes_and_the_robots_own_posts_leave_no_mark():
    def reported(ranges):
        ranges[rig.rng.integers(360, size=2)] *= rig.rng.uniform(0.3, 0.8, 2)
        ranges[[*range(40, 44), *range(220, 224)]] = rig.rng.normal(0.2, 0.01, 8)
        return ranges

    rig = Rig()
    rig.watch(0.1)
    rig.reported = reported
    for _ in range(20):
        assert not len(rig.watch(0.1)[0])
        assert not (rig.cells(1.3, 1.3, 8.7, 8.7) > 0).any()


@pytest.mark.parametrize(("beams", "hertz", "noise"), [(360, 10, 0.02), (360, 10, 0.04), (1500, 40, 0.03)])
def test_noise_thickens_the_walls_of_a_narrow_way_by_a_cell_at_most(beams, hertz, noise):
    rig = Rig(box(1, 4.6, 9, 5.4), beams=beams, hertz=hertz, noise=noise)
    rig.watch(3, robot=lambda now: (HOME + 0.5 * now, 0.0))
    assert (rig.cells(3, 4.65, 5.5, 5.35) == 0).all()
    assert (rig.cells(3.5, 5.35, 5, 5.5) > 0).any(axis=0).all()


@pytest.mark.parametrize("noise", [0.01, 0.04])
def test_a_scan_shows_its_own_noise(noise):
    ranges = ranges_among(ROOM, [(4 + 4j, 0.3)], HOME, np.radians(np.arange(720) / 2))
    scan = Scan(ranges + np.random.default_rng(0).normal(0, noise, 720), 0, math.tau / 720, 10)
    assert beams_of(checked(scan), HOME, 0, 0.2, 12).noise == pytest.approx(noise, rel=0.2)


@pytest.mark.parametrize(("nothing", "forgotten", "free"), [(math.inf, 1, 1), (0.0, 1, 0), (math.nan, 0, 0)])
def test_what_a_beam_with_no_echo_clears(nothing, forgotten, free):
    rig = Rig([], range_max=4.0, reported=lambda ranges: np.where(np.isinf(ranges), nothing, ranges))
    rig.watch(2, lambda now: [(5 + 5j, 0.25)])
    assert rig.cells(4.6, 4.6, 5.4, 5.4).max() > 0
    rig.watch(3.5)
    assert (rig.floor.cells.max() <= 0) == forgotten
    assert (rig.cells(2, 6, 4, 7) == (0 if free else -1)).all()


def test_an_obstacle_stays_when_it_is_too_near_to_echo_or_out_of_view():
    rig = Rig(ROOM + box(4, 4, 4.1, 6), view=2.0, range_min=0.6, reported=lambda r: np.where(r < 0.6, np.inf, r))
    rig.watch(1)
    rig.watch(3, robot=lambda now: (min(3 + (now - 1), 3.7) + 5j, max(now - 3, 0) * 3))
    assert (rig.cells(3.9, 4.3, 4.1, 5.7) > 0).any(axis=1).all()
    assert (rig.cells(4.2, 4.8, 6, 5.2) == -1).all()


def test_beams_with_no_echo_free_nothing_within_range_min():
    rig = Rig([], range_min=0.6)
    rig.watch(0.5)
    assert (rig.cells(3.3, 4.9, 3.5, 5.1) == -1).all()
    assert (rig.cells(3.7, 4.9, 6, 5.1) == 0).all()


def test_someone_who_stood_from_the_start_leaves_no_ghost_behind_their_own_back():
    rig = Rig(mapped=True, view=1.0)
    assert not any(map(len, rig.watch(2, lambda now: [(6 + 5j, 0.25)])))
    assert len(rig.watch(1.2, lambda now: [(8 - now + 5j, 0.25)])[-1]) == 1
    assert rig.cells(4, 4.8, 7, 5.2).max() == 0


def test_what_stops_is_a_mover_for_a_while_and_then_part_of_the_map():
    rig = Rig(beams=180, hertz=2.5)
    history = rig.watch(36, lambda now: [(walker(min(now, 2)), 0.25)])
    assert (len(history[70]), len(history[-1])) == (1, 0)
    assert rig.cells(5.2, 4.7, 5.8, 5.3).max() > 0


def test_a_mover_is_kept_behind_a_pillar_and_dropped_from_plain_view():
    rig = Rig(ROOM + box(4.2, 4.7, 4.4, 5.3))
    history = rig.watch(4, lambda now: [(walker(now), 0.25)])
    assert {tuple(tracks["number"]) for tracks in history[5:]} == {(0,)}
    assert max(tracks["unseen"][0] for tracks in history[5:]) > 0.5
    assert not len(rig.watch(0.4)[-1])


def test_a_tracker_and_a_lidar_together_beat_the_tracker_and_make_one_track():
    def errors(discs):
        rig = Rig()
        history = rig.watch(4, discs, sightings=lambda now: [walker(now) + 0.1 + rig.rng.normal(0, 0.08, 2) @ (1, 1j)])
        assert {len(tracks) for tracks in history[3:]} == {1}
        return np.mean([abs(tracks["velocity"] - 1j) for tracks in history[10:]])

    assert errors(lambda now: [(walker(now), 0.25)]) < errors(lambda now: [])  # the lidar looks over the second


def test_a_jump_of_the_pose_makes_no_movers():
    rig, turn, offset = Rig(ROOM + box(4, 2, 4.8, 2.8)), np.exp(0.1j), 0.3 - 0.2j
    rig.watch(2)
    rig.walls = [(one * turn + offset, other * turn + offset) for one, other in rig.walls]
    rig.tracker.shift(turn, offset)
    rig.lidar.shift(turn, offset)
    assert not any(map(len, rig.watch(2, robot=lambda now: (HOME * turn + offset + 0.3 * (now - 2), 0.1))))


def test_a_pose_that_is_corrected_onto_what_was_scanned_is_not_lost_for_good():
    driver, angles = Driver(Grid(np.zeros((200, 200), bool), resolution=0.05), (2, 8)), np.radians(np.arange(360))
    for tick, at in enumerate([HOME] * 10 + [4.02 + 5j] * 10):  # the first pose was wrong by a metre
        ranges = ranges_among(box(4.02, 4, 4.5, 6), [], HOME, angles)
        command = driver.step(tick / 10, (at.real, at.imag, 0), scan=Scan(ranges, 0, angles[1], 8, range_min=0.15))
    assert command.mode != "lost"


@pytest.mark.parametrize("view", [math.tau, -math.tau])
def test_a_wall_makes_a_blind_corner_and_a_post_does_not(view):
    rig = Rig(ROOM + box(1, 5.6, 5, 9), view=view)
    rig.watch(1, lambda now: [(4 + 4j, 0.05)])
    [corner] = rig.lidar.corners
    assert abs(corner["at"] - (5.4 + 5.7j)) < 0.2
    assert corner["outward"].imag < -0.9


@pytest.mark.parametrize(("chance", "wide"), [(CornerSettings().chance, True), (0, False)])
def test_the_driver_swings_wide_of_a_blind_corner(chance, wide):
    walls = np.zeros((160, 160), bool)
    walls[:112, :112] = True
    tuning, angles = Tuning(corners=CornerSettings(chance=chance)), np.radians(np.arange(360))
    driver = Driver(Grid(walls, resolution=0.05), (6.3, 7), Chassis(radius=0.25, max_speed=1.0), tuning=tuning)
    at, heading, nearest = 1 + 1.8j, 0.0, math.inf
    for tick in range(65):
        ranges = ranges_among(box(0, 0, 8, 8) + box(0, 2.4, 5.6, 8), [], at, heading + angles)
        command = driver.step(tick / 10, (at.real, at.imag, heading), scan=Scan(ranges, 0, angles[1], 8))
        at, heading = at + command.forward / 10 * np.exp(1j * heading), heading + command.turn / 10
        nearest = min(nearest, abs(at - (4.8 + 2.4j)))
    assert at.real > 5.5
    assert (nearest > 0.9) == wide


@settings(max_examples=60)
@given(
    ranges=st.lists(st.floats() | st.floats(0, 3), max_size=40),
    angles=st.tuples(st.floats(-1e6, 1e6), st.floats(-10, 10)),
    limits=st.tuples(st.floats(-1, 1e9), st.floats(-1, 5)),
    mount=st.tuples(*[st.floats(-1e3, 1e3) | st.floats(-1, 1)] * 3),
)
def test_no_scan_clears_a_mapped_wall_or_makes_a_wild_track(ranges, angles, limits, mount):
    floor, tracker, lidar = (
        Floor(Grid(np.eye(40), resolution=0.05)),
        MoverTracker(0.3),
        ScanProcessor(0.2, 0.3, Tuning()),
    )
    for tick in range(4):
        tracker.advance(tick / 10)
        scan = Scan(np.roll(ranges, tick).astype(float), *angles, *limits, mount)
        lidar.take_in(floor, tracker, tick / 10, scan, 0.5 + 0.5j, 0.0)
    assert (floor.cells[floor.mapped > 0] > 0).all()
    assert np.isfinite(tracker.with_candidates["at"]).all()


def test_evidence_that_would_overflow_is_refused():
    with pytest.raises(SkittishError, match="most and longest"):
        ScanProcessor(0.2, 0.3, Tuning(evidence=EvidenceSettings(most=100)))


@pytest.mark.skipif("SKITTISH_SCANS" not in os.environ, reason="SKITTISH_SCANS is not set")
def test_people_are_found_in_a_real_recording():
    pytest.importorskip("rosbags")
    from benchmarks.lidar import replay

    found, speed, phantoms = replay(Path(os.environ["SKITTISH_SCANS"]) / "hall.bag")
    assert found > 0.9
    assert 0.6 < speed < 1.4
    assert phantoms < 0.02
