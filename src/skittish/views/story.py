"""A game in plain words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from skittish.navigators.decision import Decision
from skittish.simulation.trace import GONE, Trace
from skittish.views.scene import last_scene

DOINGS = {  # any other mode is quoted as it stands
    "travel": "heading for the goal",
    "race": "racing for the goal",
    "lure": "luring",
    "evade": "evading",
    "flee": "fleeing",
    "freeze": "keeping still",
    "survive": "keeping its distance",
    "search": "searching",
    "patrol": "patrolling",
    "think": "thinking",
    "wait": "waiting",
    "no-route": "with no known route",
}
MOST_MODES = 8


def setting(trace: Trace) -> str:
    """The map and who is on it, in one line."""
    grid, robots = trace.grid, trace.robots.shape[1]
    parts = [f"{grid.width} x {grid.height} cells{'' if trace.mapped else ', unmapped'}"]
    if robots > 1:
        parts.append(f"{robots} robots")
    if trace.sight is not None:
        parts.append(f"sight {trace.sight}")
    return ", ".join([*parts, *_cast(trace), f"seed {trace.seed}"])


def headline(trace: Trace) -> str:
    """How the game ended, in a few words."""
    ticks = _count(trace.ticks, "tick")
    return {
        "won": f"lasted all {ticks}" if trace.goal is None else f"reached the goal in {ticks}",
        "caught": f"caught after {ticks}",
        "late": f"out of time after {ticks}",
        "no-route": f"cut off after {ticks}" if trace.ticks else "no route to the goal",
    }[trace.outcome]


def tell(trace: Trace) -> str:
    """What happened, in a few sentences."""
    who = "The robot" if trace.robots.shape[1] == 1 else "The team"
    sentences = (_conduct(trace), _closest_call(trace), _coverage(trace))
    return " ".join([f"{who} {_ending(trace)}.", *filter(None, sentences)])


def voice(turn: Sequence[Decision]) -> Decision:
    """The decision that speaks for a team: that of the robot in most danger."""
    return max(turn, key=lambda decision: decision.danger)


def _ending(trace: Trace) -> str:
    ticks = _count(trace.ticks, "tick")
    if trace.outcome == "won":
        return f"won: it {'had no goal, and ' if trace.goal is None else ''}{headline(trace)}"
    if trace.outcome == "late":
        return f"lost: it had not reached the goal when its {ticks} ran out"
    if trace.outcome == "no-route" and trace.ticks:
        return f"lost: a collapse cut it off from the goal after {ticks}"
    if trace.outcome == "no-route":
        return "has no route to the goal: walls or unmapped space lie between them"
    culprits = np.flatnonzero(_gaps(trace)[-1] == 0).tolist()
    if not culprits:
        return f"lost: it was buried by a collapse after {ticks}"
    fate = "collided with" if trace.kinds[culprits[0]] in ("obstacle", "still") else "was caught by"
    return f"lost: it {fate} {_called(trace, culprits[0])} after {ticks}"


def _conduct(trace: Trace) -> str | None:
    """Its spells in each mode, in order; or, if there were many, its totals."""
    modes = [str(voice(turn).mode) for turn in trace.decisions]
    if not set(modes) & set(DOINGS) and len(set(modes)) < 2:
        return None
    spells = [(mode, len(list(run))) for mode, run in groupby(modes)]
    in_order = len(spells) <= 4
    parts = [
        f"{_count(ticks, 'tick')} {DOINGS.get(mode, f'in mode {mode!r}')}"
        for mode, ticks in (spells if in_order else list(Counter(modes).items())[:MOST_MODES])
    ]
    return f"It spent {', then '.join(parts) if in_order else _listed(parts)}."


def _closest_call(trace: Trace) -> str | None:
    if trace.outcome == "caught" or not trace.kinds or not trace.ticks:
        return None
    gaps = _gaps(trace)
    tick, hazard = np.unravel_index(gaps.argmin(), gaps.shape)
    return (
        f"Its closest call was at tick {tick:,}, {_count(int(gaps.min()), 'cell')} from {_called(trace, int(hazard))}."
    )


def _coverage(trace: Trace) -> str | None:
    if trace.sight is None or not trace.ticks:
        return None
    seen = np.count_nonzero(np.logical_and(trace.grid.free, np.asarray(last_scene(trace).seen)))
    return f"It saw {100 * seen // np.count_nonzero(trace.grid.free)}% of the floor."


def _gaps(trace: Trace) -> NDArray[np.float64]:
    """[ticks + 1, hazards]: the cells from each hazard to the nearest robot, counting a diagonal as one."""
    gaps = [np.abs(trace.hazards - path[:, None]).max(axis=2) for path in trace.robots.swapaxes(0, 1)]
    return np.where(trace.hazards[..., 0] == GONE, np.inf, np.min(gaps, axis=0))


def _called(trace: Trace, hazard: int) -> str:
    kind = trace.kinds[hazard]
    return f"the {_noun(kind)}" if trace.kinds.count(kind) == 1 else f"one of the {_noun(kind)}s"


def _cast(trace: Trace) -> Iterator[str]:
    for kind, count in Counter(trace.kinds).items():
        speeds = {speed for each, speed in zip(trace.kinds, trace.speeds, strict=True) if each == kind}
        pace = f" at speed {speeds.pop():g}" if len(speeds) == 1 and kind != "still" else ""
        yield _count(count, _noun(kind)) + pace


def _noun(kind: str) -> str:
    return f"{kind} opponent" if kind in ("still", "erratic") else kind


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _listed(parts: Sequence[str]) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}"
