"""Many games in metres as one Gymnasium vector environment."""

import cmath
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import NDArray

from skittish._jit import inlined, kernel
from skittish._random import Stream
from skittish.adapters.gym.batched import BatchedEnv, make_batched
from skittish.adapters.gym.metric.senses import GoalField, describe, velocities_of
from skittish.adapters.gym.metric.single import METADATA, DriveEnv
from skittish.adapters.gym.play import picture
from skittish.adapters.gym.settings import ANY, draw_level
from skittish.adapters.gym.shaping import Shaping, bonus
from skittish.driving.records import Sighting
from skittish.driving.scan import Scan
from skittish.dynamics.chassis import Chassis
from skittish.dynamics.metric.bodies import ACTOR, ROBOT, Actors, Robots, Stops
from skittish.dynamics.metric.movers import scatter
from skittish.dynamics.metric.roadmap import Roadmap
from skittish.dynamics.metric.rules import PLAYING, Goal, play_step
from skittish.errors import SkittishError, check_count
from skittish.simulation.metric.scenario import DriveScenario
from skittish.simulation.metric.sensors import Lidar, Tracker, beam_angles, spot, sweep
from skittish.simulation.metric.simulator import NO_ROOM, OUTCOMES, Reading
from skittish.views.scene import drive_scene
from skittish.world.raster import Points, interpolate
from skittish.world.rays import OpenSquares

OUT_OF_TIME = max(OUTCOMES) + 1  # a status beside those of `play_step`

_NEW_LEVELS = 16  # by default, for each time that every game of a batch has ended


class Games(NamedTuple):
    """How each game stands."""

    levels: NDArray[np.int64]  # [games] of numbers
    ticks: NDArray[np.int64]  # [games]
    status: NDArray[np.intp]  # [games]
    bonuses: NDArray[np.float64]  # [games], from shaping, for the last step
    robots: Robots  # [games, 1]
    actors: Actors  # [games, movers]
    seen: Points  # [games, movers], by the tracker
    ranges: NDArray[np.float32]  # [games, beams]
    streams: Stream  # [games, 2]: the movers' and the sensors'


class Rules(NamedTuple):
    """What is the same in every game."""

    chassis: Chassis
    lidar: Lidar  # with no beams, if there is none
    tracker: Tracker  # with no range, if there is none
    period: float
    shaping: Shaping


class LevelArrays(NamedTuple):
    """What kernels need of a level."""

    number: int
    roadmap: Roadmap
    squares: OpenSquares
    robots: Robots
    actors: Actors
    stops: Stops
    goal: Goal
    limit: float  # s
    field: GoalField


def make_vector(num_envs: int, replays: int | None = None, **settings: Any) -> VectorEnv[Any, Any, Any]:
    """What `gymnasium.make_vec` builds."""
    return make_batched(DriveEnv, partial(VectorDriveEnv, replays=replays), num_envs, **settings)


class VectorDriveEnv(BatchedEnv):
    """`num_envs` of `DriveEnv`, with one call of a kernel for each level that is in play.

    Args:
        replays: How many episodes in a row, over all the games, start on each level that is drawn. A level takes as
            long to set up as thousands of steps do.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, one: DriveEnv, num_envs: int, most_steps: int, replays: int | None) -> None:
        game = one.scenario
        outcomes = {PLAYING: None, **OUTCOMES, OUT_OF_TIME: "won" if game.goal is None else "late"}
        super().__init__(one, num_envs, most_steps, outcomes)
        self._replays = max(num_envs // _NEW_LEVELS, 1) if replays is None else check_count("replays", replays, 1)
        lidar, tracker = game.lidar or Lidar(beams=0), game.tracker or Tracker(range=0.0)
        self._rules = Rules(game.chassis, lidar, tracker, game.period, one.shaping)
        self._scales = one.format.scales
        self._in_play: dict[int, tuple[DriveScenario, LevelArrays]] = {}
        self._games = Games(
            np.zeros(num_envs, np.int64),
            np.zeros(num_envs, np.int64),
            np.zeros(num_envs, np.intp),
            np.zeros(num_envs),
            np.zeros((num_envs, 1), ROBOT),
            np.zeros((num_envs, one.levels.most_movers), ACTOR),
            np.zeros((num_envs, one.levels.most_movers), np.complex128),
            np.zeros((num_envs, lidar.beams), np.float32),
            np.zeros((num_envs, 2), np.uint64),
        )

    def scenario_of(self, game: int) -> DriveScenario:
        return self._in_play[int(self._games.levels[game])][0]

    def sensed_by(self, game: int) -> Reading:
        games, rules, actors = self._games, self._rules, self._actors(game)
        now, robot = round(int(games.ticks[game]) * rules.period, 9), games.robots[game, 0]
        pose = float(robot["at"].real), float(robot["at"].imag), float(robot["heading"])
        movers = zip(games.seen[game].tolist(), actors["radius"].tolist(), strict=False)
        sightings = sorted(Sighting((at.real, at.imag), radius) for at, radius in movers if not cmath.isnan(at))
        scan = (
            Scan(games.ranges[game].copy(), *beam_angles(rules.lidar), rules.lidar.range) if rules.lidar.beams else None
        )
        return Reading(now, pose, sightings, scan, now, now)

    def _frame(self, mode: str, game: int) -> Any:
        return picture(mode, drive_scene(self.scenario_of(game), self._games.robots[game], self._actors(game)))

    def _actors(self, game: int) -> Actors:
        _, level = self._in_play[int(self._games.levels[game])]
        return np.asarray(self._games.actors[game, : len(level.actors)])

    def _start(self, first: int) -> Any:
        games, numbers = self._games, self._one.levels.numbers
        games.streams[:] = self.np_random.bit_generator.random_raw(games.streams.shape)
        games.status[:] = OUT_OF_TIME
        self._episodes = 0
        last_first = () if first == ANY else reversed(range(self.num_envs))
        self._asked: list[int] = [numbers[(first + game) % len(numbers)] for game in last_first]
        return self._advance(np.zeros((self.num_envs, 3)))

    def _play(self, actions: Any) -> Any:
        return self._advance(velocities_of(actions, self._scales, self.num_envs))

    def _next_level(self) -> int:
        if self._asked:
            return self._asked.pop()
        if self._episodes % self._replays == 0:
            self._drawn, _ = draw_level(self._one.levels.numbers, self.np_random)
        self._episodes += 1
        return self._drawn

    def _advance(self, commands: NDArray[np.float64]) -> NDArray[np.float32]:
        games, vectors = self._games, np.empty((self.num_envs, self.format.size), np.float32)
        if len(ended := np.flatnonzero(games.status != PLAYING)):
            games.levels[ended] = [self._next_level() for _ in ended]
            in_play = set(games.levels.tolist())
            self._in_play = {number: self._in_play.get(number) or self._set_up(number) for number in in_play}
        for _, level in self._in_play.values():
            if not _advance(self._rules, level, games, commands, vectors):
                raise SkittishError(NO_ROOM)
        return vectors

    def _set_up(self, number: int) -> tuple[DriveScenario, LevelArrays]:
        world, field = self._one.levels.level(number)
        roadmap, squares, robots, actors, _, stops, goal, _, limit = world.deployment
        return world.scenario, LevelArrays(number, roadmap, squares, robots, actors, stops, goal, limit, field)


@kernel
def _advance(
    rules: Rules, level: LevelArrays, games: Games, commands: NDArray[np.float64], vectors: NDArray[np.float32]
) -> bool:
    """Step or start each game on one level, and observe it. False if there is no room to place a mover."""
    chassis, field, movers = rules.chassis, level.field, len(level.actors)
    for i in range(len(games.levels)):
        if games.levels[i] != level.number:
            continue
        robots, actors, seen, noise = (
            games.robots[i],
            games.actors[i, :movers],
            games.seen[i, :movers],
            games.streams[i, 1:],
        )
        if games.status[i] == PLAYING:
            _step(rules, level, games, i, commands[i : i + 1])
        else:
            games.ticks[i] = 0
            games.status[i] = PLAYING
            games.bonuses[i] = 0.0
            robots[0] = level.robots[0]
            for j in range(movers):
                actors[j] = level.actors[j]
            if not scatter(level.roadmap, robots, actors, level.stops, games.streams[i]):
                return False
        robot, ranges = robots[0], games.ranges[i]
        if len(ranges):
            sweep(level.squares, rules.lidar, robots, 0, chassis.radius, actors, noise, ranges)
        spot(level.squares, rules.tracker, robot["at"], actors, noise, seen)
        velocity = robot["forward"], robot["left"], robot["turn"]
        describe(chassis, field, robot["at"], robot["heading"], velocity, seen, ranges, rules.lidar.range, vectors[i])
    return True


@inlined
def _step(rules: Rules, level: LevelArrays, games: Games, i: int, command: NDArray[np.float64]) -> None:
    robots = games.robots[i]
    actors = games.actors[i, : len(level.actors)]
    to_goal = level.field.to_goal
    now = round(games.ticks[i] * rules.period, 9)
    before = interpolate(to_goal, robots[0]["at"])[0]
    status = play_step(
        level.roadmap,
        rules.chassis,
        robots,
        command,
        actors,
        level.stops,
        level.goal,
        now,
        rules.period,
        games.streams[i],
    )
    games.ticks[i] += 1
    late = round(games.ticks[i] * rules.period, 9) >= level.limit
    games.status[i] = OUT_OF_TIME if status == PLAYING and late else status
    trip, left = interpolate(to_goal, level.robots[0]["at"])[0], interpolate(to_goal, robots[0]["at"])[0]
    games.bonuses[i] = bonus(rules.shaping, trip, before, left, status != PLAYING)
