import math

import numpy as np
import pytest

from skittish import SkittishError
from skittish.driving.scan import BLANK, BLOCKED, CLEAR, ECHO, MUTE, Scan, beams_of, checked, end_of, is_sound


@pytest.mark.parametrize(
    ("given", "kind", "metres"),
    [
        (2.0, ECHO, 2.0),
        (math.inf, CLEAR, 5.0),
        (6.0, CLEAR, 5.0),
        (-math.inf, ECHO, 0.3),
        (math.nan, MUTE, 0.0),
        (0.25, BLOCKED, 0.0),
        (-1.0, MUTE, 0.0),
        (0.0, BLANK, 5.0),
        (0.007, BLANK, 5.0),
    ],
)
def test_ranges_are_read_as_in_rep_117(given, kind, metres):
    beams = beams_of(checked(Scan([given], 0, 1, range_max=5, range_min=0.3)), 0j, 0.0, 0.2, 10.0)
    assert (beams.kinds[0], beams.ranges[0]) == (kind, metres)


def test_a_mounted_lidar_whose_beams_go_clockwise_and_meet_the_robots_own_post():
    scan = Scan(np.float32([1, 2, 0.25]), 0, -math.pi / 2, 5, mount=(0.1, 0, 0))
    beams = beams_of(checked(scan), 3 + 3j, math.pi / 2, 0.2, 10.0)
    assert [end_of(beams, 0), end_of(beams, 1)] == pytest.approx([3 + 4.1j, 5 + 3.1j])
    assert beams.kinds.tolist() == [ECHO, ECHO, BLOCKED]


@pytest.mark.parametrize(
    ("scan", "message"),
    [
        ([1, 2], "must be a Scan"),
        (Scan([[1, 2]], 0, 1, 5), "list of metres"),
        (Scan([1], "left", 1, 5), "must be numbers"),
        (Scan(np.ones(60), -30, 1, 5), "in radians"),
        (Scan([1], 0, 1, 0.1, 8), "range_max comes first"),
        (Scan([1], 0, 1, 5, mount=(0, 0)), "mount must be"),
    ],
)
def test_a_malformed_scan_is_refused(scan, message):
    with pytest.raises(SkittishError, match=message):
        checked(scan)


def test_only_the_ranges_may_be_other_than_finite():
    assert is_sound(checked(Scan([math.nan], 0, 1, 5)))
    assert not is_sound(checked(Scan([1], math.nan, 1, 5)))
