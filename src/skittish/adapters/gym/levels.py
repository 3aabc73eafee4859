"""The numbered games in cells that an environment plays, one to an episode."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from skittish.adapters.gym import levels_v0
from skittish.adapters.gym.dealer import Dealer
from skittish.adapters.gym.settings import deal_level, find_maps, open_scenario, preset, split_numbers
from skittish.adapters.gym.slots import Outline
from skittish.errors import NoRouteError, SkittishError, call_checked, check_count, unknown_name
from skittish.formats.layout import Layout
from skittish.formats.letters import MapFile
from skittish.simulation.dealing import HUNTERS, listing
from skittish.simulation.scenario import Scenario
from skittish.simulation.simulator import Simulator, paces
from skittish.world.grid import Grid

MOST_HELD = 4096  # levels; any more are dealt as they are needed, and then dropped

_SEARCHING = {"sight": 5, "mapped": False, "hidden": True}
DIFFICULTIES: dict[str, dict[str, dict[str, Any]]] = {
    "evade": {
        "easy": {"map": "scatter", "size": 16, "opponents": 1, "kinds": "chaser", "speeds": 0.5},
        "medium": {"map": ("scatter", "rooms"), "size": 24, "opponents": 2, "kinds": HUNTERS, "speeds": 0.75},
        "hard": {"map": ("rooms", "maze"), "size": 24, "opponents": 4, "kinds": HUNTERS, "speeds": 1.0},
    },
    "search": {
        "easy": {"map": "rooms", "size": 16, "opponents": 0, "kinds": "chaser", "speeds": 0.5} | _SEARCHING,
        "medium": {"map": "rooms", "size": 24, "opponents": 1, "kinds": "chaser", "speeds": 0.5} | _SEARCHING,
        "hard": {"map": "maze", "size": 32, "opponents": 3, "kinds": HUNTERS, "speeds": 0.75} | _SEARCHING,
    },
}
_LISTS = ("size", "opponents", "kinds", "speeds")
_FITTING = ("cell_size", "neighbours")
_RULES = ("radius", "opponent_radius", "sight", "mapped", "hidden", "limit")
_SETTINGS = ("difficulty", "split", "levels", "map", *_LISTS, "trip", *_FITTING, *_RULES)


class Levels:
    """Games under the same rules.

    Attributes:
        numbers: Of those that an episode may be given.
        game: The game that has a number.
        dealer: If a kernel deals them.
        sample: The first of them, set up.
        few: Whether they can all be held at once.
        keeps: Whether `world` keeps those that it has set up.
        compiled: Whether kernels alone can play them.
        limit: No game lasts more ticks.
    """

    def __init__(
        self,
        numbers: range,
        game: Callable[[int], Scenario],
        outline: Outline,
        kinds: Sequence[Any],
        dealer: Dealer | None = None,
    ) -> None:
        self.numbers, self.game, self.outline, self.dealer = numbers, game, outline, dealer
        self.limit = 2**62
        self.sample = Simulator(first := game(numbers[0]), numbers[0])
        self.few = len(numbers) <= MOST_HELD
        self.keeps = self.few and outline.one_map
        needs_python = first.collapses or first.teammates or any(map(callable, kinds))
        self.compiled = not needs_python and (self.few or dealer is not None)
        self._worlds = {numbers[0]: self.sample}
        if self.sample.outcome == "no-route":
            raise NoRouteError(f"no route from {first.start} to {first.goal}, so there is nothing to play")
        if self.sample.outcome is not None:
            raise SkittishError("the robot starts on the goal, so there is nothing to play")

    def world(self, number: int) -> Simulator:
        """A level, set up. Those that share a map share its distances."""
        if (world := self._worlds.get(number)) is None:
            world = Simulator(self.game(number), number, sharing=self.sample)
            if self.keeps:
                self._worlds[number] = world
        return world


def make_levels(task: str, version: int, *, scenario: Any = None, **settings: Any) -> Levels:
    """The levels of `skittish/{task}-v{version}`: those that `settings` describe, or a `scenario` as it is written."""
    if task not in DIFFICULTIES:
        raise unknown_name("task", task, DIFFICULTIES)
    check_count("version", version, 0, 1)
    if scenario is None and version:
        return _dealt(task, settings)
    if scenario is None:
        return _listed(list(call_checked("not a setting of v0", levels_v0.draw_games, task, **settings)))
    if not isinstance(game := open_scenario(scenario, settings), Scenario):
        raise SkittishError(f"expected a scenario in cells, not {game!r:.60}; skittish/Drive-v0 plays those in metres")
    if game.goals:
        raise SkittishError("an environment takes a scenario with at most one goal, not `goals`")
    return _listed([game] * (levels_v0.usual_levels(game.grid) if any(map(paces, game.opponents)) else 1))


def _listed(games: Sequence[Scenario]) -> Levels:
    first = games[0]
    rounds = [len(mover.waypoints) for movers in (first.opponents, first.obstacles) for mover in movers]
    outline = Outline(first.grid.width, first.grid.height, len(rounds), max(rounds, default=0), one_map=True)
    levels = Levels(range(len(games)), games.__getitem__, outline, [opponent.kind for opponent in first.opponents])
    levels.limit = max(levels.world(number).limit for number in levels.numbers)
    return levels


def _dealt(task: str, given: dict[str, Any]) -> Levels:
    """Levels as a sweep deals them."""
    settings = preset(DIFFICULTIES[task], given, _SETTINGS)
    split, source = settings.pop("split", "train"), find_maps(settings.pop("map"), given)
    numbers = split_numbers(split, settings.pop("levels", None))
    generated = not isinstance(source, MapFile)
    if generated and (misplaced := [name for name in (*_FITTING, "radius", "trip") if name in given]):
        raise SkittishError(f"`{misplaced[0]}` does not apply to a generated map")
    maps: list[Any] = [_fit(source, settings)] if isinstance(source, MapFile) else source
    game = partial(deal_level, maps, settings)
    sample = game(numbers[0])  # which checks the settings
    lists = {name: listing(settings[name]) for name in _LISTS}
    width, height = (max(lists["size"]),) * 2 if generated else (sample.grid.width, sample.grid.height)
    outline = Outline(width, height, max(lists["opponents"]), 1, one_map=not generated)
    if split == "test" or any(map(callable, lists["kinds"])):
        return Levels(numbers, game, outline, lists["kinds"])
    dealer = Dealer(maps, settings | lists, sample, outline)
    return Levels(numbers, dealer.game, outline, lists["kinds"], dealer)


def _fit(file: MapFile, settings: dict[str, Any]) -> Grid:
    """The grid that the robot plans on. It uses up its `settings`, and adds the trip that a map's file marks."""
    settings.setdefault("neighbours", file.grid.neighbours)
    layout = Layout(
        file, **{name: settings.pop(name) for name in _FITTING if name in settings}, radius=settings.get("radius", 0.0)
    )
    if file.start and file.goal:
        settings.setdefault("trip", (layout.start(), layout.goal()))
    return layout.grid
