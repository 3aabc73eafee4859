"""Keeps an eye on the hazards: where they are, what they are like, and how dangerous that makes it."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish._jit import kernel
from skittish._random import Stream
from skittish.drives.danger import danger
from skittish.dynamics.atlas import OUT_OF_REACH, Atlas, ticks_between
from skittish.dynamics.opponents import OPPONENT, Opponents
from skittish.lookahead.habits import describe
from skittish.lookahead.stage import Stage
from skittish.lookahead.tracking import Scene, new_tracks, update_tracks
from skittish.world.chart import Chart
from skittish.world.moves import MOVE_BY_SHIFT, STAY, Cell
from skittish.world.occupancy import FREE

_MAX_THREATS = 32
_CLOSE = 12  # moves
_ELBOW_ROOM = 3  # moves within which walls count as cornering the robot
_OPEN_GROUND = {8: 49, 4: 25}  # the cells within those, by the grid's neighbours
_SNAP = 3  # cells within which a hazard reported inside a wall is taken to be beside it
_NEWCOMER = 8  # ticks for which a hazard's speed is an open question
_QUICK, _SLOW = (2.0, 1.5, 1.25), (3 / 4, 2 / 3, 1 / 2, 1 / 3, 1 / 4)  # the speeds that are supposed of it
_HARMLESS = 20  # ticks without a move, after which a bold robot stops expecting one
_REPORT = ["seen_x", "seen_y", "likeliest_habit", "longest_stride", "trust", "unseen", "speed", "obstacle", "distance"]


class Watch:
    """The tracks of all hazards, brought up to date once a tick.

    Attributes:
        count: Tracks in use.
        nearest: The tracks on the stage that could get at the robot, nearest first.
        threats: For each of those, an OPPONENT at the quickest pace that it might keep.
        doubt: From 0 to 1, how badly the least predictable of those close by has been predicted.
        danger: From 0 to 1.
    """

    def __init__(self, stage: Stage, chart: Chart, sight: int | None, learning: bool, stream: Stream) -> None:
        self._stage, self._chart, self._learning, self._stream = stage, chart, learning, stream
        self.scene = Scene(0, 0, 0, 0, STAY, min(sight or 0, chart.width + chart.height))
        self.tracks, self.count = new_tracks(8), 0
        self._report = self.tracks.records[_REPORT]
        self._order, self._worst = np.empty(_MAX_THREATS + 1, np.int64), np.zeros(_MAX_THREATS, OPPONENT)
        self.nearest, self.threats = self._order[:0], self._worst[:0]
        self.doubt = self.danger = 0.0

    def update(self, position: Cell, opponents: list[Cell], obstacles: list[Cell]) -> None:
        stage, last = self._stage, self.scene
        heading = MOVE_BY_SHIFT.get((position[0] - last.x, position[1] - last.y), STAY)
        self.scene = Scene(stage.left, stage.top, *position, heading, last.sight)
        # Sorted, so that the order in which they are reported changes nothing.
        rows = sorted([(*self._snap(at), kind) for kind, cells in enumerate((opponents, obstacles)) for at in cells])
        if self.count + len(rows) > len(self.tracks.records):
            self.tracks = new_tracks(2 * (self.count + len(rows)), self.tracks)
            self._report = self.tracks.records[_REPORT]
        view = stage.atlas, self._chart.occupancy, self.scene, np.array(rows, np.int32).reshape(-1, 3)
        self.count = update_tracks(*view, self.tracks, self.count, self._learning, self._stream)
        records = self.tracks.records[: self.count]
        near, self.doubt, room = _rank(stage.atlas, stage.index(position), records, self._order, self._worst)
        self.nearest, self.threats = self._order[:near], self._worst[:near]
        self._rows = self._report[: self.count].tolist()
        self.danger = self._measure_danger(room) if near else 0.0

    def beliefs(self) -> Iterator[tuple[Cell, str, float, float, int]]:
        """For each track: where it was last seen, its habit, its speed, the trust in those, and ticks unseen."""
        for x, y, habit, longest_stride, trust, unseen, speed, _, _ in self._rows:
            yield (x, y), describe(habit), speed if longest_stride else 0.0, trust, unseen

    def worth_avoiding(self, bold: bool) -> NDArray[np.bool_]:
        """For each threat, whether to stay out of its reach. A bold robot passes close to what never strikes."""
        if not bold:
            return np.ones(len(self.nearest), np.bool_)
        records = self.tracks.records[self.nearest]
        predictable = (records["obstacle"] == 1) & (records["trust"] > 0.7)
        return np.asarray(~predictable & (records["resting"] <= _HARMLESS))

    def suppositions(self) -> Iterator[tuple[Opponents, bool]]:
        """Threats to race against, the hardest first, each with whether it is at least as hard as `threats`.

        While all are newcomers their speed is an open question, and the best race is the one that wins at the highest.
        """
        records, threats = self.tracks.records, self.threats
        if not self._learning or (age := records["age"][self.nearest].max()) >= _NEWCOMER:
            yield threats, True
            return
        for speed in _QUICK:
            if age * (speed - 1) < 1:  # it would not yet have made two moves in a tick
                yield _at_speed(threats, np.maximum(threats["speed"], speed), threats["credit"] + age * speed % 1), True
        yield threats, True
        if len(threats) == 1:  # to run at several on a guess is to be surrounded
            for speed in _SLOW:
                if records["low_speed"][self.nearest[0]] - 0.01 < speed < threats["speed"][0] + 0.01:
                    yield _at_speed(threats, speed, age * speed % 1), False

    def _measure_danger(self, room: int) -> float:
        contacts: tuple[list[float], list[float]] = [], []
        for *_, speed, obstacle, distance in self._rows:
            # The robot can itself bring contact about, so danger owes nothing to a guess that a hazard is slow.
            contacts[obstacle].append(distance / max(speed, 1))
        return danger(*contacts, cornered=1 - room / _OPEN_GROUND[self._chart.neighbours])

    def _snap(self, cell: Cell) -> Cell:
        """A sensor may put a hazard just inside a wall, where it would seem harmless."""
        (x, y), occupancy = cell, self._chart.occupancy
        known = occupancy.item(y, x)
        if known == FREE or (known < FREE and self._chart.hopeful):
            return cell
        left, top, robot = max(x - _SNAP, 0), max(y - _SNAP, 0), (self.scene.x, self.scene.y)
        free = np.argwhere(occupancy[top : y + _SNAP + 1, left : x + _SNAP + 1] == FREE).tolist()
        cells = [(left + dx, top + dy) for dy, dx in free if (left + dx, top + dy) != robot]
        return min(cells, key=lambda other: (math.dist(other, cell), math.dist(other, robot)), default=cell)


def _at_speed(threats: Opponents, speed: ArrayLike, credit: ArrayLike) -> Opponents:
    supposed = np.zeros(len(threats), OPPONENT)
    supposed["cell"], supposed["speed"], supposed["credit"] = threats["cell"], speed, np.add(credit, 1e-6)
    return supposed


@kernel
def _rank(
    atlas: Atlas, robot: int, records: NDArray[np.void], order: NDArray[np.int64], threats: Opponents
) -> tuple[int, float, int]:
    """Fill `order` and `threats`. Returns how many there are, the doubt, and the cells of the robot's elbow room."""
    near, doubt, room = 0, 0.0, 0
    for i in range(len(records)):
        distance, place = records[i]["distance"], near
        if distance < OUT_OF_REACH:
            while place > 0 and records[order[place - 1]]["distance"] > distance:
                order[place], place = order[place - 1], place - 1
            order[place], near = i, min(near + 1, len(threats))
            doubt = max(doubt, 1 - records[i]["trust"] if distance <= _CLOSE else 0.0)
    for place in range(near):
        track, threat = records[order[place]], threats[place]
        threat["cell"], threat["speed"], threat["credit"] = track["cell"], track["top_speed"], track["top_credit"]
    x, y, height = robot % atlas.width, robot // atlas.width, len(atlas.exits) // atlas.width
    for row in range(max(y - _ELBOW_ROOM, 0), min(y + _ELBOW_ROOM + 1, height if near else 0)):
        for column in range(max(x - _ELBOW_ROOM, 0), min(x + _ELBOW_ROOM + 1, atlas.width)):
            room += ticks_between(atlas, row * atlas.width + column, robot) <= _ELBOW_ROOM
    return near, doubt, room
