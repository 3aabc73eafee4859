"""What a driver makes of its inputs and their stamps, for a base that is moved by hand."""

import numpy as np
import pytest

import skittish as sk
from skittish.driving.settings import DriveSettings, Tuning

HALL = sk.Grid(np.zeros((80, 80), bool), resolution=0.1)
HOME = 2.0, 4.0, 0.0


def test_ground_that_is_not_known_to_be_free_is_lost_until_a_scan_shows_it():
    driver = sk.Driver(sk.Grid.unmapped(80, 80, resolution=0.1), (6, 4))
    assert driver.step(0.0, HOME).mode == "lost"
    assert driver.step(0.1, HOME, scan=sk.Scan(np.full(360, np.inf), 0, np.radians(1), 5)).mode == "travel"


def test_a_long_wait_at_rest_earns_no_leap():
    driver = sk.Driver(HALL, HOME)
    assert driver.step(0.0, HOME).mode == "arrived"
    driver.goal = 6, 4
    assert driver.step(60.0, HOME).forward == pytest.approx(driver.chassis.max_acceleration * driver.period)


@pytest.mark.parametrize("now", [1, np.float32(1), np.nan])
def test_a_stop_takes_any_kind_of_number(now):
    driver = sk.Driver(HALL, (6, 4))
    driver.step(0.9, HOME)
    assert (*driver.stop(now)[:3], driver.step(1.0, HOME).mode) == (0, 0, 0, "stopping")


def test_a_sighting_that_is_too_far_away_takes_its_id_with_it():
    sightings = [sk.Sighting((1e6, 0), id="far"), sk.Sighting((5, 5), id="near")]
    assert [mover.id for mover in sk.Driver(HALL, HOME).step(0, HOME, sightings).movers] == ["near"]


def test_no_stamp_is_taken_in_twice():
    driver = sk.Driver(HALL, HOME)
    driver.step(0.0, HOME, [(5, 5)], opponents_time=0.0)
    [mover] = driver.step(0.1, HOME, [(5.05, 5)], opponents_time=0.0).movers
    assert (*mover.at, mover.unseen) == pytest.approx((5, 5, 0.1))


def test_what_jumps_with_the_pose_is_not_taken_to_move():
    driver = sk.Driver(HALL, HOME)
    for step in range(12):
        jump = 0.5 * (step >= 10)
        command = driver.step(step / 10, (2, 4 + jump, 0), [(5, 5 + jump)])
    [mover] = command.movers
    assert (mover.id, *mover.velocity) == pytest.approx((0, 0, 0), abs=0.01)


def test_a_scan_is_placed_where_it_was_taken():
    driver, ahead = sk.Driver(HALL, HOME), sk.Scan(np.full(11, 2.05), -0.05, 0.01, 5)
    driver.step(0.0, HOME, scan=ahead, scan_pose=(2.05, 4.0, np.pi / 2))
    rows, columns = np.nonzero(driver.built_map.occupied)
    assert HALL.to_world((round(columns.mean()), round(rows.mean()))) == pytest.approx((2.05, 6.05), abs=0.06)


@pytest.mark.parametrize("hostile", [False, True])
def test_boredom_counts_against_someone_in_the_way_but_never_against_a_hunter(hostile):
    tuning, paths = Tuning(drives=DriveSettings(patience=0.0, doubling=0.1)), []
    for without in (), "boredom":
        driver = sk.Driver(HALL, (6, 4), without=without, tuning=tuning)
        commands = [driver.step(step / 10, HOME, [sk.Sighting((3, 4), hostile=hostile)]) for step in range(15)]
        paths.append(np.concatenate([command.path for command in commands]))
    assert np.array_equal(*paths) == hostile
