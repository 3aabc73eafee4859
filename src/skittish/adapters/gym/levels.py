"""The games that an environment deals its episodes from."""

from collections.abc import Iterator, Sequence
from os import PathLike
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._random import Purpose, seed_sequence
from skittish.errors import NoRouteError, SkittishError, check_count, unknown_name
from skittish.formats.maps import read_map
from skittish.formats.scenarios import read_scenario
from skittish.simulation.scenario import Opponent, Scenario
from skittish.simulation.simulator import Simulator, paces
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


def make_levels(
    task: str,
    *,
    scenario: Scenario | str | PathLike[str] | None = None,
    map: Grid | str | PathLike[str] | None = None,
    opponents: Sequence[str] | None = None,
    speed: float | None = None,
    sight: int | None = None,
    levels: int | None = None,
) -> list[Simulator]:
    """Games on one grid that differ only in where things start, and where the goal is.

    Args:
        task: `evade`; or `search`, in which the map is unknown and the goal hidden.
        scenario: A game to play as it is written. It takes none of the other settings.
        map: Where to draw games. A start or goal that is marked in its file is kept.
        opponents: Their kinds.
        speed: Their moves a tick; 0.75 by default.
        sight: How far the robot sees.
        levels: How many games to draw. They are the same every time, so that scores can be compared.
    """
    if task not in TASKS:
        raise unknown_name("task", task, TASKS)
    if scenario is None:
        games = list(_draw(task, map, opponents, 0.75 if speed is None else speed, sight, levels))
    elif any(setting is not None for setting in (map, opponents, speed, sight, levels)):
        raise SkittishError("a scenario has its own map, opponents, speed, sight and level; give it or them, not both")
    else:
        game = scenario if isinstance(scenario, Scenario) else read_scenario(scenario)[0]
        games = [game] * (_usual_levels(game.grid) if any(paces(each) for each in game.opponents) else 1)
    worlds = [first := Simulator(games[0])]
    worlds += [Simulator(game, seed, sharing=first) for seed, game in enumerate(games[1:], 1)]
    if first.outcome == "no-route":
        raise NoRouteError(f"no route from {games[0].start} to {games[0].goal}, so there is nothing to play")
    if first.outcome is not None:
        raise SkittishError("the robot starts on the goal, so there is nothing to play")
    return worlds


def _usual_levels(grid: Grid) -> int:
    return min(max(_CELLS // grid.occupancy.size, 1), USUAL_LEVELS)


def _draw(
    task: str,
    source: Grid | str | PathLike[str] | None,
    kinds: Sequence[str] | None,
    speed: float,
    sight: int | None,
    count: int | None,
) -> Iterator[Scenario]:
    """Games with a long trip, and with no opponent near the start."""
    usual, rng = TASKS[task], np.random.default_rng(seed_sequence(0, Purpose.MAP, 1))
    source = generate_map(usual.kind, usual.side) if source is None else source
    grid, marked_start, marked_goal = (source, None, None) if isinstance(source, Grid) else read_map(source)
    kinds = usual.opponents if kinds is None else [kinds] if isinstance(kinds, str) else kinds
    if not isinstance(kinds, Sequence):
        raise SkittishError(f"opponents must be a list of kinds, such as ['chaser', 'guard'], not {kinds!r}")
    region = _main_region(grid, marked_start or marked_goal, rng)

    def far_from(cell: Cell, draws: int = 1) -> list[Cell]:
        ticks = tick_field(grid.exits, grid.width, grid.index(cell))[region]
        return [grid.cell_at(index) for index in rng.choice(region[2 * ticks > ticks.max()], draws)]

    for level in range(_usual_levels(grid) if count is None else check_count("levels", count, 1)):
        start = marked_start or (far_from(marked_goal)[0] if marked_goal else grid.cell_at(rng.choice(region)))
        goal, *lairs = far_from(start, 1 + len(kinds))
        yield Scenario(
            grid,
            start,
            marked_goal or goal,
            [Opponent(kind, at, speed) for kind, at in zip(kinds, lairs, strict=True)],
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
