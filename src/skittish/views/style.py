"""One look for every picture. The hues are Okabe and Ito's, which colour-blind readers can tell apart."""

import zlib
from typing import TYPE_CHECKING, Any

from skittish.errors import SkittishError, require_extra
from skittish.formats.files import PathLike, writing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ROBOT = "#0072b2"
OPPONENT = "#d55e00"
GOAL = "#009e73"
OBSTACLE = "#e69f00"
PLAN = "#56b4e9"
BOREDOM = "#cc79a7"
FLOOR = "#fafaf7"
UNMAPPED = "#c5c9d0"
WALL = "#2f3744"
SERIES = (ROBOT, OPPONENT, GOAL, BOREDOM, OBSTACLE, PLAN, WALL)  # for curves and bars, in this order
HEAT = "viridis"  # for a quantity over a map
WALL_ON_HEAT = "#8a8f98"  # since the darkest heat would pass for a WALL
MUTED = "#5d6778"
TEAM = (ROBOT, "#8d62c9", "#1a9aa6", "#c2569b", "#7d9123", "#a87b52")  # each robot's, in turn
MODES = {
    **dict.fromkeys(("travel", "move", "follow"), PLAN),
    **dict.fromkeys(("race", "arrived"), GOAL),
    **dict.fromkeys(("evade", "flee"), OPPONENT),
    **dict.fromkeys(("search", "explore"), TEAM[1]),
    **dict.fromkeys(("wait", "freeze", "yield"), "#d9c61a"),
    **dict.fromkeys(("think", "no-route", "stale", "invalid", "lost", "stopping"), MUTED),
    "lure": OBSTACLE,
    "patrol": BOREDOM,
    "survive": ROBOT,
}


def team_colour(robot: int) -> str:
    return TEAM[robot % len(TEAM)]


def mode_colour(mode: str) -> str:
    """The same in every replay, even for a mode of a user's own."""
    return MODES.get(mode, SERIES[zlib.crc32(mode.encode(errors="replace")) % len(SERIES)])


def new_figure(
    rows: int = 1, columns: int = 1, *, panel: tuple[float, float] = (4.8, 3.6), **subplots: Any
) -> tuple["Figure", Any]:
    """A matplotlib figure that pyplot knows nothing of, and its axes, as `Figure.subplots` returns them.

    `panel` is the width and height of each in inches, and `subplots` takes keywords such as `sharey`.
    """
    require_extra("matplotlib", "plot")
    from matplotlib.figure import Figure

    figure = Figure(figsize=(panel[0] * columns, panel[1] * rows), layout="constrained")
    axes = figure.subplots(rows, columns, **subplots)
    for each in figure.axes:
        each.set_prop_cycle(color=SERIES)
        each.spines[["top", "right"]].set_visible(False)
    return figure, axes


def save_figure(figure: "Figure", path: PathLike, overwrite: bool = False) -> None:
    """Write a figure, whole or not at all, in the format that the suffix names."""
    with writing(path, overwrite) as draft:
        if draft.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
            raise SkittishError("end the name of a figure in .png, .svg or .pdf")
        figure.savefig(draft, dpi=150)
