"""Games lost by each navigator, and whether danger should set its budget."""

import math
from dataclasses import replace

import numpy as np

import skittish as sk
from benchmarks.holdouts import HOLDOUTS
from benchmarks.packs import HELD_OUT_PACKS
from benchmarks.rogues import ROGUES
from benchmarks.strangers import STRANGERS, Copycat, Student
from benchmarks.timing import duration, print_table
from skittish.drives.danger import budget_for
from skittish.world.generators import GENERATORS

FIRST_SEED = 1_000_000  # the navigator was tuned on other games


def main(games: int = 400) -> None:
    familiar = [deal(i, (0.5, 0.75, 1.0)) for i in range(games)]
    unfamiliar = [deal(games + i, (0.55, 0.7, 0.85, 0.95, 1.0)) for i in range(5 * games // 2)]
    _generalisation(unfamiliar, [deal(6 * games + i, (1.1, 1.25, 1.5)) for i in range(games // 2)])
    _rivals(familiar)
    _hiding(games)
    _charged(familiar[: games // 2])
    _protean(games // 10)
    _survival(games // 10)


def deal(i, speeds, opponents=(1, 2, 3, 4)):
    kind = list(GENERATORS)[i % len(GENERATORS)]
    return sk.deal(kind, FIRST_SEED + i, size=(24, 32, 40), opponents=opponents, speeds=speeds[i // 4 % len(speeds)])


def recast(games, kinds):
    """The same games, against new opponents of these kinds."""
    for seed, game in enumerate(games):
        rng = np.random.default_rng(seed)
        drawn = zip(game.opponents, rng.choice(kinds, len(game.opponents)), strict=True)
        yield replace(game, opponents=[replace(each, kind=kind()) for each, kind in drawn])


def in_packs(count):
    """Games against two to four opponents that work together, and are slower than the robot."""
    for i in range(count):
        game = deal(10**5 + i, (0.5, 0.65, 0.8), opponents=(2, 3, 4))
        pack = HELD_OUT_PACKS[i // 12 % len(HELD_OUT_PACKS)]([each.at for each in game.opponents])
        yield replace(game, opponents=[replace(each, kind=pack) for each in game.opponents])


def _play(games, navigator="skittish", **settings):
    """The share of games lost, with its standard error, and the seconds that each decision took."""
    traces = (sk.run(game, navigator, seed=seed, **settings) for seed, game in enumerate(games))
    lost, seconds = zip(*((trace.outcome != "won", trace.seconds) for trace in traces), strict=True)
    share = np.mean(lost)
    return f"{share:.1%} ± {100 * math.sqrt(share * (1 - share) / len(lost)):.1f}", np.concatenate(seconds)


def _generalisation(games, faster):
    entrants = {"skittish": {}}
    entrants |= {name: {"navigator": name} for name in ("costmap", "safe-region")}
    entrants["costmap, wider"] = {"navigator": "costmap", "weight": 300, "decay": 1.5}
    trials = {
        "Held out": lambda: recast(games, HOLDOUTS),
        "Held-out packs": lambda: in_packs(len(games) // 2),
        "Strangers": lambda: recast(games[::2], STRANGERS),
        "Rogues": lambda: recast(games[1::2], ROGUES),
        "Held out, faster": lambda: recast(faster, HOLDOUTS),
    }
    rows = [(name, *(_play(trial(), **each)[0] for trial in trials.values())) for name, each in entrants.items()]
    print_table("Games lost to unfamiliar opponents", ("Navigator", *trials), rows)


def _rivals(games):
    rows = []
    for name in ("skittish", "costmap", "safe-region", "potential-field", "shortest", "danger-q", "danger-sarsa"):
        count = len(games) // (5 if name.startswith("danger") else 1)  # they think for long
        lost, seconds = _play(games[:count], name)
        rows.append((name, count, lost, duration(seconds.mean()), duration(np.quantile(seconds, 0.99))))
    print_table("Games lost to built-in kinds", ("Navigator", "Games", "Lost", "Mean decision", "p99"), rows)


def _hiding(count):
    games = [sk.deal("rooms", FIRST_SEED + i, opponents=4, kinds="seeker", speeds=1.0) for i in range(count)]
    entrants = {"skittish": {}, "without history": {"without": "history"}, "costmap": {"navigator": "costmap"}}
    rows = [(name, _play(games, **settings)[0]) for name, settings in entrants.items()]
    print_table("Games lost to four seekers as fast as the robot, among rooms", ("Navigator", "Lost"), rows)


def _charged(games):
    most = budget_for(0)
    budgets = {
        "default": budget_for,
        "falls 30-fold with danger (eq. 10)": lambda danger: int(most * sk.schedule(danger).episodes / 300),
        "rises 30-fold with danger": lambda danger: int(most * sk.schedule(1 - danger).episodes / 300),
    } | {f"fixed at {work:,}": work for work in (most, most // 5, most // 30)}
    rates = (4_000_000, 1_000_000, 250_000)
    rows = [
        (name, *(_play([replace(game, work_per_tick=rate) for game in games], budget=budget)[0] for rate in rates))
        for name, budget in budgets.items()
    ]
    print_table("Games lost when thinking costs ticks", ("Budget", *(f"{rate:,} a tick" for rate in rates)), rows)


def _protean(maps, rounds=10):
    rows = []
    for learner in (Student, Copycat):
        shares = [np.mean([_rematches(i, learner(), rounds, off) for i in range(maps)]) for off in ((), ("protean",))]
        rows.append((learner.__name__, *(f"{share:.1%}" for share in shares)))
    title = f"Rematches lost on {maps} maps, {rounds} on each, against two opponents that learn the robot's habits"
    print_table(title, ("Opponents", "skittish", "without protean"), rows)


def _rematches(i, learner, rounds, without):
    game, lost = sk.deal("scatter", FIRST_SEED + i, size=24, opponents=2, speeds=1.0), []
    game = replace(game, opponents=[replace(each, kind=learner) for each in game.opponents])
    for seed in range(rounds + 1):
        learner.study(trace := sk.run(game, seed=seed, without=without))
        lost.append(trace.outcome != "won")
    return lost[1:]


def _survival(count, limit=300):
    games = [replace(deal(i, (0.75, 1.0)), goal=None, limit=limit) for i in range(count)]
    games = [replace(game, opponents=[replace(each, kind="erratic") for each in game.opponents]) for game in games]
    rows = []
    for name in ("skittish", "safe-region", "costmap", "potential-field"):
        ticks = np.array([sk.run(game, name, seed=seed).ticks for seed, game in enumerate(games)])
        rows.append((name, f"{ticks.mean():.0f}", f"{np.mean(ticks == limit):.0%}"))
    print_table(f"Survival with no goal, {count} games", ("Navigator", "Mean ticks", f"Lasts {limit}"), rows)
