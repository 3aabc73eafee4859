"""A scenario in metres as the arrays that kernels play on."""

import math
from typing import NamedTuple

import numpy as np

from skittish.dynamics.metric.bodies import ACTOR, ROBOT, Actors, Robots, Stops
from skittish.dynamics.metric.roadmap import Roadmap, new_roadmap
from skittish.dynamics.metric.rules import Goal
from skittish.simulation.metric.scenario import MAX_STEPS, Actor, DriveScenario
from skittish.simulation.metric.walls import extent
from skittish.world.fields import length_field
from skittish.world.moves import find_exits
from skittish.world.raster import Raster
from skittish.world.rays import OpenSquares

_SIZE_STEP = 0.05  # m: movers whose radii round up to the same multiple of this plan on the same lattice
_SPARE_TIME = 60.0  # s
_DETOURS = 3  # times the shortest trip
_SWATH = 2.0  # m, the width of floor that a searching robot is expected to cover as it goes


class Deployment(NamedTuple):
    """All that is the same in every game of a scenario. A game copies `robots` and `actors`, and `scatter`s them."""

    roadmap: Roadmap
    squares: OpenSquares
    robots: Robots
    actors: Actors
    entries: tuple[Actor, ...]  # the scenario's entry for each of `actors`
    stops: Stops
    goal: Goal
    has_route: bool  # whether a robot's body can get to the goal, if there is one
    limit: float  # s


def deploy(scenario: DriveScenario) -> Deployment:
    walls, chassis = scenario.walls, scenario.chassis
    robots = np.zeros(len(scenario.starts), ROBOT)
    robots["at"] = [complex(x, y) for x, y, _ in scenario.starts]
    robots["heading"] = [heading for *_, heading in scenario.starts]
    entries = tuple(actor for actor in scenario.movers for _ in range(actor.count))
    actors, stops = _records(scenario, entries)
    sizes, actors["size"] = np.unique(np.ceil(actors["radius"] / _SIZE_STEP - 1e-9), return_inverse=True)
    actors["size"] += 1
    x, y, heading = (*(scenario.goal or ()), math.nan, math.nan, math.nan)[:3]
    goal = Goal(complex(x, y), heading, scenario.tolerance)
    trip = 0.0 if scenario.goal is None else _trip(walls.clearance, chassis.radius, robots, goal)
    limit = scenario.limit or _default_limit(scenario, trip if math.isfinite(trip) else 0.0)
    roadmap = new_roadmap(walls.clearance, [chassis.radius, *sizes * _SIZE_STEP])
    return Deployment(roadmap, walls.squares, robots, actors, entries, stops, goal, math.isfinite(trip), limit)


def _records(scenario: DriveScenario, entries: tuple[Actor, ...]) -> tuple[Actors, Stops]:
    actors, whole_map = np.zeros(len(entries), ACTOR), extent(scenario.grid)
    stops: list[tuple[float, float, float]] = []
    for record, actor in zip(actors, entries, strict=True):
        for field, value in actor.behaviour(scenario.chassis)._asdict().items():
            record[field] = value
        record["at"] = complex(*actor.at or (math.nan, math.nan))
        record["low"], record["high"] = (complex(*corner) for corner in actor.area or whole_map)
        record["gives_way"] = actor.gives_way
        record["stop"] = record["first_stop"] = len(stops)
        round_trip = [*actor.waypoints, actor.at] if actor.waypoints and actor.at else actor.waypoints
        stops += [*actor.track, *((0.0, x, y) for x, y in round_trip)]
        record["end_stop"] = len(stops)
    return actors, np.array(stops, np.float64).reshape(-1, 3)


def _trip(clearance: Raster, radius: float, robots: Robots, goal: Goal) -> float:
    """About how many metres the nearest robot has to go; infinite if no way is wide enough."""
    # The middle of a gap may lie between two nodes, so this errs toward there being a way.
    fits = clearance.values > max(radius - abs(clearance.step) / 2, 0)
    local = (np.append(robots["at"], goal.at) - clearance.corner) / clearance.step
    *starts, end = (np.ceil(local.imag - 0.5) * fits.shape[1] + np.ceil(local.real - 0.5)).astype(int).tolist()
    fits.ravel()[[*starts, end]] = True
    lengths = length_field(find_exits(fits, 8).ravel(), fits.shape[1], end)
    return float(lengths[starts].min()) * abs(clearance.step)


def _default_limit(scenario: DriveScenario, trip: float) -> float:
    """Time for several long detours, and for covering the floor where there is searching to do."""
    grid = scenario.grid
    search = 0.0 if scenario.mapped else np.count_nonzero(grid.free) * grid.resolution**2 / _SWATH
    seconds = _SPARE_TIME + (_DETOURS * trip + search) / scenario.chassis.max_speed
    return min(float(math.ceil(seconds)), MAX_STEPS * scenario.period)
