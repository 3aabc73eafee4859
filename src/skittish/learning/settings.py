"""A learner's settings: checked if they are given, and picked to suit the map if not."""

import dataclasses
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from skittish.errors import SkittishError, SkittishWarning, check_count, check_number, unknown_name
from skittish.world.fields import FAR, tick_field
from skittish.world.grid import Grid
from skittish.world.moves import Cell

MAX_EPISODES = 10**8
MAX_REWARD = 1e100
MAX_CENTRES = 64  # along a side

_TASK = ("gamma", "goal_reward", "slip")
_RATES = ("episodes", "max_steps", "alpha", "epsilon")

# The settings that each method reads, besides those of the task.
METHODS = {
    "boredom": ("episodes", "max_steps"),
    "q-learning": _RATES,
    "sarsa": _RATES,
    "sarsa-rbf": (*_RATES, "trace_decay", "centres"),
    "sarsa-chaos": (*_RATES, "bored"),
    "sarsa-chaos-mix": (*_RATES, "bored"),
    "sarsa-count": _RATES,
    "value-iteration": (),
}


@dataclass(frozen=True)
class Settings:
    """How to learn. `learn` describes each field. Those that the method does not read keep their defaults."""

    method: str
    gamma: float
    goal_reward: float = 1.0
    slip: float = 0.0
    episodes: int = 0
    max_steps: int = 1
    alpha: float = 1.0
    epsilon: float = 0.0
    trace_decay: float = 0.5
    centres: tuple[int, int] = (6, 5)
    bored: float | None = None

    @property
    def used(self) -> dict[str, Any]:
        """Those that the method reads, as keywords of `learn`."""
        return {name: getattr(self, name) for name in (*METHODS[self.method], *_TASK)}


def check_settings(method: str, given: dict[str, Any], defaults: dict[str, Any]) -> Settings:
    """What was `given`, where that is not None, over `defaults`."""
    if not isinstance(method, str) or method not in METHODS:
        raise unknown_name("method", method, METHODS)
    checked = {name: _check(name, value) for name, value in given.items() if value is not None}
    read = (*METHODS[method], *_TASK)
    if idle := [name for name in checked if name not in read]:
        warnings.warn(f"method {method!r} has no use for {' or '.join(idle)}", SkittishWarning, stacklevel=4)
    return Settings(method, **{name: value for name, value in (defaults | checked).items() if name in read})


def suit_map(grid: Grid, start: Cell, goal: Cell, method: str, given: dict[str, Any]) -> Settings:
    """Settings for a trip on a map, with those that are not `given` picked to suit it."""
    span = grid.width + grid.height
    defaults: dict[str, Any] = {"gamma": 1 - 1 / max(span, 10), "max_steps": 10 * grid.width * grid.height}
    defaults |= {"alpha": 1.0 if method == "q-learning" and not given.get("slip") else 0.1, "epsilon": 0.5}
    if method in ("sarsa-chaos", "sarsa-chaos-mix", "sarsa-count"):  # what each step costs must not outweigh the goal
        defaults |= {"gamma": 0.9, "epsilon": 0.1, "goal_reward": 100.0}
    if all(value is None for value in given.values()):  # the paper's 30 Gaussians suit only a map as small as its own
        defaults["centres"] = min(grid.width, 32), min(grid.height, 32)
    settings = check_settings(method, given, defaults)
    if given.get("episodes") is None and "episodes" in METHODS[method]:
        ticks = int(tick_field(grid.exits, grid.width, grid.index(goal))[grid.index(start)])
        each = 4 if method == "boredom" and not settings.slip else 20  # a model spreads values without further trips
        settings = dataclasses.replace(settings, episodes=1 if ticks == FAR else 200 + each * ticks)
    return settings


def _check(name: str, value: Any) -> Any:
    match name:
        case "episodes":
            return check_count(name, value, 0, MAX_EPISODES)
        case "max_steps":
            return check_count(name, value, 1, 2**62)
        case "alpha":
            return check_number(name, value, 0, 1, above=True)
        case "gamma":
            if check_number(name, value, 0, 1, above=True) == 1:
                raise SkittishError("gamma must be below 1: with no discount, a long route is as good as a short one")
            return float(value)
        case "epsilon" | "slip" | "trace_decay" | "bored":
            return check_number(name, value, 0, 1)
        case "goal_reward":
            return check_number(name, value, -MAX_REWARD, MAX_REWARD)
        case "centres":
            if np.shape(value) != (2,):
                raise SkittishError(f"centres must be two whole numbers (across, down), not {value!r}")
            return tuple(check_count(name, count, 1, MAX_CENTRES) for count in value)
    raise unknown_name("setting", name, [field.name for field in dataclasses.fields(Settings)])
