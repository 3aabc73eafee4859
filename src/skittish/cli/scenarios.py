"""What every command that takes an EXAMPLE, a SCENARIO or a MAP shares."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from skittish.cli.maps import POSITION, MapOptions, Position
from skittish.errors import SkittishError, unknown_name

if TYPE_CHECKING:
    from skittish.simulation.scenario import Scenario

GivenOpponent = tuple[str, Position, float]  # its kind, position and speed


def _opponent(text: str) -> GivenOpponent:
    kind, *rest = text.split(":")
    try:
        at, speed = rest if len(rest) == 2 else (*rest, "1")
        return kind.strip().lower(), POSITION.convert(at, None, None), float(speed)
    except ValueError:
        raise click.BadParameter(f"expected KIND:X,Y[:SPEED], such as chaser:20,5:0.75, not {text!r}") from None


source_argument = click.argument("source", metavar="[EXAMPLE | SCENARIO | MAP]", required=False)
opponent_option = click.option(
    "--opponent",
    "opponents",
    type=_opponent,
    metavar="KIND:X,Y[:SPEED]",
    multiple=True,
    help="Add a still, wanderer, patroller, chaser, erratic, interceptor, guard, seeker or ghost. Robots have speed 1.",
)


def open_scenario(
    source: str | None,
    map_options: MapOptions,
    start: Position | None,
    opponents: Sequence[GivenOpponent],
    goal: Position | None = None,
    goals: Sequence[Position] = (),
    teammates: Sequence[Position] = (),
    **rules: Any,
) -> "Scenario":
    """The scenario that the arguments describe. Any of a Scenario's `rules` that is not None overrides its file."""
    from skittish.formats.scenarios import is_scenario, read_scenario
    from skittish.simulation.scenario import Opponent, Scenario

    goal = goals[0] if goals else goal
    if not is_scenario(path := find_source(source)):
        layout = map_options.open(path)
        scenario = Scenario(
            layout.grid, layout.start(start), layout.goal(goal), radius=map_options.radius, name=path.stem
        )
    elif map_options._replace(metres=False) == MapOptions():
        scenario, layout = read_scenario(path)
        layout.metres |= map_options.metres
    else:
        raise SkittishError("a scenario sets its own radius, cell_size and neighbours; change them in its file")
    added = [Opponent(kind, layout.locate(at, f"the {kind} at"), speed) for kind, at, speed in opponents]
    changes: dict[str, Any] = {
        **rules,
        "start": start and layout.start(start),
        "opponents": [*scenario.opponents, *added],
        "teammates": [*scenario.teammates, *(layout.locate(at, "teammate") for at in teammates)],
    }
    changes = {key: value for key, value in changes.items() if value is not None}
    if len(goals) > 1:
        changes |= {"goal": None, "goals": [layout.goal(each) for each in goals]}
    elif goal:
        changes |= {"goal": layout.goal(goal), "goals": ()}
    return replace(scenario, **changes)


def find_source(source: str | None) -> Path:
    """A bare word names an example, unless there is a file of that name."""
    from skittish.formats.examples import DEFAULT, EXAMPLES, example_path

    if source is not None and (Path(source).is_file() if source.isalpha() else source):
        return Path(source)
    if source is not None and source.lower() not in EXAMPLES:
        raise unknown_name("file or example", source, EXAMPLES)
    return example_path(source or DEFAULT)
