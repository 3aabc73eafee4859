"""The tuned numbers of tracking."""

from typing import NamedTuple


class TrackingSettings(NamedTuple):
    """How tracks are filtered, confirmed and dropped."""

    manoeuvring: float = 0.4  # m²/s³, the spectral density of a mover's acceleration
    first_speed: float = 1.0  # m/s, the standard deviation of a newcomer's velocity
    first_noise: float = 0.03  # m, of the sensor, until it has been measured
    least_noise: float = 0.002  # m
    noise_memory: float = 100.0  # sightings over which the noise is averaged
    told_noise: float = 0.1  # m/s, of a velocity that is given
    gate: float = 4.0  # standard deviations within which a sighting may be a track's
    slack: float = 3.0  # m/s by which a mover's velocity may change at once, beyond that
    slack_time: float = 0.25  # s, the longest that such a change is allowed for
    smoothing: float = 0.12  # s over which acceleration is averaged
    probation: float = 0.25  # s unseen after which a candidate, or a track that was sighted only once, is dropped
    stir: float = 0.08  # m that a candidate must go to be a mover, as thin things flicker
    travel: float = 0.5  # m that a mover must go to be no longer idle
    standing: float = 2.0  # s idle after which it is expected to stay where it is, if it goes out of sight
    doubt: float = 1.0  # s; like `patience`, for what may be a piece of a wall
    patience: float = 30.0  # s after which what only a lidar sees, and has not gone so far, is left to the map
    absence: float = 0.25  # s for which a lidar must look through a mover's place for it to be dropped
    sizings: float = 20.0  # measurements over which a radius is averaged
    overlap: float = 0.7  # of the sum of two radii; a track so near to a better one may be the same mover
