"""Lets a navigator play the game that it knows, in cells and ticks, and turns its moves into a path for the base.

A base cannot follow a grid move for move, and a navigator that is put somewhere unexpected has to drop its plan. So the
navigator moves a *scout*, exactly as it decides. The scout keeps a few cells ahead of the base, which cuts its corners.

That is too rough to dodge by. Among opponents the default navigator has its *tactician* steer the base itself.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from skittish.adapters.driving.floor import Cells, Floor, Points, Scan
from skittish.adapters.driving.shadows import Shadows, Stillness
from skittish.adapters.driving.steering import smooth
from skittish.dynamics.chassis import STILL, Chassis, Pose, Velocity
from skittish.errors import SkittishError
from skittish.lookahead.metric.tactician import Sighting
from skittish.navigators.decision import Decision
from skittish.navigators.default import Navigator
from skittish.world.fields import FAR, NOWHERE, Ticks, tick_field
from skittish.world.grid import Point
from skittish.world.moves import Cell, find_exits, options
from skittish.world.routes import quickest_path

NO_PATH: Points = np.empty((0, 2))

_LEAD = 4.0  # cells from the base within which the scout hurries
_HURRIED, _UNHURRIED = 0.7, 0.95  # a tick's length, as a share of the time that the base needs for a cell
_AHEAD = 3.0  # cells along the path at which the base steers
_CLOSE = 2.0  # the same in clearances, along a tactician's path, which the base can keep to
_LEASH = 9  # moves from the base beyond which the scout is called back
_NEAR_FUTURE = 3  # moves of the scout's plan in which the base skips detours and waits


class Plan(NamedTuple):
    path: Points = NO_PATH  # in the floor frame
    halts: bool = True  # whether to stop at its end, rather than expect more
    danger: float = 0.0
    mode: str = "wait"
    ahead: float = 0.0  # m along the path at which to steer


class Guide:
    """Asks a navigator for one tick's decision at a time.

    Attributes:
        target: The goal, in the floor frame.
    """

    def __init__(
        self,
        floor: Floor,
        chassis: Chassis,
        opponent_radius: float,
        new_navigator: Callable[..., Any],
        goal: Point | None,
    ) -> None:
        self._floor, self._grid, self._exits, self._chassis = floor, floor.grid, floor.grid.exits, chassis
        self._contact = chassis.radius + chassis.margin + opponent_radius
        self._shadows = Shadows(self._grid, round(self._contact / self._grid.resolution))
        self._stillness, self._standing = Stillness(chassis.radius / 2), list[Point]()
        self._body = opponent_radius + self._stillness.slack
        self.target, self._goal = self._locate(goal)
        self._navigator = new_navigator(self._grid, self._goal)
        if not hasattr(self._navigator, "observe"):
            raise SkittishError("to drive, a navigator needs observe(free, blocked), as BaseNavigator's have")
        ours = isinstance(self._navigator, Navigator)
        self._tactician = self._navigator.tactician(chassis, self._contact) if ours else None
        self._scout, self._stride, self._ticked = NOWHERE, 0.0, -math.inf
        # Load the kernels now, so that no tick waits for them.
        smooth(floor.walls, 0.0, NO_PATH)
        floor.take_in(Scan((), 0.0, 0.0, 0.0), STILL, NO_PATH, 0.0)
        floor.move_bodies(NO_PATH, NO_PATH, 0.0)
        self._lair((0.0, 0.0))
        quickest_path(self._exits, self._grid.width, self._ticks_to(0), 0, 0)

    def head_for(self, goal: Point | None) -> None:
        self.target, self._goal = self._locate(goal)
        self._navigator.goal = self._goal

    def recall(self) -> None:
        """Start again from wherever the base is, at the next chance."""
        self._scout = NOWHERE

    def take_in(self, scan: Scan, pose: Pose, opponents: Points) -> None:
        self._update(*self._floor.take_in(scan, pose, opponents, self._contact))

    def wall_in_standing(self, now: float, opponents: Points) -> Points:
        """Make walls of the opponents that stand still, and return the others."""
        spots = self._stillness.spots(now, [(x, y) for x, y in opponents.tolist()])
        if (standing := sorted(filter(None, spots))) != self._standing:
            old, new = (np.reshape(points, (-1, 2)) for points in (self._standing, standing))
            self._standing = standing
            self._update(*self._floor.move_bodies(old, new, self._body))
        return opponents[[spot is None for spot in spots]]

    def foothold(self, base: Point) -> int:
        """The base's planning cell; NOWHERE if it is in a wall, off the map, or cut off from every one."""
        room, wanted = self._floor.room_at(base), self._chassis.radius + self._chassis.margin / 2
        return self._floor.foothold(base, min(room, wanted)) if room > 0 else NOWHERE

    def evade(
        self, now: float, pose: Pose, here: int, velocity: Velocity, opponents: Points, seen: float
    ) -> Plan | None:
        """The tactician's plan, or None if it is for the scout to lead."""
        if self._tactician is None:
            return None
        sighted = self._sightings(opponents)
        goal = Sighting(self.target, self._grid.index(self._goal)) if self.target and self._goal else None
        answer = self._tactician.steer(now, Sighting(pose[:2], here), pose[2], velocity, goal, sighted, seen)
        if answer is None or (answer.mode == "survive" and self._navigator.sight is not None):  # it is free to patrol
            return None
        self.recall()
        ahead = _CLOSE * (self._chassis.radius + self._chassis.margin)
        return Plan(answer.path, True, answer.danger, answer.mode, ahead)

    def is_due(self, now: float, base: Point, slack: float) -> bool:
        """Whether it is time for a tick, give or take `slack` seconds."""
        if self._scout == NOWHERE:
            return True
        size = self._grid.resolution
        near = math.dist(base, self._floor.centres(self._grid.cell_at(self._scout))) < _LEAD * size
        cells = _HURRIED if near and self._stride else _UNHURRIED * max(self._stride, 1)
        return now + slack >= self._ticked + cells * size / self._chassis.max_speed

    def plan(self, now: float, here: int, opponents: Points) -> Plan:
        """Play a tick, with the base on the cell `here`."""
        grid, scout = self._grid, self._scout
        lost = scout == NOWHERE or grid.cell_at(scout) == self._goal
        if lost or (to_scout := self._ticks_to(scout))[here] > _LEASH:
            scout, to_scout = here, self._ticks_to(here)
        position = grid.cell_at(scout)
        lairs = [cell for _, cell in self._sightings(opponents)]
        posts = [grid.cell_at(cell) for spot in self._standing if (cell := self._floor.foothold(spot, 0.0)) != NOWHERE]
        shadows = self._shadows.cast(lairs, scout, self._exits, to_scout) + [at for at in posts if at != position]
        answer = self._navigator.step(position, opponents=shadows)
        decision = answer if isinstance(answer, Decision) else Decision(getattr(answer, "cell", answer))
        onward = grid.check_cell(decision.cell, "the navigator's next cell")
        self._scout, self._stride, self._ticked = grid.index(onward), math.dist(position, onward), now

        behind = grid.cells_at(quickest_path(self._exits, grid.width, to_scout, here, scout)).tolist()
        ahead = np.reshape(decision.route if len(decision.route) else onward, (-1, 2)).tolist()
        cells, halts = self._straighten(behind, [] if position == self._goal else ahead)
        path = self._floor.centres(cells)
        if self.target is not None and cells[-1] == self._goal:
            path, halts = np.vstack((path, self.target)), True
        elif len(cells) == 1:
            sealed = self._goal is not None and to_scout[grid.index(self._goal)] == FAR
            return Plan(danger=decision.danger, mode="no-route" if sealed else decision.mode)
        smooth(self._floor.walls, self._chassis.radius + self._chassis.margin, path)
        return Plan(path, halts, decision.danger, decision.mode, _AHEAD * grid.resolution)

    def _sightings(self, opponents: Points) -> list[Sighting]:
        return [Sighting((x, y), cell) for x, y in opponents.tolist() if (cell := self._lair((x, y))) != NOWHERE]

    def _update(self, opened: Cells, closed: Cells) -> None:
        if len(opened) or len(closed):
            self._navigator.observe(free=opened, blocked=closed)
            self._exits = find_exits(self._floor.free, 8).ravel()

    def _straighten(self, behind: list[list[int]], ahead: list[list[int]]) -> tuple[list[Cell], bool]:
        """The cells from the base to the scout and on, less the near future's loops; and whether to halt at the end."""
        soon, cells = ahead[:_NEAR_FUTURE], list[Cell]()
        for x, y in behind + soon:
            beside = options(self._exits, self._grid.width, (x, y))
            first = next((i for i, cell in enumerate(cells) if cell in beside), len(cells))
            cells = list(dict.fromkeys([*cells[: first + 1], (x, y)]))
        if len(cells) <= max(len(soon) / 2, 1):  # the scout is marking time
            return cells, True
        way = dict.fromkeys(cells)
        for x, y in ahead[_NEAR_FUTURE:]:
            if (x, y) in way:
                break
            way[x, y] = None
        return list(way), False

    def _ticks_to(self, cell: int) -> Ticks:
        return tick_field(self._exits, self._grid.width, cell)

    def _lair(self, opponent: Point) -> int:
        """A cell on the opponent's own side of any wall; if it seems to be inside one, the nearest."""
        return self._floor.foothold(opponent, min(self._floor.room_at(opponent), self._floor.walls.size))

    def _locate(self, goal: Point | None) -> tuple[Point | None, Cell | None]:
        if goal is None:
            return None, None
        floor, radius = self._floor, self._chassis.radius + 0.75 * self._chassis.margin
        floor.map.to_cell(goal, "goal")
        x, y = floor.from_world(np.array(goal, np.float64)).tolist()
        if floor.room_at((x, y)) < radius:
            raise SkittishError(f"goal ({goal[0]}, {goal[1]}) m is within {radius:g} m of a wall or of unmapped space")
        if (cell := floor.foothold((x, y), radius)) == NOWHERE:
            size = self._grid.resolution
            raise SkittishError(f"goal ({goal[0]}, {goal[1]}) m is in too tight a spot for a cell_size of {size:g} m")
        return (x, y), self._grid.cell_at(cell)
