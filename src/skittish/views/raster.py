"""A scene as pixels. Every kind of thing has its own shape, so colour only helps."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish.errors import check_count
from skittish.views import style
from skittish.views.canvas import Canvas, Pixels, Shape, blend, rgb
from skittish.views.footage import Beliefs, Places
from skittish.views.scene import Bodies, Crop, Scene, check_scene
from skittish.world.grid import Grid

LARGEST = 16_384  # pixels to a side
SMALLEST_MARK = 12  # pixels to the side of the cell that marks are sized for, however small the real ones are
MARKS_ACROSS = 48  # how many such cells would span a picture in metres, where the real ones mean nothing
SMALLEST_BODY = 3.5  # pixels of radius; above that, bodies are to scale
RULED = 8  # pixels to a cell, from which each is a whole number of them and has an outline


def to_rgb(scene: Scene, size: int = 512) -> Pixels:
    """The scene as an array [y, x, RGB] whose longer side is at most `size`.

    Where cells are smaller than pixels, a pixel shows the worst of its cells, so no wall vanishes.
    """
    grid = check_scene(scene).grid
    return Picture(scene, check_count("size", size, 1, LARGEST), (0, 0, grid.width, grid.height)).pixels


class Picture(Canvas):
    """The part of a scene that lies within a box."""

    def __init__(self, scene: Scene, size: int, box: Crop) -> None:
        ruled = scene.bodies is None
        super().__init__(_backdrop(scene.grid, size, box, ruled, fogged=False).copy())
        self.scale = _scale(size, box)  # pixels to a cell
        self.unit = max(size / MARKS_ACROSS if scene.in_metres else self.scale, SMALLEST_MARK)
        self._corner = np.array(box[:2]) - 0.5
        if scene.seen is not None:
            fog = _backdrop(scene.grid, size, box, ruled, fogged=True)
            rows, columns = _first_cells(size, box)
            unseen = ~scene.seen.take(rows, axis=0).take(columns.repeat(3), axis=1)
            np.copyto(self.pixels, fog, where=unseen.reshape(fog.shape))
        if len(scene.rubble):
            corners = self.points(scene.rubble)
            self.polygons(corners.reshape(-1, 4, 2), style.WALL)
            self.strokes(corners, self.points(np.roll(scene.rubble, 1, axis=1)), 0.75, style.OBSTACLE)
        if scene.in_metres:
            self._draw_senses(scene, _walls(scene.grid, size, box))
        for wake in scene.wakes:
            self.line(self.points(wake), 0.14 * self.unit, style.OPPONENT, 0.45)
        for i, trail in enumerate(scene.trails):
            self.line(self.points(trail), 0.2 * self.unit, style.team_colour(i), 0.8)
        self.marks(self.points(scene.route), 0.15 * self.unit, style.PLAN)
        goals = self.points(scene.goal)
        ring = (0.7 if len(goals) == 1 else 0.3) * self.unit  # every cell may be one
        self.marks(goals, ring, style.GOAL, width=0.3 * ring)
        if scene.bodies is None:
            self._draw_marks(scene)
        else:
            self._draw_bodies(scene, scene.bodies)

    def points(self, places: Any) -> Places:
        """Places on the map, in pixels."""
        cells = np.asarray(() if places is None else places, np.float64).reshape(-1, 2)
        return np.asarray((cells - self._corner) * self.scale)

    def size_of(self, radii: Any) -> Any:
        """The radii of bodies, in pixels."""
        return np.fmax(radii * self.scale, SMALLEST_BODY)

    def _draw_senses(self, scene: Scene, walls: NDArray[np.intp]) -> None:
        """They leave the walls as they are: a flicker there would be much of an animation's size."""
        bare = self.pixels.take(walls)
        if scene.scan is not None:
            self.polygons([self.points(scene.scan.outline())], style.PLAN, 0.16)
        if scene.beliefs is not None:
            self._draw_forecasts(scene.beliefs)
        self.pixels.put(walls, bare)

    def _draw_forecasts(self, beliefs: Beliefs) -> None:
        """A ring round each track, and a fan that widens as its forecast grows unsure."""
        for i, hostility in enumerate(np.nan_to_num(beliefs.hostility).clip(0, 1).round(1).tolist()):
            colour = blend(style.MUTED, style.OPPONENT, hostility)
            points = self.points([beliefs.at[i], *beliefs.forecast[i]])
            spreads = np.linspace(0, beliefs.spread[i] * self.scale, len(points))
            self.strokes(points[:-1], points[1:], spreads[:-1], colour, 0.07 + 0.13 * hostility, growth=spreads[1])
            self.line(points, 1.25 + hostility, colour, 0.45 if beliefs.unseen[i] else 0.9)
            self.marks(points[0], self.size_of(beliefs.radius[i]) + 3.5, colour, width=1.25 + hostility)

    def _draw_marks(self, scene: Scene) -> None:
        self.marks(self.points(scene.on_map(scene.obstacles)), 0.42 * self.unit, style.OBSTACLE, Shape.SQUARE)
        self.marks(self.points(scene.on_map(scene.opponents)), 0.62 * self.unit, style.OPPONENT, Shape.DIAMOND)
        for i, robot in enumerate(self.points(scene.on_map(scene.robots))):
            self.marks(robot, 0.45 * self.unit, style.team_colour(i))

    def _draw_bodies(self, scene: Scene, bodies: Bodies) -> None:
        self.marks(self.points(scene.obstacles), self.size_of(bodies.obstacles), style.OBSTACLE)
        opponents, sizes = self.points(scene.opponents), self.size_of(bodies.opponents)
        self.marks(opponents, sizes, style.OPPONENT)
        self.marks(opponents, 0.6 * sizes, style.FLOOR, Shape.DIAMOND)
        size = self.size_of(bodies.robots)
        for i, robot in enumerate(self.points(scene.robots)):
            self.marks(robot, size, style.team_colour(i))
            if bodies.headings is not None:
                nose = robot + 0.8 * size * np.array([math.cos(bodies.headings[i]), math.sin(bodies.headings[i])])
                self.strokes(robot, nose, 0.12 * size, style.FLOOR)


def terrain(grid: Grid) -> NDArray[np.uint8]:
    """0 for floor, 1 for unmapped space and 2 for anything else."""
    return np.asarray(grid.unknown.view(np.uint8) + (grid.occupancy > 0) * np.uint8(2))


def pool(array: NDArray[Any], merged: int) -> NDArray[Any]:
    """The greatest of each `merged` x `merged` block."""
    for _ in range(2):
        pooled = array[::merged].copy()
        for first in range(1, merged):
            rows = array[first::merged]
            np.fmax(pooled[: len(rows)], rows, out=pooled[: len(rows)])
        array = pooled.T
    return array


def _scale(size: int, box: Crop) -> float:
    left, top, right, bottom = box
    scale = size / max(right - left, bottom - top)
    return math.floor(scale) if scale >= RULED else scale


def _first_cells(size: int, box: Crop) -> Iterator[NDArray[np.intp]]:
    """For each row of pixels, and then each column, the first of the map's that it shows."""
    (left, top, right, bottom), scale = box, _scale(size, box)
    for first, count in ((top, bottom - top), (left, right - left)):
        pixels = np.arange(max(round(count * scale), 1)) + (0.5 if scale > 1 else 0)
        yield first + np.minimum(pixels // scale, count - 1).astype(np.intp)


def _resample(cells: NDArray[Any], palette: NDArray[Any], size: int, box: Crop) -> NDArray[Any]:
    """Pixels in the palette's colour for the greatest of the cells that begin in each, or else the one under it."""
    *_, right, bottom = box
    (rows, heights), (columns, widths) = (np.unique(firsts, return_counts=True) for firsts in _first_cells(size, box))
    pooled = np.maximum.reduceat(np.maximum.reduceat(cells[:bottom, :right], rows, axis=0), columns, axis=1)
    return palette.take(pooled, axis=0).repeat(widths, axis=1).repeat(heights, axis=0)


@functools.lru_cache(maxsize=8)
def _backdrop(grid: Grid, size: int, box: Crop, ruled: bool, fogged: bool) -> Pixels:
    colours = [blend(colour, style.UNMAPPED, 0.65 * fogged) for colour in (style.FLOOR, style.UNMAPPED, style.WALL)]
    image = _resample(terrain(grid), np.array([rgb(colour) for colour in colours], np.uint8), size, box)
    if ruled and (scale := int(_scale(size, box))) >= RULED:
        for lines in (image[scale::scale], image[:, scale::scale]):
            lines -= lines // 28
    return image


@functools.lru_cache(maxsize=8)
def _walls(grid: Grid, size: int, box: Crop) -> NDArray[np.intp]:
    """The flat indices of the pixels' channels that show walls."""
    return np.flatnonzero(_resample(terrain(grid), np.array([[False] * 3, [False] * 3, [True] * 3]), size, box))
