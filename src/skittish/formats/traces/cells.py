"""What a stored trace in cells has of its own."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from skittish.dynamics.itinerary import Itinerary
from skittish.errors import check_count, check_number
from skittish.formats.archive import Arrays
from skittish.formats.traces.columns import Words, rows
from skittish.navigators.decision import Belief, Decision
from skittish.simulation.scenario import Collapse
from skittish.simulation.simulator import Outcome
from skittish.simulation.trace import GONE, Trace
from skittish.world.grid import Grid
from skittish.world.routes import shared_tail

Cells = NDArray[np.int32]  # [n, 2]

# Modes and behaviours are stored as places in one list of words.
_DECISION = np.dtype(
    [
        ("cell", "<i4", 2),
        ("danger", "<f8"),
        ("mode", "<u4"),
        ("arrival", "<f8"),  # NaN for None
        ("beliefs", "<u4"),  # how many
        ("boredom", "<f8"),
        ("work", "<i8"),
    ]
)
_BELIEF = np.dtype([("cell", "<i4", 2), ("behaviour", "<u4"), ("speed", "<f8"), ("trust", "<f8"), ("unseen", "<i4")])


def pack(trace: Trace) -> tuple[dict[str, Any], Arrays]:
    decisions = [decision for robot in zip(*trace.decisions, strict=True) for decision in robot]
    words, columns = _pack_decisions(decisions)
    collapses = [(collapse.tick, collapse.cells) for collapse in trace.collapses]
    header = {key: getattr(trace, key) for key in ("sight", "radius", "opponent_radius", "goals", "visit")}
    header |= {"collapses": collapses, "words": words}
    return header, columns | _pack_routes([decision.route for decision in decisions])


def unpack(header: dict[str, Any], arrays: Arrays, grid: Grid, **common: Any) -> Trace:
    decisions, ticks = _unpack_decisions(arrays, header["words"]), len(common["seconds"])
    trace = Trace(
        grid=grid,
        goal=None if header["goal"] is None else grid.check_cell(header["goal"], "the goal"),
        sight=None if header["sight"] is None else check_count("sight", header["sight"], 1),
        collapses=tuple(
            Collapse(check_count("a collapse's tick", tick), tuple(map(grid.check_cell, cells)))
            for tick, cells in header["collapses"]
        ),
        robots=arrays["robots"].astype(np.int32),
        hazards=arrays["hazards"].astype(np.int32),
        decisions=tuple(tuple(decisions[tick::ticks]) for tick in range(ticks)),
        radius=check_number("the radius", header.get("radius", 0.0)),  # version 1 has none of these four
        opponent_radius=check_number("the opponents' radius", header.get("opponent_radius", 0.0)),
        goals=tuple(grid.check_cell(cell, "a goal") for cell in header.get("goals", ())),
        visit=Itinerary((), header.get("visit", "all")).visit,
        **common,
    )
    _check(trace, len(decisions))
    return trace


def _check(trace: Trace, decisions: int) -> None:
    """Views hand these positions to kernels, which check no bounds."""
    robots, hazards = max(trace.robots.shape[1], 1), len(trace.kinds)
    found = trace.robots.shape, trace.hazards.shape, trace.seconds.ndim, len(trace.speeds), decisions
    expected = (trace.ticks + 1, robots, 2), (trace.ticks + 1, hazards, 2), 1, hazards, trace.ticks * robots
    if found != expected or trace.outcome not in get_args(Outcome):
        raise ValueError("its parts do not fit together")
    trace.grid.check_cells(trace.robots.reshape(-1, 2), "a robot at")
    trace.grid.check_cells(trace.hazards[(trace.hazards != GONE).any(axis=2)], "an opponent at")


def _pack_decisions(decisions: Sequence[Decision]) -> tuple[list[str], Arrays]:
    words = Words()
    records = [
        (
            d.cell,
            d.danger,
            words[str(d.mode)],
            math.nan if d.arrival is None else d.arrival,
            len(d.beliefs),
            d.boredom,
            d.work,
        )
        for d in decisions
    ]
    beliefs = [(b.cell, words[str(b.behaviour)], b.speed, b.trust, b.unseen) for d in decisions for b in d.beliefs]
    return list(words), {"decisions": np.array(records, _DECISION), "beliefs": np.array(beliefs, _BELIEF)}


def _unpack_decisions(arrays: Arrays, words: Sequence[str]) -> list[Decision]:
    beliefs = (
        Belief(tuple(cell), str(words[behaviour]), *numbers)
        for cell, behaviour, *numbers in rows(arrays["beliefs"], _BELIEF)
    )
    records = zip(rows(arrays["decisions"], _DECISION), _unpack_routes(arrays), strict=True)
    return [
        Decision(
            tuple(cell),
            danger,
            str(words[mode]),
            route,
            None if math.isnan(arrival) else arrival,
            tuple(islice(beliefs, count)),
            *rest,
        )
        for (cell, danger, mode, arrival, count, *rest), route in records
    ]


def _pack_routes(routes: Sequence[Cells]) -> Arrays:
    """A route that is the rest of the one before is stored once. Others are stored as steps, which deflate well."""
    fresh = [np.empty((0, 2), np.int32)]
    spans, end = [], 0
    for given in routes:
        route = np.ascontiguousarray(given, np.int32).reshape(-1, 2)
        if shared_tail(route, fresh[-1]) < len(route):
            fresh.append(route)
            end += len(route)
        spans.append((len(route), end))
    steps = np.diff(np.concatenate(fresh), axis=0, prepend=np.int32(0))
    narrow = steps.astype(np.int16)
    return {
        "route_steps": narrow if np.array_equal(narrow, steps) else steps,
        "route_spans": np.array(spans, np.int64).reshape(-1, 2),
    }


def _unpack_routes(arrays: Arrays) -> list[Cells]:
    cells = arrays["route_steps"].reshape(-1, 2).cumsum(axis=0, dtype=np.int32)
    cells.flags.writeable = False  # the routes share it
    return [cells[end - length : end] for length, end in arrays["route_spans"].tolist()]
