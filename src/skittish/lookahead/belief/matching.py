"""Which sighting is whose."""

import numpy as np
from numpy.typing import NDArray

from skittish._jit import signed, subroutine
from skittish.lookahead.belief.pace import MOST_MOVES
from skittish.lookahead.belief.tracks import Observer, in_view, open_moves
from skittish.world.fields import NOWHERE
from skittish.world.occupancy import FREE

SIGHTING = np.dtype([("x", "i4"), ("y", "i4"), ("obstacle", "i4"), ("track", "i4")])
Sightings = NDArray[np.void]

# Each of these outweighs any sum of the next.
_IMPOSSIBLE = 1e12
_UNMATCHED = 1e9
_TOO_FAST = 1e3


@subroutine
def match(observer: Observer, records: NDArray[np.void], sightings: Sightings) -> None:
    """Give each track its best free sighting, then let pairs trade while that lowers the total mismatch."""
    for i in range(len(records)):
        best, lowest = signed(NOWHERE), _UNMATCHED
        for row in range(len(sightings)):
            cost = _mismatch(observer, records[i], sightings, row)
            if sightings[row]["track"] == NOWHERE and cost < lowest:
                best, lowest = row, cost
        _pair(records[i], sightings, best)
    traded = True
    while traded:
        traded = False
        for i in range(len(records)):
            for j in range(i):
                one, other = records[i], records[j]
                mine, yours = signed(one["sighting"]), signed(other["sighting"])
                before = _mismatch(observer, one, sightings, mine) + _mismatch(observer, other, sightings, yours)
                if _mismatch(observer, one, sightings, yours) + _mismatch(observer, other, sightings, mine) < before:
                    _pair(one, sightings, yours)
                    _pair(other, sightings, mine)
                    traded = True


@subroutine
def find_missing(observer: Observer, records: NDArray[np.void], sighting: np.void) -> int:
    """The nearest track that is given up or should be in view, and has no sighting; failing any, a new one's index."""
    best, nearest = len(records), np.inf
    for i in range(len(records)):
        track = records[i]
        gap = open_moves(observer, sighting["x"] - track["seen_x"], sighting["y"] - track["seen_y"])
        better = track["sighting"] == NOWHERE and track["obstacle"] == sighting["obstacle"] and gap < nearest
        if better and (not track["active"] or in_view(observer, signed(track["x"]), signed(track["y"]))):
            best, nearest = i, gap
    return best


@subroutine
def _pair(track: np.void, sightings: Sightings, row: int) -> None:
    track["sighting"] = row
    if row != NOWHERE:
        sightings[row]["track"] = track["row"]


@subroutine
def _mismatch(observer: Observer, track: np.void, sightings: Sightings, row: int) -> float:
    """How badly a sighting fits a track: above all, by the moves that it would take beyond the track's pace."""
    if row == NOWHERE:
        return _UNMATCHED
    x, y, from_x, from_y = sightings[row]["x"], sightings[row]["y"], track["seen_x"], track["seen_y"]
    moves, ticks = open_moves(observer, x - from_x, y - from_y), track["unseen"] + 1
    moves += moves == 1 and max(observer.occupancy[y, from_x], observer.occupancy[from_y, x]) > FREE  # round a corner
    beyond_reach = moves >= max(track["top_speed"], 1) * ticks + MOST_MOVES - 0.5
    if beyond_reach or not track["active"] or sightings[row]["obstacle"] != track["obstacle"]:
        return _IMPOSSIBLE
    excess = max(moves - int(track["top_credit"] + track["top_speed"] * ticks), 0)
    return float(_TOO_FAST * excess**2 + track["unseen"] + (x - track["next_x"]) ** 2 + (y - track["next_y"]) ** 2)
