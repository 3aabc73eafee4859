"""The replay page: one HTML file that needs nothing else. Its sources are in `web/`; `game.js` reads this data."""

import base64
import gzip
import html
import io
import json
import math
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from skittish.navigators.decision import Decision
from skittish.simulation.trace import Trace
from skittish.views import style
from skittish.views.raster import terrain
from skittish.views.scene import known_box, outlooks
from skittish.views.story import headline, setting, voice
from skittish.world.routes import NO_ROUTE, shared_tail

SCRIPTS = ("game.js", "board.js", "panel.js", "timeline.js", "player.js")
TERRAIN_SIDE = 2048  # pixels; phones refuse much larger canvases


def to_html(traces: Sequence[Trace], stamp: str = "skittish") -> str:
    """A page that replays traces of one map side by side. `stamp` goes near its top, as the name of its generator."""
    web = files("skittish.views") / "web"
    palette = {
        name: getattr(style, name.upper()) for name in ("robot", "opponent", "goal", "obstacle", "plan", "boredom")
    }
    data = json.dumps(_replay(traces), separators=(",", ":"), allow_nan=False)
    return Template((web / "replay.html").read_text("utf-8")).substitute(
        stamp=stamp,
        title=html.escape(traces[0].name),
        setting=html.escape(setting(traces[0])),
        palette="".join(f"--{name}: {colour};" for name, colour in palette.items()),
        style=(web / "replay.css").read_text("utf-8"),
        script="\n".join((web / name).read_text("utf-8") for name in SCRIPTS),
        data=_base64(gzip.compress(data.encode(), compresslevel=4, mtime=0)),  # so no user's text can end a tag
    )


def write_page(traces: Sequence[Trace], path: Path, stamp: str) -> None:
    path.write_bytes(to_html(traces, stamp).encode(errors="replace"))


def _replay(traces: Sequence[Trace]) -> dict[str, Any]:
    grid = traces[0].grid
    merged = math.ceil(max(grid.width, grid.height) / TERRAIN_SIDE)
    image, png = Image.fromarray(terrain(grid, merged)), io.BytesIO()
    image.putpalette(bytes(9))
    image.save(png, "PNG", transparency=bytes([0, 60, 255]))  # a stencil, which the page inks to suit its theme
    return {
        "terrain": _base64(png.getvalue()),
        "merged": merged,
        "box": known_box(grid),
        "games": [_game(trace, merged, image.width) for trace in traces],
    }


def _game(trace: Trace, merged: int, terrain_width: int) -> dict[str, Any]:
    voiced = [voice(turn) for turn in trace.decisions]
    beliefs = [belief for decision in voiced for belief in decision.beliefs]
    return {
        "navigator": trace.navigator,
        "outcome": trace.outcome,
        "headline": headline(trace),
        "ticks": trace.ticks,
        "goal": trace.goal,
        "mapped": trace.mapped,
        "collapses": [{"tick": collapse.tick, "cells": collapse.cells} for collapse in trace.collapses],
        "robots": [
            {"path": _steps(path), "routes": _routes(turn[i] for turn in trace.decisions)}
            for i, path in enumerate(trace.robots.swapaxes(0, 1))
        ],
        "hazards": [
            {"kind": kind, "speed": speed, "path": _steps(path)}
            for kind, speed, path in zip(trace.kinds, trace.speeds, trace.hazards.swapaxes(0, 1), strict=True)
        ],
        "mode": [str(decision.mode) for decision in voiced],
        **{key: _rounded(getattr(decision, key) for decision in voiced) for key in ("danger", "boredom", "arrival")},
        "beliefs": {
            "counts": [len(decision.beliefs) for decision in voiced],
            "cells": _steps([belief.cell for belief in beliefs]),
            "behaviour": [str(belief.behaviour) for belief in beliefs],
            **{key: _rounded(getattr(belief, key) for belief in beliefs) for key in ("speed", "trust", "unseen")},
        },
        "sight": None if trace.sight is None else _sight(trace, merged, terrain_width),
    }


def _routes(decisions: Iterable[Decision]) -> dict[str, Any]:
    """Each plan as its new cells, then a count of those kept from the end of the last: most plans only grow shorter."""
    last, heads, kept = NO_ROUTE, [], []
    for decision in decisions:
        route = np.ascontiguousarray(decision.route, np.int32).reshape(-1, 2)
        kept.append(shared_tail(route, last))
        heads.append(route[: len(route) - kept[-1]])
        last = route
    return {"counts": [len(head) for head in heads], "cells": _steps(np.concatenate([NO_ROUTE, *heads])), "kept": kept}


def _sight(trace: Trace, merged: int, terrain_width: int) -> dict[str, Any]:
    """What is in sight at each tick, as runs of the terrain's pixels in reading order."""
    starts, lengths = [], []
    for grid, cells in outlooks(trace):
        rows, columns = np.divmod(cells, grid.width)
        pixels = np.sort(rows // merged * terrain_width + columns // merged)
        breaks = np.flatnonzero(pixels[1:] - pixels[:-1] > 1)
        starts.append(np.concatenate((pixels[:1], pixels[breaks + 1])))
        lengths.append(np.concatenate((pixels[breaks], pixels[-1:])) - starts[-1] + 1)
    return {
        "counts": [len(each) for each in starts],
        "starts": np.diff(np.concatenate(starts), prepend=0).tolist(),
        "lengths": np.concatenate(lengths).tolist(),
    }


def _steps(cells: ArrayLike) -> Any:
    """The changes in x and in y from each cell to the next, which compress far better than the cells."""
    return np.diff(np.asarray(cells, np.int32).reshape(-1, 2), axis=0, prepend=0).T.tolist()


def _rounded(values: Iterable[float | None]) -> list[float | None]:
    numbers = np.array(list(values), np.float64).round(2).tolist()
    return [number if math.isfinite(number) else None for number in numbers]


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
