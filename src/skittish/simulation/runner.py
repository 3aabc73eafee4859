"""Plays a navigator against a scenario."""

import time
from collections.abc import Iterator
from typing import Any, overload

import numpy as np

from skittish.navigators.decision import Decision
from skittish.navigators.registry import NavigatorSpec, navigator_name
from skittish.simulation.metric.runner import drive
from skittish.simulation.metric.scenario import DriveScenario
from skittish.simulation.metric.trace import DriveTrace
from skittish.simulation.pilot import Pilot
from skittish.simulation.scenario import Scenario
from skittish.simulation.simulator import Simulator
from skittish.simulation.trace import GONE, Trace
from skittish.world.fields import NOWHERE
from skittish.world.routes import shared_tail

_SHORT_ROUTE = 32  # cells: sharing one of these would save nothing


@overload
def run(scenario: Scenario, navigator: NavigatorSpec = ..., *, seed: int = ..., **settings: Any) -> Trace: ...
@overload
def run(scenario: DriveScenario, navigator: NavigatorSpec = ..., *, seed: int = ..., **settings: Any) -> DriveTrace: ...
def run(
    scenario: Scenario | DriveScenario, navigator: NavigatorSpec = "skittish", *, seed: int = 0, **settings: Any
) -> Trace | DriveTrace:
    """Play one game. `navigator` and its `settings` are as for `make_navigator` or, in metres, `make_controller`."""
    if isinstance(scenario, DriveScenario):
        return drive(scenario, navigator, seed, **settings)
    world = Simulator(scenario, seed)
    robots, hazards = [world.robot_cells.copy()], [world.hazards["cell"].copy()]
    decisions: list[tuple[Decision, ...]] = []
    seconds = []
    for turn, spent in _turns(world, Pilot(scenario, navigator, seed, **settings)):
        world.step(*(decision.cell for decision in turn))
        robots.append(world.robot_cells.copy())
        hazards.append(world.hazards["cell"].copy())
        decisions.append(tuple(map(_sharing_route, turn, decisions[-1])) if decisions else turn)
        seconds.append(spent)
        if world.outcome is not None:
            break
    assert world.outcome is not None
    grid, hazard_cells = scenario.grid, np.array(hazards)
    return Trace(
        name=scenario.name,
        navigator=navigator_name(navigator),
        seed=seed,
        outcome=world.outcome,
        grid=grid,
        goal=scenario.goal,
        goals=tuple(scenario.goals),
        visit=scenario.visit,
        sight=scenario.sight,
        mapped=scenario.mapped,
        collapses=tuple(scenario.collapses),
        kinds=(*(opponent.name for opponent in scenario.opponents), *("obstacle" for _ in scenario.obstacles)),
        speeds=tuple(mover.speed for movers in (scenario.opponents, scenario.obstacles) for mover in movers),
        robots=grid.cells_at(np.array(robots)),
        hazards=np.where(hazard_cells[..., None] == NOWHERE, np.int32(GONE), grid.cells_at(hazard_cells)),
        decisions=tuple(decisions),
        seconds=np.array(seconds, np.float64),
        radius=scenario.radius,
        opponent_radius=scenario.opponent_radius if scenario.radius else 0.0,
    )


def _sharing_route(decision: Decision, last: Decision) -> Decision:
    """A route that is the rest of the last one is kept once, or a trace would grow as the square of its length."""
    if len(decision.route) > _SHORT_ROUTE:
        route, longer = (np.ascontiguousarray(each.route, np.int32).reshape(-1, 2) for each in (decision, last))
        if shared_tail(route, longer) == len(route):
            return decision._replace(route=longer[-len(route) :])
    return decision


def _turns(world: Simulator, pilot: Pilot) -> Iterator[tuple[tuple[Decision, ...], float]]:
    """The decisions to play at each tick, and the seconds that they took."""
    work_per_tick, owed = world.scenario.work_per_tick, 0
    while world.outcome is None:
        percept, positions = world.sense(), world.robots
        began = time.perf_counter()
        pilot.observe(percept)
        turn = pilot.decide(positions, percept)
        spent = time.perf_counter() - began
        if work_per_tick is not None:
            delay, owed = divmod(owed + max(decision.work for decision in turn), work_per_tick)
            waiting = tuple(d._replace(cell=at, mode="think", work=0) for d, at in zip(turn, positions, strict=True))
            for _ in range(delay):
                yield waiting, 0.0
                pilot.observe(world.sense())
                if any(d.cell not in world.grid.options(at) for d, at in zip(turn, positions, strict=True)):
                    turn = waiting  # a collapse has overtaken the decision
        yield turn, spent
