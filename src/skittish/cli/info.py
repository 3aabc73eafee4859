"""`skittish info`: what a map holds."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from skittish.cli.common import PATH, json_option, print_json
from skittish.cli.maps import MapOptions, map_options

if TYPE_CHECKING:
    from skittish.formats.layout import Layout

STATES = ("free", "occupied", "unknown", "partial")


@click.command()
@click.argument("path", metavar="MAP", type=PATH)
@map_options
@json_option
def info(path: Path, map_options: MapOptions, as_json: bool) -> None:
    """Describe and draw a map.

    MAP is a ROS map's .yaml, a MovingAI .map, an image, a text grid, a .csv or a .npy. With --radius or --cell-size,
    this shows the map that the robot would plan on.
    """
    layout = map_options.open(path)
    facts = _facts(layout)
    if as_json:
        print_json(facts)
        return
    from skittish.views.scene import Scene, known_box
    from skittish.views.terminal import show

    grid = layout.grid
    start, goal = (facts[what] and grid.to_cell(layout.source.grid.to_world(facts[what])) for what in ("start", "goal"))
    show(Scene(grid, goal=goal, trails=[[start]] if start else []))
    size = f"{grid.width * grid.resolution:g} x {grid.height * grid.resolution:g} m"
    click.echo(f"{click.format_filename(path)}: {grid.width} x {grid.height} cells of {grid.resolution:g} m, {size}")
    click.echo("Its origin is ({:.10g}, {:.10g}) m, with a yaw of {:g} rad".format(*grid.origin))
    left, top, right, bottom = known_box(grid)
    corners = *grid.to_world((left, bottom - 1)), *grid.to_world((right - 1, top))
    click.echo("The drawing runs from ({:.2f}, {:.2f}) m at bottom left to ({:.2f}, {:.2f}) m".format(*corners))
    click.echo(", ".join(f"{facts[state]:,} {state}" for state in STATES if facts[state] or state != "partial"))
    if marks := [f"{what} {facts[what]}" for what in ("start", "goal") if facts[what]]:
        click.echo(f"Marked in the file: {' and '.join(marks)}")


def _facts(layout: "Layout") -> dict[str, Any]:
    import numpy as np

    grid = layout.grid
    frame = {key: getattr(grid, key) for key in ("width", "height", "resolution", "origin")}
    counts = {state: int(np.count_nonzero(getattr(grid, state))) for state in STATES}
    return frame | counts | {"start": layout.source.start, "goal": layout.source.goal}
