"""What each mechanism of the default navigator earns: it is switched off, and the same games are played again."""

import math

import numpy as np

import skittish as sk
from benchmarks.evasion import deal, in_packs, recast
from benchmarks.holdouts import HOLDOUTS
from benchmarks.timing import print_table
from skittish.lookahead.settings import PARTS

BUDGET = 120_000  # a quarter of the default, for the sake of more games
MECHANISMS = PARTS | {
    "caution": {"search.caution": 0},
    "the cost of a lead": {"search.lead": 0},
    "the cost of ticks and turns": {"search.tick": 0, "search.turn": 0},
    "peril": {"rollout.room": 1},
    "stalling": {"planner.stalling": 0},
    "sampling": {"planner.worlds": 1},
}


def main(games: int = 2100, mechanisms=tuple(MECHANISMS)) -> None:
    whole, rows = _losses(games, {}), []
    for name in mechanisms:
        change = _losses(games, MECHANISMS[name]).astype(int) - whole
        rows.append((name, f"{100 * change.mean():+.1f} ± {100 * change.std() / math.sqrt(len(change)):.1f}"))
    title = f"Points added to the {whole.mean():.1%} of {len(whole)} paired games that are lost with everything on"
    print_table(title, ("Without", "Points"), rows)


def _losses(games, changes):
    """A third each against built-in kinds, held-out loners and held-out packs."""

    class Varied(sk.Navigator):
        tuning = sk.Navigator.tuning.varied(changes)

    dealt = [deal(i, (0.5, 0.75, 1.0)) for i in range(games // 3)]
    played = (*dealt, *recast(dealt, HOLDOUTS), *in_packs(len(dealt)))
    return np.array([sk.run(game, Varied, seed=i, budget=BUDGET).outcome != "won" for i, game in enumerate(played)])
