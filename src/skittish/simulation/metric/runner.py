"""Plays a controller against a scenario in metres. Only readings pass from the one to the other."""

import time
from typing import Any

import numpy as np

from skittish.driving.controllers import make_controller
from skittish.driving.records import NO_PATH, Command
from skittish.errors import call_checked
from skittish.navigators.registry import NavigatorSpec, navigator_name
from skittish.simulation.metric.scenario import DriveScenario
from skittish.simulation.metric.simulator import DriveSimulator, Reading
from skittish.simulation.metric.trace import DriveTrace


def drive(scenario: DriveScenario, navigator: NavigatorSpec, seed: int, **settings: Any) -> DriveTrace:
    """`run`, for a scenario in metres."""
    controllers = make_team(scenario, navigator, seed, settings)  # first: see `skittish.cli.waiting.compile_aside`
    world = DriveSimulator(scenario, seed)
    states = [(world.poses, world.actors["at"].copy(), world.robots["gap"].copy())]
    decisions, seconds, scans = [], [], []
    while world.outcome is None:
        readings = [world.sense(robot) for robot in range(len(controllers))]
        scans.append([np.array(scan.ranges) for scan in world.latest_scans if scan])
        began = time.perf_counter()
        answers = [ask(*each, scenario) for each in zip(controllers, readings, strict=True)]
        seconds.append(time.perf_counter() - began)
        world.step(*answers)
        decisions.append(tuple(map(_command, answers)))
        states.append((world.poses, world.actors["at"].copy(), world.robots["gap"].copy()))
    poses, places, gaps = map(np.array, zip(*states, strict=True))
    gave_up = world.outcome == "late" and all(command.mode == "no-route" for command in decisions[-1])
    beams = scenario.lidar.beams if scenario.lidar else 0
    return DriveTrace(
        name=scenario.name,
        navigator=navigator_name(navigator),
        seed=seed,
        outcome="no-route" if gave_up else world.outcome,
        grid=scenario.grid,
        clutter=tuple(scenario.clutter),
        mapped=scenario.mapped,
        goal=scenario.goal,
        tolerance=scenario.tolerance,
        chassis=scenario.chassis,
        lidar=scenario.lidar,
        period=scenario.period,
        kinds=tuple(actor.name for actor in world.deployment.entries),
        speeds=tuple(world.actors["speed"].tolist()),
        radii=tuple(world.actors["radius"].tolist()),
        robots=poses,
        hazards=np.stack([places.real, places.imag], axis=-1),
        gaps=gaps,
        scans=np.array(scans, np.float32).reshape(len(decisions), len(controllers), beams),
        decisions=tuple(decisions),
        seconds=np.array(seconds, np.float64),
    )


def make_team(scenario: DriveScenario, navigator: NavigatorSpec, seed: int, settings: dict[str, Any]) -> list[Any]:
    """A controller for each robot. Those that can share what they know do."""
    grid = scenario.grid if scenario.mapped else scenario.grid.blank()
    first, *others = (
        make_controller(navigator, grid, scenario.goal, scenario.chassis, scenario.period, seed + i, **settings)
        for i in range(len(scenario.starts))
    )
    if hasattr(first, "share"):
        for other in others:
            first.share(other)
    return [first, *others]


def ask(controller: Any, reading: Reading, scenario: DriveScenario) -> Any:
    """A controller need take the times of its readings only where a sensor lags."""
    lagging = any(sensor.lag for sensor in (scenario.lidar, scenario.tracker) if sensor)
    stamps = {"scan_time": reading.scan_time, "opponents_time": reading.opponents_time} if lagging else {}
    complaint = "a controller needs a method step(now, pose, opponents, scan)"
    if lagging:
        complaint += " that also takes scan_time and opponents_time, as a sensor lags"
    return call_checked(complaint, controller.step, *reading[:4], **stamps)


def _command(answer: Any) -> Command:
    if isinstance(answer, Command):
        return answer
    return Command(float(answer[0]), float(answer[1]), float(answer[2]), NO_PATH, 0.0, "move")
