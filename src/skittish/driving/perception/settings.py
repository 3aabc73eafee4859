"""The tuned numbers of perception, a record for each stage."""

from typing import NamedTuple


class LidarSettings(NamedTuple):
    """How scans are read."""

    reach: float = 12.0  # m beyond which a scan is not heeded
    lookback: int = 6  # past scans with which each new one is compared
    lookback_spacing: float = 0.25  # s between them
    skew: float = 0.03  # s by which a beam may be older or newer than the pose, which tells when the robot turns
    all_round: float = 6.0  # rad; a narrower view has a blind side
    least_reach: float = 1.0  # m; however narrow it is, a search goes no nearer to the unknown to see it
    pause: float = 3.0  # s for which a base with such a lidar and no route stands, before each look round
    dwell: float = 1.0  # s for which each direction is then in view: enough to clear any obstacle


class DetectionSettings(NamedTuple):
    """How echoes are grouped into bodies."""

    tolerance: float = 0.08  # m by which noise and the pose may misplace an echo
    tolerance_rate: float = 0.015  # m more for each metre of range
    gap: float = 0.1  # m between two echoes of one surface, beyond what the beams' spacing explains
    gap_rate: float = 2.5  # times that spacing
    intruding_share: float = 0.25  # of a segment's echoes, two at least, that show it to have moved
    leg: float = 0.28  # m; a narrower segment is a leg
    legs: float = 0.4  # m; a narrower one may be two together, and so does not tell the mover's size
    stride: float = 0.85  # m, the most that two legs span
    widest: float = 3.0  # m; a wider segment is no mover
    claim: float = 0.25  # m beyond a known mover's radius in which an echo is its own
    body_noise: float = 0.03  # m, the standard deviation of the centre of a body in full view
    part_noise: float = 0.08  # m, that of a pair of legs, or of a body that is partly hidden
    leg_noise: float = 0.15  # m, that of someone of whom one leg shows


class EvidenceSettings(NamedTuple):
    """How cells are weighed, in ticks of 12.5 ms."""

    most: int = 60  # either way, so that 0.75 s of looking overturns anything
    first: int = 12  # for an obstacle that has just been found, or ground that has just been cleared
    settled: int = 56  # from which an obstacle is part of the background
    longest: int = 40  # that one scan can count for
    blank_share: float = 0.25  # of a beam's weight that a range of 0.0 has
    standoff: float = 0.01  # m short of an echo at which free ground ends
    fit: float = 0.03  # m; an echo this near to a mapped wall is the wall's own
    fit_rate: float = 0.02  # m more for each metre of range
    blur: float = 0.07  # m; an echo this near to a wall may be the wall's own
    blur_rate: float = 0.01  # m more for each metre of range, as the heading is never exact
    widest: float = 0.25  # m between two beams, beyond which the ground between them is not taken for free


class CornerSettings(NamedTuple):
    """How it allows for someone who may be about to come round a blind corner."""

    chance: float = 0.08  # that someone is: the least that makes the base swing wide; 0 turns this off
    reach: float = 3.5  # m within which corners are heeded
    room: float = 0.45  # m from a corner at which people round it; a shadow must be about as deep and wide to hide one
    speed: float = 1.0  # m/s
    spread: float = 0.15  # m, the standard deviation of their place; it grows by as much each second
