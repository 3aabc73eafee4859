"""A scene as pixels, with NumPy alone. Every kind of thing has its own shape, so colour only helps."""

import functools
import math
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from skittish.views import style
from skittish.views.scene import Scene
from skittish.world.grid import Grid

Pixels = NDArray[np.uint8]  # [y, x, RGB]
Shape = Literal["disc", "diamond", "square", "ring"]

SMALLEST_MARK = 12  # pixels to the side of the cell that marks are sized for, however small the real ones are
MOST_DABS = 64  # of the brush, from one cell to the next; the brush grows with the cells


def to_rgb(scene: Scene, size: int = 512) -> Pixels:
    """The scene as an array [y, x, RGB] whose longer side is at most `size`.

    A cell is a whole number of pixels. On a larger map a pixel shows the worst of its cells, so no wall vanishes.
    """
    scale, merged = _zoom(scene.grid, size)
    image = _backdrop(scene.grid, scale, merged, fogged=False).copy()
    if scene.seen is not None:
        unseen = _magnify(np.repeat(~pool(scene.seen, merged)[..., None], 3, axis=2), scale)
        np.copyto(image, _backdrop(scene.grid, scale, merged, fogged=True), where=unseen)
    unit = max(scale, SMALLEST_MARK)

    def centres(cells: Any) -> NDArray[np.int64]:
        return scene.on_map(cells) // merged * scale + scale // 2

    def mark(points: NDArray[np.int64], shape: Shape, radius: float, colour: str) -> None:
        if len(points):
            _stamp(image, points, _brush(shape, radius * unit, scale % 2), _rgb(colour))

    for track in scene.tracks:
        mark(_joined(centres(track), scale), "disc", 0.07, _tint(style.OPPONENT, 0.45))
    for trail in scene.trails:
        mark(_joined(centres(trail), scale), "disc", 0.1, _tint(style.ROBOT, 0.8))
    mark(centres(scene.route), "disc", 0.15, style.PLAN)
    mark(centres(scene.goal), "ring", 0.7, style.GOAL)
    mark(centres(scene.obstacles), "square", 0.42, style.OBSTACLE)
    mark(centres(scene.opponents), "diamond", 0.62, style.OPPONENT)
    mark(centres(scene.robots), "disc", 0.45, style.ROBOT)
    return image


def terrain(grid: Grid, merged: int = 1) -> NDArray[np.uint8]:
    """0 for floor, 1 for unmapped space and 2 for anything else: the highest of each `merged` x `merged` cells."""
    return pool(grid.unknown.view(np.uint8) + (grid.occupancy > 0) * np.uint8(2), merged)


def pool(array: NDArray[Any], merged: int) -> NDArray[Any]:
    """The greatest of each `merged` x `merged` block."""
    for _ in range(2):
        pooled = array[::merged].copy()
        for first in range(1, merged):
            rows = array[first::merged]
            np.fmax(pooled[: len(rows)], rows, out=pooled[: len(rows)])
        array = pooled.T
    return array


def _zoom(grid: Grid, size: int) -> tuple[int, int]:
    """Pixels to a cell, and cells to a pixel. One of them is 1."""
    side = max(grid.width, grid.height)
    return max(size // side, 1), math.ceil(side / size)


@functools.lru_cache(maxsize=8)
def _backdrop(grid: Grid, scale: int, merged: int, fogged: bool) -> Pixels:
    colours = np.array([_rgb(colour) for colour in (style.FLOOR, style.UNMAPPED, style.WALL)])
    if fogged:
        colours = 0.35 * colours + 0.65 * _rgb(style.UNMAPPED)
    image = _magnify(colours.astype(np.uint8)[terrain(grid, merged)], scale)
    if scale >= 8:
        for lines in (image[scale::scale], image[:, scale::scale]):
            lines -= lines // 28
    return image


def _magnify(image: NDArray[Any], scale: int) -> NDArray[Any]:
    return image.repeat(scale, axis=1).repeat(scale, axis=0)


@functools.cache
def _rgb(colour: str) -> NDArray[np.float32]:
    return np.array(list(bytes.fromhex(colour[1:])), np.float32)


def _tint(colour: str, strength: float) -> str:
    return "#" + (strength * _rgb(colour) + (1 - strength) * _rgb(style.FLOOR)).astype(np.uint8).tobytes().hex()


def _joined(points: NDArray[np.int64], scale: int) -> NDArray[np.int64]:
    """The points of a path, with enough others between them to draw a smooth line, and each only once."""
    dabs = min(scale, MOST_DABS)
    between = points[:-1, None] + np.diff(points, axis=0)[:, None] * np.arange(dabs)[:, None] // dabs
    x, y = np.concatenate((between.reshape(-1, 2), points[-1:])).T
    packed = np.sort(y << 32 | x)
    packed = packed[np.diff(packed, prepend=-1) > 0]
    return np.column_stack((packed & 0xFFFFFFFF, packed >> 32))


@functools.lru_cache(maxsize=64)
def _brush(
    shape: Shape, radius: float, centred: int
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float32]]:
    """The x and y of a shape's pixels and how much of each it covers, faintest first.

    The shape is `centred` on pixel (0, 0), or else on its top left corner.
    """
    reach = math.ceil(radius) + 1
    rows, columns = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    x, y = np.abs(np.array([columns, rows]) + (0 if centred else 0.5))
    outside = {
        "disc": np.hypot(x, y) - radius,
        "diamond": (x + y - radius) / math.sqrt(2),
        "square": np.maximum(x, y) - radius,
        "ring": np.abs(np.hypot(x, y) - 0.86 * radius) - 0.14 * radius,
    }[shape]
    cover = (0.5 - outside).clip(0, 1).astype(np.float32)
    order = cover.argsort()[np.count_nonzero(cover == 0) :]
    return columns[order, None], rows[order, None], cover[order, None]


def _stamp(image: Pixels, points: NDArray[np.int64], brush: tuple[Any, Any, Any], colour: NDArray[np.float32]) -> None:
    """Blend a brush in at each point. Where two overlap, the last write stands, and that is the stronger."""
    across, down, cover = brush
    height, width, _ = image.shape
    x, y = across + points[:, 0], down + points[:, 1]
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    pixels, where = image.reshape(-1, 3), (y * width + x)[inside]
    under = pixels.take(where, axis=0)
    pixels[where] = under + cover.repeat(inside.sum(axis=1), axis=0) * (colour - under)
