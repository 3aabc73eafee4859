"""One game in metres as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from skittish.adapters.gym.metric.levels import DriveLevels
from skittish.adapters.gym.metric.senses import DriveFormat, observe, velocities_of
from skittish.adapters.gym.play import ENDINGS, check_render_mode, final_info, picture
from skittish.adapters.gym.settings import draw_level
from skittish.adapters.gym.shaping import GAMMA, Shaping, bonus
from skittish.simulation.metric.scenario import DriveScenario
from skittish.simulation.metric.simulator import Reading
from skittish.views.scene import drive_scene
from skittish.world.raster import interpolate

METADATA: dict[str, Any] = {"render_modes": ["rgb_array", "ansi"], "render_fps": 10}


class DriveEnv(gymnasium.Env[Any, Any]):
    """`skittish/Drive-v0`. The other `settings` choose the levels: see `DriveLevels`.

    Actions: `(forward, turn)`, or `(forward, left, turn)` for a holonomic base, as shares of its top speeds.

    Observations: one vector, of the robot's velocity, its goal and route, the movers that it tracks, and its scan.

    Rewards: 1 for arriving and -1 for touching a mover or a wall, which all terminate. Running out of time truncates.
    `shaping` and `gamma` are those of `Shaping`.
    """

    metadata, tells_success = METADATA, True

    def __init__(
        self, render_mode: str | None = None, *, shaping: float = 0.0, gamma: float = GAMMA, **settings: Any
    ) -> None:
        self.render_mode = check_render_mode(render_mode)
        self.shaping = Shaping.checked(shaping, gamma)
        self.levels = DriveLevels(**settings)
        self._world, self._field = self.levels.sample
        self.format = DriveFormat.of(self.levels.sample.world.scenario)
        self.observation_space, self.action_space = self.format.spaces()
        self._scales = self.format.scales

    @property
    def scenario(self) -> DriveScenario:
        """The game of the present episode."""
        return self._world.scenario

    @property
    def sensed(self) -> Reading:
        """What the robot's sensors say now, as a controller would be told it."""
        return self._world.sense()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        number, dice = draw_level(self.levels.numbers, self.np_random, options)
        self._world, self._field = self.levels.level(number)
        self._world.reset(dice)
        self._trip = self._left = self._metres_left()
        return self._observe(), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        outcome = self._world.step(velocities_of(action, self._scales).tolist())
        reward, terminated, truncated = ENDINGS[outcome]
        if self.shaping.weight:
            before, self._left = self._left, self._metres_left()
            reward += bonus(self.shaping, self._trip, before, self._left, terminated)
        return self._observe(), reward, terminated, truncated, final_info(outcome, True)

    def render(self) -> Any:
        world = self._world
        return self.render_mode and picture(self.render_mode, drive_scene(world.scenario, world.robots, world.actors))

    def _metres_left(self) -> float:
        return float(interpolate(self._field.to_goal, self._world.robots["at"][0])[0])

    def _observe(self) -> NDArray[np.float32]:
        _, pose, opponents, scan, *_ = self._world.sense()
        movers, ranges = [sighting.at for sighting in opponents], scan.ranges if scan else ()
        return observe(self.format, self._field, pose, tuple(self._world.velocities[0].tolist()), movers, ranges)
