"""What a game in metres is made of. Positions are in the map's frame, and everything is checked on construction."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from itertools import combinations, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from skittish.dynamics.chassis import Chassis, Pose
from skittish.dynamics.metric.bodies import HUNTING_PACE, KINDS, SCRIPTED, Aim, Behaviour
from skittish.errors import SkittishError, check_count, check_number, unknown_name
from skittish.simulation.metric.sensors import Lidar, Tracker
from skittish.simulation.metric.walls import Box, Walls, walls_of
from skittish.world.grid import Grid, Point

T = TypeVar("T")

MAX_MOVERS = 2048
MAX_ROBOTS = 64
MAX_SPEED = 50  # m/s
MAX_STEPS = 1_000_000
MIN_RADIUS = 0.03  # m: a smaller body could pass through a wall between two checks

_FARTHEST = 1e10  # m from the origin, along either axis


class ActorView(NamedTuple):
    """What a Python function that plays a mover is shown before each step. It answers with `(vx, vy)` in m/s."""

    at: Point
    velocity: Point
    robot: Pose  # of a team, the nearest as the crow flies
    robot_velocity: Point  # in the map's frame
    goal: Point | None
    grid: Grid
    time: float  # s
    rng: np.random.Generator


@dataclass(frozen=True)
class Actor:
    """A mover in a game in metres, or a crowd of them. Touching one loses.

    Attributes:
        kind: `still`, `person`, `vehicle`, `wanderer`, `patroller` or `recorded`; one of the hunters `chaser`,
            `erratic`, `interceptor` and `guard`; or a function from an `ActorView` to a velocity.
        at: Where it starts. With None, the seed picks a place in `area`.
        speed: In m/s. By default about 1 for a person or a vehicle, and for others three quarters of the robot's.
        radius: In metres. By default 0.25, or 0.45 for a vehicle.
        waypoints: The round of a person, vehicle or patroller, which ends back at `at`. Without any, the seed picks.
        track: Where a `recorded` one is, as rows of `(seconds, x, y)`. Before and after, it is absent.
        count: How many there are. The seed places a crowd.
        area: Two opposite corners of the box in which the seed picks its places; by default, the whole map.
        gives_way: Whether it steps aside for the robot, as it does for other movers.
    """

    kind: str | Callable[[ActorView], Point]
    at: Point | None = None
    speed: float | None = None
    radius: float | None = None
    _: KW_ONLY
    waypoints: Sequence[Point] = ()
    track: Sequence[tuple[float, float, float]] = ()
    count: int = 1
    area: Box | None = None
    gives_way: bool = False

    @property
    def name(self) -> str:
        return self.kind if isinstance(self.kind, str) else getattr(self.kind, "__name__", type(self.kind).__name__)

    def behaviour(self, chassis: Chassis) -> Behaviour:
        """That of its kind, with its own speed and radius."""
        usual = SCRIPTED if callable(self.kind) else KINDS[self.kind]
        if self.speed is not None and self.kind != "still":
            usual = usual._replace(speed=self.speed, variety=0.0)
        speed = HUNTING_PACE * chassis.max_speed if usual.speed is None else usual.speed
        return usual._replace(speed=speed, radius=self.radius or usual.radius)

    def checked(self, chassis: Chassis, walls: Walls, what: str) -> "Actor":
        """The same with plain numbers and tuples. Raises, calling it `what`, unless it makes sense and fits."""
        if not callable(self.kind) and str(self.kind) not in KINDS:
            raise unknown_name(f"kind of {what}:", self.kind, KINDS)
        what = f"{what} ({self.name})"
        actor = replace(
            self,
            at=None if self.at is None else check_coordinates(self.at, f"{what} at", "(x, y) in metres", 2),
            speed=None if self.speed is None else check_number(f"the speed of {what}", self.speed, 0, MAX_SPEED),
            radius=None if self.radius is None else check_number(f"the radius of {what}", self.radius, MIN_RADIUS),
            waypoints=_rows(self.waypoints, f"a waypoint of {what}", "(x, y) in metres", 2),
            track=_rows(self.track, f"a row of the track of {what}", "(seconds, x, y)", 3),
            count=check_count(f"the count of {what}", self.count, 0, MAX_MOVERS),
            area=None if self.area is None else _box(self.area, f"the area of {what}"),
            gives_way=bool(self.gives_way),
        )
        behaviour = actor.behaviour(chassis)
        if fault := actor._contradiction(behaviour.aim):
            raise SkittishError(f"{what} {fault}")
        if actor.at is not None:
            walls.check_fit(actor.at, behaviour.radius, f"{what} at")
        for waypoint in actor.waypoints:
            walls.check_fit(waypoint, behaviour.radius, f"{what}: waypoint")
        return actor

    def _contradiction(self, aim: Aim) -> str | None:
        if self.waypoints and aim not in (Aim.ERRANDS, Aim.PACE):
            return "has waypoints, and only a person, vehicle or patroller does"
        if self.count > 1 and (self.at or self.track):
            return "is a crowd, which the seed places: give it an `area`, and no `at` or `track`"
        if aim != Aim.REPLAY:
            return "has a track, and only a `recorded` mover does" if self.track else None
        if len(self.track) < 2 or any(before[0] >= after[0] for before, after in pairwise(self.track)):
            return "needs a track of two or more rows of (seconds, x, y), each later than the last"
        return "follows its track, so it has no `at` or `speed`" if self.at or self.speed else None


@dataclass(frozen=True)
class DriveScenario:
    """A game in metres and seconds, for a robot with a body, wheels and sensors.

    Attributes:
        start: `(x, y)`, facing along the x axis, or `(x, y, heading)`.
        goal: `(x, y)` or `(x, y, heading)`. Reaching it wins. With none, lasting until `limit` wins.
        lidar: None for a robot without one; likewise `tracker`.
        clutter: Boxes that are solid but not on the robot's map, each as two opposite corners.
        teammates: The starts of further robots. The first to reach the goal wins for all; one that loses, loses all.
        mapped: Whether the robot is given the map. If not, it needs a lidar.
        pose_noise: The standard deviation of the position that it is told, in metres, and of the heading, in radians.
        period: The seconds that each command is held for.
        tolerance: How near to the goal counts as there, in metres.
        limit: The seconds allowed. By default it suits the map and the trip.
    """

    grid: Grid
    start: Point | Pose
    goal: Point | Pose | None = None
    movers: Sequence[Actor] = ()
    _: KW_ONLY
    chassis: Chassis = Chassis()  # noqa: RUF009 (it is immutable, as the sensors are)
    lidar: Lidar | None = Lidar()  # noqa: RUF009
    tracker: Tracker | None = Tracker()  # noqa: RUF009
    clutter: Sequence[Box] = ()
    teammates: Sequence[Point | Pose] = ()
    mapped: bool = True
    pose_noise: float = 0.0
    period: float = 0.1
    tolerance: float = 0.15
    limit: float | None = None
    name: str = "scenario"

    def __post_init__(self) -> None:
        _expect(Grid, self.grid, "a scenario's grid", "load_map(path)")
        period = check_number("period", self.period, 1e-3, 1)
        self._settle(
            chassis=check_chassis(self.chassis),
            lidar=None if self.lidar is None else _expect(Lidar, self.lidar, "lidar", "Lidar(beams=360)").checked(),
            tracker=None if self.tracker is None else _expect(Tracker, self.tracker, "tracker", "Tracker()").checked(),
            clutter=check_clutter(self.clutter),
            pose_noise=check_number("pose_noise", self.pose_noise),
            period=period,
            tolerance=check_number("tolerance", self.tolerance, 0.1),
            limit=None if self.limit is None else check_number("limit", self.limit, 0, MAX_STEPS * period, above=True),
        )
        if not self.mapped and self.lidar is None:
            raise SkittishError("a robot that is not given the map needs a lidar")
        self._settle(
            start=self._place(self.start, "start"),
            goal=None if self.goal is None else self._place(self.goal, "goal", self.chassis.margin),
            teammates=tuple(self._place(each, "teammate") for each in _listed(self.teammates, "teammates")),
        )
        movers = [_expect(Actor, each, "a mover", "Actor('person', (3, 4))") for each in _listed(self.movers, "movers")]
        self._settle(movers=tuple(self.check_mover(each, f"mover {i}") for i, each in enumerate(movers, 1)))
        check_count("the number of movers", sum(each.count for each in self.movers), 0, MAX_MOVERS)
        check_count("the number of robots", len(self.starts), 1, MAX_ROBOTS)
        for one, other in combinations(self.starts, 2):
            if math.dist(one[:2], other[:2]) <= 2 * self.chassis.radius:
                raise SkittishError(f"the robots that start at {one[:2]} and {other[:2]} m overlap")

    @property
    def starts(self) -> tuple[Pose, ...]:
        return tuple((x, y, rest[0] if rest else 0.0) for x, y, *rest in (self.start, *self.teammates))

    @property
    def walls(self) -> Walls:
        return walls_of(self.grid, tuple(self.clutter))

    def _place(self, place: Any, what: str, margin: float = 0.0) -> Any:
        """A robot's `(x, y)` or `(x, y, heading)` as floats. Raises, calling it `what`, unless the robot fits there."""
        x, y, *_ = place = check_coordinates(place, what, "(x, y) in metres, or (x, y, heading)", 2, 3)
        self.walls.check_fit((x, y), self.chassis.radius, what, margin, spare=self.chassis.margin)
        return place

    def check_mover(self, actor: Actor, what: str) -> Actor:
        """Like `Actor.checked`, and it must not start on a robot."""
        actor = actor.checked(self.chassis, self.walls, what)
        touching = self.chassis.radius + actor.behaviour(self.chassis).radius
        if actor.at and any(math.dist(actor.at, start[:2]) <= touching for start in self.starts):
            raise SkittishError(f"{what} ({actor.name}) at {actor.at} m overlaps the robot at its start")
        return actor

    def _settle(self, **checked: Any) -> None:
        for key, value in checked.items():
            object.__setattr__(self, key, value)


def check_chassis(chassis: Chassis) -> Chassis:
    """Like `Chassis.checked`, and within the simulator's limits."""
    chassis = _expect(Chassis, chassis, "chassis", "Chassis(radius=0.2)").checked()
    check_number("the chassis's radius", chassis.radius, MIN_RADIUS)
    check_number("the chassis's max_speed", chassis.max_speed, 0, MAX_SPEED, above=True)
    return chassis


def check_clutter(boxes: Any) -> tuple[Box, ...]:
    return tuple(_box(each, "a box of clutter") for each in _listed(boxes, "clutter"))


def _expect(kind: type[T], given: object, what: str, example: str) -> T:
    if not isinstance(given, kind):
        raise SkittishError(f"{what} must be something like {example}, not {given!r:.60}")
    return given


def _listed(given: Any, what: str) -> list[Any]:
    try:
        return list(given)
    except TypeError:
        raise SkittishError(f"{what} must be a list, not {given!r:.60}") from None


def check_coordinates(given: Any, what: str, form: str, *counts: int) -> Any:
    """A tuple of one of these `counts` of floats. Otherwise the error says that `what` must be of this `form`."""
    try:
        if len(given) in counts:
            return tuple(check_number(what, each, -_FARTHEST, _FARTHEST) for each in given)
    except (TypeError, SkittishError):
        pass
    raise SkittishError(f"{what} must be {form}, not {given!r:.60}")


def _rows(given: Any, what: str, form: str, count: int) -> Any:
    rows = _listed(given, f"what holds {what}")
    with suppress(ValueError):  # a recording may have a million, so they are looked at one by one only to name a fault
        table = np.array(rows)
        if table.dtype.kind == "f" and table.shape[1:] == (count,) and (abs(table) <= _FARTHEST).all():
            return tuple(map(tuple, table.tolist()))
    return tuple(check_coordinates(row, what, form, count) for row in rows)


def _box(given: Any, what: str) -> Box:
    corners = _rows(given, f"a corner of {what}", "(x, y) in metres", 2)
    if len(corners) != 2:
        raise SkittishError(f"{what} must be two opposite corners, such as ((1, 2), (3, 4)), not {given!r:.60}")
    (left, right), (bottom, top) = map(sorted, zip(*corners, strict=True))
    return (left, bottom), (right, top)
