"""`skittish run`: play a game, draw it and say what happened."""

from collections.abc import Sequence
from typing import Any

import click

from skittish.cli.maps import POSITION, MapOptions, Position, map_options, start_option
from skittish.cli.playing import PlayOptions, play_options
from skittish.cli.scenarios import open_scenario, opponent_option, source_argument
from skittish.errors import NoRouteError

TRY_NEXT = """Next, try:
  skittish run --navigator skittish --navigator costmap --replay lure.html
  skittish run search      (or patrol, team, collapse, maze)
  skittish run MAP --start X,Y --goal X,Y --opponent chaser:X,Y:0.5"""
_WARM_UP = "from skittish.navigators.warm_up import load_evader; load_evader()"


@click.command()
@source_argument
@start_option
@click.option(
    "--goal",
    "goals",
    type=POSITION,
    multiple=True,
    help="Where to go; repeat it for several. By default, as the file says.",
)
@click.option(
    "--visit",
    type=click.Choice(["all", "any", "in-order"], case_sensitive=False),
    help="Which of several goals win. By default all.",
)
@opponent_option
@click.option("--teammate", "teammates", type=POSITION, multiple=True, help="Add another robot.")
@click.option("--sight", type=int, metavar="CELLS", help="The robot sees only this far, and not through walls.")
@click.option("--hidden/--no-hidden", default=None, help="It learns of the goal only on seeing it. Needs --sight.")
@click.option("--mapped/--unmapped", default=None, help="Whether it is given the map. Unmapped needs --sight.")
@click.option("--limit", type=int, metavar="TICKS", help="The time allowed. By default it suits the trip.")
@click.option("--work-per-tick", type=int, metavar="N", help="Charge a tick for each N units of thinking.")
@map_options
@click.option("--opponent-radius", type=float, metavar="METRES", help="With a --radius, theirs. By default 0.25.")
@play_options("skittish, shortest, costmap, potential-field, safe-region, danger-q, danger-sarsa")
def run(source: str | None, playing: PlayOptions, **game: Any) -> None:
    """Play a game, draw it and say what happened.

    The examples are lure (the default), search, patrol, team, collapse and maze. Options add to an example or a
    scenario file, or override it. A lost game is a result like any other, and exits with status 0.
    On a ROS map:

    \b
        skittish run office.yaml --metres --radius 0.2 --cell-size 0.25 \\
            --start -3,2 --goal 9.5,4 --opponent chaser:8,1:0.75
    """
    from skittish.cli.waiting import compile_aside
    from skittish.formats.examples import DEFAULT
    from skittish.navigators.registry import find_navigator

    if playing.print_source:
        playing.show_source(source or DEFAULT)
        return
    with compile_aside(_WARM_UP):
        outcome = playing.play(lambda: open_scenario(source, **game), find_navigator)
    if source and outcome == "no-route":
        _explain_no_route(source, **game)
    if source is None and len(playing.navigators) == 1 and not playing.as_json:
        click.echo(f"\n{TRY_NEXT}")


def _explain_no_route(
    source: str, map_options: MapOptions, start: Position | None, goals: Sequence[Position], **_: Any
) -> None:
    """Say whether it is the radius or the cell size that has closed the way."""
    if map_options.radius or map_options.cell_size:
        try:
            for goal in [*goals] if goals else (None,):
                map_options.open(source).route(start, goal)
        except NoRouteError as error:
            click.echo(f"Note: {error}", err=True)
