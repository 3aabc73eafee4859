"""The danger paper's controller: freeze the scene, learn a policy as hastily as danger demands, and follow it."""

import functools
from collections.abc import Callable, Collection, Sequence
from typing import Any, ClassVar

import numpy as np

from skittish.drives.collision import Field, danger_rewards, freeze, nearest_danger, paper_danger, potential_rewards
from skittish.drives.schedule import MAX_DISCOUNT, Schedule, schedule
from skittish.errors import check_count, unknown_name
from skittish.learning.network import approximate
from skittish.learning.training import DivergenceError, learn
from skittish.navigators.base import BaseNavigator
from skittish.navigators.decision import Decision
from skittish.world.fields import FAR, Ticks, tick_field
from skittish.world.grid import Grid
from skittish.world.moves import Cell, find_exits
from skittish.world.occupancy import FREE
from skittish.world.routes import Route, shortest_route

REWARDS: dict[str, Callable[[Grid, Cell, Sequence[Cell]], Field]] = {
    "danger": danger_rewards,
    "fitted": lambda *scene: np.minimum(approximate(danger_rewards(*scene)), 0),  # a ripple above 0 would pay for ever
    "potential": potential_rewards,
}
MEASURES = ("nearest", "paper")


class Deliberator(BaseNavigator):
    """The six steps of Araiza-Illan & Dodd, section III-F.

    Departures: a policy is followed only if its route arrives, and otherwise value iteration or graph search stands in.
    On a map larger than `window`, it learns within a window around the robot, toward the cell there that is the fewest
    moves from the goal.

    Args:
        measure: `nearest` is 1/r for the nearest hazard, in cells. `paper` is eqs 6-7 to the letter.
        rewards: `danger` is minus the chance of a collision, `fitted` is the RBF network's fit to that, and
            `potential` is a potential field.
        vary: Which of `alpha`, `gamma`, `episodes` and `epsilon` follow the danger.
        preset: Gives the others: `table-1`, `table-2-set-1` or `table-2-set-2`.
        window: The side of the largest scene that it learns in, in cells.
    """

    method: ClassVar[str]

    def __init__(
        self,
        grid: Grid,
        goal: Cell | None = None,
        *,
        seed: int = 0,
        sight: int | None = None,
        measure: str = "nearest",
        rewards: str = "danger",
        vary: Collection[str] = Schedule._fields,
        preset: str = "table-1",
        window: int = 10,
    ) -> None:
        super().__init__(grid, goal, seed=seed, sight=sight)
        for what, name, choices in (("measure", measure, MEASURES), ("rewards", rewards, tuple(REWARDS))):
            if name not in choices:
                raise unknown_name(what, name, choices)
        self._measure, self._rewards, self._window = measure, REWARDS[rewards], check_count("window", window, 3, 64)
        self._schedule = functools.partial(schedule, vary=vary, preset=preset)
        self._schedule(0.0)  # refuses a misspelt name now, not at the first step
        self._scene: Any = None  # what the plan was made for
        self._plan: list[Cell] = []  # from where the robot should be now
        self._guide: tuple[Any, Ticks] | None = None  # ticks to the goal, and what they were worked out for
        self._lessons = 0
        _warm_up(self.method)

    def decide(self, position: Cell, opponents: list[Cell], obstacles: list[Cell]) -> Decision:
        hazards = sorted(opponents + obstacles)
        box = self._box(position)
        danger = self._danger(box, position, hazards)
        scene, mode, work = (hazards, self.goal, self.chart.version), "follow", 0
        if scene != self._scene or len(self._plan) < 2 or self._plan[0] != position:
            self._scene = scene
            self._plan, mode, work = self._deliberate(box, position, hazards, danger)
        options = self.chart.options(position)
        if len(self._plan) < 2 or self._plan[1] not in options:
            cell = position if position == self.goal else min(options[::-1], key=lambda at: nearest_danger(at, hazards))
            return Decision(cell, danger, "wait" if cell == position else "flee", work=work)
        del self._plan[0]
        return Decision(self._plan[0], danger, mode, np.array(self._plan, np.int32), work=work)

    def _box(self, position: Cell) -> tuple[slice, slice]:
        """The rows and columns of the window."""
        left, top = (
            max(min(at - self._window // 2, side - self._window), 0)
            for at, side in zip(position, (self.grid.width, self.grid.height), strict=True)
        )
        return np.s_[top : top + self._window, left : left + self._window]

    def _danger(self, box: tuple[slice, slice], position: Cell, hazards: list[Cell]) -> float:
        if self._measure == "nearest":
            return nearest_danger(position, hazards)
        view = self.grid.replace(self.chart.occupancy[box])
        return paper_danger(view, _within(box, [position])[0], _within(box, hazards))

    def _deliberate(
        self, box: tuple[slice, slice], position: Cell, hazards: list[Cell], danger: float
    ) -> tuple[list[Cell], str, int]:
        """A checked route through the frozen scene, how it was found, and the work that took."""
        if self.goal is None or self.goal == position:
            return [], "wait", 0
        start, near = _within(box, [position])[0], _within(box, [cell for cell in hazards if cell != position])
        view = self.grid.replace(np.where(self._passable(box), FREE, 100))
        frozen = freeze(view, near)
        target = self._target(box, frozen, start, self.goal, hazards)
        if target == start:
            return [], "wait", len(frozen.exits)
        route, mode, work = self._learn(frozen, start, target, self._rewards(view, target, near), danger)
        return [(x + box[1].start, y + box[0].start) for x, y in route.cells], mode, work

    def _learn(self, frozen: Grid, start: Cell, target: Cell, rewards: Field, danger: float) -> tuple[Route, str, int]:
        settings, self._lessons = self._schedule(danger), self._lessons + 1
        seed = self.seed << 32 | self._lessons
        try:
            learned = learn(frozen, start, target, self.method, rewards=rewards, seed=seed, **settings._asdict())
            route, work = learned.route, learned.updates
        except DivergenceError:
            route, work = None, 0
        if route:
            return route, "learn", work
        exact = learn(frozen, start, target, "value-iteration", rewards=rewards, gamma=MAX_DISCOUNT)
        return exact.route or shortest_route(frozen, start, target), "fall back", work + exact.q.size

    def _target(self, box: tuple[slice, slice], frozen: Grid, start: Cell, goal: Cell, hazards: list[Cell]) -> Cell:
        """The cell that can be reached in the window and is nearest the goal; `start` if none is any nearer."""
        reachable = tick_field(frozen.exits, frozen.width, frozen.index(start)) < FAR
        purpose = goal, self.chart.version
        for walls in (None, hazards, []):  # the last guide; one round the hazards that bar it; one that waits for them
            if walls is not None:
                self._guide = purpose, self._ticks_to(goal, walls)
            if self._guide and self._guide[0] == purpose:
                ticks = np.where(reachable, self._guide[1][box].ravel(), FAR)
                if ticks.min() < ticks[frozen.index(start)]:
                    return frozen.cell_at(int(ticks.argmin()))
        return start

    def _ticks_to(self, goal: Cell, walls: list[Cell]) -> Ticks:
        passable = self._passable(np.s_[:, :])
        for x, y in walls:
            passable[y, x] = False
        exits = find_exits(passable, self.grid.neighbours).ravel()
        return tick_field(exits, self.grid.width, self.grid.index(goal)).reshape(passable.shape)

    def _passable(self, box: tuple[slice, slice]) -> Any:
        known = self.chart.occupancy[box]
        return known <= FREE if self.chart.hopeful else known == FREE


class DangerQ(Deliberator):
    """The danger paper's controller with Q-learning. See `Deliberator` for its settings."""

    method = "q-learning"


class DangerSarsa(Deliberator):
    """The danger paper's controller with Sarsa(lambda) on 30 RBFs. See `Deliberator` for its settings."""

    method = "sarsa-rbf"


def _within(box: tuple[slice, slice], cells: list[Cell]) -> list[Cell]:
    """Those of `cells` that lie in the window, counted from its corner."""
    rows, columns = box
    inside = ((x, y) for x, y in cells if columns.start <= x < columns.stop and rows.start <= y < rows.stop)
    return [(x - columns.start, y - rows.start) for x, y in inside]


@functools.cache
def _warm_up(method: str) -> None:
    """Compile now, not in the middle of a game."""
    room = Grid(np.zeros((1, 2)))
    learn(room, (0, 0), (1, 0), method, episodes=1).walk((0, 0))
    learn(room, (0, 0), (1, 0), "value-iteration")
    shortest_route(room, (0, 0), (1, 0))
