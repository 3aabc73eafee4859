"""What a game is made of. Positions are cells, and everything is checked on construction."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from skittish.dynamics.itinerary import Itinerary
from skittish.dynamics.opponents import KINDS, MAX_OPPONENTS, MAX_SPEED
from skittish.errors import SkittishError, check_count, check_number, unknown_name
from skittish.world.grid import Grid, check_grid, list_cells
from skittish.world.moves import Cell

T = TypeVar("T")

OPPONENT_RADIUS = 0.25  # m, as for the driver


class OpponentView(NamedTuple):
    """What a Python function that plays an opponent is shown before each of its moves."""

    position: Cell
    options: list[Cell]  # it must return one of these
    robot: Cell  # of a team, the nearest as the crow flies
    goal: Cell | None  # of several, the nearest to the robot as the crow flies
    grid: Grid
    tick: int
    rng: np.random.Generator


@dataclass(frozen=True)
class Opponent:
    """Something that hunts the robot.

    Attributes:
        kind: `still`, `wanderer`, `patroller`, `chaser`, `erratic`, `interceptor`, `guard`, `seeker` or `ghost`; or a
            function from an `OpponentView` to the next cell.
        at: Where it starts.
        speed: Moves a tick. The robot makes one.
        waypoints: A patroller's round, which ends back at `at`. Without any, it paces to a cell that the seed picks.
        radius: It drops what it is doing to chase a robot within this many moves. Each kind has its own default.
    """

    kind: str | Callable[[OpponentView], Cell]
    at: Cell
    speed: float = 1.0
    waypoints: Sequence[Cell] = ()
    radius: int | None = None

    @property
    def name(self) -> str:
        return self.kind if isinstance(self.kind, str) else getattr(self.kind, "__name__", type(self.kind).__name__)


@dataclass(frozen=True)
class Obstacle:
    """Something that goes round its waypoints and back to `at`, blind to the robot. A collision with it loses."""

    at: Cell
    waypoints: Sequence[Cell] = ()
    speed: float = 1.0


@dataclass(frozen=True)
class Collapse:
    """Cells that become walls at the end of a tick, burying whatever stands on them."""

    tick: int
    cells: Sequence[Cell]


@dataclass(frozen=True)
class Scenario:
    """A game.

    Attributes:
        goal: Reaching it wins. With none, lasting until `limit` wins.
        goals: Several cells, in place of `goal`. The game goes on between them.
        visit: Which of them must be reached to win: `all`, `any`, or all `in-order`.
        teammates: The starts of further robots. The first to reach the goal wins for all; one caught loses for all.
        radius: The robot's, in metres; `grid` should keep it off walls, as `inflate` and `coarsen` do. With one, each
            hazard has a body of `opponent_radius`, and centres nearer than the sum lose.
        sight: How far the robot sees, in cells. With None it always sees everything.
        mapped: Whether the robot is given the map. If not, it needs `sight`.
        hidden: Whether the robot learns of the goal only on seeing it. That needs `sight`.
        limit: The ticks allowed. By default it suits the map and the trip.
        work_per_tick: Charges for thinking: for each this much `Decision.work`, the robot stands still for a tick.
    """

    grid: Grid
    start: Cell
    goal: Cell | None = None
    opponents: Sequence[Opponent] = ()
    _: KW_ONLY
    goals: Sequence[Cell] = ()
    visit: str = "all"
    obstacles: Sequence[Obstacle] = ()
    collapses: Sequence[Collapse] = ()
    teammates: Sequence[Cell] = ()
    radius: float = 0.0
    opponent_radius: float = OPPONENT_RADIUS
    sight: int | None = None
    mapped: bool = True
    hidden: bool = False
    limit: int | None = None
    work_per_tick: int | None = None
    name: str = "scenario"

    def __post_init__(self) -> None:
        check_grid(self.grid, "a scenario")
        self._settle(
            opponents=_list_of(Opponent, self.opponents, "Opponent('chaser', (3, 4))"),
            obstacles=_list_of(Obstacle, self.obstacles, "Obstacle((3, 4), [(8, 4)])"),
            collapses=_list_of(Collapse, self.collapses, "Collapse(10, [(3, 4)])"),
        )
        if (count := len(self.opponents) + len(self.obstacles)) > MAX_OPPONENTS:
            raise SkittishError(f"{count} opponents and obstacles are over the limit of {MAX_OPPONENTS}")
        self._settle(
            start=self.grid.check_free(self.start, "start"),
            goal=None if self.goal is None else self.grid.check_free(self.goal, "goal"),
            goals=tuple(Itinerary(self._free_cells(self.goals, "goal"), self.visit).cells),
            teammates=self._free_cells(self.teammates, "teammate"),
            radius=check_number("radius", self.radius),
            opponent_radius=check_number("opponent_radius", self.opponent_radius),
        )
        self._settle(
            opponents=tuple(self._opponent(each, f"opponent {i}") for i, each in enumerate(self.opponents, 1)),
            obstacles=tuple(self._obstacle(each, f"obstacle {i}") for i, each in enumerate(self.obstacles, 1)),
            collapses=tuple(self._collapse(each, f"collapse {i}") for i, each in enumerate(self.collapses, 1)),
        )
        for key in ("sight", "limit", "work_per_tick"):
            if getattr(self, key) is not None:
                self._settle(**{key: check_count(key, getattr(self, key), 1)})
        for key in ("mapped", "hidden"):
            if getattr(self, key) not in (True, False):
                raise SkittishError(f"{key} must be True or False, not {getattr(self, key)!r}")
        if len(set(self.starts)) < len(self.starts):
            raise SkittishError("two robots start on the same cell")
        if self.sight is None and (self.hidden or not self.mapped):
            raise SkittishError("a hidden goal or an unmapped world needs sight, such as sight: 5")
        if self.goals and (self.goal is not None or self.hidden):
            raise SkittishError("give either a goal or goals, not both; and only a single goal can be hidden")
        if self.hidden and self.goal is None:
            raise SkittishError("hidden is set, but there is no goal to hide")

    @property
    def starts(self) -> tuple[Cell, ...]:
        return self.start, *self.teammates

    @property
    def aimless(self) -> bool:
        """Whether it has no goal at all."""
        return self.goal is None and not self.goals

    @property
    def reach(self) -> float:
        """The cells between centres within which a hazard touches a robot; 0 if neither has a body."""
        return round((self.radius + self.opponent_radius) / self.grid.resolution, 9) if self.radius else 0.0

    def itinerary(self) -> Itinerary:
        """Its goals, whether none, one or several, as a game begins."""
        return Itinerary(self.goals if self.goal is None else [self.goal], self.visit)

    def _settle(self, **checked: Any) -> None:
        for key, value in checked.items():
            object.__setattr__(self, key, value)

    def _free_cells(self, cells: Sequence[Cell], what: str) -> tuple[Cell, ...]:
        return tuple(self.grid.check_free(cell, what) for cell in list_cells(cells, what))

    def _obstacle(self, mover: Obstacle | Opponent, what: str) -> Obstacle:
        at = self.grid.check_free(mover.at, f"{what} at")
        if at in self.starts:
            raise SkittishError(f"{what} at {at} stands on the robot's start")
        speed = check_number(f"the speed of {what}", mover.speed, 0, MAX_SPEED)
        return Obstacle(at, self._free_cells(mover.waypoints, f"{what}: waypoint"), speed)

    def _opponent(self, opponent: Opponent, what: str) -> Opponent:
        if not callable(opponent.kind) and str(opponent.kind) not in KINDS:
            raise unknown_name(f"kind of {what}:", opponent.kind, KINDS)
        mover = self._obstacle(opponent, what)
        if mover.waypoints and opponent.kind != "patroller":
            raise SkittishError(f"{what} is a {opponent.name}, and only a patroller has waypoints")
        radius = None if opponent.radius is None else check_count(f"the radius of {what}", opponent.radius, 0, 60_000)
        return Opponent(opponent.kind, mover.at, mover.speed, mover.waypoints, radius)

    def _collapse(self, collapse: Collapse, what: str) -> Collapse:
        cells = tuple(self.grid.check_cell(cell, f"{what}: cell") for cell in list_cells(collapse.cells, "fallen cell"))
        return Collapse(check_count(f"the tick of {what}", collapse.tick, 1), cells)


def _list_of(kind: type[T], given: Iterable[T], example: str) -> tuple[T, ...]:
    if isinstance(given, Iterable):
        given = tuple(given)
        if all(isinstance(each, kind) for each in given):
            return given
    raise SkittishError(f"{kind.__name__.lower()}s must be a list such as [{example}], not {given!r}")
