"""Recorded tracks of people or vehicles: a table with a row for each one at each time."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from skittish.errors import SkittishError, check_number
from skittish.formats.files import Line, PathLike, as_path, naming, raw_lines, warn
from skittish.simulation.metric.scenario import MAX_MOVERS, Actor

MAX_ROWS = 1_000_000

_FILLED = re.compile(r'[^\s,;"]')
_TITLES = 8  # lines that may come before the table
_HEADINGS = {
    "time": re.compile(r"(t|time|time_?stamp|stamp|seconds?|secs?)(_(s|secs?|seconds))?"),
    "frame": re.compile(r"frames?(_?(id|no|number))?"),
    "id": re.compile(r"id|(person|pedestrian|ped|track|agent|mover|object|vehicle)(_?id)?"),
    "x": re.compile(r"(pos_|position_)?x(_(m|metres|meters))?"),
    "y": re.compile(r"(pos_|position_)?y(_(m|metres|meters))?"),
}


class _Columns(NamedTuple):
    delimiter: str
    width: int
    places: dict[str, int]  # of those of `_HEADINGS` that it has


def load_tracks(
    path: PathLike, *, frame_rate: float | None = None, skip: float = 0.0, radius: float | None = None
) -> list[Actor]:
    """Read a table of recorded tracks as movers for a `DriveScenario`.

    Its headings are `time` (in seconds) or `frame`, `id`, and `x` and `y` (in metres); other columns are ignored.
    With no headings, the columns are frame, id, x and y, as in the ETH and UCY recordings.

    Args:
        frame_rate: Frames a second, for a table that counts frames.
        skip: The game begins this many seconds after the earliest row.
        radius: Of each mover, in metres.
    """
    rate = None if frame_rate is None else check_number("frame_rate", frame_rate, above=True)
    skip = check_number("skip", skip)
    with naming(path := as_path(path)):
        columns, rows = _table(line for line in enumerate(raw_lines(path), 1) if _FILLED.search(line[1]))
        tracks = _tracks(columns, rows, _clock(columns, rate))
        start = min(map(min, tracks))
        timed = ([((when - start) / (rate or 1) - skip, *track[when]) for when in sorted(track)] for track in tracks)
        movers = [Actor("recorded", radius=radius, track=rows) for rows in timed if len(rows) > 1 and rows[-1][0] > 0]
        if not movers:
            raise SkittishError(f"no track has two rows and lasts beyond {skip:g} s")
        if len(movers) > MAX_MOVERS:
            raise SkittishError(f"its {len(movers):,} tracks are over the limit of {MAX_MOVERS:,}")
        if lone := sum(len(track) == 1 for track in tracks):
            warn(path, f"left out {lone} of its {len(tracks)} ids, for having only one row")
        return movers


def _table(lines: Iterator[Line]) -> tuple[_Columns, Iterator[Line]]:
    """The columns, and the rows below any title and headings."""
    for number, text in islice(lines, _TITLES):
        delimiter = next((mark for mark in ";\t," if mark in text.strip()), " ")
        fields = [re.sub(r"\W+", "_", field.lower()).strip("_") for field in _split(text, delimiter)]
        places = {key: i for i, field in enumerate(fields) for key, form in _HEADINGS.items() if form.fullmatch(field)}
        if {"x", "y"} <= places.keys():
            return _Columns(delimiter, len(fields), places), lines
        if sum(math.isfinite(_number(field, delimiter)) for field in _split(text, delimiter)) >= 3:
            if len(fields) != 4:
                break
            return _Columns(delimiter, 4, {"frame": 0, "id": 1, "x": 2, "y": 3}), chain([(number, text)], lines)
    raise SkittishError("expected the headings time (or frame), id, x and y; or those four columns with no headings")


def _clock(columns: _Columns, frame_rate: float | None) -> str:
    """The column that says when."""
    if (clock := "time" if frame_rate is None else "frame") in columns.places:
        return clock
    if "frame" in columns.places:
        raise SkittishError("it counts frames, so give its frame_rate: 1 if the first column is in seconds")
    if "time" in columns.places:
        raise SkittishError("its times are in seconds, so it takes no frame_rate")
    raise SkittishError("it has no column headed time (in seconds) or frame")


def _tracks(columns: _Columns, rows: Iterator[Line], clock: str) -> list[dict[float, tuple[float, float]]]:
    """For each mover, where it is at each time."""
    tracks: dict[object, dict[float, tuple[float, float]]] = {}
    places = columns.places
    for count, (number, text) in enumerate(rows):
        if count == MAX_ROWS:
            raise SkittishError(f"it is over the limit of {MAX_ROWS:,} rows")
        if text.startswith("# "):
            continue
        fields = _split(text, columns.delimiter)
        if not max(places.values()) < len(fields) <= columns.width:
            raise SkittishError(f"line {number}: expected {columns.width} values, not {len(fields)}")
        when, x, y = values = [_number(fields[places[key]], columns.delimiter) for key in (clock, "x", "y")]
        for key, value in zip((clock, "x", "y"), values, strict=True):
            if not math.isfinite(value):
                raise SkittishError(f"line {number}: {key} must be a number, not {fields[places[key]]!r:.40}")
        name = fields[places["id"]] if "id" in places else "0"
        if not name:
            raise SkittishError(f"line {number}: the id is empty")
        track = tracks.setdefault(name.casefold().removesuffix(".0"), {})
        if track.setdefault(when, (x, y)) != (x, y):
            raise SkittishError(f"line {number}: a mover is in two places at one time; give each its own id")
    if not tracks:
        raise SkittishError("there are no rows below its headings")
    return list(tracks.values())


def _split(text: str, delimiter: str) -> list[str]:
    """A line's fields, up to the last that is filled."""
    text = unicodedata.normalize("NFKC", text).removeprefix("# ").lstrip(" ").rstrip(f"{delimiter} \t\n")
    try:
        return [field.strip() for field in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error as error:
        raise SkittishError(str(error)) from None


def _number(field: str, delimiter: str) -> float:
    """NaN if it is none. Where commas do not separate the fields, they are decimal ones."""
    try:
        return float((field if delimiter == "," else field.replace(",", ".")).replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan
