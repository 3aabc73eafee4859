"""Keeps one track for each hazard: which sighting is whose, and what its history says of it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed, subroutine
from skittish._random import Stream
from skittish.dynamics.atlas import OUT_OF_REACH, Atlas, ticks_between
from skittish.dynamics.opponents import OPPONENT, Opponents, earn_moves, make_move
from skittish.lookahead.habits import HABIT_PRIORS, HABITS, PLOYS, imagine_habit, typical_habit, update_habits
from skittish.lookahead.intuition.traits import TRAITS, note_move
from skittish.lookahead.pace import (
    MOST_MOVES,
    PACE_PRIOR,
    SPEEDS,
    Weights,
    chance_of_moving,
    imagine_pace,
    sum_up_pace,
    update_pace,
)
from skittish.world.fields import NOWHERE
from skittish.world.moves import STAY, shift
from skittish.world.occupancy import Occupancy
from skittish.world.sight import clear_line, in_range

TRACK = np.dtype(
    [
        # Where it is. All but `cell` are on the map.
        *((name, "i4") for name in ("x", "y")),  # a guess while it is out of sight
        *((name, "i4") for name in ("seen_x", "seen_y")),  # where it was last seen
        *((name, "i4") for name in ("post_x", "post_y")),  # where it was first seen
        *((name, "i4") for name in ("next_x", "next_y")),  # where it is predicted to be
        ("cell", "i4"),  # on the stage, or NOWHERE
        ("distance", "i4"),  # moves to the robot; OUT_OF_REACH if it is off the stage
        ("sighting", "i4"),  # its row among this tick's sightings, or NOWHERE
        ("obstacle", "i4"),  # 1 if it is a moving obstacle
        # What it has done.
        ("age", "i4"),  # in ticks
        ("unseen", "i4"),  # ticks since it was last seen
        ("resting", "i4"),  # ticks since it last moved
        ("heading", "i4"),  # its last move
        ("beats", "i4"),  # ticks on which it has moved, since it last seemed to be idle
        ("recent", "i4"),  # a bit for each of the last few ticks, set if it moved
        ("longest_stride", "i4"),  # the most moves in one tick
        ("strides", "f4", MOST_MOVES + 1),  # a fading count of the ticks on which it made 0, 1, 2... moves
        ("sprint", "f8"),  # the best speed that it has kept up
        ("traits", "f4", TRAITS),
        # What that suggests.
        ("likeliest_habit", "i4"),
        ("likeliest_pace", "i4"),
        ("trust", "f8"),  # the recent chance that the belief gave to its moves
        ("offbeat", "f8"),  # 1 when it has just broken its pace, then fading
        ("speed", "f8"),  # expected
        ("low_speed", "f8"),  # the lowest that is likely
        *((name, "f8") for name in ("top_speed", "top_credit")),  # the quickest pace that the shield allows for
    ],
    align=True,
)

_MEMORY = 25  # ticks for which a hazard that is out of sight is kept in mind
_DROPOUT = 3  # the same, where the robot should have seen it
_LONGEST_BEAT = 5  # ticks between moves; a longer pause is idleness, not slowness
_NO_MATCH = 1e9


class Tracks(NamedTuple):
    """Room for some number of tracks, of which the first few are in use."""

    records: NDArray[np.void]  # [room] of TRACK
    paces: Weights  # [room, paces]
    habits: Weights  # [room, habits]
    owners: NDArray[np.int32]  # [room]: the track that each sighting belongs to
    puppet: Opponents  # [1], to try behaviours on
    fits: NDArray[np.float32]


class Scene(NamedTuple):
    """Where the stage and the robot are."""

    left: int
    top: int
    x: int  # of the robot, on the map
    y: int
    heading: int  # its last move
    sight: int  # 0 if unlimited


def new_tracks(room: int, old: Tracks | None = None) -> Tracks:
    tracks = Tracks(
        np.zeros(room, TRACK),
        np.empty((room, len(PACE_PRIOR)), np.float32),
        np.empty((room, HABITS), np.float32),
        np.empty(room, np.int32),
        np.zeros(1, OPPONENT),
        np.empty((HABITS // PLOYS, PLOYS), np.float32),
    )
    for new, kept in zip(tracks[:3], old or (), strict=False):
        new[: len(kept)] = kept
    return tracks


@kernel
def update_tracks(
    atlas: Atlas,
    occupancy: Occupancy,
    scene: Scene,
    sightings: NDArray[np.int32],
    tracks: Tracks,
    count: int,
    learning: bool,
    stream: Stream,
) -> int:
    """Advance `count` tracks by a tick, given sorted rows of (x, y, is it an obstacle). Returns the new count."""
    records, robot = tracks.records, _on_stage(atlas, scene, scene.x, scene.y)
    for i in range(count):
        _predict(atlas, scene, tracks, i, robot, stream)
    _match(records, count, sightings, tracks.owners)
    for i in range(count - 1, -1, -1):
        if records[i]["sighting"] != NOWHERE:
            x, y = sightings[records[i]["sighting"], 0], sightings[records[i]["sighting"], 1]
            _follow(atlas, scene, tracks, i, x, y, robot, learning, stream)
        elif not _guess(occupancy, scene, records[i]):
            count -= 1
            _copy(tracks, count, i)
    for row in range(len(sightings)):
        if tracks.owners[row] == NOWHERE:
            _begin(tracks, count, sightings[row])
            count += 1
    for i in range(count):
        track = records[i]
        sum_up_pace(track, tracks.paces[i])
        track["cell"] = _on_stage(atlas, scene, track["x"], track["y"])
        track["distance"] = OUT_OF_REACH
        if track["cell"] != NOWHERE:
            track["distance"] = ticks_between(atlas, signed(track["cell"]), robot)
    return count


@inlined
def embody(atlas: Atlas, scene: Scene, track: np.void, opponent: np.void) -> None:
    """Put an imagined opponent where a track on the stage is."""
    opponent["cell"], opponent["heading"] = track["cell"], track["heading"]
    post = _on_stage(atlas, scene, track["post_x"], track["post_y"])
    opponent["post"] = track["cell"] if post == NOWHERE else post


@inlined
def _on_stage(atlas: Atlas, scene: Scene, x: int, y: int) -> int:
    x, y = x - scene.left, y - scene.top
    return y * atlas.width + x if 0 <= x < atlas.width and 0 <= y < len(atlas.exits) // atlas.width else NOWHERE


@subroutine
def _predict(atlas: Atlas, scene: Scene, tracks: Tracks, i: int, robot: int, stream: Stream) -> None:
    """Where it has gone this tick, if the likeliest belief is right."""
    track, puppet = tracks.records[i], tracks.puppet[0]
    track["next_x"], track["next_y"] = track["x"], track["y"]
    track["cell"] = _on_stage(atlas, scene, track["x"], track["y"])
    if track["cell"] != NOWHERE:
        embody(atlas, scene, track, puppet)
        imagine_pace(track, tracks.paces[i], puppet, True, stream)
        imagine_habit(track, tracks.habits[i], puppet, True, stream)
        puppet["noise"] = puppet["slack"] = 0
        for _ in range(earn_moves(puppet)):
            make_move(atlas, puppet, robot, scene.heading, stream)
        track["next_x"] = puppet["cell"] % atlas.width + scene.left
        track["next_y"] = puppet["cell"] // atlas.width + scene.top


@inlined
def _mismatch(track: np.void, sightings: NDArray[np.int32], row: int) -> float:
    """How badly a sighting fits a track; leaving a track without one costs more than any that fits."""
    if row == NOWHERE:
        return 1e6
    x, y, obstacle = sightings[row, 0], sightings[row, 1], sightings[row, 2]
    moves, ticks = max(abs(x - track["seen_x"]), abs(y - track["seen_y"])), track["unseen"] + 1
    if obstacle != track["obstacle"] or moves > max(track["top_speed"], 1) * ticks + MOST_MOVES - 1:
        return _NO_MATCH
    excess = max(moves - int(track["top_credit"] + track["top_speed"] * ticks), 0)
    dx, dy = x - track["next_x"], y - track["next_y"]
    return float(30 * excess * excess + track["unseen"] + dx * dx + dy * dy)


@subroutine
def _match(records: NDArray[np.void], count: int, sightings: NDArray[np.int32], owners: NDArray[np.int32]) -> None:
    """Give each track its best free sighting, then let pairs trade while that lowers the total mismatch."""
    owners[:] = NOWHERE
    for i in range(count):
        best, lowest = signed(NOWHERE), _NO_MATCH
        for row in range(len(sightings)):
            cost = _mismatch(records[i], sightings, row)
            if owners[row] == NOWHERE and cost < lowest:
                best, lowest = row, cost
        records[i]["sighting"] = best
        if best != NOWHERE:
            owners[best] = i
    traded = True
    while traded:
        traded = False
        for i in range(count):
            for j in range(i):
                mine, yours = signed(records[i]["sighting"]), signed(records[j]["sighting"])
                before = _mismatch(records[i], sightings, mine) + _mismatch(records[j], sightings, yours)
                if _mismatch(records[i], sightings, yours) + _mismatch(records[j], sightings, mine) < before:
                    records[i]["sighting"], records[j]["sighting"], traded = yours, mine, True


@subroutine
def _follow(
    atlas: Atlas, scene: Scene, tracks: Tracks, i: int, x: int, y: int, robot: int, learning: bool, stream: Stream
) -> None:
    """Move a track to its sighting, and learn from the move."""
    track, puppet = tracks.records[i], tracks.puppet[0]
    dx, dy, arrived = x - track["x"], y - track["y"], _on_stage(atlas, scene, x, y)
    if learning and not track["unseen"]:
        moves, idling = max(abs(dx), abs(dy)), 0.49  # off the stage, a pause counts for as little as it can
        if track["cell"] != NOWHERE and arrived != NOWHERE:
            embody(atlas, scene, track, puppet)
            puppet["slack"], puppet["speed"] = 0, SPEEDS[track["likeliest_pace"]] + 1e-6
            walked = ticks_between(atlas, arrived, signed(track["cell"]))
            moves = walked if walked <= MOST_MOVES else moves
            moving = chance_of_moving(track, tracks.paces[i])
            note_move(atlas, track["traits"], signed(track["cell"]), arrived, robot, 1.0 if moves else moving)
            idling = update_habits(
                atlas,
                track,
                tracks.habits[i],
                puppet,
                arrived,
                moves,
                moving,
                robot,
                scene.heading,
                tracks.fits,
                stream,
            )
        # One that has no reason to move shows nothing of its speed.
        if moves or (idling < 0.5 and track["resting"] < _LONGEST_BEAT):
            update_pace(track, tracks.paces[i], moves, idling)
        else:
            track["beats"] = 0
    for move in range(STAY):
        if shift(move) == (np.sign(dx), np.sign(dy)):
            track["heading"] = move
    track["x"], track["y"], track["seen_x"], track["seen_y"] = x, y, x, y
    track["age"] += learning
    track["unseen"], track["resting"] = 0, 0 if dx or dy else track["resting"] + 1


@inlined
def _guess(occupancy: Occupancy, scene: Scene, track: np.void) -> bool:
    """Move a track that has no sighting as predicted, though never into view. False once it is time to forget it."""
    track["age"] += 1
    track["unseen"] += 1
    track["trust"] *= 0.9
    x, y = signed(track["next_x"]), signed(track["next_y"])
    if not (scene.sight and _in_view(occupancy, scene, x, y)):
        track["x"], track["y"] = x, y
    x, y = signed(track["x"]), signed(track["y"])
    hidden = scene.sight and not _in_view(occupancy, scene, x, y)
    return track["unseen"] <= (_MEMORY if hidden else _DROPOUT) and (x, y) != (scene.x, scene.y)


@inlined
def _in_view(occupancy: Occupancy, scene: Scene, x: int, y: int) -> bool:
    return in_range(x - scene.x, y - scene.y, scene.sight) and clear_line(occupancy, scene.x, scene.y, x, y)


@subroutine
def _begin(tracks: Tracks, i: int, sighting: NDArray[np.int32]) -> None:
    track = tracks.records[i]
    track["x"] = track["seen_x"] = track["post_x"] = sighting[0]
    track["y"] = track["seen_y"] = track["post_y"] = sighting[1]
    track["obstacle"], track["heading"], track["trust"] = sighting[2], STAY, 0.3
    track["age"] = track["unseen"] = track["resting"] = track["beats"] = track["recent"] = 0
    track["longest_stride"] = track["sprint"] = track["offbeat"] = 0
    for trait in range(TRAITS):
        track["traits"][trait] = 0
    for habit in range(HABITS):
        tracks.habits[i, habit] = HABIT_PRIORS[sighting[2], habit]
    track["likeliest_habit"] = typical_habit(tracks.habits[i])
    for pace in range(len(PACE_PRIOR)):
        tracks.paces[i, pace] = PACE_PRIOR[pace]
    for moves in range(MOST_MOVES + 1):
        track["strides"][moves] = 1.0 if moves <= 1 else 0.01


@subroutine
def _copy(tracks: Tracks, source: int, target: int) -> None:
    tracks.records[target] = tracks.records[source]
    for habit in range(HABITS):
        tracks.habits[target, habit] = tracks.habits[source, habit]
    for pace in range(len(PACE_PRIOR)):
        tracks.paces[target, pace] = tracks.paces[source, pace]
