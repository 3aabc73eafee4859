"""The numbered games in metres that an environment plays."""

from dataclasses import fields
from functools import partial
from typing import Any, NamedTuple

from skittish.adapters.gym.metric.senses import GoalField, goal_field
from skittish.adapters.gym.settings import deal_level, find_maps, open_scenario, preset, split_numbers
from skittish.dynamics.chassis import Chassis
from skittish.errors import NoRouteError, SkittishError
from skittish.formats.letters import MapFile
from skittish.simulation.dealing import HUNTERS, listing
from skittish.simulation.metric.scenario import DriveScenario, check_chassis
from skittish.simulation.metric.sensors import Lidar
from skittish.simulation.metric.simulator import DriveSimulator

_ROBOT = {"chassis": Chassis(max_speed=1.0), "lidar": Lidar(beams=120)}
DIFFICULTIES: dict[str, dict[str, Any]] = {
    "easy": {"map": "scatter", "size": 20, "opponents": 2, "kinds": "person", "speeds": 0.5} | _ROBOT,
    "medium": {"map": ("scatter", "rooms"), "size": 24, "opponents": 4, "kinds": ("person", "chaser")} | _ROBOT,
    "hard": {"map": ("rooms", "warehouse"), "size": 28, "opponents": 6, "kinds": ("person", *HUNTERS)} | _ROBOT,
}
_DEALT = ("grid", "start", "goal")
_RULES = [rule.name for rule in fields(DriveScenario) if rule.name not in _DEALT]
_SETTINGS = ("difficulty", "split", "levels", "map", "size", "opponents", "kinds", "speeds", "trip", *_RULES)
_MOST_KEPT = 2**26  # nodes of clearance, over all the levels that are kept


class Level(NamedTuple):
    world: DriveSimulator
    field: GoalField


class DriveLevels:
    """Games in metres under the same rules: those that `deal` makes of their numbers, or one `scenario`.

    Attributes:
        numbers: Of those that an episode may be given.
        sample: The first of them.
        most_movers: In any of them.
        compiled: Whether kernels alone can play them.
    """

    def __init__(self, *, scenario: Any = None, **given: Any) -> None:
        kinds, counts, crowds = [], [0], given.get("movers", ())
        if scenario is None:
            settings = preset(DIFFICULTIES, given, _SETTINGS)
            check_chassis(settings["chassis"])
            self.numbers = split_numbers(settings.pop("split", "train"), settings.pop("levels", None))
            self._game: Any = partial(deal_level, _maps(settings.pop("map"), given, settings), settings)
            kinds, counts = listing(settings["kinds"]), listing(settings["opponents"])
        else:
            self.numbers, self._game = range(1), [open_scenario(scenario, given)].__getitem__
        self._kept: dict[int, Level] = {}
        self.sample = self.level(self.numbers[0])
        game = self.sample.world.scenario
        self.most_movers = max(counts) + sum(mover.count for mover in (crowds if scenario is None else game.movers))
        lagging = any(sensor.lag for sensor in (game.lidar, game.tracker) if sensor)
        scripted = any(map(callable, [*kinds, *(mover.kind for mover in game.movers)]))
        self.compiled = not (lagging or scripted or game.pose_noise)

    def level(self, number: int) -> Level:
        """A level, set up. They are kept if all of them fit in memory."""
        if number in self._kept:
            return self._kept[number]
        game = self._game(number)
        if not isinstance(game, DriveScenario):
            raise SkittishError("skittish/Drive-v0 plays games in metres, which have a `chassis`")
        if game.teammates:
            raise SkittishError("skittish/Drive-v0 has one robot, and this game has teammates")
        world, grid = DriveSimulator(game), game.grid
        if world.outcome == "no-route":
            raise NoRouteError(f"no route from {game.start} to {game.goal} is wide enough, so there is nothing to play")
        if world.outcome is not None:
            raise SkittishError(f"the game is over before it starts ({world.outcome}), so there is nothing to play")
        level = Level(world, goal_field(grid if game.mapped else grid.blank(), game.start, game.goal, game.chassis))
        if len(self.numbers) * game.walls.clearance.values.size <= _MOST_KEPT:
            self._kept[number] = level
        return level


def _maps(source: Any, given: dict[str, Any], settings: dict[str, Any]) -> list[Any]:
    """What `deal` takes. It adds to `settings` the trip that a map's file marks."""
    if not isinstance(file := find_maps(source, given), MapFile):
        return file
    if file.start and file.goal:
        settings.setdefault("trip", (file.grid.to_world(file.start), file.grid.to_world(file.goal)))
    return [file.grid]
