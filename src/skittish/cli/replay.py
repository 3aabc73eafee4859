"""`skittish replay`: watch games that were saved."""

from collections.abc import Sequence
from pathlib import Path

import click

from skittish.cli.common import PATH, announce_compiling, force_option, json_option
from skittish.cli.games import report


@click.command()
@click.argument("paths", metavar="TRACE...", type=PATH, nargs=-1, required=True)
@click.option(
    "--out", type=PATH, metavar="FILE", help="A .html, .gif or .png file. By default, a page beside the first trace."
)
@force_option
@json_option
def replay(paths: Sequence[Path], out: Path | None, force: bool, as_json: bool) -> None:
    """Turn saved games into a page, an animation or a picture.

    `skittish run --trace FILE` saves one. Up to four traces of one map go side by side.
    """
    from skittish.formats.traces import load_trace
    from skittish.views.replay import save_replay

    announce_compiling()
    traces = [load_trace(path) for path in paths]
    out = out or paths[0].with_suffix(".html")
    save_replay(traces, out, overwrite=force)
    report(traces, [out], as_json)
