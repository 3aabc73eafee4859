"""A sweep's results as CSV files and as a table for the terminal."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from skittish.experiments.sweeps.plan import Games, Plan, Player, Record, shown
from skittish.experiments.sweeps.scores import Score
from skittish.formats.files import write_csv

_MOST_LINES = 30  # beyond this the terminal gets only the totals


def write_runs(path: Path, plan: Plan, records: Iterable[Record]) -> None:
    """A row for each run, with a column for each setting of any scenario or player."""
    measures = ("outcome", "ticks", *(("updates", "first_arrival") if plan.learns else ("mean_ms", "p99_ms")), "error")
    games_keys, games_cells = _settings(plan.games)
    player_keys, player_cells = _settings(plan.players)
    header = ["row", "scenario", "navigator", "seed", *measures]
    header += [f"scenario.{key}" for key in games_keys] + [f"navigator.{key}" for key in player_keys]

    def cells(record: Record) -> list[object]:
        row, games, seed, player = plan.run(record.row)
        measured = [getattr(record, name) for name in measures]
        return [row, games.label, player.label, seed, *measured, *games_cells[id(games)], *player_cells[id(player)]]

    write_csv(path, header, map(cells, records), overwrite=True)


def _settings(entries: Sequence[Games | Player]) -> tuple[list[str], dict[int, list[object]]]:
    keys = list(dict.fromkeys(key for entry in entries for key in entry.settings))
    values = {id(entry): [entry.settings.get(key) for key in keys] for entry in entries}
    return keys, {i: [v if isinstance(v, int | float | None) else shown(v) for v in row] for i, row in values.items()}


def write_summary(path: Path, scores: Iterable[Score]) -> None:
    rows = ([float(f"{value:.6g}") if isinstance(value, float) else value for value in score] for score in scores)
    write_csv(path, Score._fields, rows, overwrite=True)


def to_text(totals: Sequence[Score], by_scenario: Sequence[Score], learns: bool) -> str:
    """The totals, after a block for each scenario if there are a few."""
    header = ["Won % (95% CI)", "Less the first's", "Ticks"]
    header = ["Learner", *header, "Updates", "To arrive"] if learns else ["Navigator", *header, "Mean ms", "p99 ms"]
    in_blocks = len(totals) < len(by_scenario) <= _MOST_LINES
    scores = [*by_scenario, *totals] if in_blocks else totals
    rows = [header, *([score.navigator, *_figures(score, learns)] for score in scores)]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ["  ".join([name.ljust(first), *map(str.rjust, figures, widths)]).rstrip() for name, *figures in rows]
    if in_blocks:
        for i in range(0, len(scores), len(totals)):
            lines[i + 1] = f"\n[{scores[i].scenario or 'all scenarios'}]\n{lines[i + 1]}"
    return "\n".join(lines)


def _figures(score: Score, learns: bool) -> list[str]:
    def percent(form: str, *shares: float | None) -> str:
        texts = [f"{100 * share:{form}}" for share in shares if share is not None]
        return "{} ({}, {})".format(*texts) if texts else ""

    costs = (score.updates, score.first_arrival) if learns else (score.mean_ms, score.p99_ms)
    return [
        percent(".1f", score.win_rate, score.win_low, score.win_high),
        percent("+.1f", score.difference, score.difference_low, score.difference_high),
        "" if score.ticks is None else f"{score.ticks:.1f}",
        *("" if cost is None else f"{cost:,.{0 if learns or cost >= 100 else 3}f}" for cost in costs),
    ]
