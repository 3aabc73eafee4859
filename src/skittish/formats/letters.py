"""Maps drawn with a letter a cell: `#` and `.`, FrozenLake and POGEMA."""

import re
import string
from collections.abc import Iterable, Mapping, Sequence
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from skittish.errors import SkittishError
from skittish.formats.files import Line, warn
from skittish.world.grid import Grid
from skittish.world.moves import Cell
from skittish.world.occupancy import FREE, OCCUPIED, UNKNOWN, Occupancy, check_size

Legend = Mapping[str, int]  # the occupancy of each letter, in either case

PLAIN: Legend = {".": FREE, "#": OCCUPIED, "?": UNKNOWN, "S": FREE, "G": FREE, "0": FREE, "1": OCCUPIED}
FROZEN_LAKE: Legend = {"S": FREE, "F": FREE, "H": OCCUPIED, "G": FREE}
POGEMA: Legend = {".": FREE, "#": OCCUPIED, "?": UNKNOWN} | dict.fromkeys(string.ascii_uppercase, FREE)

_UNLISTED = 127


class MapFile(NamedTuple):
    """A map, with the start and goal that its file marks, if any."""

    grid: Grid
    start: Cell | None = None
    goal: Cell | None = None


def parse_drawing(lines: Iterable[Line], path: Path) -> MapFile:
    """Settle the dialect, then read the letters. Of POGEMA's agents, the first in the alphabet is the robot."""
    rows = _without_titles(_split_rows(lines))
    cells = "".join(row for _, row in rows)
    present = {letter for letter in string.ascii_letters + ".#" if letter in cells}
    agents = sorted(letter for letter in present if letter.islower() and letter.upper() in present)
    if present.isdisjoint(".#") and not present.isdisjoint("FfHh"):
        legend, starts, goals = FROZEN_LAKE, "Ss", "Gg"
    elif agents:
        marks = {*agents, *map(str.upper, agents), ".", "#"}
        if stray := min(present - marks, default=None):
            number = next(number for number, row in rows if stray in row)
            raise SkittishError(f"line {number}: {stray!r} has no {stray.swapcase()!r}; each start needs its goal")
        legend, starts, goals = POGEMA, agents[0], agents[0].upper()
    else:
        legend, starts, goals = PLAIN, "Ss", "Gg"
    grid = Grid.from_occupancy(translate(rows, legend))
    return MapFile(grid, _marked(rows, starts, path), _marked(rows, goals, path))


def translate(rows: Sequence[Line], legend: Legend, width: int | None = None) -> Occupancy:
    """Rows of letters as occupancy. Raises, naming the line, at an unlisted letter or a row of another width."""
    width = width or len(rows[0][1])
    check_size(width, len(rows))
    table = bytes(legend.get(chr(code).upper(), _UNLISTED) & 0xFF for code in range(128)) + bytes([_UNLISTED] * 128)
    cells = bytearray()
    for number, row in rows:
        values = row.encode().translate(table)
        if (column := values.find(_UNLISTED)) >= 0:
            raise SkittishError(f"line {number}: cell {column + 1} is {row[column]!r}; use one of {' '.join(legend)}")
        if len(values) != width:
            raise SkittishError(f"line {number}: this row has {len(values)} cells, and the map is {width} wide")
        cells += values
    return np.frombuffer(cells, np.int8).reshape(len(rows), width)


def _split_rows(lines: Iterable[Line]) -> list[Line]:
    """Spaces part the cells of a row if they follow every letter; otherwise, as in POGEMA, they part rows."""
    rows: list[Line] = []
    for number, line in lines:
        words = line.split()
        lengths = set(map(len, words))
        if lengths == {1}:
            words = ["".join(words)]
        elif len(words) > 1 and (len(lengths) > 1 or _is_prose(line) or set(line) == {"#", " "}):
            words = [line]  # a title; or spaces stand for floor, which `translate` refuses
        rows += ((number, word) for word in words)
        check_size(len(words[0]), len(rows))
    if not rows:
        raise SkittishError("there is no map in it")
    return rows


def _without_titles(rows: list[Line]) -> list[Line]:
    def is_title(row: Line) -> bool:
        return _is_prose(row[1]) and (" " in row[1] or len(row[1]) != len(rows[-1][1]))

    return list(dropwhile(is_title, rows)) or rows


def _is_prose(line: str) -> bool:
    """Whether a line is mostly words, rather than a row with a slip in it."""
    has_word = any(len(set(word)) > 2 for word in re.findall(r"[^\W\d]+", line))  # XXXXoXX is a wall
    return has_word and 2 * sum(map(line.count, ".#?01SFHG")) < len(line) and not set(line) <= set("sfhg ")


def _marked(rows: Sequence[Line], letters: str, path: Path) -> Cell | None:
    marks = (
        (mark.start(), y)
        for y, (_, row) in enumerate(rows)
        if any(letter in row for letter in letters)
        for mark in re.finditer(f"[{letters}]", row)
    )
    first, second = next(marks, None), next(marks, None)
    if second is not None:
        warn(path, f"line {rows[second[1]][0]} has a second {letters[0]}; using the first, at {first}")
    return first
