"""Many games on one grid, as arrays that one kernel steps."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel
from skittish._random import Stream, below
from skittish.adapters.gym.senses import Terrain, observe
from skittish.dynamics.atlas import Atlas
from skittish.dynamics.opponents import OPPONENT, Opponents
from skittish.dynamics.rules import CAUGHT, PLAYING, WON, Rounds, play_tick
from skittish.simulation.simulator import Simulator

OUT_OF_TIME = max(PLAYING, WON, CAUGHT) + 1  # a status beside those of `play_tick`

_LEVEL = np.dtype([("start", "i8"), ("goal", "i8"), ("goal_x", "i8"), ("goal_y", "i8"), ("limit", "i8")])
_GAME = np.dtype([("level", "i8"), ("tick", "i8")])


class Levels(NamedTuple):
    """How each level starts."""

    facts: NDArray[np.void]  # [levels] of _LEVEL
    to_goal: NDArray[np.int32]  # [levels, cells]
    goalward: NDArray[np.uint8]  # [levels, cells]
    hazards: Opponents  # [levels, hazards]
    rounds: Rounds  # [levels, hazards, ...]


class Games(NamedTuple):
    """How each game stands."""

    facts: NDArray[np.void]  # [games] of _GAME
    status: NDArray[np.intp]  # [games]
    robots: NDArray[np.int64]  # [games, 1]
    hazards: Opponents  # [games, hazards]
    rounds: Rounds  # [games, hazards, ...]
    streams: Stream  # [games, 1]


def new_games(count: int, levels: Levels) -> Games:
    return Games(
        np.zeros(count, _GAME),
        np.zeros(count, np.intp),
        np.zeros((count, 1), np.int64),
        np.zeros((count, *levels.hazards.shape[1:]), OPPONENT),
        np.zeros((count, *levels.rounds.shape[1:]), np.int32),
        np.zeros((count, 1), np.uint64),
    )


def stack_levels(worlds: list[Simulator]) -> Levels:
    facts = [(w.robot_cells[0], w.atlas.goal, w.atlas.goal_x, w.atlas.goal_y, w.limit) for w in worlds]
    return Levels(
        np.array(facts, _LEVEL),
        np.stack([world.atlas.to_goal for world in worlds]),
        np.stack([world.atlas.goalward for world in worlds]),
        np.stack([world.hazards for world in worlds], dtype=OPPONENT),
        np.stack([world.rounds for world in worlds]),
    )


@kernel
def advance(
    atlas: Atlas,
    levels: Levels,
    games: Games,
    moves: NDArray[np.int64],
    terrain: Terrain,
    sight: int,
    hidden: bool,
    views: NDArray[np.int8],
    places: NDArray[np.int32],
) -> None:
    """Play a tick of each game that goes on, deal a level to each that has ended, and observe them all."""
    for i in range(np.uintp(len(moves))):
        game, robots, hazards = games.facts[i], games.robots[i], games.hazards[i]
        if games.status[i] == PLAYING:
            own = _atlas_of(atlas, levels, np.uintp(game["level"]))
            status = play_tick(own, robots, moves[i:], hazards, games.rounds[i], games.streams[i])
            game["tick"] += 1
            over = status == PLAYING and game["tick"] >= levels.facts[np.uintp(game["level"])]["limit"]
            games.status[i] = OUT_OF_TIME if over else status
        else:
            _deal(levels, below(games.streams[i], len(levels.facts)), games, i)
        goal = levels.facts[np.uintp(game["level"])]["goal"]
        observe(terrain, sight, hidden, game["tick"], goal, robots, hazards, robots, views[i], places[i])


@inlined
def _atlas_of(atlas: Atlas, levels: Levels, level: np.uintp) -> Atlas:
    """The shared distances, under one level's goal."""
    facts = levels.facts[level]
    return Atlas(
        atlas.exits,
        atlas.width,
        facts["goal"],
        facts["goal_x"],
        facts["goal_y"],
        levels.to_goal[level],
        levels.goalward[level],
        *atlas[7:],
    )


@inlined
def _deal(levels: Levels, level: int, games: Games, i: int) -> None:
    games.facts[i]["level"], games.facts[i]["tick"], games.status[i] = level, 0, PLAYING
    games.robots[i, 0] = levels.facts[level]["start"]
    for hazard in range(games.hazards.shape[1]):
        games.hazards[i, hazard] = levels.hazards[level, hazard]
        for entry in range(games.rounds.shape[2]):
            games.rounds[i, hazard, entry] = levels.rounds[level, hazard, entry]
