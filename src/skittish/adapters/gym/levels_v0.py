"""The levels of the `v0` environments: a fixed number of long trips on one map."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._random import Purpose, seed_sequence
from skittish.errors import NoRouteError, SkittishError, check_count
from skittish.formats.files import PathLike
from skittish.formats.maps import read_map
from skittish.simulation.scenario import Opponent, Scenario
from skittish.world.fields import FAR, largest_region, tick_field
from skittish.world.generators import generate_map
from skittish.world.grid import Grid
from skittish.world.moves import Cell

USUAL_LEVELS = 256
_CELLS = 2**24  # each level keeps distances to its goal, so larger maps get fewer levels by default


class Task(NamedTuple):
    """What an environment plays when it is told nothing."""

    kind: str
    side: int
    opponents: tuple[str, ...]
    sight: int | None


TASKS = {"evade": Task("scatter", 16, ("chaser",), None), "search": Task("rooms", 24, (), 5)}


def usual_levels(grid: Grid) -> int:
    return min(max(_CELLS // grid.occupancy.size, 1), USUAL_LEVELS)


def draw_games(
    task: str,
    *,
    map: Grid | PathLike | None = None,
    opponents: Sequence[str] | None = None,
    speed: float | None = None,
    sight: int | None = None,
    levels: int | None = None,
) -> Iterator[Scenario]:
    """Games with a long trip, and with no opponent near the start. They are the same every time.

    Args:
        map: Where to draw games. A start or goal that is marked in its file is kept.
        opponents: Their kinds.
        speed: Their moves a tick; 0.75 by default.
        sight: How far the robot sees.
        levels: How many games to draw.
    """
    usual, rng = TASKS[task], np.random.default_rng(seed_sequence(0, Purpose.MAP, 1))
    source = generate_map(usual.kind, usual.side) if map is None else map
    grid, marked_start, marked_goal = (source, None, None) if isinstance(source, Grid) else read_map(source)
    kinds = usual.opponents if opponents is None else [opponents] if isinstance(opponents, str) else opponents
    if not isinstance(kinds, Sequence):
        raise SkittishError(f"opponents must be a list of kinds, such as ['chaser', 'guard'], not {kinds!r}")
    region = _main_region(grid, marked_start or marked_goal, rng)

    def far_from(cell: Cell, draws: int = 1) -> list[Cell]:
        ticks = tick_field(grid.exits, grid.width, grid.index(cell))[region]
        return [grid.cell_at(index) for index in rng.choice(region[2 * ticks > ticks.max()], draws)]

    for level in range(usual_levels(grid) if levels is None else check_count("levels", levels, 1)):
        start = marked_start or (far_from(marked_goal)[0] if marked_goal else grid.cell_at(rng.choice(region)))
        goal, *spawns = far_from(start, 1 + len(kinds))
        yield Scenario(
            grid,
            start,
            marked_goal or goal,
            [Opponent(kind, at, 0.75 if speed is None else speed) for kind, at in zip(kinds, spawns, strict=True)],
            sight=usual.sight if sight is None else sight,
            mapped=task != "search",
            hidden=task == "search",
            name=f"{task} {level}",
        )


def _main_region(grid: Grid, marked: Cell | None, rng: np.random.Generator) -> NDArray[np.intp]:
    """The cells joined to a marked one; or else the largest region."""
    if marked:
        ticks = tick_field(grid.exits, grid.width, grid.index(marked))
    else:
        _, ticks = largest_region(grid.exits, grid.width, rng)
    region = np.flatnonzero(ticks < FAR)
    if len(region) < 2:
        raise NoRouteError("the map leaves the robot no room to move")
    return region
