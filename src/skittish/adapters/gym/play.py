"""What all the environments share: actions, rewards and pictures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish.errors import SkittishError, unknown_name
from skittish.simulation.scenario import Scenario
from skittish.simulation.simulator import Simulator
from skittish.views.raster import to_rgb
from skittish.views.scene import Scene
from skittish.views.terminal import to_text
from skittish.world.grid import Grid
from skittish.world.moves import MOVES, STAY, Cell, follow

Frame = NDArray[np.uint8] | str

METADATA: dict[str, Any] = {"render_modes": ["rgb_array", "ansi"], "render_fps": 8}

# The robot's reward, and whether the episode is terminated and truncated.
ENDINGS: dict[str | None, tuple[float, bool, bool]] = {
    None: (0.0, False, False),
    "won": (1.0, True, False),
    "caught": (-1.0, True, False),
    "crashed": (-1.0, True, False),
    "no-route": (0.0, True, False),
    "late": (0.0, False, True),
}


def final_info(outcome: str | None, tells_success: bool) -> dict[str, Any]:
    """`is_success` is the key that learners' loggers look for."""
    return {} if outcome is None else {"outcome": outcome} | ({"is_success": outcome == "won"} if tells_success else {})


def check_actions(actions: Any, shape: tuple[int, ...]) -> NDArray[np.int64]:
    """Indices into `MOVES`, as a new flat array."""
    array = np.asarray(actions)
    if array.shape == shape and array.dtype.kind in "iu":
        moves = array.astype(np.int64).ravel()
        if moves.view(np.uint64).max() <= STAY:
            return moves
    wanted = f"{shape[0]} actions, each" if shape else "an action:"
    raise SkittishError(f"expected {wanted} a whole number from 0 to {STAY}, not {actions!r}")


def action_between(here: Cell, there: Cell) -> int:
    shift = there[0] - here[0], there[1] - here[1]
    if shift not in MOVES:
        raise SkittishError(f"the navigator chose {there}, which is not one move from {here}")
    return MOVES.index(shift)


def destinations(world: Simulator, moves: Sequence[int]) -> list[int]:
    """The flat cells to which the robots' moves lead."""
    exits, width = world.grid.exits, world.grid.width
    cells = world.robot_cells.tolist()
    return [follow(cell, exits[cell], move, width) for cell, move in zip(cells, moves, strict=True)]


def ticks_left(world: Simulator) -> int:
    """From the goal to the robot that is nearest to it."""
    return min(world.cache.to_goal.item(cell) for cell in world.robot_cells.tolist())


def keep_apart(world: Simulator, moves: NDArray[np.int64]) -> NDArray[np.int64]:
    """The robots' moves, with those that would share or swap cells turned into staying."""
    before = world.robot_cells.tolist()
    while True:
        after = destinations(world, moves.tolist())
        steps = list(zip(before, after, strict=True))
        clashing = [here != there and (after.count(there) > 1 or (there, here) in steps) for here, there in steps]
        if not any(clashing):
            return moves
        moves = np.where(clashing, STAY, moves)


def check_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in METADATA["render_modes"]:
        raise unknown_name("render mode", mode, METADATA["render_modes"])
    return mode


def draw(mode: str, game: Scenario, grid: Grid, places: NDArray[np.int32]) -> Frame:
    """The whole of a game, whatever its robots can see, given the `(x, y)` of its robots and then its hazards."""
    ends = np.cumsum([len(game.starts), len(game.opponents), len(game.obstacles)])
    robots, opponents, obstacles, _ = np.split(places, ends)
    return picture(mode, Scene(grid, robots, game.goal, opponents, obstacles))


def picture(mode: str, scene: Scene) -> Frame:
    return to_text(scene) if mode == "ansi" else to_rgb(scene)


def draw_world(mode: str, world: Simulator) -> Frame:
    cells = np.concatenate((world.robot_cells, world.hazards["cell"]))
    return draw(mode, world.scenario, world.grid, world.grid.cells_at(cells))
