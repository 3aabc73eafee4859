"""How many of the games that can be won against a perfect pursuer each navigator wins, and what solving costs."""

from dataclasses import replace
from functools import partial

import skittish as sk
from benchmarks.timing import best_time, duration, print_table
from skittish.simulation.dealing import HUNTERS
from skittish.world.generators import GENERATORS

NAVIGATORS = ("skittish", "safe-region", "costmap")
SPEEDS = (0.25, 0.5, 0.75, 1.0, 1.5)


def main(maps: int = 16, games: int = 10, seed: int = 1000) -> None:
    rows = []
    for speed in SPEEDS:
        trips = [sk.deal(list(GENERATORS)[i % len(GENERATORS)], seed + i, size=24) for i in range(maps)]
        pursuers = [sk.PerfectPursuer(trip.grid, trip.goal, speed) for trip in trips]
        for tight in (False, True):
            perfect = [game for each in pursuers for game in each.winnable_games(games, seed, tight=tight)]
            for opponent, played in (("perfect", perfect), ("ordinary", _with_ordinary_kinds(perfect))):
                shares = [f"{_share_won(played, navigator):.1%}" for navigator in NAVIGATORS]
                rows.append((speed, "tight" if tight else "any", opponent, len(played), *shares))
    title = "Winnable games won. A tight start would be lost had the opponent begun one move away."
    print_table(title, ("Speed", "Starts", "Opponent", "Games", *NAVIGATORS), rows)

    rows = []
    for size in (16, 32, 48):
        duels = [sk.deal("scatter", seed, size=size, kinds=kind) for kind in ("chaser", "erratic")]
        seconds = [best_time(partial(sk.solve, duel, games=0), repeats=1) for duel in duels]
        rows.append((f"{size}x{size}", duels[0].grid.free.sum(), *map(duration, seconds)))
    print_table("One call of solve, at speed 0.75", ("Map", "Free cells", "chaser", "erratic"), rows)


def _with_ordinary_kinds(games: list[sk.Scenario]) -> list[sk.Scenario]:
    return [
        replace(game, opponents=[replace(game.opponents[0], kind=HUNTERS[i % len(HUNTERS)])])
        for i, game in enumerate(games)
    ]


def _share_won(games: list[sk.Scenario], navigator: str) -> float:
    return sum(sk.run(game, navigator, seed=i).outcome == "won" for i, game in enumerate(games)) / len(games)
