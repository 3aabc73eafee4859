"""Maps as numbers: CSV as spreadsheets and pandas save it, and NumPy's `.npy`."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, dropwhile
from pathlib import Path

import numpy as np

from skittish.errors import SkittishError
from skittish.formats.archive import ARRAY_DAMAGE
from skittish.formats.files import Line, check_input, naming
from skittish.world.grid import Grid

Row = tuple[int, list[str]]  # a line's number and its fields

_LETTERS = {0.0: ".", 1.0: "#", 100.0: "#", -1.0: "?", "false": ".", "true": "#", "s": "S", "g": "G"}
_TOKEN = re.compile(r'[^,;|"\s]+')
_VALUE = re.compile(r"(?i)[-+\u2212]?[\d.]+(e[-+]?\d+)?|true|false|nan|s|g")


def read_array(path: Path) -> Grid:
    check_input(path)
    try:
        cells = np.lib.format.open_memmap(path, mode="r")  # never unpickles, and allocates nothing yet
    except ARRAY_DAMAGE as error:
        raise SkittishError(f"this is not a whole NumPy array of numbers ({error})") from None
    return Grid(cells)


def is_table_row(line: str) -> bool:
    """Whether a line is several values, numbers among them."""
    tokens = _TOKEN.findall(line)
    return len(tokens) > 1 and all(map(_VALUE.fullmatch, tokens)) and re.search(r"\d", line) is not None


def table_as_drawing(lines: Iterable[Line]) -> Iterator[Line]:
    """Each row as `.`, `#`, `?`, `S` and `G`. Titles, column and row numbers, and empty margins are left out."""
    rows = _rows(dropwhile(lambda line: _is_heading(line[1]), lines))
    if (first := next(rows, None)) is None:
        raise SkittishError("there is no row of numbers in it")
    margin = next(column for column, field in enumerate(first[1]) if field.strip())
    top = [field.strip() for field in first[1][margin:]]
    is_header = len(top) > 2 and top in ([str(lowest + i) for i in range(len(top))] for lowest in (0, 1))
    letter = cache(_letter)
    for number, fields in rows if is_header else chain([first], rows):
        with naming(f"line {number}"):
            if not is_header and "".join(fields[:margin]).strip():  # under a header's empty corner are row numbers
                raise SkittishError(f"this row begins further left than line {first[0]}, whose first cell is empty")
            row = "".join(map(letter, fields[margin:] or [""]))
        yield number, row


def _is_heading(line: str) -> bool:
    """Whether a line is words, as opposed to a row of values with a slip in it."""
    tokens = _TOKEN.findall(line)
    values = [_VALUE.fullmatch(token) is not None for token in tokens]
    labelled = re.match(r'"?(#\s|[^\W\d]{3})', line) is not None and not values[0]  # such as "Floor, 2"
    return not any(values) or (labelled and 2 * sum(values) <= len(values))


def _rows(lines: Iterator[Line]) -> Iterator[Row]:
    """The fields of each line that has any, up to its last."""
    delimiter = None
    for number, line in lines:
        delimiter = delimiter or next((mark for mark in ";\t|," if mark in line), " ")
        try:
            fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise SkittishError(f"line {number}: {error}") from None
        while fields and not fields[-1].strip():
            fields.pop()
        if fields:
            yield number, fields


def _letter(field: str) -> str:
    text = field.strip().lower().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    try:
        return _LETTERS.get(text) or _LETTERS[float(text)]
    except (ValueError, KeyError):
        found = f"holds {field.strip()!r:.40}" if text else "is empty"
        raise SkittishError(f"a cell {found}; use 0 for free, 1 or 100 for occupied and -1 for unknown") from None
