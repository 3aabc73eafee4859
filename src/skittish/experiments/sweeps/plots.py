"""A sweep's results as figures."""

import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from skittish.experiments.sweeps.plan import Plan
from skittish.experiments.sweeps.scores import Score
from skittish.views.style import OPPONENT, ROBOT, SERIES, WALL, new_figure, save_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

_MOST_ROWS = 40
_MARKERS = "osD^vP"


def save(figure: "Figure", paths: Sequence[Path]) -> None:
    """Write a figure in several formats. In a PDF its text is TrueType, as journals ask."""
    from matplotlib import rc_context

    with warnings.catch_warnings(), rc_context({"pdf.fonttype": 42}):
        warnings.filterwarnings("ignore", "Glyph")  # a label in a script that the font lacks
        for path in paths:
            save_figure(figure, path, overwrite=True)
            figure.set_layout_engine("none")  # laying it out is half the work, and once is enough


def overview(totals: Sequence[Score], plan: Plan) -> "Figure":
    """A row for each player: its win rate, how that differs from the first's, its time and its cost."""
    scores, rows = totals[:_MOST_ROWS], np.arange(min(len(totals), _MOST_ROWS))
    figure, (wins, paired, ticks, cost) = new_figure(1, 4, panel=(3.3, 1.6 + 0.4 * len(rows)), sharey=True)
    _label_rows(wins, [score.navigator for score in totals])
    _intervals(wins, rows, _column(scores, "win_rate", "win_low", "win_high"), color=ROBOT, marker="o")
    wins.set(xlabel="Won (%), with 95% interval", xlim=(-3, 103))
    differences = _column(scores, "difference", "difference_low", "difference_high")
    _intervals(paired, rows, differences, color=ROBOT, marker="o")
    paired.axvline(0, color=WALL, linewidth=0.8)
    paired.set(xlabel="Less the first's (points, paired)")
    ticks.barh(rows, _column(scores, "seconds" if plan.in_metres else "ticks")[0], height=0.5, color=ROBOT)
    ticks.set(xlabel=f"Mean {'seconds' if plan.in_metres else 'ticks'} of a win")
    names = (
        {"first_arrival": "until first arrival", "updates": "in all"}
        if plan.learns
        else {"mean_ms": "mean", "p99_ms": "p99"}
    )
    costs = _column(scores, *names)
    for values, label, colour, marker in zip(costs, names.values(), (ROBOT, OPPONENT), _MARKERS, strict=False):
        cost.plot(values, rows, marker, color=colour, label=label)
    cost.set(xlabel="Mean steps of training" if plan.learns else "Time for a decision (ms)")
    if (costs > 0).any():
        low, high = np.log10(costs[costs > 0].min()), np.log10(costs[costs > 0].max())
        cost.set(xscale="log", xlim=(10 ** np.floor(low - 0.05), 10 ** np.ceil(high + 0.05)))
        cost.xaxis.set_major_formatter("{x:,.10g}")
        cost.xaxis.set_minor_formatter("")
    cost.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return figure


def by_scenario(scores: Sequence[Score], players: int) -> "Figure":
    """A row for each scenario, with each player's win rate."""
    drawn, count = min(players, len(SERIES)), min(len(scores) // players, _MOST_ROWS)
    figure, axes = new_figure(panel=(10, 1.5 + count * (0.25 + 0.12 * drawn)))
    _label_rows(axes, [str(score.scenario) for score in scores[::players]])
    handles = []
    for i in range(drawn):
        rates = _column(scores[i::players][:count], "win_rate", "win_low", "win_high")
        rows = np.arange(count) + 0.7 * ((i + 0.5) / drawn - 0.5)
        handles.append(_intervals(axes, rows, rates, color=SERIES[i], marker=_MARKERS[i % len(_MARKERS)]))
    axes.set(xlabel="Won (%), with 95% interval", xlim=(-3, 103))
    labels = [_plain(score.navigator) for score in scores[:drawn]]
    title = f"The first {drawn} of {players}" if drawn < players else None
    figure.legend(handles, labels, loc="outside right upper", frameon=False, title=title)
    return figure


def _column(scores: Sequence[Score], *names: str) -> np.ndarray:
    """[names, scores], with NaN for None."""
    return np.array([[getattr(score, name) for score in scores] for name in names], float)


def _intervals(axes: "Axes", rows: np.ndarray, shares: np.ndarray, color: str, marker: str) -> "Line2D":
    middle, low, high = 100 * shares
    axes.hlines(rows, low, high, color=color)
    return axes.plot(middle, rows, marker, color=color)[0]


def _label_rows(axes: "Axes", labels: Sequence[str]) -> None:
    drawn = labels[:_MOST_ROWS]
    axes.set_yticks(range(len(drawn)), map(_plain, drawn))
    axes.set(ylim=(len(drawn) - 0.5, -0.5), ylabel=f"The first {len(drawn)} of {len(labels)}" * (drawn != labels))


def _plain(label: str) -> str:
    """A label that fits, and that matplotlib does not take for mathematics."""
    return textwrap.fill(label, 36, max_lines=2, placeholder="...").replace("$", r"\$")
