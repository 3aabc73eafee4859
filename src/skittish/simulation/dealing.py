"""Seeded random games: a long trip, with opponents in the way."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from skittish._random import Purpose, seed_sequence
from skittish.dynamics.chassis import Chassis
from skittish.dynamics.metric import bodies
from skittish.dynamics.opponents import KINDS, MAX_OPPONENTS, MAX_SPEED
from skittish.errors import NoRouteError, SkittishError, call_checked, check_count, check_number, unknown_name
from skittish.simulation.metric import scenario as metric
from skittish.simulation.metric.scenario import Actor, DriveScenario, check_chassis, check_clutter
from skittish.simulation.metric.walls import walls_of
from skittish.simulation.scenario import Opponent, Scenario
from skittish.world.fields import FAR, NOWHERE, largest_region, tick_field
from skittish.world.generators import generate_map
from skittish.world.grid import Grid
from skittish.world.moves import Cell
from skittish.world.occupancy import MAX_SIDE

T = TypeVar("T")
Kind = str | Callable[[Any], Any]

HUNTERS = ("chaser", "erratic", "interceptor", "guard")

LONG_TRIP = 2 / 3  # of the way from the goal to the cell that is farthest from it
HEAD_START = 1 / 3  # of the trip: no opponent starts nearer to the robot
USUAL_PACE = 0.75  # moves a tick
_GENERATED_CELL = 0.5  # m, which makes doors and aisles a metre wide
_LEEWAY = 0.03  # m: no dealt trip depends on a gap that only just fits
_IN_METRES = [kind for kind in bodies.KINDS if kind != "recorded"], metric.MAX_MOVERS, metric.MAX_SPEED
_NO_ROOM = "cannot deal a game on this map: it has no room for opponents between start and goal"


@overload
def deal(grid: Grid | str, seed: int = ..., *, chassis: None = ..., **choices: Any) -> Scenario: ...
@overload
def deal(grid: Grid | str, seed: int = ..., *, chassis: Chassis, **choices: Any) -> DriveScenario: ...
def deal(
    grid: Grid | str,
    seed: int = 0,
    *,
    size: int | Sequence[int] = 32,
    opponents: int | Sequence[int] = 1,
    kinds: Kind | Sequence[Kind] = HUNTERS,
    speeds: float | Sequence[float] | None = None,
    trip: tuple[Any, Any] | None = None,
    chassis: Chassis | None = None,
    **rules: Any,
) -> Scenario | DriveScenario:
    """A random game. Where an argument lists several values, the seed picks among them.

    Args:
        grid: A map, or a kind of map to generate with sides of `size` cells, as for `generate_map`.
        opponents: How many start between the robot and its goal.
        kinds: Their kinds, picked for each opponent.
        speeds: Their speeds, picked for each opponent: by default 0.75 or, in metres, each kind's own.
        trip: The start and the goal, if they are not to be dealt.
        chassis: With one, the game is in metres and seconds, and a generated map has cells of 0.5 m.
        rules: Further keywords of `Scenario` or `DriveScenario`, such as `limit`.
    """
    known, most, fastest = (KINDS, MAX_OPPONENTS, MAX_SPEED) if chassis is None else _IN_METRES
    sizes = [check_count("size", each, 5, MAX_SIDE) for each in _choices("size", size)]
    counts = [check_count("opponents", each, 0, most) for each in _choices("opponents", opponents)]
    paces = [None if each is None else check_number("a speed", each, 0, fastest) for each in _choices("speeds", speeds)]
    sorts = [_check_kind(each, known) for each in _choices("kinds", kinds)]
    if trip is not None and len(listing(trip)) != 2:
        raise SkittishError(f"trip must be a start and a goal, not {trip!r}")
    rng = np.random.default_rng(seed_sequence(seed, Purpose.MAP, 1))
    if isinstance(grid, str):
        rules.setdefault("name", grid)
        grid = generate_map(grid, _pick(rng, sizes), seed=seed)
        grid = grid if chassis is None else grid.replace(resolution=_GENERATED_CELL)
    elif not isinstance(grid, Grid):
        raise SkittishError(f"deal needs a Grid or a kind of map, not {type(grid).__name__}")
    if chassis is not None:
        return _in_metres(grid, check_chassis(chassis), trip, rng, counts, sorts, paces, rules)
    start, goal = _long_trip(grid, rng) if trip is None else trip
    game = call_checked("cannot deal a game in cells", Scenario, grid, start, goal, **rules)
    between, count = _between(grid, start, goal), _pick(rng, counts)
    for robot in game.starts:
        between = between[np.hypot(*(grid.cells_at(between) - robot).T) >= max(game.reach, 1)]
    if count and not len(between):
        raise SkittishError(_NO_ROOM)
    hunters = [
        Opponent(_pick(rng, sorts), grid.cell_at(cell), USUAL_PACE if (pace := _pick(rng, paces)) is None else pace)
        for cell in rng.choice(between, count, replace=count > len(between))
    ]
    return replace(game, opponents=hunters)


def _in_metres(
    grid: Grid,
    chassis: Chassis,
    trip: tuple[Any, Any] | None,
    rng: np.random.Generator,
    counts: Sequence[int],
    kinds: Sequence[Kind],
    speeds: Sequence[float | None],
    rules: dict[str, Any],
) -> DriveScenario:
    """The same deal, on a fine lattice of the places where the robot fits."""
    walls = walls_of(grid, check_clutter(rules.get("clutter", ())))
    lattice = walls.lattice(chassis.radius + chassis.margin + _LEEWAY)
    start, goal = map(lattice.to_world, _long_trip(lattice, rng)) if trip is None else trip
    game = call_checked("cannot deal a game in metres", DriveScenario, grid, start, goal, chassis=chassis, **rules)
    free = np.flatnonzero(lattice.free)
    places = walls.nodes(free)
    first, last = (lattice.cell_at(free[np.abs(places - complex(*end[:2])).argmin()]) for end in (start, goal))
    between = _between(lattice, first, last, f"from {start} to {goal} for a robot of radius {chassis.radius:g} m")
    places = walls.nodes(between)
    room = walls.clearance.values[::-1].ravel()[between]
    movers = []
    for x, y, _ in game.starts:
        room = np.minimum(room, np.abs(places - complex(x, y)) - chassis.radius)
    for _ in range(_pick(rng, counts)):
        mover = Actor(_pick(rng, kinds), speed=_pick(rng, speeds))
        radius = mover.behaviour(chassis).radius
        if not len(fitting := places[room > radius + chassis.margin]):
            raise SkittishError(_NO_ROOM)
        at = rng.choice(fitting)
        room = np.minimum(room, np.abs(places - at) - radius)
        movers.append(replace(mover, at=(at.real, at.imag)))
    return replace(game, movers=[*movers, *game.movers])


def _between(grid: Grid, start: Cell, goal: Cell, trip: str = "") -> NDArray[np.intp]:
    """The cells that are nearer to the goal than the robot is, and give it a head start."""
    to_goal, from_start = (
        tick_field(grid.exits, grid.width, grid.index(grid.check_free(cell, what)))
        for cell, what in ((goal, "goal"), (start, "start"))
    )
    if (ticks := int(from_start[to_goal.argmin()])) == FAR:
        raise NoRouteError(f"cannot deal a game: there is no route {trip or f'from {start} to {goal}'}")
    return np.flatnonzero((to_goal > 0) & (to_goal < ticks) & (from_start >= HEAD_START * ticks))


def _long_trip(grid: Grid, rng: np.random.Generator) -> tuple[Cell, Cell]:
    """A start and a goal, far apart in the map's largest region."""
    goal, ticks = largest_region(grid.exits, grid.width, rng)
    if goal == NOWHERE:
        raise SkittishError("cannot deal a game on this map: no two of its free cells are joined")
    start = rng.choice(np.flatnonzero((ticks < FAR) & (ticks >= LONG_TRIP * ticks[ticks < FAR].max())))
    return grid.cell_at(start), grid.cell_at(goal)


def listing(values: Any) -> list[Any]:
    """The choices in an argument that may be one value or several."""
    return list(values) if isinstance(values, list | tuple | range | np.ndarray) else [values]


def _choices(what: str, values: Any) -> list[Any]:
    if not (choices := listing(values)):
        raise SkittishError(f"{what} is empty; give at least one value")
    return choices


def _check_kind(kind: Kind, known: Collection[str]) -> Kind:
    if not callable(kind) and str(kind) not in known:
        raise unknown_name("kind of opponent", kind, known)
    return kind


def _pick(rng: np.random.Generator, choices: Sequence[T]) -> T:
    """One draw whether or not there is a choice, so that changing one argument leaves the rest of the game alone."""
    return choices[int(rng.random() * len(choices))]
