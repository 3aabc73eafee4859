"""Recorded tracks of people or vehicles: a table with a row for each one at each time."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from skittish.errors import SkittishError, check_number
from skittish.formats.delimited import delimiter_in, split_fields, to_number
from skittish.formats.files import Line, PathLike, as_path, naming, raw_lines, warn
from skittish.simulation.metric.scenario import MAX_MOVERS, Actor

Track = dict[float, tuple[float, float]]  # where one mover is at each time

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
        delimiter = delimiter_in(text)
        written = split_fields((number, unicodedata.normalize("NFKC", text).removeprefix("# ")), delimiter)
        fields = [re.sub(r"\W+", "_", field.lower()).strip("_") for field in written]
        places = {key: i for i, field in enumerate(fields) for key, form in _HEADINGS.items() if form.fullmatch(field)}
        if {"x", "y"} <= places.keys():
            return _Columns(delimiter, len(fields), places), lines
        if sum(math.isfinite(to_number(field, delimiter)) for field in written) >= 3:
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


def _tracks(columns: _Columns, rows: Iterator[Line], clock: str) -> list[Track]:
    tracks: defaultdict[str, Track] = defaultdict(dict)
    delimiter, width, places = columns
    numbers, last = itemgetter(places[clock], places["x"], places["y"]), max(places.values())
    for line in islice(rows, MAX_ROWS):
        number, text = line
        if text.startswith("# "):
            continue
        fields = split_fields(line, delimiter)
        if not last < len(fields) <= width:
            raise SkittishError(f"line {number}: expected {width} values, not {len(fields)}")
        when, x, y = [to_number(field, delimiter) for field in numbers(fields)]
        if not math.isfinite(when + x + y):
            key = clock if not math.isfinite(when) else "y" if math.isfinite(x) else "x"
            raise SkittishError(f"line {number}: {key} must be a number, not {fields[places[key]].strip()!r:.40}")
        name = fields[places["id"]].strip().casefold().removesuffix(".0") if "id" in places else "0"
        if not name:
            raise SkittishError(f"line {number}: the id is empty")
        if tracks[name].setdefault(when, (x, y)) != (x, y):
            raise SkittishError(f"line {number}: a mover is in two places at one time; give each its own id")
    if next(rows, None):
        raise SkittishError(f"it is over the limit of {MAX_ROWS:,} rows")
    if not tracks:
        raise SkittishError("there are no rows below its headings")
    return list(tracks.values())
