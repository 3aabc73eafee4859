"""Several robots that share what they see, and keep out of each other's way."""

import functools
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skittish.errors import SkittishError, check_count
from skittish.navigators.base import BaseNavigator
from skittish.navigators.decision import Decision
from skittish.navigators.default import Navigator
from skittish.navigators.registry import NavigatorSpec, make_navigator, navigator_name
from skittish.navigators.traffic import give_way
from skittish.world.grid import Grid, tuples_at
from skittish.world.moves import Cell
from skittish.world.routes import Path

MAX_ROBOTS = 256
_CLEARANCE = 3.0  # cells from a hazard, within which a robot that has to give way thinks of safety first


def _shared(name: str) -> Any:
    """A property that every member of a team has alike."""

    def assign(team: "Team", value: Any) -> None:
        for member in team.members:
            setattr(member, name, value)

    return property(lambda team: getattr(team.members[0], name), assign)


class Team:
    """Robots with one map, one boredom and one set of sightings. They never share, swap or cross cells.

    Each robot is steered by a navigator of its own, so each evades for itself. Default navigators with no goal spread
    out, because each leaves to the others what their plans will see.

    Args:
        grid: What is known of the map at the start.
        robots: How many there are.
        goal: Where all of them should go, if anywhere. It can be set again at any time.
        navigator: What steers each robot: a name or a subclass of `BaseNavigator`.
        seed: One seed gives one run.
        settings: For each navigator, such as `sight` or `goals`. A goal that one robot visits is visited for all.

    Attributes:
        members: The navigator that now steers each robot. Two that meet head on trade robots rather than cells, which
            is why no corridor can jam.
    """

    def __init__(
        self,
        grid: Grid,
        robots: int,
        goal: Cell | None = None,
        *,
        navigator: NavigatorSpec = "skittish",
        seed: int = 0,
        **settings: Any,
    ) -> None:
        robots = check_count("the number of robots", robots, 1, MAX_ROBOTS)
        first = check_count("seed", seed) * robots
        self.grid = grid
        self.members = [make_navigator(navigator, grid, goal, seed=first + i, **settings) for i in range(robots)]
        if not isinstance(self.members[0], BaseNavigator):
            raise SkittishError(f"to play in a team, {navigator_name(navigator)} must be a subclass of BaseNavigator")
        self._plans: list[Path] = [np.empty(0, np.int32)] * robots  # of each member, from its next cell on

    goal, visit, costs, reach = map(_shared, ("goal", "visit", "costs", "reach"))

    @property
    def goals(self) -> list[Cell]:
        """Those that no robot has visited yet."""
        return self.members[0].goals  # type: ignore[no-any-return]

    @goals.setter
    def goals(self, cells: Iterable[Cell]) -> None:
        self.members[0].goals = cells
        for member in self.members[1:]:
            member.goals = self.members[0].goals

    def observe(self, free: ArrayLike = (), blocked: ArrayLike = ()) -> None:
        """Take in cells that any robot has seen to be free or blocked, as for `Navigator.observe`."""
        grid = self.grid
        cells = grid.check_cells(free, "free cell"), grid.check_cells(blocked, "blocked cell")
        free, blocked = map(grid.cells_at, cells)
        for member in self.members:
            member.observe(free=free, blocked=blocked)

    def step(
        self, positions: Iterable[Cell], opponents: Iterable[Cell] = (), obstacles: Iterable[Cell] = ()
    ) -> list[Decision]:
        """A decision for each robot, given where all are and the opponents and moving obstacles that any of them sees.

        A robot that has to let another by gets the mode `yield`.
        """
        places = self._checked(positions, "position")
        opponents, obstacles = self._checked(opponents, "opponent"), self._checked(obstacles, "obstacle")
        if len(places) != len(self.members):
            raise SkittishError(f"expected a position for each of {len(self.members)} robots, got {len(places)}")
        if len(set(places)) < len(places):
            raise SkittishError(f"two robots cannot stand on one cell, as in {places}")
        for member, place in itertools.product(self.members, sorted(set(places).intersection(self.goals))):
            member.pass_by(place)
        hazards = opponents + obstacles
        wishes = self._trade(places, self._wishes(places, opponents, obstacles), hazards)
        order = sorted(range(len(places)), key=lambda i: (places[i] != self.goal, -wishes[i].danger))
        cells = give_way(places, functools.partial(self._choices, places, wishes, hazards), order)
        return [wish if wish.cell == cell else _yielding(wish, cell) for wish, cell in zip(wishes, cells, strict=True)]

    def _checked(self, cells: Any, what: str) -> list[Cell]:
        return tuples_at(self.grid, self.grid.check_cells(cells, what))

    def _wishes(self, places: list[Cell], opponents: list[Cell], obstacles: list[Cell]) -> list[Decision]:
        """What each member would do, knowing the latest plans of the others."""
        starts = np.array([[self.grid.index(place)] for place in places], np.int32)
        paths = [plan if start in plan[:1] else start for start, plan in zip(starts, self._plans, strict=True)]
        wishes = []
        for i, (member, place) in enumerate(zip(self.members, places, strict=True)):
            if isinstance(member, Navigator) and member.goal is None:
                member.explorer.teammates = paths[:i] + paths[i + 1 :]
            wishes.append(wish := member.step(place, opponents, obstacles))
            self._plans[i] = self.grid.check_cells(wish.route).astype(np.int32)
            paths[i] = np.concatenate((starts[i], self._plans[i]))
        return wishes

    def _trade(self, places: list[Cell], wishes: list[Decision], hazards: list[Cell]) -> list[Decision]:
        """Where two robots want each other's cell and can afford to wait, they stand still and swap navigators."""
        for i, place in enumerate(places):
            j = places.index(wishes[i].cell) if wishes[i].cell in places else i
            if (
                i < j
                and wishes[j].cell == place
                and all(self._clearance(places[k], hazards) == _CLEARANCE for k in (i, j))
            ):
                self.members[i], self.members[j] = self.members[j], self.members[i]
                self._plans[i], self._plans[j] = self._plans[j], self._plans[i]
                wishes[i], wishes[j] = wishes[j]._replace(mode="yield"), wishes[i]._replace(mode="yield")
        return wishes

    def _choices(self, places: list[Cell], wishes: list[Decision], hazards: list[Cell], i: int) -> Iterator[Cell]:
        """A robot's wish, then its other moves: the safest first, and of those the nearest to where it is going."""
        wish = wishes[i]
        yield wish.cell
        ahead = wish.route[1] if len(wish.route) > 1 else wish.cell
        others = (cell for cell in self.members[i].chart.options(places[i]) if cell not in hazards)
        yield from sorted(others, key=lambda cell: (-self._clearance(cell, hazards), math.dist(cell, ahead)))

    def _clearance(self, cell: Cell, hazards: Sequence[Cell]) -> float:
        return min([_CLEARANCE, *(math.dist(cell, hazard) - max(self.reach - 1, 0) for hazard in hazards)])


def _yielding(wish: Decision, cell: Cell) -> Decision:
    return wish._replace(cell=cell, mode="yield", route=np.array([cell], np.int32))
