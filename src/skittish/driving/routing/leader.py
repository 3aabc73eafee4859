"""Lets a grid navigator play the game that it knows, in cells and ticks, and makes a route of its moves.

A base cannot follow a grid move for move, and a navigator that is put somewhere unexpected has to drop its plan. So the
navigator moves a virtual *leader*, exactly as it decides. That keeps a few cells ahead of the base, which follows it.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from skittish.driving.routing.cells import Cells
from skittish.driving.routing.costs import NO_WAY, CostToWaypoint
from skittish.driving.routing.guidance import Guidance, Movers
from skittish.driving.routing.terrain import Terrain
from skittish.dynamics.chassis import Chassis
from skittish.errors import SkittishError
from skittish.navigators.decision import Decision
from skittish.world.fields import tick_field
from skittish.world.moves import Cell
from skittish.world.raster import Points


class LeaderSettings(NamedTuple):
    lead: float = 4.0  # cells from the base within which the leader hurries
    leash: float = 9.0  # cells from the base beyond which it is called back
    hurried: float = 0.7  # a tick's length, as a share of the time that the base needs for a cell
    unhurried: float = 0.95


LEADER = LeaderSettings()


class Leader:
    """The navigator is built with the first goal, and again for a map that has another frame or size."""

    def __init__(self, terrain: Terrain, chassis: Chassis, size: float, new_navigator: Callable[..., Any]) -> None:
        self._terrain, self._chassis, self._size, self._new_navigator = terrain, chassis, size, new_navigator
        self._costs, self._cells = CostToWaypoint(terrain), Cells(terrain, size)
        self._navigator: Any = None
        self._goal: complex | None = None
        self._goal_cell: Cell | None = None
        self._last: Decision | None = None  # its cell is the leader's; None while there is no route
        self._stride, self._ticked = 0.0, -math.inf
        # Load the kernels now, so that no step waits for them.
        tick_field(self._cells.grid.exits, self._cells.grid.width)

    def head_for(self, goal: complex | None) -> None:
        if goal != self._goal or self._navigator is None:
            self._goal, self._last, self._ticked = goal, None, -math.inf
            self._update()

    def guide(self, now: float, at: complex, movers: Movers) -> Guidance:
        overdue = now - self._ticked - (length := self._tick_length(at))
        if overdue >= 0 or now < self._ticked or self._cells.grid.origin != self._terrain.floor.grid.origin:
            self._ticked = now - (overdue if 0 < overdue < length else 0.0)  # so that ticks keep time between steps
            self._last = self._tick(at, movers)
        if self._last is not None:
            goal = self._goal if self._last.cell == self._goal_cell else None
            target = self._cells.centre(self._last.cell) if goal is None else goal
            if (field := self._costs.follow(now, at, target)) is not None:
                return Guidance(self._last.mode if goal is None else "travel", field.raster, target, goal is not None)
        self._last = None
        return Guidance("no-route")

    def way_from(self, at: complex) -> Points:
        """To the leader, and on along what the navigator plans."""
        if self._last is None or self._costs.field is None:
            return NO_WAY
        cells = [self._last.cell, *((x, y) for x, y in np.reshape(self._last.route, (-1, 2))[1:].tolist())]
        onward = [self._cells.centre(cell) for cell in cells[1:]]
        if self._goal is not None and cells[-1] == self._goal_cell:
            onward[-1:] = [self._goal]
        return np.append(self._costs.field.way_from(at), onward)

    def _cells_ahead(self, at: complex) -> float:
        return math.inf if self._last is None else abs(at - self._cells.centre(self._last.cell)) / self._size

    def _tick_length(self, at: complex) -> float:
        hurries = self._stride and self._cells_ahead(at) < LEADER.lead
        cells = LEADER.hurried if hurries else LEADER.unhurried * max(self._stride, 1)
        return cells * self._size / self._chassis.max_speed

    def _tick(self, at: complex, movers: Movers) -> Decision | None:
        self._update()
        cells, goal = self._cells, self._goal_cell
        cell = self._last.cell if self._last is not None and self._cells_ahead(at) <= LEADER.leash else None
        cell = cell if cells.is_free(cell) else cells.near(self._terrain.foothold(at))
        if cell is None or (self._goal is not None and goal is None):
            return None
        if cell == goal:
            return Decision(cell)
        answer = self._navigator.step(cell, opponents=self._opponent_cells(cell, movers))
        decision = answer if isinstance(answer, Decision) else Decision(getattr(answer, "cell", answer))
        onward = cells.grid.check_cell(decision.cell, "the navigator's next cell")
        self._stride = math.dist(cell, onward)
        return decision._replace(cell=onward) if goal is None or cells.joined(cell, goal) else None

    def _update(self) -> None:
        """Tell the navigator what has changed."""
        self._terrain.refresh(self._terrain.whole)
        old = self._cells.grid
        if self._terrain.version != self._cells.version:
            self._cells = Cells(self._terrain, self._size)
        new, goal = self._cells.grid, self._cells.near(self._goal)
        if self._navigator is None or (old.origin, old.free.shape) != (new.origin, new.free.shape):
            self._navigator, self._goal_cell, self._last = self._new_navigator(new, goal), goal, None
            if not hasattr(self._navigator, "observe"):
                raise SkittishError("to drive, a navigator needs observe(free, blocked), as BaseNavigator's have")
        elif new is not old and len(changed := np.flatnonzero(new.free != old.free)):
            cells, opened = new.cells_at(changed), new.free.take(changed)
            self._navigator.observe(free=cells[opened], blocked=cells[~opened])
        if goal != self._goal_cell:
            self._navigator.goal = self._goal_cell = goal

    def _opponent_cells(self, leader: Cell, movers: Movers) -> list[Cell]:
        """A navigator's opponents are points, so each is shown nearer than it is, by what the two bodies take up."""
        cells, here = [], self._cells.centre(leader)
        for at, radius in zip(movers.at.tolist(), movers.radius.tolist(), strict=True):
            if (shown := self._cells.near(at)) is not None:
                reach = min(self._chassis.radius + self._chassis.margin + radius, abs(here - at) - 1.5 * self._size)
                for step in range(1, round(reach / self._size) + 1):
                    cell = self._cells.under(at + step * self._size * (here - at) / abs(here - at))
                    if cell is None or not self._cells.is_free(cell):
                        break
                    shown = cell
                cells.append(shown)
        return [cell for cell in cells if cell != leader]
