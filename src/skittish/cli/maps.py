"""What every command that takes a MAP shares."""

import functools
import math
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from skittish.errors import SkittishWarning

if TYPE_CHECKING:
    from skittish.formats.layout import Layout

Position = tuple[float, float]


class PositionType(click.ParamType):  # type: ignore[type-arg]  # generic only in recent versions of click
    """`X,Y` as two floats. `Layout` turns them into a cell."""

    name = "X,Y"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Position:
        try:
            x, y = map(float, value.strip("()[] ").split(",") if isinstance(value, str) else value)
        except ValueError:
            x = y = math.nan
        if not (math.isfinite(x) and math.isfinite(y)):
            self.fail(f"expected two numbers X,Y, such as 3,4, not {value!r}", param, ctx)
        return x, y


POSITION = PositionType()

start_option = click.option("--start", type=POSITION, help="Where the robot starts. By default, as the file says.")
goal_option = click.option("--goal", type=POSITION, help="Where it should go. By default, as the file says.")


class MapOptions(NamedTuple):
    """The values of `map_options`. It equals `MapOptions()` if none was given."""

    radius: float = 0.0
    cell_size: float | None = None
    neighbours: int = 8
    metres: bool = False

    def open(self, path: str | Path) -> "Layout":
        """The map, with `.grid` to plan on and `.start(...)`, `.goal(...)` and `.locate(...)` for positions."""
        from skittish.formats.layout import Layout
        from skittish.formats.maps import read_map

        source = read_map(path)
        if self.radius or self.cell_size or self.metres:
            warn_of_no_scale(path)
        return Layout(source, **self._asdict())


def warn_of_no_scale(path: str | Path) -> None:
    """For a map that is used in metres."""
    from skittish.formats.images import FORMATS

    if Path(path).suffix.lower() in FORMATS:
        advice = "an image has no scale, so each pixel counts as a metre; for a ROS map, give its .yaml"
        warnings.warn(f"{path}: {advice}", SkittishWarning, stacklevel=2)


def map_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --radius, --cell-size, --neighbours and --metres, passed to the command as `map_options: MapOptions`."""

    @click.option("--radius", type=float, default=0.0, metavar="METRES", help="Give the robot a body of this size.")
    @click.option("--cell-size", type=float, metavar="METRES", help="Plan on coarser cells than the map's own.")
    @click.option("--neighbours", "--neighbors", type=click.Choice([4, 8]), default=8, help="4 forbids diagonal moves.")
    @click.option("--metres", "--meters", is_flag=True, help="X,Y is in metres, not a column and a row from the top.")
    @functools.wraps(command)
    def bundled(**given: Any) -> None:
        options = MapOptions(*(given.pop(name) for name in MapOptions._fields))
        command(map_options=options, **given)

    return bundled
