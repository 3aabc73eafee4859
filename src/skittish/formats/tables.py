"""Maps as numbers: CSV as spreadsheets, pandas and R save it, and NumPy's `.npy`.

A row or column is left out only if it cannot be one of cells: it is a title, or it counts, or its labels all differ.
Anything else is read as cells, or refused.
"""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile, filterfalse, islice, pairwise, takewhile
from pathlib import Path

import numpy as np

from skittish.errors import SkittishError
from skittish.formats.archive import ARRAY_DAMAGE
from skittish.formats.delimited import delimiter_in, split_fields, to_number
from skittish.formats.files import Line, check_input, naming, raw_lines
from skittish.formats.letters import MapFile, parse_drawing
from skittish.world.grid import Grid
from skittish.world.occupancy import MAX_CELLS, OCCUPIED, UNKNOWN, check_size

Fields = Sequence[str]

_LAYOUT_LINES = 64  # from which the delimiter, the headings and the index are told
_LETTERS = {0.0: ".", 1.0: "#", 100.0: "#", -1.0: "?", "false": ".", "true": "#"} | {c.lower(): c for c in ".#?SG"}
_TOKEN = re.compile(r'[^,;|"\s]+')
_NUMBER = re.compile(r"-?\d")
_VALUE = re.compile(r"(?i)[-+\u2212]?[\d.]+(e[-+]?\d+)?|true|false|nan|[sg#?]")
_INDEX_NAME = re.compile(r"(?i)|#|index|idx?|i|y|y ?[/\\] ?x|rows?|unnamed: \d+")


def read_array(path: Path) -> Grid:
    check_input(path)
    try:
        cells = np.lib.format.open_memmap(path, mode="r")  # never unpickles, and allocates nothing yet
    except ARRAY_DAMAGE as error:
        raise SkittishError(f"this is not a whole NumPy array of numbers ({error})") from None
    return Grid(cells)


def is_table_row(line: str) -> bool:
    """Whether a line is several values, and not just a drawing's letters with spaces between them."""
    tokens = _TOKEN.findall(line)
    return len(tokens) > 1 and all(map(_VALUE.fullmatch, tokens)) and re.search(r"(?i)[\d,;|e]", line) is not None


def read_table(path: Path) -> MapFile:
    """Without titles, labels of rows and columns, or empty margins. Call it inside `naming(path)`."""
    if grid := _read_numbers(raw_lines(path)):
        return MapFile(grid)
    head = list(islice(_rows(path), _LAYOUT_LINES))
    delimiter = _delimiter([line for _, line in head])
    top = [[field.strip() for field in split_fields(line, delimiter)] for line in head]
    headings, margin = _layout(top)
    empty = [x for x in range(margin) if not top[headings][x]]
    body = (line.split(delimiter.strip(" ") or None, margin)[-1] for _, line in islice(_rows(path), headings, None))
    if (headings or margin) and not empty and (grid := _read_numbers(body, delimiter)):
        return MapFile(grid)
    return parse_drawing(_drawing(islice(_rows(path), headings, None), delimiter, margin, empty), path)


def _read_numbers(lines: Iterator[str], delimiter: str | None = None) -> Grid | None:
    """NumPy's reading, if all is 0, 1, 100 or -1. It is far quicker than ours, but cannot say what is wrong."""
    lines = filterfalse(str.isspace, lines)
    first = next(lines, "")
    mark = (delimiter or delimiter_in(first)).strip(" ") or None
    lines = islice(chain([first], lines), MAX_CELLS // (len(first.split(mark)) or 1) + 1)  # enough to refuse it
    with warnings.catch_warnings(action="error"):  # as when an older NumPy would round 0.5 to an integer
        try:
            cells = np.loadtxt(lines, np.float32 if "." in first else np.int8, comments=None, delimiter=mark, ndmin=2)
        except (ValueError, Warning):
            return None
    walls, unknown = (cells == 1) | (cells == OCCUPIED), cells == UNKNOWN
    if not (walls | unknown | (cells == 0)).all():
        return None
    check_size(cells.shape[1], cells.shape[0])
    return Grid.wrap(walls.view(np.int8) * np.int8(OCCUPIED) - unknown.view(np.int8))


def _drawing(rows: Iterable[Line], delimiter: str, margin: int, empty: list[int]) -> Iterator[Line]:
    """Each row as `.`, `#`, `?`, `S` and `G`. The columns `empty`, of the margin, were empty in the first."""
    letter, first = _Letters().__getitem__, 0
    for number, line in rows:
        fields, first = split_fields((number, line), delimiter), first or number
        with naming(f"line {number}"):
            if any(field.strip() for x, field in enumerate(fields[:margin]) if x in empty):
                raise SkittishError(f"this row begins further left than line {first}, whose first cell is empty")
            row = "".join(map(letter, fields[margin:] or [""]))
        yield number, row


def _rows(path: Path) -> Iterator[Line]:
    return ((number, line) for number, line in enumerate(raw_lines(path), 1) if not _is_blank(line))


def _is_blank(line: str) -> bool:
    """Whether a line is empty but for delimiters, or is a rule as in Markdown."""
    return not line.lstrip(',;|"\t\n ' + "-:+" * ("---" in line)).strip()


def _delimiter(lines: Sequence[str]) -> str:
    return delimiter_in(next(filter(is_table_row, lines), lines[-1] if lines else ""))


def _layout(rows: Sequence[Fields]) -> tuple[int, int]:
    """How many rows at the top of a table, and how many columns at its left, hold no cells."""
    headings = len(list(takewhile(_is_heading, rows)))
    if not (body := rows[headings:]):
        raise SkittishError("there is no row of numbers at the top of it")
    header: Fields = []
    for y, row in enumerate(rows[:headings]):
        if len(row) == len(body[0]):
            if not (_is_numbering(row) or _are_words([each for each in row if not _INDEX_NAME.fullmatch(each)])):
                return y, 0  # a row of cells with slips in it, which `_Letters` will name
            header = row
        elif len(row) == len(body[0]) - 1 and _counts([re.sub(r"^\D+", "", label) for label in row]):
            header = ["", *row]  # as R writes it and pandas prints it, with no corner
    columns = list(zip(*body, strict=False))
    if not header and not body[0][0] and _counts(body[0][1:]) and _counts(columns[0][1:]):
        return headings + 1, 1  # column numbers so few that they pass for cells
    margin = int(bool(header) and not header[0])
    while margin < len(columns) and _is_margin(columns[margin], header[margin] if header else None):
        margin += 1
    return headings, margin


def _is_heading(row: Fields) -> bool:
    """Whether a row is a title or labels, rather than cells, or walls marked in a way that is not ours."""
    given, text = list(filter(None, row)), "".join(row)
    cells = sum(map(_is_cell, given))
    if _is_numbering(given):
        return True
    if 2 * cells > len(given) or (cells and _NUMBER.match(text)):
        return False
    return any(map(str.isalnum, text)) and len(set(text)) > 1 and 2 * len(set(given)) > len(given)


def _is_numbering(row: Fields) -> bool:
    """Whether a row or column counts, after any corner, further than cells could."""
    numbers = list(dropwhile(lambda field: not _NUMBER.match(field), row))
    return _counts(numbers) and not all(map(_is_cell, numbers))


def _is_margin(column: Fields, label: str | None) -> bool:
    """Whether a column is empty or labels the rows. `label` is what heads it, if there is a header."""
    if not column[0] or (_counts(column) and _is_numbering(column)):
        return True
    if label is None:
        return False
    return len(set(column)) == len(column) if _INDEX_NAME.fullmatch(label) else len(column) > 1 and _are_words(column)


def _counts(fields: Fields) -> bool:
    """Whether these are numbers that go up or down by one."""
    try:
        steps = {after - before for before, after in pairwise(map(float, fields))}
    except ValueError:
        return False
    return steps in ({1}, {-1})


def _are_words(fields: Fields) -> bool:
    return len(set(fields)) == len(fields) and not any(_is_cell(field) for field in fields if field not in "SGsg")


def _is_cell(field: str) -> bool:
    return _letter(field) is not None


def _letter(field: str) -> str | None:
    return _LETTERS.get(field.strip().lower()) or _LETTERS.get(to_number(field, ";"))


class _Letters(dict[str, str]):
    """The letter for each way of writing a cell, worked out once."""

    def __missing__(self, field: str) -> str:
        if (letter := _letter(field)) is None:
            found = f"holds {field.strip()!r:.40}" if field.strip() else "is empty"
            raise SkittishError(f"a cell {found}; use 0 for free, 1 or 100 for occupied and -1 for unknown")
        self[field] = letter
        return letter
