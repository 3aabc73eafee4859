"""A sweep's results as CSV files, and as a table for the terminal, Markdown and LaTeX."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from skittish.experiments.sweeps.plan import Games, Plan, Player, Record, shown
from skittish.experiments.sweeps.scores import Score
from skittish.formats.files import write_csv

_MOST_LINES = 30  # beyond this the terminal gets only the totals

_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|&~$#!@^{}]|:(?=//|[\w+-]+:)|(?<=www)\.", re.IGNORECASE)
_LATEX_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", '"': r"\texttt{\char34}"}
)


class Block(NamedTuple):
    """The rows of a table for one scenario, or for all. Each is a player's label and then its figures."""

    title: str
    rows: list[list[str]]


def write_runs(path: Path, plan: Plan, records: Iterable[Record]) -> None:
    """A row for each run, with a column for each setting of any scenario or player."""
    costs = ("updates", "first_arrival") if plan.learns else ("mean_ms", "p99_ms")
    measures = ("outcome", "ticks", *(("seconds", "distance", "closest") if plan.in_metres else ()), *costs, "error")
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


def to_text(plan: Plan, scores: Sequence[Score]) -> str:
    """The totals, after a block for each scenario if there are a few. `scores` are as `score` returns them."""
    header, blocks = _table(
        plan, scores if len(scores) - len(plan.players) <= _MOST_LINES else scores[: len(plan.players)]
    )
    rows = [header, *(row for block in blocks for row in block.rows)]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))

    def line(row: list[str]) -> str:
        return "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip()

    lines = [line(header)]
    for title, rows in blocks:
        lines += [f"\n[{title}]"] * (len(blocks) > 1) + list(map(line, rows))
    return "\n".join(lines)


def to_markdown(plan: Plan, scores: Sequence[Score]) -> str:
    def text(label: str) -> str:
        return _MARKDOWN_SIGNS.sub(r"\\\g<0>", _one_line(label))

    header, blocks = _table(plan, scores)
    lines = [["Scenario", *header], ["---", "---", *["---:"] * (len(header) - 1)]]
    lines += ([text(title), text(row[0]), *row[1:]] for title, rows in blocks for row in rows)
    return "".join(f"| {' | '.join(line[len(blocks) == 1 :])} |\n" for line in lines)


def to_latex(plan: Plan, scores: Sequence[Score]) -> str:
    """A tabular, to `\\input` in a document that uses the package booktabs."""

    def text(label: str) -> str:
        return re.sub(r"([-,'])(?=\1)", r"\1{}", _one_line(label).translate(_LATEX_SIGNS))  # no ligatures

    def line(name: str, *cells: str) -> str:
        return " & ".join([name, *cells]) + r" \\"

    header, blocks = _table(plan, scores)
    lines = [r"% Needs \usepackage{booktabs}", rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}", r"\toprule"]
    lines.append(line(*map(text, header)))
    for title, rows in blocks:
        lines.append(r"\midrule")
        if len(blocks) > 1:
            lines.append(line(rf"\multicolumn{{{len(header)}}}{{l}}{{\textit{{{text(title)}}}}}"))
        lines += (line(f"{{{text(name)}}}", *(each.replace("-", "$-$") for each in cells)) for name, *cells in rows)
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _table(plan: Plan, scores: Sequence[Score]) -> tuple[list[str], list[Block]]:
    """A header, a block for each scenario if there are several, and one for the totals."""
    players = len(plan.players)
    ordered = [*scores[players:], *scores[:players]] if len(plan.games) > 1 else scores[:players]
    cells = [_cells(score, plan) for score in ordered]
    if not any(score.errors for score in scores):
        cells = [{name: cell for name, cell in row.items() if name != "Errors"} for row in cells]
    rows, starts = [list(row.values()) for row in cells], range(0, len(ordered), players)
    return list(cells[0]), [Block(ordered[i].scenario or "all scenarios", rows[i : i + players]) for i in starts]


def _cells(score: Score, plan: Plan) -> dict[str, str]:
    def percent(form: str, *shares: float | None) -> str:
        texts = [f"{100 * share:{form}}" for share in shares if share is not None]
        return "{} ({}, {})".format(*texts) if texts else ""

    def number(value: float | None, digits: int) -> str:
        return "" if value is None else f"{value:,.{digits if value < 100 else min(digits, 1)}f}"

    cells = {
        "Learner" if plan.learns else "Controller" if plan.in_metres else "Navigator": score.navigator,
        "Won % (95% CI)": percent(".1f", score.win_rate, score.win_low, score.win_high),
        "Less the first's": percent("+.1f", score.difference, score.difference_low, score.difference_high),
        "Errors": str(score.errors),
    }
    if plan.in_metres:
        cells |= {"Seconds": number(score.seconds, 1), "Closest m": number(score.closest, 2)}
    else:
        cells["Ticks"] = number(score.ticks, 1)
    if plan.learns:
        return cells | {"Updates": number(score.updates, 0), "To arrive": number(score.first_arrival, 0)}
    return cells | {"Mean ms": number(score.mean_ms, 3), "p99 ms": number(score.p99_ms, 3)}


def _one_line(label: str) -> str:
    return " ".join("".join(each if each.isprintable() else " " for each in label).split())
