"""What a stored trace in metres has of its own."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice
from numbers import Integral
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish.driving.records import Command, Mover
from skittish.dynamics.chassis import Chassis
from skittish.errors import check_number
from skittish.formats.archive import Arrays
from skittish.formats.traces.columns import Words, rows
from skittish.simulation.metric.scenario import check_clutter, check_coordinates
from skittish.simulation.metric.sensors import Lidar
from skittish.simulation.metric.simulator import DriveOutcome
from skittish.simulation.metric.trace import DriveTrace
from skittish.world.grid import Grid

Floats = NDArray[np.float64]

# Modes and ids are stored as places in one list of words, and paths and forecasts end to end.
_COMMAND = np.dtype(
    [
        ("forward", "<f8"),
        ("left", "<f8"),
        ("turn", "<f8"),
        ("path", "<u4"),  # how many points
        ("danger", "<f8"),
        ("mode", "<u4"),
        ("movers", "<u4"),  # how many
    ]
)
_MOVER = np.dtype(
    [
        ("at", "<f8", 2),
        ("velocity", "<f8", 2),
        ("radius", "<f8"),
        ("hostility", "<f8"),
        ("forecast", "<u4"),  # how many points, each with its spread and time
        ("id", "<u4"),
        ("unseen", "<f8"),
    ]
)


def pack(trace: DriveTrace) -> tuple[dict[str, Any], Arrays]:
    commands, words = [command for turn in trace.decisions for command in turn], Words()
    movers = [mover for command in commands for mover in command.movers]
    arrays: Arrays = {
        "gaps": trace.gaps,
        "scans": trace.scans,
        "decisions": np.array(
            [(*c[:3], len(c.path), c.danger, words[str(c.mode)], len(c.movers)) for c in commands], _COMMAND
        ),
        "movers": np.array([(*m[:4], len(m.forecast), words[_plain(m.id)], m.unseen) for m in movers], _MOVER),
        "paths": _joined((command.path for command in commands), 2),
        "forecasts": np.hstack(
            [
                _joined((mover.forecast for mover in movers), 2),
                _joined((mover.spread for mover in movers), 1),
                _joined((mover.times for mover in movers), 1),
            ]
        ),
    }
    header = {key: getattr(trace, key) for key in ("clutter", "tolerance", "period", "radii")}
    lidar = trace.lidar and trace.lidar._asdict()
    return header | {"chassis": trace.chassis._asdict(), "lidar": lidar, "words": list(words)}, arrays


def unpack(header: dict[str, Any], arrays: Arrays, grid: Grid, **common: Any) -> DriveTrace:
    robots, commands = arrays["robots"].astype(np.float64), _commands(arrays, header["words"])
    team = max(robots.shape[1], 1)
    trace = DriveTrace(
        grid=grid,
        clutter=check_clutter(header["clutter"]),
        goal=None if header["goal"] is None else check_coordinates(header["goal"], "the goal", "a place", 2, 3),
        tolerance=check_number("the tolerance", header["tolerance"]),
        chassis=Chassis(**header["chassis"]).checked(),
        lidar=None if header["lidar"] is None else Lidar(**header["lidar"]).checked(),
        period=check_number("the period", header["period"], above=True),
        radii=tuple(check_number("a radius", radius) for radius in header["radii"]),
        robots=robots,
        hazards=arrays["hazards"].astype(np.float64),
        gaps=arrays["gaps"].astype(np.float64),
        scans=arrays["scans"].astype(np.float32),
        decisions=tuple(zip(*[commands] * team, strict=True)),
        **common,
    )
    ticks, movers, beams = trace.ticks, len(trace.kinds), trace.lidar.beams if trace.lidar else 0
    parts: Any = robots, trace.hazards, trace.gaps, trace.scans, trace.seconds, trace.speeds, trace.radii
    shapes = (ticks + 1, team, 3), (ticks + 1, movers, 2), (ticks + 1, team), (ticks, team, beams), (ticks,)
    fitting = tuple(map(np.shape, parts)) == (*shapes, (movers,), (movers,))
    if not fitting or trace.outcome not in get_args(DriveOutcome) or not np.isfinite(robots).all():
        raise ValueError("its parts do not fit together")
    return trace


def _commands(arrays: Arrays, words: Sequence[Any]) -> Iterator[Command]:
    forecasts = _split(arrays["forecasts"], arrays["movers"]["forecast"], 4)
    movers = (
        Mover(
            tuple(at), tuple(velocity), radius, hostility, ahead[:, :2], ahead[:, 2], ahead[:, 3], words[name], unseen
        )
        for (at, velocity, radius, hostility, _, name, unseen), ahead in zip(
            rows(arrays["movers"], _MOVER), forecasts, strict=True
        )
    )
    paths = _split(arrays["paths"], arrays["decisions"]["path"], 2)
    for row, path in zip(rows(arrays["decisions"], _COMMAND), paths, strict=True):
        forward, left, turn, _, danger, mode, count = row
        yield Command(forward, left, turn, path, danger, str(words[mode]), tuple(islice(movers, count)))


def _plain(name: Hashable) -> int | str | None:
    """An id as JSON can hold it."""
    return int(name) if isinstance(name, Integral) else None if name is None else str(name)


def _joined(parts: Iterable[ArrayLike], columns: int) -> Floats:
    return np.concatenate([np.empty((0, columns)), *(np.reshape(part, (-1, columns)) for part in parts)], dtype=float)


def _split(joined: NDArray[Any], counts: NDArray[Any], columns: int) -> list[Floats]:
    return np.split(joined.astype(np.float64).reshape(counts.sum(), columns), counts.cumsum())[:-1]
