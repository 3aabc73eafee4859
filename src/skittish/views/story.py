"""A game in plain words."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from string import ascii_uppercase
from typing import Any

import numpy as np

from skittish.views.footage import AnyFootage, AnyTrace, footage_of
from skittish.views.scene import scenes

DOINGS = {  # any other mode is quoted as it stands
    "travel": "heading for the goal",
    "race": "racing for the goal",
    "lure": "luring",
    "evade": "evading",
    "flee": "fleeing",
    "freeze": "keeping still",
    "survive": "keeping its distance",
    "search": "searching",
    "explore": "exploring",
    "patrol": "patrolling",
    "think": "thinking",
    "wait": "waiting",
    "no-route": "with no known route",
}
KEYS = {  # what a picture's key calls things, by whether the game is in metres
    False: {"opponent": "opponent", "obstacle": "obstacle", "rubble": "collapse", "belief": "belief"},
    True: {"opponent": "hunter", "obstacle": "passer-by", "rubble": "not on the map", "belief": "track, forecast"},
}
MOST_MODES = 8
HOSTILE = 0.5  # the hostility from which a mover is said to be taken for a hunter


def setting(trace: AnyTrace) -> str:
    """The map and who is on it, in one line."""
    return ", ".join(_facts(footage_of(trace)))


def settings(games: Sequence[AnyFootage]) -> tuple[str, str, list[str]]:
    """For games side by side: a title, what is true of them all, and what is true of each besides."""
    facts = [_facts(game) for game in games]
    names = dict.fromkeys(game.trace.name for game in games)
    shared = [fact for fact in facts[0] if all(fact in each for each in facts)]
    own = [
        [game.trace.name] * (len(names) > 1) + [fact for fact in each if fact not in shared]
        for game, each in zip(games, facts, strict=True)
    ]
    return " · ".join(names), ", ".join(shared), [", ".join(each) for each in own]


def headline(game: AnyFootage) -> str:
    """How the game ended, in a few words."""
    time = duration(game, game.trace.ticks)
    bumped = game.in_metres and _touched(game) and not game.hunters[game.nearest(-1)[1]]
    return {
        "won": f"reached {game.errand} in {time}" if game.goals else f"lasted all {time}",
        "caught": f"{'collided' if bumped else 'caught'} after {time}",
        "crashed": f"hit a wall after {time}",
        "late": f"out of time after {time}",
        "no-route": f"cut off after {time}" if game.trace.ticks else f"no route to {game.errand}",
    }[game.trace.outcome]


def tell(trace: AnyTrace) -> str:
    """What happened, in a few sentences."""
    game = footage_of(trace)
    return " ".join(filter(None, (ending(game), _conduct(game), _closest_call(game), _coverage(game))))


def ending(game: AnyFootage) -> str:
    """How the game ended, and why."""
    return f"{'The robot' if game.robots.shape[1] == 1 else 'The team'} {_fate(game)}."


def casualty(game: AnyFootage) -> int | None:
    """The robot that was hit, if it is known that one was."""
    if game.trace.outcome not in ("caught", "crashed"):
        return None
    return game.nearest(-1)[0] if _touched(game) else 0 if game.robots.shape[1] == 1 else None


def truth(game: AnyFootage, hazard: int) -> str:
    """What a hazard really is."""
    kind, speed = game.trace.kinds[hazard], game.trace.speeds[hazard]
    return kind if kind in ("still", "recorded") else f"{kind}, {_speed(game, speed)}"


def duration(game: AnyFootage, ticks: int) -> str:
    return f"{ticks * game.period:,.1f} s" if game.in_metres else _count(ticks, "tick")


def robot_name(robot: int) -> str:
    """Letters, since hazards have the numbers."""
    laps, letter = divmod(robot, len(ascii_uppercase))
    return f"{ascii_uppercase[letter]}{laps or ''}"


def mode_of(turn: Sequence[Any]) -> str:
    """The mode that speaks for a team: that of the robot in most danger."""
    return str(max(turn, key=lambda decision: decision.danger).mode)


def _facts(game: AnyFootage) -> list[str]:
    trace, robots = game.trace, game.robots.shape[1]
    width, height, cell = trace.grid.width, trace.grid.height, trace.grid.resolution
    return [
        f"{width * cell:.4g} x {height * cell:.4g} m" if game.in_metres else f"{width} x {height} cells",
        *["unmapped"] * (not trace.mapped),
        *[f"{robots} robots"] * (robots > 1),
        *game.facts,
        *_movers(game),
        f"seed {trace.seed}",
    ]


def _fate(game: AnyFootage) -> str:
    trace, time, errand = game.trace, duration(game, game.trace.ticks), game.errand
    if trace.outcome == "won":
        return f"won: it {'' if game.goals else 'had no goal, and '}{headline(game)}"
    if trace.outcome == "late":
        return f"lost: it had not reached {errand} when its {time} ran out"
    if trace.outcome == "crashed":
        return f"lost: it {headline(game)}"
    if trace.outcome == "no-route" and trace.ticks:
        goal = "the goal" if len(game.goals) == 1 else "its goals"
        return f"lost: {'walls' if game.in_metres else 'a collapse'} cut it off from {goal} after {time}"
    if trace.outcome == "no-route":
        return f"has no route to {errand}: walls or unmapped space lie between them"
    if not _touched(game):
        return f"lost: it was buried by a collapse after {time}"
    culprit = game.nearest(-1)[1]
    verb = "was caught by" if game.hunters[culprit] and trace.kinds[culprit] != "still" else "collided with"
    return f"lost: it {verb} {_called(game, culprit)} after {time}"


def _touched(game: AnyFootage) -> bool:
    return bool(game.gaps[-1].min() <= 0)


def _conduct(game: AnyFootage) -> str | None:
    """Its spells in each mode, in order; or, if there were many, its totals."""
    modes = [mode_of(turn) for turn in game.trace.decisions]
    if not set(modes) & set(DOINGS) and len(set(modes)) < 2:
        return None
    spells = [(mode, len(list(run))) for mode, run in groupby(modes)]
    in_order = len(spells) <= 4
    parts = [
        f"{duration(game, ticks)} {DOINGS.get(mode, f'in mode {mode!r}')}"
        for mode, ticks in (spells if in_order else list(Counter(modes).items())[:MOST_MODES])
    ]
    return f"It spent {', then '.join(parts) if in_order else _listed(parts)}."


def _closest_call(game: AnyFootage) -> str | None:
    tick = int(game.gaps.min(axis=1).argmin())
    gap = game.gaps[tick].min()
    if game.trace.outcome == "caught" or math.isinf(gap) or not game.trace.ticks:
        return None
    when = duration(game, tick) if game.in_metres else f"tick {tick:,}"
    apart = f"{gap * game.trace.grid.resolution:.2f} m" if game.radius else _count(int(gap), "cell")
    return f"Its closest call was at {when}, {apart} from {_called(game, game.nearest(tick)[1])}."


def _coverage(game: AnyFootage) -> str | None:
    if not game.fogged or not game.trace.ticks:
        return None
    free, seen = game.trace.grid.free, np.asarray(next(scenes(game, [game.trace.ticks])).seen)
    return f"It saw {100 * np.count_nonzero(free & seen) // np.count_nonzero(free)}% of the floor."


def _called(game: AnyFootage, hazard: int) -> str:
    kind = game.trace.kinds[hazard]
    return (
        f"the {_noun(game, kind)}" if game.trace.kinds.count(kind) == 1 else f"one of the {_plural(_noun(game, kind))}"
    )


def _movers(game: AnyFootage) -> Iterator[str]:
    kinds = game.trace.kinds
    for kind, count in Counter(kinds).items():
        speeds = {speed for each, speed in zip(kinds, game.trace.speeds, strict=True) if each == kind}
        pace = f" at {_speed(game, speeds.pop())}" if len(speeds) == 1 and kind not in ("still", "recorded") else ""
        yield _count(count, _noun(game, kind)) + pace


def _speed(game: AnyFootage, speed: float) -> str:
    return f"{round(speed, 2):g} m/s" if game.in_metres else f"speed {speed:g}"


def _noun(game: AnyFootage, kind: str) -> str:
    return f"{kind} {'mover' if game.in_metres else 'opponent'}" if kind in ("still", "erratic", "recorded") else kind


def _plural(noun: str) -> str:
    return "people" if noun == "person" else f"{noun}s"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else _plural(noun)}"


def _listed(parts: Sequence[str]) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}"
