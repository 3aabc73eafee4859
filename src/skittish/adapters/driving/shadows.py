"""Opponents as a navigator expects them: points that move a cell at a time, and catch only by sharing one."""

import math

import numpy as np

from skittish.lookahead.pairing import pair_nearest
from skittish.world.fields import NOWHERE, Ticks
from skittish.world.grid import Grid, Point
from skittish.world.moves import Cell, Exits, options
from skittish.world.routes import quickest_path

_LAG = 4  # cells by which a shadow may trail
_SETTLING = 1.0  # seconds in one place after which an opponent is standing


class Stillness:
    """Notices opponents that stand still. A shadow, which always faces the robot, would bar every way past one."""

    def __init__(self, slack: float) -> None:
        self.slack = slack  # m that one may sway
        self._since: dict[Point, float] = {}

    def spots(self, now: float, opponents: list[Point]) -> list[Point | None]:
        """For each opponent, where it stands; or None if it is on the move."""
        spots = [next((old for old in self._since if math.dist(old, at) <= self.slack), at) for at in opponents]
        self._since = {spot: self._since.get(spot, now) for spot in spots}
        return [spot if now - self._since[spot] >= _SETTLING else None for spot in spots]


class Shadows:
    """Stands a *shadow* in for each opponent, `reach` moves nearer to the robot, to allow for their two bodies.

    Rounding a smooth motion to cells gives jumps, which a navigator would take for bursts of speed. So a shadow makes
    one move a tick, and more only to keep up with an opponent that really is faster.
    """

    def __init__(self, grid: Grid, reach: int) -> None:
        self._grid, self._reach = grid, reach
        self._cells: list[Cell] = []

    def cast(self, opponents: list[int], robot: int, exits: Exits, to_robot: Ticks) -> list[Cell]:
        """Move the shadows after the opponents, which are flat indices in any order."""
        grid = self._grid
        ways = (quickest_path(exits, grid.width, to_robot, cell, robot) for cell in opponents)
        places = [grid.cell_at(way[max(min(self._reach, len(way) - 2), 0)]) for way in ways]
        misses = np.linalg.norm(np.reshape(places, (-1, 1, 2)) - np.reshape(self._cells, (-1, 2)), axis=2)
        self._cells = [
            place if owner == NOWHERE else self._follow(self._cells[owner], place, exits, grid.cell_at(robot))
            for place, owner in zip(places, pair_nearest(misses, 3 * _LAG), strict=True)
        ]
        return self._cells

    def _follow(self, shadow: Cell, place: Cell, exits: Exits, robot: Cell) -> Cell:
        for _ in range(max(abs(shadow[0] - place[0]) - _LAG, abs(shadow[1] - place[1]) - _LAG, 1)):
            onward = min(options(exits, self._grid.width, shadow), key=lambda cell: math.dist(cell, place))
            if onward in (shadow, robot):  # it is there, or something is in its way
                return place
            shadow = onward
        return shadow
