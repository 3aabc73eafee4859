"""What each mechanism of the default navigator earns: it is switched off, and the same games are played again."""

import math

import numpy as np

import skittish as sk
from benchmarks.evasion import deal, in_packs, recast
from benchmarks.holdouts import HOLDOUTS
from benchmarks.timing import print_table
from skittish.lookahead.settings import PARTS

BUDGET = 40_000  # a quarter of the default, for the sake of more games
MECHANISMS = PARTS | {
    "suspicion": {"worlds.least_doubt": 0, "worlds.pounce": 0},
    "loyalty": {"planner.loyalty": 0},
    "blockers' cost": {"search.barred": 0, "search.blocker": 0, "search.lead": 0},
    "caution": {"search.caution": 0, "search.wall": 0},
    "sidesteps": {"rollout.sidestep": 0},
    "newcomers' races": {"shield.newcomer": 0},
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
