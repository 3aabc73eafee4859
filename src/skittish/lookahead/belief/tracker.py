"""Keeps an eye on the hazards: where they are, what they are like, and how dangerous that makes it."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel, signed
from skittish._random import Stream
from skittish.drives.danger import danger
from skittish.dynamics.distances import OUT_OF_REACH, DistanceCache, ticks_between
from skittish.lookahead.belief.filtering import update_tracks
from skittish.lookahead.belief.habits import describe
from skittish.lookahead.belief.matching import SIGHTING
from skittish.lookahead.belief.tracks import TRACK, Observer, Threats, in_view, new_tracks, open_moves
from skittish.lookahead.settings import BeliefSettings
from skittish.lookahead.window import Frame, locate
from skittish.world.chart import Chart
from skittish.world.fields import NOWHERE
from skittish.world.moves import MOVE_BY_SHIFT, STAY, Cell
from skittish.world.occupancy import FREE

_ELBOW_ROOM = 3  # moves within which walls count as cornering the robot
_OPEN_GROUND = {8: 49, 4: 25}  # the cells within those, by the grid's neighbours
_SNAP = 3  # cells within which a hazard reported inside a wall is taken to be beside it
_SUMMARY = TRACK[["row", "seen_x", "seen_y", "likeliest_habit", "speed", "trust", "unseen", "obstacle", "distance"]]


class Tracker:
    """The tracks of all hazards, brought up to date once a tick.

    Attributes:
        threats: Every hazard that is kept in mind, wherever it is, the nearest first.
        danger: From 0 to 1.
    """

    def __init__(self, chart: Chart, sight: int | None, settings: BeliefSettings, stream: Stream) -> None:
        self._chart, self._settings = chart, settings
        self._sight = min(sight or 0, chart.width + chart.height)
        self._robot = 0, 0  # where it last was
        self._count = 0
        self._summary: list[tuple[int, int, int, int, float, float, int, int, int]] = []
        self.tracks = new_tracks(0, stream)
        self.threats: Threats = np.empty(0, TRACK)
        self.danger = 0.0

    def update(
        self, cache: DistanceCache, frame: Frame, robot: Cell, opponents: list[Cell], obstacles: list[Cell]
    ) -> None:
        """Take in a tick's sightings. Habits are learned only of those in `frame`, the window of `cache`."""
        heading = MOVE_BY_SHIFT.get((robot[0] - self._robot[0], robot[1] - self._robot[1]), STAY)
        self._robot, kinds = robot, enumerate((opponents, obstacles))
        # Sorted, so that the order in which they are reported changes nothing.
        seen = np.array(sorted([(*self._snap(at), kind, NOWHERE) for kind, cells in kinds for at in cells]), SIGHTING)
        if self._count + len(seen) > len(self.tracks.records):
            self.tracks = new_tracks(self._count + 2 * len(seen), self.tracks.stream, self.tracks)
        observer = self._observer(frame, robot, heading)
        self._count = update_tracks(cache, observer, seen, self.tracks, self._count, self._settings)
        self.assess(cache, frame, robot)

    def assess(self, cache: DistanceCache, frame: Frame, robot: Cell) -> None:
        """Work out how the tracks stand to a robot."""
        threats = np.empty(self._count, TRACK)
        count, room = _rank(cache, self._observer(frame, robot), self.tracks.records, threats)
        self.threats = threats[:count]
        self._summary = sorted(self.threats.view(_SUMMARY).tolist())
        contacts: tuple[list[float], list[float]] = [], []
        for _, _, _, _, speed, _, _, obstacle, distance in self._summary:
            # The robot can itself bring contact about, so danger owes nothing to a guess that a hazard is slow.
            contacts[obstacle].append(distance / speed if speed > 1 else distance)
        self.danger = danger(*contacts, cornered=1 - room / _OPEN_GROUND[self._chart.neighbours] if room else 0.0)

    def beliefs(self) -> Iterator[tuple[Cell, str, float, float, int]]:
        """For each threat: where it was last seen, its habit, its speed, the trust in those, and ticks unseen."""
        for _, x, y, habit, speed, trust, unseen, _, _ in self._summary:
            yield (x, y), describe(habit), speed, trust, unseen

    def resting(self, ticks: int) -> list[Cell]:
        """Where those are that have not moved for more than so many ticks."""
        return self.threats[self.threats["resting"] > ticks][["seen_x", "seen_y"]].tolist()  # type: ignore[no-any-return]

    def sees(self, robot: Cell, cell: Cell) -> bool:
        return in_view(self._observer(Frame(0, 0, 0, 0), robot), *cell)

    def _observer(self, frame: Frame, robot: Cell, heading: int = STAY) -> Observer:
        return Observer(self._chart.occupancy, self._chart.neighbours == 8, self._sight, frame, *robot, heading)

    def _snap(self, cell: Cell) -> Cell:
        """A sensor may put a hazard just inside a wall, where it would seem harmless."""
        (x, y), occupancy, robot = cell, self._chart.occupancy, self._robot
        known = occupancy.item(y, x)
        if known == FREE or (known < FREE and self._chart.hopeful):
            return cell
        left, top = max(x - _SNAP, 0), max(y - _SNAP, 0)
        free = np.argwhere(occupancy[top : y + _SNAP + 1, left : x + _SNAP + 1] == FREE).tolist()
        cells = [(left + dx, top + dy) for dy, dx in free if (left + dx, top + dy) != robot]
        return min(cells, key=lambda other: (math.dist(other, cell), math.dist(other, robot)), default=cell)


@kernel
def _rank(cache: DistanceCache, observer: Observer, records: NDArray[np.void], threats: Threats) -> tuple[int, int]:
    """Fill `threats`. Returns their number, and the cells of the robot's elbow room: 0 if none is in the window."""
    frame, count, room, near = observer.frame, 0, 0, False
    robot = locate(frame, observer.x, observer.y)
    for i in range(len(threats)):
        track, place = records[i], count
        if track["active"]:
            track["cell"] = cell = locate(frame, signed(track["x"]), signed(track["y"]))
            track["distance"] = open_moves(observer, track["x"] - observer.x, track["y"] - observer.y)
            if cell != NOWHERE:
                track["distance"], near = ticks_between(cache, cell, robot), True
                track["cell"] = cell if track["distance"] < OUT_OF_REACH else NOWHERE
            while place and threats[place - 1]["distance"] > track["distance"]:
                threats[place], place = threats[place - 1], place - 1
            threats[place], count = track, count + 1
    for y in range(observer.y - _ELBOW_ROOM, observer.y + _ELBOW_ROOM + 1):
        for x in range(observer.x - _ELBOW_ROOM, observer.x + _ELBOW_ROOM + 1):
            cell = locate(frame, x, y)
            room += near and cell != NOWHERE and ticks_between(cache, cell, robot) <= _ELBOW_ROOM
    return count, room
