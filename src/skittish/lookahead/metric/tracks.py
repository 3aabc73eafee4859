"""History: follows each opponent, and believes in each habit as far as that has predicted it."""

import math

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel
from skittish.lookahead.metric.habits import BODY, HABITS, LAG, intent
from skittish.lookahead.metric.vectors import length, scaled, square, unit
from skittish.lookahead.metric.ways import Ways, hub_for
from skittish.lookahead.pairing import pair_nearest

Tracks = NDArray[np.void]  # of TRACK
Places = NDArray[np.complex128]

TRACK = np.dtype(
    [
        *BODY,
        ("seen", "f8"),  # the time for which `at` holds
        ("sightings", "f8"),
        ("scatter", "f8"),  # the mean square of the surprise in a sighting
        ("drift", "c16"),  # its velocity, smoothed
        ("best", "f8"),  # the best speed that it has kept up of late
        ("moved", "f8"),  # seconds for which it has been on the move
        ("expected", "c16", len(HABITS)),  # the velocity that each habit would have given it by now
        ("belief", "f8", len(HABITS)),
        ("gap", "f8"),  # the length of its way to the robot
    ]
)

# In seconds:
_MEMORY = 1.5  # for which one that is no longer seen is kept
_SMOOTHING = 0.5  # of its velocity, before that counts as a speed that it can keep up
_PROBATION = 4.0  # of moving, for which it may yet prove as fast as the robot
_TIRING = 10.0  # in which a speed that it no longer reaches is forgotten
_FORGETTING = 20.0  # in which a belief returns to the prior

_SHARPNESS = 8.0  # log-likelihood, for each second and unit of a miss: the squared error in a unit vector
_WORST_MISS, _AIMLESS = 0.6, 0.3  # the most that one counts for; and what not hunting always does


def match(tracks: Tracks, now: float, places: Places, slack: float) -> tuple[Tracks, NDArray[np.int64]]:
    """The tracks to go on with, and the index of each place's own."""
    tracks = tracks[(tracks["seen"] <= now) & (tracks["seen"] >= now - _MEMORY)]
    since = now - tracks["seen"]
    misses = abs(places[:, None] - (tracks["at"] + tracks["velocity"] * since))
    owners = pair_nearest(misses, slack + 3 * tracks["speed"] * since)
    if len(new := np.flatnonzero(owners < 0)):
        owners[new] = len(tracks) + np.arange(len(new))
        tracks = np.concatenate((tracks, np.zeros(len(new), TRACK)))
        tracks["belief"][owners[new]] = HABITS["prior"]
    return tracks, owners


@kernel
def learn(
    ways: Ways,
    tracks: Tracks,
    owners: NDArray[np.int64],
    now: float,
    places: Places,
    footings: Places,
    robot: complex,
    motion: complex,
    robot_speed: float,
) -> None:
    """Take in sightings at `places`, made at the time `now`."""
    hub = hub_for(ways, robot)
    for i in range(len(places)):
        track = tracks[owners[i]]
        seconds = now - track["seen"]
        if not track["sightings"]:
            track["at"], track["speed"] = places[i], robot_speed
        elif seconds > 1e-3:
            _filter(track, places[i], seconds)
            _gauge(track, seconds, robot_speed)
            _judge(ways, hub, track, robot, motion, seconds)
        else:
            continue  # the same sighting again
        track["footing"], track["seen"], track["sightings"] = footings[i], now, track["sightings"] + 1
    for i in range(len(tracks)):
        tracks[i]["gap"] = length(tracks[i]["at"] - robot) + intent(ways, hub, tracks[i], 0, robot, motion)[2]


@inlined
def _filter(track: np.void, place: complex, seconds: float) -> None:
    """An alpha-beta filter. Its gains are those of least squares at first, and then suit the noise that it has seen."""
    count, predicted = track["sightings"] + 1, track["at"] + scaled(track["velocity"], seconds)
    surprise = place - predicted
    if count > 2:
        track["scatter"] += (square(surprise) - track["scatter"]) * max(1 / (count - 2), 0.05)
    swerve, noise = track["speed"] / (2 * LAG) * seconds**2, math.sqrt(track["scatter"]) / 2 + 1e-9
    kept = 4 * noise / (4 * noise + swerve + math.sqrt(8 * swerve * noise + swerve**2))
    alpha = max(1 - kept**2, (4 * count - 2) / (count * (count + 1)))
    beta = max(min(2 * (1 - kept) ** 2, 1.0), 6 / (count * (count + 1)))
    track["at"] = predicted + scaled(surprise, alpha)
    track["velocity"] += scaled(surprise, beta / seconds)


@inlined
def _gauge(track: np.void, seconds: float, robot_speed: float) -> None:
    """Estimate its top speed. A pause says nothing about that."""
    if track["sightings"] > 2:
        track["drift"] += scaled(track["velocity"] - track["drift"], min(seconds / _SMOOTHING, 1.0))
    pace, best = length(track["drift"]), track["best"]
    track["best"] = best = max(pace, best + (pace - best) * seconds / _TIRING * (pace > best / 2))
    track["moved"] += seconds * (pace > robot_speed / 5)
    track["speed"] = best + max(robot_speed - best, 0.0) * math.exp(-track["moved"] / _PROBATION)


@inlined
def _judge(ways: Ways, hub: int, track: np.void, robot: complex, motion: complex, seconds: float) -> None:
    """A step of a Bayesian filter over habits, by the direction in which each would have sent the opponent."""
    belief, expected, crawl, total = track["belief"], track["expected"], track["speed"] / 2, 0.0
    for habit in range(len(HABITS)):
        hunts, wanted, _ = intent(ways, hub, track, habit, robot, motion)
        expected[habit] += scaled(wanted - expected[habit], min(seconds / LAG, 1.0))
        miss = square(unit(expected[habit], crawl) - unit(track["velocity"], crawl)) if hunts else _AIMLESS
        belief[habit] += (HABITS[habit]["prior"] - belief[habit]) * seconds / _FORGETTING
        belief[habit] *= math.exp(-_SHARPNESS * min(miss, _WORST_MISS) * seconds)
        total += belief[habit]
    for habit in range(len(HABITS)):
        belief[habit] /= total
