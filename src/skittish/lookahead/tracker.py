"""Keeps an eye on the hazards: where they are, what they are like, and how dangerous that makes it."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel, signed
from skittish._random import Stream
from skittish.drives.danger import danger
from skittish.dynamics.distances import OUT_OF_REACH, DistanceCache, ticks_between
from skittish.lookahead.habits import describe
from skittish.lookahead.settings import BeliefSettings
from skittish.lookahead.tracks import Observer, in_view, new_tracks, open_moves, update_tracks
from skittish.lookahead.window import Frame, locate
from skittish.world.chart import Chart
from skittish.world.fields import NOWHERE
from skittish.world.moves import MOVE_BY_SHIFT, STAY, Cell
from skittish.world.occupancy import FREE

# A hazard at the quickest pace that it might keep.
THREAT = np.dtype([("x", "i4"), ("y", "i4"), ("speed", "f8"), ("credit", "f8"), ("track", "i8")], align=True)
Threats = NDArray[np.void]

_ELBOW_ROOM = 3  # moves within which walls count as cornering the robot
_OPEN_GROUND = {8: 49, 4: 25}  # the cells within those, by the grid's neighbours
_SNAP = 3  # cells within which a hazard reported inside a wall is taken to be beside it
_REPORT = np.dtype(
    {"names": ["x", "y", "habit", "speed", "trust", "unseen", "obstacle", "distance"], "formats": [*"iiiddiii"]},
    align=True,
)


class Tracker:
    """The tracks of all hazards, brought up to date once a tick.

    Attributes:
        threats: Every hazard that is kept in mind, wherever it is. After `assess`, the nearest come first.
        danger: From 0 to 1.
    """

    def __init__(self, chart: Chart, sight: int | None, settings: BeliefSettings, stream: Stream) -> None:
        self._chart, self._settings = chart, settings
        sight = min(sight or 0, chart.width + chart.height)
        self._observer = Observer(Frame(0, 0, 0, 0), 0, 0, STAY, sight, chart.neighbours == 8)
        self.tracks, self._count = new_tracks(0, stream), 0
        self.threats: Threats = np.empty(0, THREAT)
        self.danger = 0.0
        self._rows: list[tuple[int, int, int, float, float, int, int, int]] = []

    def update(
        self, cache: DistanceCache, frame: Frame, position: Cell, opponents: list[Cell], obstacles: list[Cell]
    ) -> None:
        """Take in a tick's sightings. Habits are learned only of those in `frame`, the window of `cache`."""
        last = self._observer
        heading = MOVE_BY_SHIFT.get((position[0] - last.x, position[1] - last.y), STAY)
        self._observer = Observer(frame, *position, heading, last.sight, last.diagonal)
        # Sorted, so that the order in which they are reported changes nothing.
        rows = sorted([(*self._snap(at), kind, 0) for kind, cells in enumerate((opponents, obstacles)) for at in cells])
        if self._count + len(rows) > len(self.tracks.records):
            self.tracks = new_tracks(self._count + 2 * len(rows), self.tracks.stream, self.tracks)
        view = cache, self._chart.occupancy, self._observer, np.array(rows, np.int32).reshape(-1, 4)
        self._count = update_tracks(*view, self.tracks, self._count, self._settings)
        self.assess(cache, frame, position)

    def assess(self, cache: DistanceCache, frame: Frame, position: Cell) -> None:
        """Work out how the tracks stand to a robot."""
        records, threats, rows = (
            self.tracks.records[: self._count],
            np.empty(self._count, THREAT),
            np.empty(self._count, _REPORT),
        )
        count, room = _rank(
            cache, self._observer._replace(frame=frame, x=position[0], y=position[1]), records, threats, rows
        )
        self.threats = threats[:count]
        self._rows = rows[:count].tolist()
        contacts: tuple[list[float], list[float]] = [], []
        for _, _, _, speed, _, _, obstacle, distance in self._rows:
            # The robot can itself bring contact about, so danger owes nothing to a guess that a hazard is slow.
            contacts[obstacle].append(distance / speed if speed > 1 else distance)
        cornered = 1 - room / _OPEN_GROUND[self._chart.neighbours] if room else 0.0  # measured only with one near
        self.danger = danger(*contacts, cornered=cornered)

    def records(self, threats: Threats) -> NDArray[np.void]:
        return self.tracks.records.take(threats["track"])

    def beliefs(self) -> Iterator[tuple[Cell, str, float, float, int]]:
        """For each track: where it was last seen, its habit, its speed, the trust in those, and ticks unseen."""
        for x, y, habit, speed, trust, unseen, _, _ in self._rows:
            yield (x, y), describe(habit), speed, trust, unseen

    def resting(self, ticks: int) -> list[Cell]:
        """Where those are that have not moved for more than so many ticks."""
        records = self.records(self.threats)
        return records[records["resting"] > ticks][["seen_x", "seen_y"]].tolist()  # type: ignore[no-any-return]

    def sees(self, position: Cell, cell: Cell) -> bool:
        return in_view(self._chart.occupancy, self._observer._replace(x=position[0], y=position[1]), *cell)

    def _snap(self, cell: Cell) -> Cell:
        """A sensor may put a hazard just inside a wall, where it would seem harmless."""
        (x, y), occupancy = cell, self._chart.occupancy
        known = occupancy.item(y, x)
        if known == FREE or (known < FREE and self._chart.hopeful):
            return cell
        left, top, robot = max(x - _SNAP, 0), max(y - _SNAP, 0), (self._observer.x, self._observer.y)
        free = np.argwhere(occupancy[top : y + _SNAP + 1, left : x + _SNAP + 1] == FREE).tolist()
        cells = [(left + dx, top + dy) for dy, dx in free if (left + dx, top + dy) != robot]
        return min(cells, key=lambda other: (math.dist(other, cell), math.dist(other, robot)), default=cell)


@kernel
def _rank(
    cache: DistanceCache, observer: Observer, records: NDArray[np.void], threats: Threats, rows: NDArray[np.void]
) -> tuple[int, int]:
    """Fill `threats`, nearest first, and `rows`. Returns their number, and the cells of the robot's elbow room."""
    frame, count, room, near = observer.frame, 0, 0, False
    robot = locate(frame, observer.x, observer.y)
    for i in range(len(records)):
        track, place = records[i], count
        if track["active"]:
            track["cell"] = cell = locate(frame, signed(track["x"]), signed(track["y"]))
            track["distance"] = open_moves(observer, track["x"] - observer.x, track["y"] - observer.y)
            if cell != NOWHERE:
                track["distance"], near = ticks_between(cache, cell, robot), True
                track["cell"] = cell if track["distance"] < OUT_OF_REACH else NOWHERE
            while place and records[threats[place - 1]["track"]]["distance"] > track["distance"]:
                threats[place], place = threats[place - 1], place - 1
            threat, row, count = threats[place], rows[count], count + 1
            row["x"], row["y"], row["habit"] = track["seen_x"], track["seen_y"], track["likeliest_habit"]
            row["speed"], row["trust"] = track["speed"] * (track["longest_stride"] > 0), track["trust"]
            row["unseen"], row["obstacle"], row["distance"] = track["unseen"], track["obstacle"], track["distance"]
            threat["x"], threat["y"], threat["track"] = track["x"], track["y"], i
            threat["speed"], threat["credit"] = track["top_speed"], track["top_credit"]
    for y in range(observer.y - _ELBOW_ROOM, observer.y + _ELBOW_ROOM + 1):
        for x in range(observer.x - _ELBOW_ROOM, observer.x + _ELBOW_ROOM + 1):
            cell = locate(frame, x, y)
            room += near and cell != NOWHERE and ticks_between(cache, cell, robot) <= _ELBOW_ROOM
    return count, room
