"""Finds a controller by name: what drives a robot through a game in metres. Yours plugs in wherever ours do."""

import functools
from collections.abc import Callable
from typing import Any

from skittish.dynamics.chassis import Chassis, Pose
from skittish.errors import SkittishError, call_checked, unknown_name
from skittish.navigators.registry import NAVIGATORS, NavigatorSpec, find_navigator, navigator_name
from skittish.world.grid import Grid, Point

CONTROLLERS = {
    "skittish": "skittish:Driver",
    "mppi": "skittish.driving.baselines.mppi:Mppi",
    "dwa": "skittish.driving.baselines.dwa:DynamicWindow",
}


def make_controller(
    controller: NavigatorSpec,
    grid: Grid,
    goal: Point | Pose | None,
    chassis: Chassis,
    period: float = 0.1,
    seed: int = 0,
    **settings: Any,
) -> Any:
    """Build a controller from one of our names, `"module:Class"`, `"file.py:Class"`, or a class or other callable.

    It is called as `controller(grid, goal, chassis, period=period, seed=seed, **settings)`, and must return an object
    whose `step(now, pose, opponents, scan)` answers with a Command or with `(forward, left, turn)`.
    """
    call = ", ".join(f"{key}=..." for key in ("period", "seed", *settings))
    complaint = f"cannot build {navigator_name(controller)}(grid, goal, chassis, {call})"
    factory = find_controller(controller)
    built = call_checked(complaint, factory, grid, goal, chassis, period=period, seed=seed, **settings)
    if not hasattr(built, "step"):
        raise SkittishError(f"{navigator_name(controller)} needs a method step(now, pose, opponents, scan)")
    return built


def find_controller(controller: NavigatorSpec) -> Callable[..., Any]:
    """The name of a navigator in cells stands for a driver that follows its route."""
    if not isinstance(controller, str) or ":" in controller:
        return find_navigator(controller)
    if controller in CONTROLLERS:
        return find_navigator(CONTROLLERS[controller])
    if controller in NAVIGATORS:
        return functools.partial(find_controller("skittish"), navigator=controller)
    unknown = unknown_name("controller", controller, CONTROLLERS | NAVIGATORS)
    raise SkittishError(f"{unknown}, or give your own as FILE.py:CLASS")
