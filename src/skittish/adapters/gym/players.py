"""A policy as a navigator or a controller, for `run`, sweeps and replays."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish.adapters.gym.absolute import FIRST_ROBOT, Mark
from skittish.adapters.gym.metric.senses import DriveFormat, GoalField, goal_field, observe, velocities_of
from skittish.adapters.gym.play import check_actions
from skittish.adapters.gym.senses import Format, Senses
from skittish.driving.records import Sighting
from skittish.driving.scan import Scan, checked
from skittish.dynamics.chassis import STILL, Chassis, Pose, Velocity, approach
from skittish.dynamics.metric.rules import within_limits
from skittish.dynamics.opponents import OPPONENT
from skittish.errors import SkittishError, call_checked
from skittish.navigators.base import BaseNavigator
from skittish.navigators.decision import Decision
from skittish.simulation.metric.sensors import Lidar, beam_angles
from skittish.world.fields import NOWHERE, tick_field
from skittish.world.grid import Grid, Point
from skittish.world.moves import Cell, follow
from skittish.world.occupancy import FREE

Policy = Callable[[Any], Any]


def as_navigator(policy: Policy, env: Any = "skittish/Evade-v1", name: str = "policy") -> "PlayerFactory":
    """A navigator that does what `policy(observation)` says, on any map.

    Args:
        env: The environment whose observations the policy expects, or its id. Its wrappers are not applied.
        name: For traces and tables.
    """
    format = _checked_format(policy, env, Format, "as_controller")
    if format.robots > 1:
        raise SkittishError("a navigator steers one robot, and this environment's policy steers a team")
    return PlayerFactory(_Navigator, policy, format, name)


def as_controller(policy: Policy, env: Any = "skittish/Drive-v0", name: str = "policy") -> "PlayerFactory":
    """The same in metres. Nothing stands between the policy and the wheels: it may drive into walls."""
    return PlayerFactory(_Controller, policy, _checked_format(policy, env, DriveFormat, "as_navigator"), name)


def format_of(env: Any) -> Format | DriveFormat:
    """What an environment's observations and actions mean."""
    with suppress(AttributeError):
        inner = env.unwrapped
        format = inner.get_attr("format")[0] if hasattr(inner, "get_attr") else inner.format
        if isinstance(format, Format | DriveFormat):
            return format
    raise SkittishError(f"env must be one of skittish's environments, not {env!r:.60}")


def _checked_format(policy: Policy, env: Any, wanted: type, other: str) -> Any:
    if not callable(policy):
        example = "lambda observation: model.predict(observation, deterministic=True)[0]"
        raise SkittishError(f"a policy is a function from an observation to an action, such as {example}")
    format = format_of(gymnasium.make(env) if isinstance(env, str) else env)
    if not isinstance(format, wanted):
        raise SkittishError(f"for a policy of that environment, use {other}")
    return format


@dataclass(frozen=True)
class PlayerFactory:
    """Builds a player for each game, as a navigator's or a controller's class does."""

    player: type
    policy: Policy
    format: Format | DriveFormat
    __name__: str

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        complaint = f"{self.__name__} plays only in {'cells' if isinstance(self.format, Format) else 'metres'}"
        return call_checked(
            f"{complaint}, with no settings", self.player, self.policy, self.format, *arguments, **keywords
        )


class _Navigator(BaseNavigator):
    """Makes observations of what a navigator is told. A move that its map does not allow stays put."""

    def __init__(self, policy: Policy, format: Format, grid: Grid, goal: Cell | None = None, **rules: Any) -> None:
        super().__init__(grid, goal, **rules)
        self._policy, self._format = policy, format
        self._senses = Senses(format, grid.occupancy.size, 1)
        self._tick, self._mapped, self._in_sight = 0, (-1, NOWHERE), np.empty(0, np.int64)

    def observe(self, free: ArrayLike = (), blocked: ArrayLike = ()) -> None:
        super().observe(free, blocked)
        self._in_sight = np.concatenate((self.grid.check_cells(free), self.grid.check_cells(blocked)))

    def decide(self, position: Cell, opponents: list[Cell], obstacles: list[Cell]) -> Decision:
        grid, format, here = self.grid, self._format, self.grid.index(position)
        goal = NOWHERE if self.goal is None else grid.index(self.goal)
        self._update_map(goal)
        movers = [*opponents, *obstacles]
        if not format.relative and len(movers) > format.hazards:
            movers = sorted(movers, key=lambda cell: math.dist(cell, position))[: format.hazards]
        hazards, robots = np.zeros(len(movers), OPPONENT), np.array([here])
        hazards["cell"] = [grid.index(cell) for cell in movers]
        seen = self._senses.look(self._known, self._tick, goal, robots, hazards, robots)
        if format.sight and self.sight:
            self._conceal(seen.views[0], position)
        if format.relative:
            observation: Any = self._senses.describe(seen, [FIRST_ROBOT], self._known.exits, self._to_goal)[0]
        else:
            observation = format.name(seen)
        move = check_actions(self._policy(observation), ()).item()
        self._tick += 1
        return Decision(grid.cell_at(follow(here, self.chart.exits[here], move, grid.width)))

    def _update_map(self, goal: int) -> None:
        """The map as it hopes it to be, and the distances to the goal."""
        if self._mapped != (self.chart.version, goal):
            self._mapped, cells = (self.chart.version, goal), self.chart.occupancy
            self._known = Grid(cells > FREE if self.sight else cells != FREE, neighbours=self.grid.neighbours)
            self._to_goal = tick_field(self._known.exits, self.grid.width, *([] if goal == NOWHERE else [goal]))

    def _conceal(self, view: NDArray[np.int8], position: Cell) -> None:
        """Blank out what is not in sight, since a wall that has never been seen hides nothing on the chart."""
        rows, columns = np.indices(view.shape) + np.array(position)[::-1, None, None] - len(view) // 2
        on_map = (rows >= 0) & (rows < self.grid.height) & (columns >= 0) & (columns < self.grid.width)
        view[on_map & ~np.isin(rows * self.grid.width + columns, self._in_sight)] = Mark.UNSEEN


class _Controller:
    """Makes observations of what a controller is told. It takes the base to follow its commands as well as it can."""

    def __init__(
        self,
        policy: Policy,
        format: DriveFormat,
        grid: Grid,
        goal: Point | Pose | None,
        chassis: Chassis,
        period: float = 0.1,
        seed: int = 0,
    ) -> None:
        self._policy, self._format, self._period = policy, format, period
        self._grid, self._goal, self._chassis, self._velocity = grid, goal, chassis, STILL
        self._field: GoalField | None = None

    def step(
        self, now: float, pose: Pose, opponents: Iterable[Sighting | Point] = (), scan: Scan | None = None, **_: float
    ) -> Velocity:
        format, chassis = self._format, self._chassis
        movers = [each.at if isinstance(each, Sighting) else each for each in opponents]
        if not np.isfinite(pose).all():
            raise SkittishError(f"the pose must be finite, not {pose}")
        self._field = self._field or goal_field(self._grid, pose, self._goal, chassis)
        ranges = _resample(scan, format.lidar) if format.lidar else ()
        action = self._policy(observe(format, self._field, pose, self._velocity, movers, ranges))
        forward, left, turn = velocities_of(action, format.scales).tolist()
        wanted = within_limits(chassis, (forward, left, turn))
        self._velocity = approach(chassis, self._velocity, wanted, self._period)
        return wanted


def _resample(scan: Scan | None, lidar: Lidar) -> NDArray[np.float64]:
    """For each beam of the policy's lidar, the nearest of a scan; infinite where that says nothing."""
    if scan is None:
        raise SkittishError("this policy expects a lidar, and the robot has none")
    scan, (first, between) = checked(scan), beam_angles(lidar)
    ranges, step = np.append(scan.ranges, np.inf), abs(scan.angle_increment)
    angles = (first + between * np.arange(lidar.beams) - scan.angle_min - scan.mount[2]) * np.sign(scan.angle_increment)
    beams = np.minimum((angles + step / 2) % math.tau // (step or math.inf), len(ranges) - 1).astype(int)
    ranges[ranges == -np.inf] = scan.range_min or math.ulp(0)
    ranges = ranges[beams]
    return np.where((ranges > 0) & (ranges >= scan.range_min) & (ranges < scan.range_max), ranges, np.inf)
