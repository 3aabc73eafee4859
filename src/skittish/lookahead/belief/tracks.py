"""One track for each hazard: where it is, and what its history says of it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, subroutine
from skittish._random import Stream
from skittish.dynamics.opponents import OPPONENT, Opponents
from skittish.lookahead.belief.habits import HABIT_FIELDS, HABITS, MANNERS, POLICIES, sample_habit
from skittish.lookahead.belief.pace import PACE_FIELDS, PACE_PRIOR, Weights, sample_pace
from skittish.lookahead.window import Frame
from skittish.world.occupancy import Occupancy
from skittish.world.sight import clear_line, in_range

TRACK = np.dtype(
    [
        *((name, "i4") for name in ("x", "y")),  # a guess while it is out of sight
        *((name, "i4") for name in ("seen_x", "seen_y")),  # where it was last seen
        *((name, "i4") for name in ("next_x", "next_y", "next_heading")),  # as predicted
        ("row", "i4"),  # its own, in `Tracks`
        ("cell", "i4"),  # in the window, or NOWHERE
        ("distance", "i4"),  # moves to the robot
        ("sighting", "i4"),  # its row among this tick's sightings, or NOWHERE
        ("obstacle", "i4"),  # 1 if it is a moving obstacle
        ("active", "i4"),  # 0 once it is given up. Its habits are kept for the next to appear, which may well be it.
        ("unseen", "i4"),  # ticks since it was last seen
        ("resting", "i4"),  # ticks since it last moved
        ("heading", "i4"),  # its last move
        ("leapt", "i4"),  # 1 if it has just turned up farther off than it seemed able to go
        ("harmless", "i4"),  # 1 in a copy whose reach the robot need not stay out of
        *PACE_FIELDS,
        *HABIT_FIELDS,
    ],
    align=True,
)
Threats = NDArray[np.void]  # of TRACK: copies of those that are active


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

    occupancy: Occupancy
    diagonal: bool  # whether the map has diagonal moves
    sight: int  # 0 if unlimited
    frame: Frame
    x: int
    y: int
    heading: int  # its last move


def new_tracks(room: int, stream: Stream, old: Tracks | None = None) -> Tracks:
    beliefs = np.zeros((room, len(PACE_PRIOR)), np.float32), np.zeros((room, HABITS), np.float32)
    fits = np.zeros((2, MANNERS, POLICIES), np.float32)
    tracks = Tracks(np.zeros(room, TRACK), *beliefs, np.zeros(1, OPPONENT), fits, stream)
    if old is not None:
        kept = len(old.records)
        tracks.records[:kept], tracks.paces[:kept], tracks.habits[:kept] = old.records, old.paces, old.habits
    tracks.records["row"] = np.arange(room)
    return tracks


@subroutine
def sample_model(
    frame: Frame, tracks: Tracks, track: np.void, opponent: np.void, likeliest: bool, stream: Stream
) -> None:
    """Make `opponent` a model of a track that is in the window: the likeliest, or one drawn from the belief."""
    opponent["cell"], opponent["heading"] = track["cell"], track["heading"]
    sample_pace(track, tracks.paces[track["row"]], opponent, likeliest, stream)
    sample_habit(frame, track, tracks.habits[track["row"]], opponent, likeliest, stream)


@inlined
def open_moves(observer: Observer, dx: int, dy: int) -> int:
    """The moves that a displacement takes with no wall in the way."""
    return max(abs(dx), abs(dy)) if observer.diagonal else abs(dx) + abs(dy)


@subroutine
def in_view(observer: Observer, x: int, y: int) -> bool:
    near = in_range(x - observer.x, y - observer.y, observer.sight)
    return not observer.sight or (near and clear_line(observer.occupancy, observer.x, observer.y, x, y))
