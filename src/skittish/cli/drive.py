"""`skittish drive`: play a game in metres, draw it and say what happened."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from skittish.cli.maps import POSITION, Position, warn_of_no_scale
from skittish.cli.playing import PlayOptions, play_options
from skittish.cli.scenarios import find_source, source_argument
from skittish.errors import SkittishError

if TYPE_CHECKING:
    from skittish.simulation.metric.scenario import DriveScenario

TRY_NEXT = """Next, try:
  skittish drive --navigator skittish --navigator mppi --replay lobby.html
  skittish drive MAP --start X,Y --goal X,Y --crowd 5 --mover chaser:X,Y --lidar-only"""

# What is needed last, in that order: the planner, and then all but the driver's own kernels.
_WARM_UP = """
import skittish as sk, skittish.driving.planning.warm_up as planning
planning.warm_up()
sk.run(sk.example("lobby"), "mppi")
"""


def _place(text: str) -> tuple[float, ...]:
    try:
        numbers = tuple(map(float, text.strip("()[] ").split(",")))
        if len(numbers) in (2, 3) and all(map(math.isfinite, numbers)):
            return numbers
    except ValueError:
        pass
    raise click.BadParameter(f"expected X,Y in metres, such as 3,4.5, or X,Y,HEADING, not {text!r}")


def _mover(text: str) -> tuple[str, Position, float | None, float | None]:
    """Its kind, position, speed and radius."""
    kind, *parts = (part.strip() for part in text.split(":"))
    try:
        at, *numbers = parts
        speed, radius = (float(each) if each else None for each in numbers + [""] * (2 - len(numbers)))
        return kind.lower(), POSITION.convert(at, None, None), speed, radius
    except ValueError:
        raise click.BadParameter(f"expected KIND:X,Y[:M/S[:M]], such as chaser:8,1:0.4, not {text!r}") from None


@click.command()
@source_argument
@click.option("--start", type=_place, metavar="X,Y[,RAD]", help="Where the robot starts. By default, as the file says.")
@click.option("--goal", type=_place, metavar="X,Y[,RAD]", help="Where it should go. By default, as the file says.")
@click.option("--radius", type=float, metavar="M", help="The robot's. By default 0.2, or as the file says.")
@click.option("--speed", type=float, metavar="M/S", help="Its top speed. By default 0.5, or as the file says.")
@click.option("--holonomic/--differential", default=None, help="Whether it can slide sideways.")
@click.option(
    "--mover",
    "movers",
    type=_mover,
    metavar="KIND:X,Y[:M/S[:M]]",
    multiple=True,
    help="Add a person, vehicle, still, wanderer, patroller, chaser, erratic, interceptor or guard, "
    "with its speed and radius.",
)
@click.option("--crowd", type=click.IntRange(min=0), default=0, metavar="N", help="Add people whom the seed places.")
@click.option("--teammate", "teammates", type=_place, metavar="X,Y[,RAD]", multiple=True, help="Add another robot.")
@click.option("--lidar-only", is_flag=True, help="No tracker tells it where movers are.")
@click.option("--mapped/--unmapped", default=None, help="Whether it is given the map.")
@click.option("--resolution", type=float, metavar="M", help="The side of a cell, for a map that has no scale.")
@click.option("--limit", type=float, metavar="SECONDS", help="The time allowed. By default it suits the trip.")
@play_options("skittish, mppi, dwa, a navigator in cells whose route is then followed,")
def drive(source: str | None, playing: PlayOptions, **game: Any) -> None:
    """Drive a simulated robot, in metres and seconds.

    The example is lobby. Options add to it or to a scenario file, or override it. A lost game is a result like any
    other, and exits with status 0. On a ROS map:

    \b
        skittish drive office.yaml --start -3,2 --goal 9.5,4 --radius 0.25 \\
            --crowd 5 --mover chaser:8,1:0.4 --lidar-only
    """
    from skittish.cli.waiting import compile_aside
    from skittish.driving.controllers import find_controller
    from skittish.formats.examples import DEFAULT_IN_METRES

    if playing.print_source:
        playing.show_source(source or DEFAULT_IN_METRES)
        return
    with compile_aside(_WARM_UP):
        playing.play(lambda: _open(DEFAULT_IN_METRES if source is None else source, **game), find_controller)
    if source is None and len(playing.navigators) == 1 and not playing.as_json:
        click.echo(f"\n{TRY_NEXT}")


def _open(
    source: str,
    radius: float | None,
    speed: float | None,
    holonomic: bool | None,
    movers: Sequence[tuple[Any, ...]],
    crowd: int,
    teammates: Sequence[Any],
    lidar_only: bool,
    resolution: float | None,
    **rules: Any,
) -> "DriveScenario":
    """The scenario that the arguments describe. Any of its `rules` that is not None overrides the file."""
    from skittish.dynamics.chassis import Chassis
    from skittish.formats.maps import read_map
    from skittish.formats.scenarios import is_scenario, load_scenario
    from skittish.formats.scenarios.metres import marked_goal, marked_start, rescaled
    from skittish.simulation.metric.scenario import Actor, DriveScenario
    from skittish.simulation.metric.sensors import Lidar

    body = _given(radius=radius, max_speed=speed, holonomic=holonomic)
    if not is_scenario(path := find_source(source)):
        drawn = rescaled(read_map(path), resolution)
        if resolution is None:
            warn_of_no_scale(path)
        start, goal = rules["start"] or marked_start(drawn), rules["goal"] or marked_goal(drawn)
        scenario = DriveScenario(drawn.grid, start, goal, chassis=Chassis(**body), name=path.stem)
    elif resolution is not None:
        raise SkittishError("a scenario sets its own resolution; change it in its file")
    elif isinstance(loaded := load_scenario(path), DriveScenario):
        scenario = loaded
    else:
        raise SkittishError(f"{source} has no `chassis`, so it is a game in cells; `skittish run` plays it")
    if speed is not None:
        body["max_reverse_speed"] = min(scenario.chassis.max_reverse_speed, speed)
    changes = _given(**rules)
    if lidar_only:
        changes |= {"lidar": scenario.lidar or Lidar(), "tracker": None}
    added = [Actor(*each) for each in movers] + [Actor("person", count=crowd)] * (crowd > 0)
    return replace(
        scenario,
        chassis=scenario.chassis._replace(**body),
        movers=[*scenario.movers, *added],
        teammates=[*scenario.teammates, *teammates],
        **changes,
    )


def _given(**options: Any) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}
