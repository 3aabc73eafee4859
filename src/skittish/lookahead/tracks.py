"""One track for each hazard: which sighting is whose, and what its history says of it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed, subroutine
from skittish._random import Stream
from skittish.dynamics.distances import DistanceCache, ticks_between
from skittish.dynamics.opponents import OPPONENT, Opponents, take_turn
from skittish.lookahead.habits import (
    HABIT_FIELDS,
    HABITS,
    MANNERS,
    POLICIES,
    fit_policies,
    reset_habits,
    sample_habit,
    update_habits,
)
from skittish.lookahead.pace import (
    MOST_MOVES,
    PACE_FIELDS,
    PACE_PRIOR,
    Weights,
    chance_of_moving,
    reset_pace,
    sample_pace,
    sum_up_pace,
    update_pace,
)
from skittish.lookahead.settings import BeliefSettings
from skittish.lookahead.window import Frame, locate, on_map
from skittish.world.fields import NOWHERE
from skittish.world.moves import STAY, shift
from skittish.world.occupancy import Occupancy
from skittish.world.sight import clear_line, in_range

TRACK = np.dtype(
    [
        *((name, "i4") for name in ("x", "y")),  # a guess while it is out of sight
        *((name, "i4") for name in ("seen_x", "seen_y")),  # where it was last seen
        *((name, "i4") for name in ("next_x", "next_y", "next_heading")),  # as predicted
        ("cell", "i4"),  # in the window, or NOWHERE
        ("distance", "i4"),  # moves to the robot
        ("sighting", "i4"),  # its row among this tick's sightings, or NOWHERE
        ("obstacle", "i4"),  # 1 if it is a moving obstacle
        ("active", "i4"),  # 0 once it is given up. Its habits are kept for the next to appear, which may well be it.
        ("unseen", "i4"),  # ticks since it was last seen
        ("resting", "i4"),  # ticks since it last moved
        ("heading", "i4"),  # its last move
        ("leapt", "i4"),  # 1 if it has just turned up farther off than it seemed able to go
        *PACE_FIELDS,
        *HABIT_FIELDS,
    ],
    align=True,
)
Sightings = NDArray[np.int32]  # [n, 4]: x, y, 1 for a moving obstacle, and room for its track

_NO_MATCH, _UNMATCHED = 1e12, 1e9


class Tracks(NamedTuple):
    """Room for some number of tracks, of which the first few are in use."""

    records: NDArray[np.void]  # [room] of TRACK
    paces: Weights  # [room, paces]
    habits: Weights  # [room, habits]
    model: Opponents  # [1], to try behaviours on
    fits: NDArray[np.float32]  # [2, manners, policies]
    stream: Stream


class Observer(NamedTuple):
    """The robot, and what it can see."""

    frame: Frame
    x: int
    y: int
    heading: int  # its last move
    sight: int  # 0 if unlimited
    diagonal: bool  # whether the map has diagonal moves


def new_tracks(room: int, stream: Stream, old: Tracks | None = None) -> Tracks:
    beliefs = np.zeros((room, len(PACE_PRIOR)), np.float32), np.zeros((room, HABITS), np.float32)
    fits = np.zeros((2, MANNERS, POLICIES), np.float32)
    tracks = Tracks(np.zeros(room, TRACK), *beliefs, np.zeros(1, OPPONENT), fits, stream)
    if old is not None:
        kept = len(old.records)
        tracks.records[:kept], tracks.paces[:kept], tracks.habits[:kept] = old.records, old.paces, old.habits
    return tracks


@kernel
def update_tracks(
    cache: DistanceCache,
    occupancy: Occupancy,
    observer: Observer,
    sightings: Sightings,
    tracks: Tracks,
    count: int,
    settings: BeliefSettings,
) -> int:
    """Advance `count` tracks by a tick. Returns the new count."""
    records = tracks.records
    for i in range(count):
        _predict(cache, observer, tracks, i)
    _match(records[:count], sightings)
    for row in range(len(sightings)):
        i = signed(sightings[row, 3])
        if i == NOWHERE:
            i = _missing(occupancy, observer, records[:count], sightings[row])
            if i == count:
                records[i]["obstacle"], records[i]["resting"], count = sightings[row, 2], 0, count + 1
                reset_habits(records[i], tracks.habits[i], settings)
            _turn_up(observer, records[i], tracks.paces[i], sightings[row])
        elif settings.learning and not records[i]["unseen"]:
            _learn(cache, observer, tracks, i, sightings[row], settings)
        _arrive(records[i], sightings, row)
    for i in range(count):
        track = records[i]
        if track["active"]:
            if track["sighting"] == NOWHERE:
                _guess(occupancy, observer, track, settings)
            sum_up_pace(track, tracks.paces[i], settings)
    return count


@inlined
def sample_model(frame: Frame, tracks: Tracks, i: int, opponent: np.void, likeliest: bool, stream: Stream) -> None:
    """Make `opponent` a model of a track that is in the window: the likeliest, or one drawn from the belief."""
    track = tracks.records[i]
    opponent["cell"], opponent["heading"] = track["cell"], track["heading"]
    sample_pace(track, tracks.paces[i], opponent, likeliest, stream)
    sample_habit(frame, track, tracks.habits[i], opponent, likeliest, stream)


@inlined
def open_moves(observer: Observer, dx: int, dy: int) -> int:
    """The moves that a displacement takes with no wall in the way."""
    return max(abs(dx), abs(dy)) if observer.diagonal else abs(dx) + abs(dy)


@subroutine
def _predict(cache: DistanceCache, observer: Observer, tracks: Tracks, i: int) -> None:
    """Where it has gone this tick, if the likeliest belief is right."""
    track, model, frame = tracks.records[i], tracks.model[0], observer.frame
    track["next_x"], track["next_y"], track["next_heading"] = track["x"], track["y"], track["heading"]
    track["cell"] = locate(frame, signed(track["x"]), signed(track["y"]))
    if track["active"] and track["cell"] != NOWHERE:
        sample_model(frame, tracks, i, model, True, tracks.stream)
        model["noise"] = model["slack"] = 0
        take_turn(cache, model, (locate(frame, observer.x, observer.y),), (observer.heading,), None, tracks.stream)
        track["next_x"], track["next_y"] = on_map(frame, signed(model["cell"]))
        track["next_heading"] = model["heading"]


@inlined
def _mismatch(track: np.void, sightings: Sightings, row: int) -> float:
    """How badly a sighting fits a track; leaving a track without one costs more than any that fits."""
    if row == NOWHERE:
        return _UNMATCHED
    x, y, obstacle = sightings[row, 0], sightings[row, 1], sightings[row, 2]
    moves, ticks = max(abs(x - track["seen_x"]), abs(y - track["seen_y"])), track["unseen"] + 1
    if (
        not track["active"]
        or obstacle != track["obstacle"]
        or moves >= max(track["top_speed"], 1) * ticks + MOST_MOVES - 0.5
    ):
        return _NO_MATCH
    excess = max(moves - int(track["top_credit"] + track["top_speed"] * ticks), 0)
    return float(30 * excess * excess + track["unseen"] + (x - track["next_x"]) ** 2 + (y - track["next_y"]) ** 2)


@subroutine
def _match(records: NDArray[np.void], sightings: Sightings) -> None:
    """Give each track its best free sighting, then let pairs trade while that lowers the total mismatch."""
    sightings[:, 3] = NOWHERE
    for i in range(len(records)):
        best, lowest = signed(NOWHERE), _UNMATCHED
        for row in range(len(sightings)):
            cost = _mismatch(records[i], sightings, row)
            if sightings[row, 3] == NOWHERE and cost < lowest:
                best, lowest = row, cost
        records[i]["sighting"] = best
        if best != NOWHERE:
            sightings[best, 3] = i
    traded = True
    while traded:
        traded = False
        for i in range(len(records)):
            for j in range(i):
                mine, yours = signed(records[i]["sighting"]), signed(records[j]["sighting"])
                before = _mismatch(records[i], sightings, mine) + _mismatch(records[j], sightings, yours)
                if _mismatch(records[i], sightings, yours) + _mismatch(records[j], sightings, mine) < before:
                    records[i]["sighting"], records[j]["sighting"], traded = yours, mine, True
    for i in range(len(records)):
        if records[i]["sighting"] != NOWHERE:
            sightings[records[i]["sighting"], 3] = i


@subroutine
def _missing(occupancy: Occupancy, observer: Observer, records: NDArray[np.void], sighting: NDArray[np.int32]) -> int:
    """The nearest track that is given up or should be in view, and has no sighting; failing any, a new one's index."""
    best, nearest = len(records), np.inf
    for i in range(len(records)):
        track = records[i]
        gap = open_moves(observer, sighting[0] - track["seen_x"], sighting[1] - track["seen_y"])
        better = track["sighting"] == NOWHERE and track["obstacle"] == sighting[2] and gap < nearest
        if better and (not track["active"] or in_view(occupancy, observer, signed(track["x"]), signed(track["y"]))):
            best, nearest = i, gap
    return best


@subroutine
def _turn_up(observer: Observer, track: np.void, paces: Weights, sighting: NDArray[np.int32]) -> None:
    """Put a track where no move that it has shown could take it. One leap is a respawn; two in a row are its speed."""
    leap = open_moves(observer, sighting[0] - track["seen_x"], sighting[1] - track["seen_y"])
    if not track["active"]:
        reset_pace(track, paces)
    elif track["leapt"] and not track["unseen"]:
        track["longest_stride"] = max(track["longest_stride"], leap)
    track["leapt"], track["active"], track["heading"] = track["active"] and not track["unseen"], 1, STAY
    track["x"], track["y"], track["age"] = sighting[0], sighting[1], track["age"] - 1
    for post in range(len(track["posts"])):
        track["posts"][post, 0], track["posts"][post, 1] = sighting[0], sighting[1]


@subroutine
def _learn(
    cache: DistanceCache,
    observer: Observer,
    tracks: Tracks,
    i: int,
    sighting: NDArray[np.int32],
    settings: BeliefSettings,
) -> None:
    """Weigh the move that took a track to its sighting."""
    track, model, frame = tracks.records[i], tracks.model[0], observer.frame
    arrived, robot = locate(frame, signed(sighting[0]), signed(sighting[1])), locate(frame, observer.x, observer.y)
    moves = open_moves(observer, sighting[0] - track["x"], sighting[1] - track["y"])
    idling, track["leapt"] = 0.49, 0  # outside the window, a pause counts for as little as it can
    if track["cell"] != NOWHERE and arrived != NOWHERE:
        walked = ticks_between(cache, arrived, signed(track["cell"]))
        moves = walked if walked <= max(MOST_MOVES, 2 * moves) else moves
        sample_model(frame, tracks, i, model, True, tracks.stream)
        model["slack"], due = 0, chance_of_moving(track, tracks.paces[i])
        fit_policies(cache, frame, track, model, arrived, moves, robot, observer.heading, tracks.fits, tracks.stream)
        idling = update_habits(cache, track, tracks.habits[i], tracks.fits, robot, moves > 0, due, settings)
    if moves or (idling < 0.5 and track["resting"] < settings.longest_beat):
        update_pace(track, tracks.paces[i], moves, idling, settings)
    else:  # one that has no reason to move shows nothing of its speed
        track["beats"] = 0


@inlined
def _arrive(track: np.void, sightings: Sightings, row: int) -> None:
    x, y = sightings[row, 0], sightings[row, 1]
    for move in range(STAY):
        if shift(move) == (np.sign(x - track["x"]), np.sign(y - track["y"])):
            track["heading"] = STAY if track["unseen"] else move
    still = x == track["seen_x"] and y == track["seen_y"]
    track["resting"] = track["resting"] + track["unseen"] + 1 if still else 0
    track["x"], track["y"], track["seen_x"], track["seen_y"] = x, y, x, y
    track["age"], track["unseen"], track["sighting"] = track["age"] + 1, 0, row


@inlined
def _guess(occupancy: Occupancy, observer: Observer, track: np.void, settings: BeliefSettings) -> None:
    """Move a track that has no sighting as predicted, though never into view, until it is time to give it up."""
    track["age"], track["unseen"] = track["age"] + 1, track["unseen"] + 1
    track["trust"] *= 1 - settings.trust_rate
    if not (observer.sight and in_view(occupancy, observer, signed(track["next_x"]), signed(track["next_y"]))):
        track["x"], track["y"], track["heading"] = track["next_x"], track["next_y"], track["next_heading"]
    x, y = signed(track["x"]), signed(track["y"])
    kept = settings.dropout if in_view(occupancy, observer, x, y) else settings.memory
    track["active"] = track["unseen"] <= kept and (x, y) != (observer.x, observer.y)


@subroutine
def in_view(occupancy: Occupancy, observer: Observer, x: int, y: int) -> bool:
    if not observer.sight:
        return True
    return in_range(x - observer.x, y - observer.y, observer.sight) and clear_line(
        occupancy, observer.x, observer.y, x, y
    )
