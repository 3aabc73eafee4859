"""Maps as numbers: CSV as spreadsheets and pandas save it, and NumPy's `.npy`."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, dropwhile
from pathlib import Path
from tokenize import TokenError

import numpy as np

from skittish.errors import SkittishError
from skittish.formats.files import Line, check_input
from skittish.world.grid import Grid
from skittish.world.occupancy import OCCUPIED, UNKNOWN, check_size

Row = tuple[int, list[str]]  # a line's number and its fields

_WORD = re.compile(r"(?i)\b(?!true\b|false\b|nan\b|inf\b)[^\W\d]")
_NUMBER = re.compile(r"""(?i)(?:^|[,;\t])[\s"]*(?:[-+]?[\d.]+(?:e[-+]?\d+)?|true|false)[\s"]*(?=$|[,;\t])""")


def read_array(path: Path) -> Grid:
    check_input(path)
    try:
        cells = np.lib.format.open_memmap(path, mode="r")  # never unpickles, and allocates nothing yet
    except (ValueError, OverflowError, SyntaxError, TypeError, TokenError) as error:
        raise SkittishError(f"this is not a whole NumPy array of numbers ({error})") from None
    return Grid(cells)


def is_table_row(line: str) -> bool:
    """Whether a line holds several numbers and no words."""
    return re.search(r"\d\"?[,;\s]+\"?[-+\d]", line) is not None and not _WORD.search(line)


def parse_table(lines: Iterable[Line]) -> Grid:
    """Titles, a header row with its index column, and empty rows and columns round the numbers are left out."""
    rows = _rows(dropwhile(lambda line: _is_heading(line[1]), lines))
    number, fields = next(rows, (0, []))
    margin = next((column for column, field in enumerate(fields) if field.strip()), None)
    if margin is None:
        raise SkittishError("there is no row of numbers in it")
    width = len(fields) - margin
    numbering = [field.strip() for field in fields[margin:]]
    if width > 2 - margin and numbering in ([str(first + i) for i in range(width)] for first in (0, 1)):
        index_columns = margin  # under the empty corner of a header that numbers the columns
    else:
        rows, index_columns = chain([(number, fields)], rows), 0
    cells = bytearray()
    for height, (number, fields) in enumerate(rows, 1):
        check_size(width, height)
        if len(fields) - margin != width or "".join(fields[index_columns:margin]).strip():
            count = sum(bool(field.strip()) for field in fields[index_columns:])
            raise SkittishError(f"line {number}: this row has {count} cells, and the first has {width}")
        try:
            cells += bytes(map(_occupancy, fields[margin:]))
        except SkittishError as error:
            raise SkittishError(f"line {number}: {error}") from None
    return Grid(np.frombuffer(cells, np.int8).reshape(-1, width))


def _is_heading(line: str) -> bool:
    """Words, as opposed to a row of numbers with a slip in it; or only separators."""
    words = len(_WORD.findall(line))
    return words > len(_NUMBER.findall(line)) or not line.strip(',;\t" ')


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


@lru_cache(maxsize=1024)
def _occupancy(field: str) -> int:
    """A field's value, as a byte."""
    text = field.strip().lower().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    try:
        value = float({"true": "1", "false": "0"}.get(text, text))
        if value.is_integer() and UNKNOWN <= value <= OCCUPIED:
            return int(value) & 0xFF
    except ValueError:
        pass
    found = f"holds {field.strip()!r:.40}" if text else "is empty"
    raise SkittishError(f"a cell {found}; use 0 for free, 1 or 100 for occupied and -1 for unknown")
