"""Seeded random games: a long trip, with opponents in the way."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from skittish._random import Purpose, seed_sequence
from skittish.dynamics.opponents import KINDS, MAX_OPPONENTS, MAX_SPEED
from skittish.errors import NoRouteError, SkittishError, check_count, check_number, unknown_name
from skittish.simulation.scenario import Opponent, OpponentView, Scenario
from skittish.world.fields import FAR, NOWHERE, largest_region, tick_field
from skittish.world.generators import generate_map
from skittish.world.grid import Grid
from skittish.world.moves import Cell
from skittish.world.occupancy import MAX_SIDE

T = TypeVar("T")
Kind = str | Callable[[OpponentView], Cell]

HUNTERS = ("chaser", "erratic", "interceptor", "guard")

_LONG_TRIP = 2 / 3  # of the way from the goal to the cell that is farthest from it
_HEAD_START = 1 / 3  # of the trip: no opponent starts nearer to the robot


def deal(
    grid: Grid | str,
    seed: int = 0,
    *,
    size: int | Sequence[int] = 32,
    opponents: int | Sequence[int] = 1,
    kinds: Kind | Sequence[Kind] = HUNTERS,
    speeds: float | Sequence[float] = 0.75,
    trip: tuple[Cell, Cell] | None = None,
    **rules: Any,
) -> Scenario:
    """A random game. Where an argument lists several values, the seed picks among them.

    Args:
        grid: A map, or a kind of map to generate with sides of `size`, as for `generate_map`.
        opponents: How many start between the robot and its goal.
        kinds: Their kinds, picked for each opponent.
        speeds: Their speeds, picked for each opponent.
        trip: The start and the goal, if they are not to be dealt.
        rules: Further keywords of `Scenario`, such as `sight` or `limit`.
    """
    sizes = [check_count("size", each, 5, MAX_SIDE) for each in _choices("size", size)]
    counts = [check_count("opponents", each, 0, MAX_OPPONENTS) for each in _choices("opponents", opponents)]
    paces = [check_number("a speed", each, 0, MAX_SPEED) for each in _choices("speeds", speeds)]
    sorts = [_check_kind(each) for each in _choices("kinds", kinds)]
    rng = np.random.default_rng(seed_sequence(seed, Purpose.MAP, 1))
    if isinstance(grid, str):
        rules.setdefault("name", grid)
        grid = generate_map(grid, _pick(rng, sizes), seed=seed)
    elif not isinstance(grid, Grid):
        raise SkittishError(f"deal needs a Grid or a kind of map, not {type(grid).__name__}")
    start, goal = trip or _long_trip(grid, rng)
    to_goal, from_start = (
        tick_field(grid.exits, grid.width, grid.index(grid.check_free(cell, what)))
        for cell, what in ((goal, "goal"), (start, "start"))
    )
    if (ticks := int(from_start[to_goal.argmin()])) == FAR:
        raise NoRouteError(f"cannot deal a game: there is no route from {start} to {goal}")
    between = np.flatnonzero((to_goal > 0) & (to_goal < ticks) & (from_start >= _HEAD_START * ticks))
    count = _pick(rng, counts)
    if count and not len(between):
        raise SkittishError("cannot deal a game on this map: it has no room for opponents between start and goal")
    hunters = [
        Opponent(_pick(rng, sorts), grid.cell_at(cell), _pick(rng, paces))
        for cell in rng.choice(between, count, replace=count > len(between))
    ]
    return Scenario(grid, start, goal, hunters, **rules)


def _long_trip(grid: Grid, rng: np.random.Generator) -> tuple[Cell, Cell]:
    """A start and a goal, far apart in the map's largest region."""
    goal, ticks = largest_region(grid.exits, grid.width, rng)
    if goal == NOWHERE:
        raise SkittishError("cannot deal a game on this map: no two of its free cells are joined")
    start = rng.choice(np.flatnonzero((ticks < FAR) & (ticks >= _LONG_TRIP * ticks[ticks < FAR].max())))
    return grid.cell_at(start), grid.cell_at(goal)


def _choices(what: str, values: Any) -> Sequence[Any]:
    choices = values if isinstance(values, list | tuple | range) else [values]
    if not choices:
        raise SkittishError(f"{what} is empty; give at least one value")
    return choices


def _check_kind(kind: Kind) -> Kind:
    if not callable(kind) and str(kind) not in KINDS:
        raise unknown_name("kind of opponent", kind, KINDS)
    return kind


def _pick(rng: np.random.Generator, choices: Sequence[T]) -> T:
    """One draw whether or not there is a choice, so that changing one argument leaves the rest of the game alone."""
    return choices[int(rng.random() * len(choices))]
