"""A trace of either kind, in the one form that every view draws from.

A place is `(x, y)` in the map's cells, with y down and each cell's centre on whole numbers. Lengths are in cells too.
"""

import bisect
import cmath
import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

from skittish.driving.records import Command, Mover
from skittish.navigators.decision import Decision
from skittish.simulation.metric.sensors import beam_angles
from skittish.simulation.metric.trace import DriveTrace
from skittish.simulation.metric.walls import Box
from skittish.simulation.trace import GONE, Trace
from skittish.world.grid import Grid
from skittish.world.sight import visible_cells

Places = NDArray[np.float64]  # [..., 2]; NaN for a thing that is not there
Numbers = NDArray[np.float64]
InSight = tuple[Grid, NDArray[np.integer[Any]]]  # the true map at a tick, and the flat indices of cells seen then
T = TypeVar("T", Trace, DriveTrace)

NONE = np.empty(0)
CLOSE_CELLS = 2  # a gap of no more than this is a close call, for things without bodies
CLOSE_METRES = 0.3  # and for things with them
PLAN_METRES = 0.25  # between the points of a plan in metres
FORECAST_SECONDS = 2.0  # of a forecast are drawn: the rest would soon cover the floor
FORECAST_LEGS = 3  # the straight lines that they are drawn as


class Goal(NamedTuple):
    at: Places
    radius: float  # 0 for a cell
    reached: int | None  # the tick, if the game went on from there


class Rubble(NamedTuple):
    """A piece of wall that is not on the robot's map."""

    tick: int  # from which it stands
    corners: Places


class Beliefs(NamedTuple):
    """What a robot makes of the things around it, a row for each. Those of several decisions stand end to end."""

    at: Places
    speed: Numbers  # moves a tick, or m/s
    unseen: Numbers  # ticks
    behaviour: Sequence[str] = ()  # only in cells, as is `trust`
    trust: Numbers = NONE
    radius: Numbers = NONE  # only in metres, as are the rest
    hostility: Numbers = NONE
    forecast: Places = NONE  # [n, FORECAST_LEGS, 2]
    spread: Numbers = NONE  # at the end of the forecast


class DrawnScan(NamedTuple):
    """One scan of a lidar."""

    origin: Places
    heading: float  # rad, from x toward y
    angles: Numbers  # [beams] rad, from the heading
    ranges: Numbers  # [beams]; inf where a beam met nothing
    reach: float
    all_round: bool

    def outline(self, beyond: float = 0.0) -> Places:
        """The end of each beam, carried on by `beyond`; and then the origin, unless they go all round it."""
        ends = (np.fmin(self.ranges, self.reach) + beyond) * np.exp(1j * (self.heading + self.angles))
        return self.origin + _pairs(ends if self.all_round else np.append(ends, 0))


class Footage(ABC, Generic[T]):
    trace: T
    in_metres: bool
    period: float  # what a tick adds to the clock: its seconds, or 1
    robots: Places  # [ticks + 1, robots, 2]
    headings: Numbers | None = None  # [ticks + 1, robots] rad, from x toward y
    radius: float  # of a robot; 0 if nothing has a body
    hazards: Places  # [ticks + 1, hazards, 2]
    radii: Numbers  # [hazards]
    hunters: NDArray[np.bool_]  # [hazards]; the rest are only in the way
    goals: list[Goal]
    errand = "the goal"  # what must be reached, in words
    rubble: list[Rubble]
    fogged: bool  # whether there is floor that the robots have yet to see
    facts: list[str]  # the robot's body, senses and goals, in words
    rules: tuple[Any, ...]  # all that sets the game apart, besides its map and who is on it
    plan_step: float  # between the points of a plan

    @abstractmethod
    def plan(self, decision: Any) -> Places:
        """Where a robot meant to go."""

    @abstractmethod
    def beliefs(self, decisions: Sequence[Any]) -> tuple[list[int], Beliefs]:
        """How many beliefs each of the decisions holds, and all of them."""

    @abstractmethod
    def gauges(self, decision: Any) -> tuple[float, float | None, float | None]:
        """Danger, boredom and the chance of arriving."""

    @abstractmethod
    def in_sight_by_tick(self) -> Iterator[InSight]:
        """One for each tick from 0. Nothing counts as seen unless the game is `fogged`."""

    def scan(self, tick: int, robot: int) -> DrawnScan | None:
        """The scan that a robot was given, if any."""
        return None

    @functools.cached_property
    def gaps(self) -> Numbers:
        """[ticks + 1, robots] from each robot to the nearest hazard."""
        return np.stack(
            [self._gaps(path, self.hazards).min(axis=1, initial=np.inf) for path in self.robots.swapaxes(0, 1)], 1
        )

    def nearest(self, tick: int) -> tuple[int, int]:
        """The robot and the hazard that were nearest to each other at a tick."""
        robot = int(self.gaps[tick].argmin())
        return robot, int(self._gaps(self.robots[tick, robot], self.hazards[tick]).argmin())

    def close_calls(self) -> list[int]:
        """The closest tick of each spell near a hazard, but for one that ended in a touch."""
        gaps = self.gaps.min(axis=1)
        close = gaps <= (CLOSE_METRES / self.trace.grid.resolution if self.radius else CLOSE_CELLS)
        spells = np.flatnonzero(np.diff(close, prepend=False, append=False)).reshape(-1, 2).tolist()
        if self.trace.outcome == "caught" and gaps[-1] <= 0:
            spells.pop()
        return [first + int(gaps[first:end].argmin()) for first, end in spells]

    def _gaps(self, robot: Places, hazards: Places) -> Numbers:
        """Between bodies or, with none, in moves."""
        apart = np.abs(hazards - robot[..., None, :])
        gaps = np.linalg.norm(apart, axis=-1) - self.radii - self.radius if self.radius else apart.max(axis=-1)
        return np.where(np.isnan(gaps), np.inf, gaps)


class CellFootage(Footage[Trace]):
    in_metres, period, plan_step = False, 1, 1

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.robots = trace.robots.astype(np.float64)
        radii = np.array([trace.radius, trace.opponent_radius]) / trace.grid.resolution
        self.radius, theirs = radii.tolist() if radii.sum() > 1 else (0.0, 0.0)  # at less, only a shared cell loses
        self.hazards = np.where(trace.hazards == GONE, np.nan, trace.hazards)
        self.radii = np.full(len(trace.kinds), theirs)
        self.hunters = np.array([kind != "obstacle" for kind in trace.kinds], np.bool_)
        self.goals = [] if trace.goal is None else [Goal(np.array(trace.goal, np.float64), 0, None)]
        reached = {cell: tick for tick, cell in trace.visited if tick < trace.ticks}
        self.goals += [Goal(np.array(cell, np.float64), 0, reached.get(cell)) for cell in dict.fromkeys(trace.goals)]
        square = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
        self.rubble = [Rubble(collapse.tick, square + cell) for collapse in trace.collapses for cell in collapse.cells]
        self.fogged = trace.sight is not None
        self.facts = [f"walls grown by a radius of {trace.radius:g} m"] * (trace.radius > 0)
        self.facts += [f"sight {trace.sight}"] * self.fogged
        self.rules = trace.goal, trace.sight, trace.mapped, trace.collapses, trace.grid.neighbours
        if trace.goals:
            self.rules += trace.goals, trace.visit
            self.facts.append(f"{len(self.goals)} goal{'s' * (len(self.goals) > 1)} ({trace.visit})")
        if len(self.goals) > 1:
            self.errand = "a goal" if trace.visit == "any" else "every goal"
        if trace.radius:
            self.rules += trace.radius, trace.opponent_radius

    def plan(self, decision: Decision) -> Places:
        return _rows(decision.route)

    def beliefs(self, decisions: Sequence[Decision]) -> tuple[list[int], Beliefs]:
        held = [belief for decision in decisions for belief in decision.beliefs]
        return [len(decision.beliefs) for decision in decisions], Beliefs(
            at=_rows([belief.cell for belief in held]),
            speed=_column(held, "speed"),
            unseen=_column(held, "unseen"),
            behaviour=[str(belief.behaviour) for belief in held],
            trust=_column(held, "trust"),
        )

    def gauges(self, decision: Decision) -> tuple[float, float | None, float | None]:
        return decision.danger, decision.boredom, decision.arrival

    def in_sight_by_tick(self) -> Iterator[InSight]:
        """At each tick the robots see all that is within their sight."""
        trace = self.trace
        grid, in_sight = trace.grid, np.empty(0, np.int32)
        for tick, robots in enumerate(trace.robots.tolist()):
            if fallen := [cell for collapse in trace.collapses if collapse.tick == tick for cell in collapse.cells]:
                grid = grid.block(fallen)
            if trace.sight is not None:
                in_sight = np.concatenate([visible_cells(grid.occupancy, robot, trace.sight) for robot in robots])
            yield grid, in_sight


class DriveFootage(Footage[DriveTrace]):
    in_metres = True

    def __init__(self, trace: DriveTrace) -> None:
        self.trace, self.period = trace, trace.period
        self._cell = trace.grid.resolution
        self._places = functools.partial(to_places, trace.grid)
        self.robots = self._places(trace.robots[..., :2])
        self.headings = np.unwrap(trace.grid.origin[2] - trace.robots[..., 2], axis=0)
        self.radius = trace.chassis.radius / self._cell
        self.hazards = self._places(trace.hazards)
        self.radii = np.array(trace.radii, np.float64) / self._cell
        self.hunters = np.array(trace.hunters, np.bool_)
        self.gaps = trace.gaps / self._cell
        self.goals = (
            [] if trace.goal is None else [Goal(self._places(trace.goal[:2]), trace.tolerance / self._cell, None)]
        )
        self.rubble = [Rubble(0, box_corners(trace.grid, box)) for box in trace.clutter]
        self.fogged = not trace.mapped and trace.lidar is not None
        self.facts = [f"radius {trace.chassis.radius:g} m"]
        self.facts += [] if trace.lidar is None else [f"lidar to {trace.lidar.range:g} m"]
        self.rules = trace.goal, trace.mapped, trace.clutter, trace.chassis, trace.lidar, trace.period, trace.radii
        self.plan_step = PLAN_METRES / self._cell

    def plan(self, decision: Command) -> Places:
        """Evenly spaced from its far end, so that plans which end alike share their points."""
        grid = self.trace.grid
        backwards = self._places(_rows(decision.path))[::-1].clip(-1, (grid.width, grid.height))
        if not len(backwards) or not np.isfinite(backwards).all():
            return _rows(())
        along = np.linalg.norm(np.diff(backwards, axis=0, prepend=backwards[:1]), axis=1).cumsum()
        stops = np.append(np.arange(0, along[-1], self.plan_step), along[-1])[::-1]
        return np.column_stack([np.interp(stops, along, axis) for axis in backwards.T])

    def beliefs(self, decisions: Sequence[Command]) -> tuple[list[int], Beliefs]:
        tracks = [[mover for mover in decision.movers if math.isfinite(sum(mover.at))] for decision in decisions]
        held = [mover for each in tracks for mover in each]
        ahead = np.reshape([_ahead(mover) for mover in held], (-1, FORECAST_LEGS, 3))
        return list(map(len, tracks)), Beliefs(
            at=self._places(_rows([mover.at for mover in held])),
            speed=np.linalg.norm(_rows([mover.velocity for mover in held]), axis=1),
            unseen=np.round(_column(held, "unseen") / self.period),
            radius=_column(held, "radius") / self._cell,
            hostility=_column(held, "hostility"),
            forecast=self._places(ahead[..., :2]),
            spread=np.abs(ahead[:, -1, 2]) / self._cell,
        )

    def gauges(self, decision: Command) -> tuple[float, float | None, float | None]:
        return decision.danger, None, None

    def scan(self, tick: int, robot: int) -> DrawnScan | None:
        lidar = self.trace.lidar
        if lidar is None or self.headings is None or not 0 <= tick < self.trace.ticks:
            return None
        first, between = beam_angles(lidar)
        return DrawnScan(
            self.robots[tick, robot],
            self.headings[tick, robot],
            angles=-first - between * np.arange(lidar.beams),
            ranges=self.trace.scans[tick, robot].astype(np.float64) / self._cell,
            reach=lidar.range / self._cell,
            all_round=lidar.field_of_view > math.tau - between and lidar.beams > 2,
        )

    def in_sight_by_tick(self) -> Iterator[InSight]:
        """A cell counts as seen only at the tick when a scan first sweeps it: the scan shows what is in sight."""
        grid, never = self.trace.grid, self.trace.ticks + 1
        if not self.fogged:
            yield from [(grid, np.empty(0, np.int32))] * never
            return
        sheet = Image.new("I", (grid.width, grid.height), never)
        pen = ImageDraw.Draw(sheet)
        for tick in reversed(range(self.trace.ticks)):
            for scan in filter(None, (self.scan(tick, robot) for robot in range(self.robots.shape[1]))):
                pen.polygon((scan.outline(beyond=1) + 0.5).ravel().tolist(), tick)  # a cell on, to take in the wall
        first_seen = np.asarray(sheet).ravel()
        cells = np.flatnonzero(first_seen < never)
        cells = cells[first_seen[cells].argsort(kind="stable")]
        for seen in np.split(cells, first_seen[cells].searchsorted(np.arange(1, never))):
            yield grid, seen


AnyTrace = Trace | DriveTrace
AnyFootage = Footage[Trace] | Footage[DriveTrace]


def footage_of(trace: AnyTrace) -> AnyFootage:
    return CellFootage(trace) if isinstance(trace, Trace) else DriveFootage(trace)


def to_places(grid: Grid, points: ArrayLike) -> Places:
    """Of points in metres, in the map's frame."""
    left, bottom, yaw = grid.origin
    local = (np.asarray(points, np.float64) @ (1, 1j) - complex(left, bottom)) * cmath.rect(1 / grid.resolution, -yaw)
    return _pairs(local.conjugate() + complex(-0.5, grid.height - 0.5))


def box_corners(grid: Grid, box: Box) -> Places:
    (left, bottom), (right, top) = box
    return to_places(grid, [(left, bottom), (right, bottom), (right, top), (left, top)])


def _ahead(mover: Mover) -> list[tuple[float, float, float]]:
    """The x, y and spread of its forecast at the end of each leg."""
    if not len(mover.times):
        return [(*mover.at, 0.0)] * FORECAST_LEGS
    count = max(bisect.bisect_right(mover.times, FORECAST_SECONDS), 1)
    ends = ((count * leg - 1) // FORECAST_LEGS for leg in range(1, FORECAST_LEGS + 1))
    return [(mover.forecast[i][0], mover.forecast[i][1], mover.spread[i]) for i in ends]


def _pairs(points: Any) -> Places:
    return np.stack((points.real, points.imag), axis=-1)


def _rows(points: ArrayLike) -> Places:
    return np.asarray(points, np.float64).reshape(-1, 2)


def _column(records: Sequence[Any], name: str) -> Numbers:
    return np.array([getattr(record, name) for record in records], np.float64)
