"""Deals training levels inside a kernel: games like those of `deal`, a hundred times sooner."""

import itertools
import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed, subroutine
from skittish._random import Stream, below, scramble
from skittish.adapters.gym.absolute import Mark
from skittish.adapters.gym.compass import fill_planes, words_across
from skittish.adapters.gym.settings import ANY
from skittish.adapters.gym.slots import Outline, Slots, lay_map, new_slots
from skittish.dynamics.distances import BLANK
from skittish.dynamics.opponents import KINDS, OPPONENT, Opponents, place
from skittish.dynamics.rules import PLAYING, Rounds
from skittish.dynamics.tactics import Tactic
from skittish.simulation.dealing import HEAD_START, LONG_TRIP, USUAL_PACE
from skittish.simulation.scenario import Opponent, Scenario
from skittish.simulation.simulator import usual_limit
from skittish.world.fields import FAR, NOWHERE, flood, tick_field
from skittish.world.generators import GENERATORS, Dice, draw_floor, new_scratch
from skittish.world.grid import Grid
from skittish.world.moves import Exits, coordinates, fill_exits


class Recipe(NamedTuple):
    """The settings of `deal`, as lists that the seed picks from."""

    generators: NDArray[np.int64]  # indices into GENERATORS; none on a given map
    sizes: NDArray[np.int64]
    goals: NDArray[np.int64]  # on a given map
    counts: NDArray[np.int64]
    hunters: Opponents  # each kind at each speed
    start: int  # or NOWHERE
    limit: int  # or 0 for the usual one
    floor: int  # free cells of a given map
    searching: bool
    width: int


class Workspace(NamedTuple):
    """Room to work in."""

    dice: Dice
    scratch: NDArray[np.int32]
    floor: NDArray[np.uint8]  # [cells]
    padded: NDArray[np.uint8]  # [y, x], as `fill_exits` takes it
    ticks: NDArray[np.int32]  # [cells], all FAR between floods
    queue: NDArray[np.uint32]  # [cells + 1], from the goal
    nearby: NDArray[np.uint32]  # [cells + 1], from any other cell
    roles: NDArray[np.int64]  # [hazards], the latest level's indices into `hunters`


class Dealer:
    """Deals the level that has a number, as often as it is asked and always the same.

    Args:
        maps: One grid, or kinds of map.
        settings: Those of `deal`, which has checked them, with a list for each that may be one.
        sample: A game that `deal` made of them.
    """

    def __init__(self, maps: list[Any], settings: dict[str, Any], sample: Scenario, outline: Outline) -> None:
        self._sample, self._outline = sample, outline
        grid = sample.grid
        fixed_trip = settings.get("trip") is not None
        speeds = [USUAL_PACE if speed is None else speed for speed in settings["speeds"]]
        self._roles = list(itertools.product(settings["kinds"], speeds))
        hunters = np.zeros(len(self._roles), OPPONENT)
        for hunter, (kind, speed) in zip(hunters, self._roles, strict=True):
            place(hunter, KINDS[kind], NOWHERE, speed)
        hunters["reach"] = sample.reach
        assert sample.goal is not None
        goal = grid.index(sample.goal)
        region = np.flatnonzero(tick_field(grid.exits, grid.width, goal) < FAR)  # known to have room, so dealing ends
        self._recipe = Recipe(
            np.array([] if outline.one_map else [GENERATORS.index(kind) for kind in maps], np.int64),
            np.array(settings["size"], np.int64),
            np.array([goal] if fixed_trip else region, np.int64),
            np.array(settings["opponents"], np.int64),
            hunters,
            grid.index(sample.start) if fixed_trip else NOWHERE,
            min(sample.limit or 0, 2**62),
            int(np.count_nonzero(grid.free)),
            sample.hidden or not sample.mapped,
            outline.width,
        )
        cells = outline.width * outline.height
        self._work = Workspace(
            Dice(np.empty(0, np.uint64), np.zeros(3, np.uint64)),
            new_scratch(outline.width, outline.height),
            np.empty(cells, np.uint8),
            np.zeros((outline.height + 2, outline.width + 2), np.uint8),
            np.full(cells, FAR, np.int32),
            np.empty(cells + 1, np.uint32),
            np.empty(cells + 1, np.uint32),
            np.empty(outline.hazards, np.int64),
        )
        self._own = self.new_slots(1, 0)

    def new_slots(self, count: int, reach: int) -> Slots:
        slots = new_slots(count, self._outline, reach)
        if self._outline.one_map:
            lay_map(slots, 0, self._sample.grid, reach)
        return slots

    def refill(self, slots: Slots, status: NDArray[np.intp], streams: Stream, numbers: range, first: int) -> None:
        """Deal one of the `numbers` into the slot of each game that has ended, as `choose_level` picks it."""
        _refill(self._recipe, self._work, slots, status, streams, numbers.start, len(numbers), first)

    def game(self, number: int) -> Scenario:
        own, sample, grid = self._own, self._sample, self._sample.grid
        self.refill(own, np.array([PLAYING + 1]), np.zeros((1, 1), np.uint64), range(number, number + 1), 0)
        if not self._outline.one_map:
            side = int(own.facts["side"][0])
            grid = Grid(own.marks[0, :side, :side])

        def cell(index: int) -> tuple[int, int]:
            return coordinates(int(index), self._outline.width)

        dealt = zip(self._work.roles, own.hazards[0]["cell"], own.rounds[0], strict=True)
        opponents = [
            Opponent(self._roles[role][0], cell(at), self._roles[role][1], [cell(round_[3])] if round_[1] else [])
            for role, at, round_ in dealt
            if at != NOWHERE
        ]
        start, goal = cell(own.facts["start"][0]), cell(own.facts["goal"][0])
        return replace(sample, grid=grid, start=start, goal=goal, opponents=opponents, name=f"level {number}")


@inlined
def choose_level(stream: Stream, count: int, first: int, game: int) -> int:
    """One of `count` levels: a random one, or else so many after the `first` as the game has games before it."""
    return below(stream, count) if first == ANY else (first + game) % count


@kernel
def _refill(
    recipe: Recipe,
    work: Workspace,
    slots: Slots,
    status: NDArray[np.intp],
    streams: Stream,
    lowest: int,
    count: int,
    first: int,
) -> None:
    for i in range(len(status)):
        if status[i] != PLAYING:
            number = slots.facts[i]["number"] = lowest + choose_level(streams[i], count, first, i)
            work.dice.state[0], work.dice.state[1], work.dice.state[2] = 0, 0, scramble(np.uint64(number))
            while not _deal(recipe, work, slots, i):
                pass


@inlined
def _deal(recipe: Recipe, work: Workspace, slots: Slots, slot: int) -> bool:
    """False if the goal falls in a pocket of a new map, or the trip has no room for opponents."""
    facts, to_goal, goalward = slots.facts[slot], slots.to_goal[slot], slots.goalward[slot]
    generated, stream, queue = len(recipe.generators) > 0, work.dice.state[2:], work.queue
    exits, floor = slots.exits[slot * generated], recipe.floor
    if generated:
        facts["map"], facts["side"] = facts["number"], _pick(stream, recipe.sizes)
        floor = _draw_map(_pick(stream, recipe.generators), facts["side"], work, exits)
        goal = below(stream, len(exits))
        while not exits[goal]:
            goal = below(stream, len(exits))
    else:
        goal = _pick(stream, recipe.goals)
    for cell in range(np.uintp(len(to_goal))):
        to_goal[cell], goalward[cell] = FAR, BLANK
    to_goal[goal], queue[0] = 0, goal
    reached = flood(exits, recipe.width, to_goal, queue, 1, NOWHERE, FAR - 1)
    if generated:
        if 2 * reached <= floor:
            return False
        _mark_walls(to_goal, recipe.width, slots.marks[slot])
        fill_planes(exits, recipe.width, words_across(recipe.width), slots.planes[slot])
        floor = reached
    start = _far_cell(to_goal, queue[:reached], LONG_TRIP, stream) if recipe.start == NOWHERE else recipe.start
    facts["width"], facts["start"], facts["goal"] = recipe.width, start, goal
    facts["goal_x"], facts["goal_y"] = coordinates(goal, recipe.width)
    facts["limit"] = recipe.limit or usual_limit(signed(to_goal[start]), floor * recipe.searching)
    spawns = _find_spawns(recipe, exits, to_goal, queue[:reached], start, work)
    count = _pick(stream, recipe.counts)
    if count and not spawns:
        return False
    _place_hunters(recipe, work, exits, count, queue[:spawns], slots.hazards[slot], slots.rounds[slot])
    return True


@inlined
def _draw_map(generator: int, side: int, work: Workspace, exits: Exits) -> int:
    """Fill in the exits of a new map, with walls wherever it falls short of the largest, and count its free cells."""
    floor, width, free = work.floor[: side * side].reshape(side, side), len(work.padded) - 2, 0
    draw_floor(generator, floor, work.dice, work.scratch)
    for y in range(np.uintp(width)):
        row = work.padded[y + np.uintp(1), 1:]
        for x in range(np.uintp(width)):
            row[x] = floor[y, x] if max(x, y) < np.uintp(side) else np.uint8(0)
            free += signed(row[x])
    fill_exits(work.padded, True, exits.reshape(width, width))
    return free


@inlined
def _mark_walls(to_goal: NDArray[np.int32], width: int, marks: NDArray[np.int8]) -> None:
    """Whatever the goal cannot be reached from is a wall."""
    reach = (len(marks) - width) // 2
    for y in range(width):
        ticks, row = to_goal[y * width :], marks[reach + y, reach:]
        for x in range(np.uintp(width)):
            row[x] = Mark.WALL.value if ticks[x] == FAR else Mark.FLOOR.value


@inlined
def _find_spawns(
    recipe: Recipe, exits: Exits, to_goal: NDArray[np.int32], cells: NDArray[np.uint32], start: int, work: Workspace
) -> int:
    """Move to the front of `cells`, which run from the goal outward, those where opponents may start. Count them."""
    trip = signed(to_goal[start])
    spawns = 0
    width, reach = recipe.width, recipe.hunters[0]["reach"]
    near = _flood_from(exits, width, start, math.ceil(HEAD_START * trip) - 1, work)
    for i in range(1, _nearer(to_goal, cells, trip)):
        cell = cells[np.uintp(spawns)] = cells[np.uintp(i)]
        spawns += (work.ticks[cell] == FAR) & (reach <= 1 or _squares_apart(signed(cell), start, width) >= reach**2)
    _wipe(work, near)
    return spawns


@inlined
def _squares_apart(cell: int, other: int, width: int) -> int:
    (x, y), (other_x, other_y) = coordinates(cell, width), coordinates(other, width)
    return (x - other_x) ** 2 + (y - other_y) ** 2


@inlined
def _place_hunters(
    recipe: Recipe,
    work: Workspace,
    exits: Exits,
    count: int,
    spawns: NDArray[np.uint32],
    hazards: Opponents,
    rounds: Rounds,
) -> None:
    """Each on a spawn of its own, if there are enough."""
    stream = work.dice.state[2:]
    for i in range(len(hazards)):
        work.roles[i] = below(stream, len(recipe.hunters))
        hazards[i], rounds[i, 1] = recipe.hunters[work.roles[i]], 0
        if i < count:
            taken = i if count <= len(spawns) else 0
            spawn = taken + below(stream, len(spawns) - taken)
            spawns[taken], spawns[spawn] = spawns[spawn], spawns[taken]
            cell = hazards[i]["cell"] = hazards[i]["post"] = signed(spawns[taken])
            if hazards[i]["tactic"] == Tactic.RETURN:  # a patroller paces to a far cell and back
                reached = _flood_from(exits, recipe.width, cell, FAR - 1, work)
                rounds[i, 1], rounds[i, 2] = 2, cell
                rounds[i, 3] = _far_cell(work.ticks, work.nearby[:reached], 0.5, stream)
                _wipe(work, reached)


@subroutine
def _flood_from(exits: Exits, width: int, source: int, most: int, work: Workspace) -> int:
    work.ticks[source], work.nearby[0] = 0, source
    return flood(exits, width, work.ticks, work.nearby, 1, NOWHERE, most)


@inlined
def _wipe(work: Workspace, reached: int) -> None:
    for i in range(np.uintp(reached)):
        work.ticks[work.nearby[i]] = FAR


@inlined
def _far_cell(ticks: NDArray[np.int32], cells: NDArray[np.uint32], share: float, stream: Stream) -> int:
    """Of `cells`, which run outward, any that is at least a `share` as far out as the last."""
    return _pick(stream, cells[_nearer(ticks, cells, share * ticks[cells[-1]]) :])


@inlined
def _nearer(ticks: NDArray[np.int32], cells: NDArray[np.uint32], bound: float) -> int:
    """How many of `cells`, which run outward, have fewer ticks than a bound that the first is under."""
    low, count = 0, len(cells)
    while count > 1:
        low += count // 2 * (ticks[cells[low + count // 2]] < bound)
        count -= count // 2
    return low + 1


@inlined
def _pick(stream: Stream, choices: NDArray[Any]) -> int:
    return signed(choices[below(stream, len(choices))])
