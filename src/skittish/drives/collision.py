"""How the danger paper reads a frozen scene: chances of collision, rewards and danger. Maps are indexed [y, x]."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from skittish.world.grid import Grid
from skittish.world.moves import MOVES, Cell
from skittish.world.occupancy import OCCUPIED

Field = NDArray[np.float64]

_ATTRACTION = 0.1  # the cost of a step in the corner farthest from the goal
_REACH = 3.0  # cells over which an opponent repels


def freeze(grid: Grid, opponents: Sequence[Cell]) -> Grid:
    """The map with a wall wherever an opponent stands."""
    occupancy = grid.occupancy.copy()
    occupancy.ravel()[grid.check_cells(opponents, "opponent")] = OCCUPIED
    return grid.replace(occupancy)


def collision_map(grid: Grid, opponents: Sequence[Cell] = ()) -> Field:
    """The chance of a collision in each cell: Araiza-Illan & Dodd, Fig. 2a.

    It is 1 on obstacles and opponents. The paper gives no more, so an opponent is taken to make any of its nine moves.
    """
    chances = np.where(grid.free, 0.0, 1.0)
    for x, y in (grid.check_cell(cell, "opponent") for cell in opponents):
        chances[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2] += 1 / len(MOVES)
        chances[y, x] = 1
    return np.minimum(chances, 1)


def danger_rewards(grid: Grid, goal: Cell, opponents: Sequence[Cell] = ()) -> Field:
    """The reward for aiming at each cell: minus its chance of a collision (Fig. 2b). The learner adds the goal's."""
    return _spare(goal, grid, -collision_map(grid, opponents))


def potential_rewards(grid: Grid, goal: Cell, opponents: Sequence[Cell] = ()) -> Field:
    """Minus an artificial potential, which the paper names as future work.

    The goal attracts in proportion to distance, and opponents repel as (1/r - 1/3)^2: next to one, just as much as in
    `danger_rewards`. No reward is positive, so standing still never pays.
    """
    away = _distances(grid, grid.check_cell(goal, "goal"))
    potential = np.where(grid.free, _ATTRACTION * away / max(away.max(), 1), 1.0)
    for cell in opponents:
        nearness = 1 / np.clip(_distances(grid, grid.check_cell(cell, "opponent")), 0.1, _REACH) - 1 / _REACH
        potential += (nearness / (1 - 1 / _REACH)) ** 2 / len(MOVES)
    return _spare(goal, grid, -np.minimum(potential, 1))


def paper_danger(grid: Grid, position: Cell, opponents: Sequence[Cell] = ()) -> float:
    """The mean of 1/r over obstacles and opponents, with r in centimetres and at least 1: eqs 6-7, to the letter.

    On the paper's 1 m grid it never passes 0.01, and adding a far obstacle lowers it.
    """
    cells = _distances(grid, grid.check_cell(position, "position"))
    hazards = np.concatenate((cells[grid.occupied], cells.ravel()[grid.check_cells(opponents, "opponent")]))
    return float(np.mean(1 / np.maximum(100 * grid.resolution * hazards, 1))) if len(hazards) else 0.0


def nearest_danger(position: Cell, opponents: Sequence[Cell]) -> float:
    """1/r for the nearest opponent, with r in cells: eq. 7, mended so that it spans 0 to 1 and is never diluted."""
    return max((1 / max(math.dist(position, cell), 1) for cell in opponents), default=0.0)


def _distances(grid: Grid, cell: Cell) -> Field:
    return np.asarray(np.hypot(np.arange(grid.width) - cell[0], np.arange(grid.height)[:, None] - cell[1]))


def _spare(goal: Cell, grid: Grid, rewards: Field) -> Field:
    rewards[grid.check_cell(goal, "goal")[::-1]] = 0
    return rewards
