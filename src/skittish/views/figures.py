"""matplotlib figures of maps, of games and of what has been learned. Axes count cells, with y running down."""

import itertools
import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from skittish.errors import SkittishError, unknown_name
from skittish.learning.result import UNDECIDED, Learned
from skittish.views import story, style
from skittish.views.footage import AnyFootage, AnyTrace, footage_of
from skittish.views.raster import pool, terrain
from skittish.views.scene import known_box
from skittish.world.grid import Grid, check_grid
from skittish.world.moves import MOVES, STAY

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_PIXELS = 256  # to a side; beyond that matplotlib would drop cells, and thin walls with them
MOST_ARROWS = 32  # to a side
MOST_POINTS = 400  # on a curve


def draw_map(axes: "Axes", grid: Grid, values: ArrayLike | None = None, label: str = "", **colouring: Any) -> None:
    """Draw a map and, with a colour bar, any `values[y, x]` of its free cells. `colouring` goes to their `imshow`."""
    from matplotlib.colors import ListedColormap
    from matplotlib.ticker import MaxNLocator

    shape = check_grid(grid, "draw_map").occupancy.shape
    if values is not None and np.shape(values) != shape:
        raise SkittishError(f"values must have the map's shape {shape}, indexed [y, x], not {np.shape(values)}")
    left, top, right, bottom = known_box(grid)
    merged = math.ceil(max(right - left, bottom - top) / MOST_PIXELS)
    ground = pool(terrain(grid), merged)
    height, width = np.multiply(ground.shape, merged)
    placing: dict[str, Any] = {"extent": (-0.5, width - 0.5, height - 0.5, -0.5), "interpolation": "nearest"}
    wall = style.WALL if values is None else style.WALL_ON_HEAT
    axes.imshow(ground, ListedColormap([style.FLOOR, style.UNMAPPED, wall]), vmin=0, vmax=2, **placing)
    if values is not None:
        heat = np.ma.masked_where(ground > 0, pool(np.asarray(values, np.float64), merged))
        image = axes.imshow(heat, **{"cmap": style.HEAT, **placing, **colouring})
        axes.figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)), label=label, format="{x:,g}")
    axes.set(xlabel="x (cells)", ylabel="y (cells)", xlim=(left - 0.5, right - 0.5), ylim=(bottom - 0.5, top - 0.5))
    axes.spines[:].set_visible(True)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))


def draw_route(axes: "Axes", cells: ArrayLike, goal: ArrayLike | None = None, colour: str = style.OPPONENT) -> None:
    """Draw a route over a map, with a dot on its start and a star on the goal."""
    x, y = np.reshape(cells, (-1, 2)).T
    marking: dict[str, Any] = {"markeredgecolor": "white", "linestyle": "", "clip_on": False, "zorder": 3}
    axes.plot(x, y, color=colour, linewidth=2, label="route")
    axes.plot(x[:1], y[:1], "o", color=style.ROBOT, markersize=9, label="start", **marking)
    if goal is not None:
        axes.plot(*np.asarray(goal), "*", color=style.GOAL, markersize=16, label="goal", **marking)


def plot_trace(trace: AnyTrace) -> "Figure":
    """A figure of a game: every path, with each body where it stood at the closest moment; the gap; and the danger.

    For a game in metres, the axes are in the map's frame and in seconds.
    """
    if not isinstance(trace, AnyTrace):
        raise SkittishError(f"plot_trace takes one result of run, not a {type(trace).__name__}")
    game = footage_of(trace)
    if trace.kinds:
        figure, axes = style.new_figure(2, 2, panel=(5.6, 2.4), width_ratios=(3, 2), sharex="col")
        for each in axes[:, 0]:
            each.remove()
        _paths(figure.add_subplot(axes[0, 1].get_gridspec()[:, 0]), game)
        _gap_and_danger(axes[0, 1], axes[1, 1], game)
    else:  # with no movers, there is no gap or danger to show
        figure, axes = style.new_figure(panel=(6.7, 4.8))
        _paths(axes, game)
    figure.suptitle(f"{trace.navigator} on {trace.name}: {story.headline(game)}", parse_math=False)
    return figure


def _gap_and_danger(gaps: "Axes", dangers: "Axes", game: AnyFootage) -> None:
    trace = game.trace
    times = game.period * np.arange(trace.ticks + 1)
    unit = trace.grid.resolution if game.radius else 1
    for robot, gap in enumerate(game.gaps.T):
        gaps.plot(times, gap * unit, color=style.team_colour(robot))
        dangers.plot(times[:-1], [turn[robot].danger for turn in trace.decisions], color=style.team_colour(robot))
    gaps.set(ylabel=f"nearest mover ({'m' if game.radius else 'cells'})", ylim=(0, None))
    dangers.set(xlabel="time (s)" if game.in_metres else "tick", ylabel="danger", ylim=(0, 1.02))


def _paths(axes: "Axes", game: AnyFootage) -> None:
    from matplotlib.patches import Circle, Polygon

    draw_map(axes, game.trace.grid)
    for heap in game.rubble:
        axes.add_patch(Polygon(heap.corners, facecolor=style.WALL, edgecolor=style.OBSTACLE))
    moment = int(game.gaps.min(axis=1).argmin()) if np.isfinite(game.gaps).any() else -1
    for path, radius, hunts in zip(game.hazards.swapaxes(0, 1), game.radii, game.hunters, strict=True):
        colour = style.OPPONENT if hunts else style.OBSTACLE
        axes.plot(*path.T, color=colour, linewidth=1.2, alpha=0.6, linestyle="-" if hunts else ":")
        axes.add_patch(Circle(path[moment], radius or 0.45, color=colour, linewidth=0, zorder=3))
    for robot, path in enumerate(game.robots.swapaxes(0, 1)):
        axes.plot(*path.T, color=style.team_colour(robot), linewidth=2)
        axes.add_patch(Circle(path[moment], game.radius or 0.45, color=style.team_colour(robot), linewidth=0, zorder=4))
    goals = np.reshape([goal.at for goal in game.goals], (-1, 2))
    size = min(16, 96 / math.sqrt(len(goals) or 1))  # every cell may be one
    axes.plot(*goals.T, "*", color=style.GOAL, markersize=size, mec="white", mew=size / 16, zorder=5)
    if game.in_metres:
        _to_metres(axes, game.trace.grid)


def _to_metres(axes: "Axes", grid: Grid) -> None:
    """Move all that has been drawn in cells into the map's frame."""
    from matplotlib.transforms import Affine2D

    x, y, yaw = grid.origin
    frame = Affine2D().translate(0.5, 0.5 - grid.height).scale(grid.resolution, -grid.resolution)
    frame = frame.rotate(yaw).translate(x, y)
    corners = frame.transform(list(itertools.product(axes.get_xlim(), axes.get_ylim())))
    for artist in (*axes.images, *axes.lines, *axes.patches):
        artist.set_transform(frame + axes.transData)
    xlim, ylim = zip(corners.min(axis=0), corners.max(axis=0), strict=True)
    axes.set(xlabel="x (m)", ylabel="y (m)", xlim=xlim, ylim=ylim)


def plot_learning(result: Learned, *panels: str) -> "Figure":
    """A figure of a result of `learn`: its `"values"`, `"policy"`, `"visits"` and `"curve"`, or those named.

    A result that took no steps, as one of value iteration, has no visits or curve to show.
    """
    if not isinstance(result, Learned):
        raise SkittishError(f"plot_learning takes one result of learn, not a {type(result).__name__}")
    panels = panels or (tuple(PANELS) if result.updates else ("values", "policy"))
    for name in panels:
        if name not in PANELS:
            raise unknown_name("panel", name, PANELS)
    rows = 2 if len(panels) == 4 else 1
    figure, axes = style.new_figure(rows, len(panels) // rows, panel=(5.2, 4.2), squeeze=False)
    for name, each in zip(panels, axes.flat, strict=True):
        PANELS[name](each, result)
    figure.suptitle(f"{result.settings.method}, seed {result.seed}: {result.updates:,} updates")
    return figure


def _values(axes: "Axes", result: Learned) -> None:
    known = result.visits > 0 if result.updates else result.policy != UNDECIDED
    draw_map(axes, result.grid, np.where(known, result.values, np.nan), "value of the best move")
    axes.set_title("Values")


def _policy(axes: "Axes", result: Learned) -> None:
    draw_map(axes, result.grid)
    left, top, right, bottom = known_box(result.grid)
    stride = math.ceil(max(right - left, bottom - top) / MOST_ARROWS)
    y, x = np.mgrid[top + stride // 2 : bottom : stride, left + stride // 2 : right : stride]
    moves = result.policy[y, x]
    going, staying = (moves != UNDECIDED) & (moves != STAY), moves == STAY
    shifts = np.array(MOVES)[moves[going]]
    dx, dy = 0.7 * stride * shifts.T / np.hypot(*shifts.T)
    sizing: dict[str, Any] = {"angles": "xy", "units": "xy", "scale": 1, "width": 0.08 * stride, "headwidth": 4}
    axes.quiver(x[going], y[going], dx, dy, pivot="middle", color=style.ROBOT, zorder=2.5, **sizing)
    axes.plot(x[staying], y[staying], ".", color=style.ROBOT, markersize=3)
    draw_route(axes, result.walk(result.start), result.goal, style.OBSTACLE)
    axes.set_title("Policy: the greedy route " + ("arrives" if result.route else "does not arrive"))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, handlelength=1)


def _visits(axes: "Axes", result: Learned) -> None:
    most = max(result.visits.max(), 10)
    draw_map(axes, result.grid, result.visits, "steps taken from the cell", norm="log", vmin=1, vmax=most)
    axes.set_title("Visits")


def _curve(axes: "Axes", result: Learned) -> None:
    """Of many episodes, each point is the mean of a batch, in a band from its least to its greatest."""
    from matplotlib.ticker import LogFormatter

    steps, arrived = result.curve.steps, result.curve.arrived
    batch = max(math.ceil(len(steps) / MOST_POINTS), 1)
    firsts = np.arange(0, len(steps), batch)
    mean = np.add.reduceat(steps, firsts) / np.diff(firsts, append=len(steps))
    axes.plot(firsts + 1, mean, linewidth=1.2, label="each episode" if batch == 1 else f"mean of {batch:,} episodes")
    axes.fill_between(firsts + 1, np.minimum.reduceat(steps, firsts), np.maximum.reduceat(steps, firsts), alpha=0.2)
    if (failed := ~np.logical_or.reduceat(arrived, firsts)).any():
        axes.plot(firsts[failed] + 1, mean[failed], "x", markersize=4, label="did not arrive")
    axes.set(title="Learning curve", xlabel="episode", ylabel="steps", yscale="log" if len(steps) else "linear")
    axes.yaxis.set(major_formatter="{x:,.0f}", minor_formatter=LogFormatter())
    axes.legend(frameon=False)


PANELS = {"values": _values, "policy": _policy, "visits": _visits, "curve": _curve}
