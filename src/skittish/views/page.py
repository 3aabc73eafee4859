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

from skittish.views import story, style
from skittish.views.footage import AnyFootage, DrawnScan, Places
from skittish.views.raster import pool, terrain
from skittish.views.scene import action_box, known_box
from skittish.world.routes import NO_ROUTE, shared_tail

SCRIPTS = ("game.js", "pen.js", "ground.js", "board.js", "panel.js", "timeline.js", "player.js")
TERRAIN_SIDE = 2048  # pixels; phones refuse much larger canvases
BODY_METRES = 0.005  # bodies are placed to the nearest so much
THOUGHT_METRES = 0.04  # and plans, beliefs and echoes
MISMATCH_METRES = 1.0  # a track that is further than this from any mover is of none of them
HEADINGS = 200  # to a radian
MOST_ECHOES = 400_000  # in a game; beyond that, scans lose beams and then are skipped
FEWEST_BEAMS = 90


def to_html(games: Sequence[AnyFootage], stamp: str = "skittish") -> str:
    """A page that replays games on one map side by side. `stamp` goes near its top, as the name of its generator."""
    web = files("skittish.views") / "web"
    palette = {
        name: getattr(style, name.upper()) for name in ("robot", "opponent", "goal", "obstacle", "plan", "boredom")
    }
    title, shared, own = story.settings(games)
    data = json.dumps(_replay(games, own), separators=(",", ":"), allow_nan=False)
    return Template((web / "replay.html").read_text("utf-8")).substitute(
        story.KEYS[games[0].in_metres],
        stamp=stamp,
        title=html.escape(title),
        setting=html.escape(shared),
        palette="".join(f"--{name}: {colour};" for name, colour in palette.items()),
        style=(web / "replay.css").read_text("utf-8"),
        script="\n".join((web / name).read_text("utf-8") for name in SCRIPTS),
        data=_base64(gzip.compress(data.encode(), compresslevel=5, mtime=0)),  # so no user's text can end a tag
    )


def write_page(games: Sequence[AnyFootage], path: Path, stamp: str) -> None:
    path.write_bytes(to_html(games, stamp).encode(errors="replace"))


def _replay(games: Sequence[AnyFootage], settings: Sequence[str]) -> dict[str, Any]:
    grid, metres = games[0].trace.grid, games[0].in_metres
    period = min(game.period for game in games)
    merged = math.ceil(max(grid.width, grid.height) / TERRAIN_SIDE)
    image, png = Image.fromarray(pool(terrain(grid), merged)), io.BytesIO()
    image.putpalette(bytes(9))
    image.save(png, "PNG", transparency=bytes([0, 60, 255]))  # a stencil, which the page inks to suit its theme
    packed: list[dict[str, Any]] = [
        _game(game, merged, image.width) | {"setting": setting, "stride": round(game.period / period, 9)}
        for game, setting in zip(games, settings, strict=True)
    ]
    modes = {mode for game in packed for robot in game["robots"] for mode in robot["mode"]}
    return {
        "terrain": _base64(png.getvalue()),
        "merged": merged,
        "box": known_box(grid),
        "action": action_box(games),
        "metres": metres,
        "resolution": grid.resolution if metres or grid.resolution != 1 else None,
        "period": period,
        "hostile": story.HOSTILE,
        "modes": [(mode, style.mode_colour(mode)) for mode in sorted(modes)],
        "teammates": style.TEAM[1:],
        "games": packed,
    }


def _game(game: AnyFootage, merged: int, terrain_width: int) -> dict[str, Any]:
    trace = game.trace
    return {
        "navigator": trace.navigator,
        "outcome": trace.outcome,
        "headline": story.headline(game),
        "story": story.ending(game),
        "casualty": story.casualty(game),
        "closeCalls": game.close_calls(),
        "ticks": trace.ticks,
        "mapped": trace.mapped,
        "planStep": game.plan_step,
        "mismatch": MISMATCH_METRES / trace.grid.resolution if game.in_metres else None,
        "goals": [goal._asdict() | {"at": goal.at.tolist()} for goal in game.goals],
        "rubble": [heap._asdict() | {"corners": heap.corners.round(2).tolist()} for heap in game.rubble],
        "robots": [_robot(game, robot) for robot in range(game.robots.shape[1])],
        "hazards": [
            {
                "truth": story.truth(game, i),
                "hunts": bool(game.hunters[i]),
                "radius": game.radii[i],
                "path": _points(path, _fine(game, BODY_METRES)),
            }
            for i, path in enumerate(game.hazards.swapaxes(0, 1))
        ],
        "sight": _sight(game, merged, terrain_width) if game.fogged else None,
    }


def _robot(game: AnyFootage, robot: int) -> dict[str, Any]:
    decisions = [turn[robot] for turn in game.trace.decisions]
    fine = _fine(game, THOUGHT_METRES)
    gauges = np.array([game.gauges(decision) for decision in decisions], np.float64).reshape(-1, 3).T
    return {
        "name": story.robot_name(robot),
        "radius": game.radius,
        "path": _points(game.robots[:, robot], _fine(game, BODY_METRES)),
        "headings": None if game.headings is None else _steps(game.headings[:, robot], HEADINGS),
        "mode": [str(decision.mode) for decision in decisions],
        **dict(zip(("danger", "boredom", "arrival"), map(_rounded, gauges), strict=True)),
        "plans": _plans(map(game.plan, decisions), fine),
        "beliefs": _beliefs(game, decisions, fine),
        "scans": (first := game.scan(0, robot)) and _scans(game, robot, first, fine),
    }


def _plans(plans: Iterable[Places], fine: float) -> dict[str, Any]:
    """Each as its new points, then a count of those kept from the end of the last: most plans only grow shorter."""
    last, heads, kept = NO_ROUTE, [], []
    for places in plans:
        plan = np.ascontiguousarray(np.rint(places * fine), np.int32)
        kept.append(shared_tail(plan, last))
        heads.append(plan[: len(plan) - kept[-1]])
        last = plan
    points = _points(np.concatenate([NO_ROUTE, *heads]) / fine, fine)
    return {"counts": [len(head) for head in heads], "points": points, "kept": kept}


def _beliefs(game: AnyFootage, decisions: Sequence[Any], fine: float) -> dict[str, Any]:
    counts, beliefs = game.beliefs(decisions)
    legs = (
        np.diff(beliefs.forecast, axis=1, prepend=beliefs.at[:, None]).swapaxes(0, 1) if beliefs.forecast.size else ()
    )
    return {
        "counts": counts,
        "at": _points(beliefs.at, fine),
        "forecast": [_points(leg, fine / 2) for leg in legs],
        "behaviour": beliefs.behaviour,
        **{name: _rounded(getattr(beliefs, name)) for name in ("speed", "unseen", "trust", "hostility")},
        **{name: _rounded(np.rint(getattr(beliefs, name) * fine) / fine) for name in ("radius", "spread")},
    }


def _scans(game: AnyFootage, robot: int, first: DrawnScan, fine: float) -> dict[str, Any]:
    ticks, beams = game.trace.ticks, len(first.angles)
    excess = ticks * beams * game.robots.shape[1] / MOST_ECHOES
    kept = slice(None, None, max(min(math.ceil(excess), beams // FEWEST_BEAMS), 1))
    stride = math.ceil(excess / kept.step)
    scans = list(filter(None, (game.scan(tick, robot) for tick in range(0, ticks, stride))))
    return {
        "stride": stride,
        "reach": first.reach,
        "allRound": first.all_round,
        "angles": first.angles[kept].round(4).tolist(),
        "origins": _points([scan.origin for scan in scans], _fine(game, BODY_METRES)),
        "headings": _steps([scan.heading for scan in scans], HEADINGS),
        "ranges": _steps(np.concatenate([scan.ranges[kept] for scan in scans]), fine),
    }


def _sight(game: AnyFootage, merged: int, terrain_width: int) -> dict[str, Any]:
    """What is seen at each tick, as runs of the terrain's pixels in reading order."""
    starts, lengths = [], []
    for grid, cells in game.in_sight_by_tick():
        rows, columns = np.divmod(cells, grid.width)
        pixels = np.sort(rows // merged * terrain_width + columns // merged)
        breaks = np.flatnonzero(pixels[1:] - pixels[:-1] > 1)
        starts.append(np.concatenate((pixels[:1], pixels[breaks + 1])))
        lengths.append(np.concatenate((pixels[breaks], pixels[-1:])) - starts[-1] + 1)
    return {
        "counts": [len(each) for each in starts],
        "starts": _steps(np.concatenate(starts), 1),
        "lengths": np.concatenate(lengths).tolist(),
        "fades": not game.in_metres,
    }


def _fine(game: AnyFootage, metres: float) -> float:
    """How many steps of so many metres make a cell. A game in cells needs nothing finer than they are."""
    return game.trace.grid.resolution / metres if game.in_metres else 1


def _points(places: ArrayLike, fine: float) -> list[dict[str, Any]]:
    return [_steps(axis, fine) for axis in np.reshape(places, (-1, 2)).T]


def _steps(numbers: ArrayLike, fine: float) -> dict[str, Any]:
    """The change from each number to the next in whole units of `1 / fine`, which compresses far better."""
    units = np.rint(np.asarray(numbers, np.float64) * fine)
    known, steps = np.isfinite(units), np.full(len(units), None)
    steps[known] = np.diff(units[known], prepend=0).astype(np.int64)
    return {"steps": steps.tolist(), "fine": fine}


def _rounded(numbers: ArrayLike) -> list[float | None]:
    return [number if math.isfinite(number) else None for number in np.asarray(numbers).round(2).tolist()]


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
