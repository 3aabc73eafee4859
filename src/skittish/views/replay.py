"""Saves games for people to watch."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from skittish.errors import SkittishError
from skittish.formats.files import PathLike, as_path, check_output, naming, writing
from skittish.views.film import write_gif, write_png
from skittish.views.footage import AnyFootage, AnyTrace, footage_of
from skittish.views.page import write_page

WRITERS = {".html": write_page, ".htm": write_page, ".gif": write_gif, ".png": write_png}
MOST_GAMES = 4
STAMP = "skittish replay"


def save_replay(traces: AnyTrace | Sequence[AnyTrace], path: PathLike, *, overwrite: bool = False) -> None:
    """Write a page to play with (`.html`), an animation (`.gif`) or the last moment (`.png`).

    Up to four traces of one map go side by side. An earlier replay of the same games is replaced; any other file only
    with `overwrite`.
    """
    traces = list(traces) if isinstance(traces, Sequence) else [traces]
    if not traces or not all(isinstance(trace, AnyTrace) for trace in traces):
        raise SkittishError("save_replay takes a Trace, or a list of them, and then a path")
    games = list(map(footage_of, traces))
    stamp = f"{STAMP} {_fingerprint(games)}"
    path = check_replay(path, len(traces), overwrite, stamp)
    if any(trace.grid != traces[0].grid for trace in traces):
        raise SkittishError("games can go side by side only if they were played on the same map")
    if any(game.in_metres != games[0].in_metres for game in games):
        raise SkittishError("a game in metres cannot go beside one in cells, since their clocks differ")
    with writing(path, overwrite or path.exists()) as draft:
        WRITERS[path.suffix.lower()](games, draft, stamp)


def check_replay(path: PathLike, games: int, overwrite: bool, stamp: str = STAMP) -> Path:
    """Refuse what `save_replay` is sure to, before the games have been played."""
    with naming(path := as_path(path)):
        if path.suffix.lower() not in WRITERS:
            raise SkittishError("end the name of a replay in .html, .gif or .png")
        if games > MOST_GAMES:
            raise SkittishError(f"at most {MOST_GAMES} games fit side by side, not {games}")
        if path.is_file():
            with path.open("rb") as file:
                overwrite = overwrite or stamp.encode() in file.read(2048)
    return check_output(path, overwrite)


def _fingerprint(games: Sequence[AnyFootage]) -> str:
    """Tells games apart by how they were set up and who played, but not by how they went."""
    digest = hashlib.sha256(games[0].trace.grid.occupancy.tobytes())
    for game in games:
        trace = game.trace
        players = trace.navigator, trace.robots[0].tolist(), trace.kinds, trace.speeds, trace.hazards[0].tolist()
        digest.update(repr((trace.name, trace.seed, game.rules, players)).encode())
    return digest.hexdigest()[:16]
