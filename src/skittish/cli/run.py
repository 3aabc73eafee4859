"""`skittish run`: play a game, draw it and say what happened."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from skittish.cli.common import PATH, announce_compiling, json_option, seed_option
from skittish.cli.games import report
from skittish.cli.maps import POSITION, MapOptions, Position, force_option, goal_option, map_options, start_option
from skittish.cli.scenarios import open_scenario, opponent_option, source_argument
from skittish.errors import NoRouteError, SkittishError

TRY_NEXT = """Next, try:
  skittish run --navigator skittish --navigator costmap --replay lure.html
  skittish run search      (or patrol, team, collapse)
  skittish run MAP --start X,Y --goal X,Y --opponent chaser:X,Y:0.5"""


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = map(str.strip, text.partition("="))
    if not equals or key in ("", "scenario", "navigator", "grid", "goal", "seed", "sight"):
        raise click.BadParameter(f"expected KEY=VALUE of the navigator's own, such as patrol=chua, not {text!r}")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value


@click.command()
@source_argument
@start_option
@goal_option
@opponent_option
@click.option("--teammate", "teammates", type=POSITION, multiple=True, help="Add another robot.")
@click.option("--sight", type=int, metavar="CELLS", help="The robot sees only this far, and not through walls.")
@click.option("--hidden/--no-hidden", default=None, help="It learns of the goal only on seeing it. Needs --sight.")
@click.option("--mapped/--unmapped", default=None, help="Whether it is given the map. Unmapped needs --sight.")
@click.option("--limit", type=int, metavar="TICKS", help="The time allowed. By default it suits the trip.")
@click.option("--work-per-tick", type=int, metavar="N", help="Charge a tick for each N units of thinking.")
@map_options
@click.option(
    "--navigator",
    "navigators",
    metavar="NAME",
    multiple=True,
    default=["skittish"],
    help="skittish, shortest, costmap, potential-field, safe-region, danger-q, danger-sarsa or FILE.py:CLASS. "
    "Repeat it, and each plays the same game.",
)
@click.option("--deadline", type=float, metavar="SECONDS", help="The first navigator's time for each move.")
@click.option(
    "--set",
    "settings",
    type=_setting,
    metavar="KEY=VALUE",
    multiple=True,
    help="Another of its settings, such as patrol=chua.",
)
@seed_option
@click.option(
    "--replay",
    type=PATH,
    metavar="FILE",
    help="Write a page to play with (.html), an animation (.gif) or a picture (.png).",
)
@click.option(
    "--trace",
    "trace_paths",
    type=PATH,
    metavar="FILE",
    multiple=True,
    help="Save the record (.npz); one for each navigator.",
)
@force_option
@click.option("--source", "print_source", is_flag=True, help="Print the example's scenario file, to copy, and stop.")
@json_option
def run(
    source: str | None,
    navigators: Sequence[str],
    deadline: float | None,
    settings: Sequence[tuple[str, Any]],
    seed: int,
    replay: Path | None,
    trace_paths: Sequence[Path],
    force: bool,
    print_source: bool,
    as_json: bool,
    **game: Any,
) -> None:
    """Play a game, draw it and say what happened.

    The examples are lure (the default), search, patrol, team and collapse. Options add to an example or a scenario
    file, or override it. A lost game is a result like any other, and exits with status 0. On a ROS map:

    \b
        skittish run office.yaml --metres --radius 0.2 --cell-size 0.25 \\
            --start -3,2 --goal 9.5,4 --opponent chaser:8,1:0.75
    """
    from skittish.formats.examples import DEFAULT, example_path
    from skittish.formats.traces import save_trace
    from skittish.navigators.registry import find_navigator
    from skittish.simulation import runner

    if print_source:
        text = example_path(source or DEFAULT).read_text("utf-8")
        click.echo(json.dumps({"source": text}) if as_json else text.rstrip())
        return
    announce_compiling()
    _check_outputs(replay, trace_paths, len(navigators), force)
    for navigator in navigators:
        find_navigator(navigator)
    scenario = open_scenario(source, **game)
    first = dict(settings) | ({} if deadline is None else {"deadline": deadline})
    traces = [runner.run(scenario, each, seed=seed, **({} if i else first)) for i, each in enumerate(navigators)]
    if replay:
        from skittish.views.replay import save_replay

        save_replay(traces, replay, overwrite=force)
    for trace, path in zip(traces, trace_paths, strict=False):
        save_trace(trace, path, overwrite=force)
    report(traces, [*trace_paths, *filter(None, [replay])], as_json)
    if source and traces[0].outcome == "no-route":
        _explain_no_route(source, **game)
    if source is None and len(traces) == 1 and not as_json:
        click.echo(f"\n{TRY_NEXT}")


def _explain_no_route(
    source: str, map_options: MapOptions, start: Position | None, goal: Position | None, **_: Any
) -> None:
    """Say whether it is the radius or the cell size that has closed the way."""
    if map_options.radius or map_options.cell_size:
        try:
            map_options.open(source).route(start, goal)
        except NoRouteError as error:
            click.echo(f"Note: {error}", err=True)


def _check_outputs(replay: Path | None, trace_paths: Sequence[Path], games: int, force: bool) -> None:
    from skittish.formats.files import check_output

    outputs = [check_output(path, force) for path in trace_paths]
    if outputs and len(outputs) != games:
        raise SkittishError(f"give one --trace for each navigator: that is {games}, not {len(outputs)}")
    if replay:
        from skittish.views.replay import check_replay

        outputs.append(check_replay(replay, games, force))
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise SkittishError("each --trace and --replay needs a file of its own")
