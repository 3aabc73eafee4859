"""`skittish run`: play a game, draw it and say what happened."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from skittish.cli.common import announce_compiling, json_option, print_json, seed_option
from skittish.cli.games import FILE, report
from skittish.cli.maps import POSITION, MapOptions, force_option, goal_option, map_options, start_option
from skittish.errors import SkittishError

if TYPE_CHECKING:
    from skittish.simulation.scenario import Scenario

Position = tuple[float, float]

TRY_NEXT = """Next, try:
  skittish run --navigator skittish --navigator costmap --replay lure.html
  skittish run search      (or patrol, team, collapse)
  skittish run MAP --start X,Y --goal X,Y --opponent chaser:X,Y:0.5"""


def _opponent(text: str) -> tuple[str, Position, float]:
    kind, *rest = text.split(":")
    try:
        at, speed = rest if len(rest) == 2 else (*rest, "1")
        return kind.strip().lower(), POSITION.convert(at, None, None), float(speed)
    except ValueError:
        raise click.BadParameter(f"expected KIND:X,Y[:SPEED], such as chaser:20,5:0.75, not {text!r}") from None


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = map(str.strip, text.partition("="))
    if not equals or key in ("", "scenario", "navigator", "grid", "goal", "seed", "sight"):
        raise click.BadParameter(f"expected KEY=VALUE of the navigator's own, such as patrol=chua, not {text!r}")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value


@click.command()
@click.argument("source", metavar="[EXAMPLE | SCENARIO | MAP]", required=False)
@start_option
@goal_option
@click.option(
    "--opponent",
    "opponents",
    type=_opponent,
    metavar="KIND:X,Y[:SPEED]",
    multiple=True,
    help="Add a still, wanderer, patroller, chaser, erratic, interceptor or guard. Speed 1 is the robot's.",
)
@click.option("--teammate", "teammates", type=POSITION, multiple=True, help="Add another robot.")
@click.option("--sight", type=int, metavar="CELLS", help="The robot sees only this far, and not through walls.")
@click.option("--hidden", is_flag=True, help="It learns of the goal only on seeing it. Needs --sight.")
@click.option("--unmapped", is_flag=True, help="It starts with no map. Needs --sight.")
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
@click.option("--set", "settings", type=_setting, metavar="KEY=VALUE", multiple=True, help="Its other settings.")
@seed_option
@click.option(
    "--replay",
    type=FILE,
    metavar="FILE",
    help="Write a page to play with (.html), an animation (.gif) or a picture (.png).",
)
@click.option(
    "--trace",
    "trace_paths",
    type=FILE,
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
    file, or override it. A lost game is a result like any other, and exits with status 0.
    """
    from skittish.formats.examples import DEFAULT, example_path
    from skittish.formats.traces import save_trace
    from skittish.navigators.registry import find_navigator
    from skittish.simulation import runner

    if print_source:
        text = example_path(source or DEFAULT).read_text("utf-8")
        return print_json({"source": text}) if as_json else click.echo(text, nl=False)
    announce_compiling()
    _check_outputs(replay, trace_paths, len(navigators), force)
    for navigator in navigators:
        find_navigator(navigator)
    scenario = _scenario(_find(DEFAULT if source is None else source), **game)
    first = dict(settings) | ({} if deadline is None else {"deadline": deadline})
    traces = [runner.run(scenario, each, seed=seed, **({} if i else first)) for i, each in enumerate(navigators)]
    if replay:
        from skittish.views.replay import save_replay

        save_replay(traces, replay, overwrite=force)
    for trace, path in zip(traces, trace_paths, strict=False):
        save_trace(trace, path, overwrite=force)
    report(traces, [*trace_paths, *filter(None, [replay])], as_json)
    if source is None and len(traces) == 1 and not as_json:
        click.echo(f"\n{TRY_NEXT}")
    return None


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


def _find(source: str) -> Path:
    """A bare word names an example, unless there is a file of that name."""
    from skittish.formats.examples import example_path

    if source.isalpha() and not Path(source).is_file():
        try:
            return example_path(source)
        except SkittishError as error:
            raise SkittishError(f"there is no file {source}, and it is an {error}") from None
    return Path(source)


def _scenario(
    path: Path,
    map_options: MapOptions,
    start: Position | None,
    goal: Position | None,
    opponents: Sequence[tuple[str, Position, float]],
    teammates: Sequence[Position],
    hidden: bool,
    unmapped: bool,
    **rules: int | None,
) -> "Scenario":
    from skittish.formats.scenarios import is_scenario, load_scenario
    from skittish.simulation.scenario import Opponent, Scenario

    if not is_scenario(path):
        layout = map_options.open(path)
        scenario = Scenario(layout.grid, layout.start(start), layout.goal(goal), name=path.stem)
    elif map_options == MapOptions() and not (start or goal or opponents or teammates):
        scenario = load_scenario(path)
    else:
        raise SkittishError(
            "a scenario sets its own positions, radius, cell_size, neighbours and units; change them in its file"
        )
    added = [Opponent(kind, layout.locate(at, f"the {kind} at"), speed) for kind, at, speed in opponents]
    changes: dict[str, Any] = {
        "start": start and layout.start(start),
        "goal": goal and layout.goal(goal),
        "opponents": [*scenario.opponents, *added],
        "teammates": [*scenario.teammates, *(layout.locate(at, "teammate") for at in teammates)],
        "hidden": scenario.hidden or hidden,
        "mapped": scenario.mapped and not unmapped,
        **rules,
    }
    return replace(scenario, **{key: value for key, value in changes.items() if value is not None})
