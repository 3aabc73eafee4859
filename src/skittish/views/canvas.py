"""Smooth-edged shapes on an array of pixels. Points are `(x, y)` in pixels, from the top left corner."""

import functools
from collections.abc import Iterable
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

from skittish._jit import inlined, kernel

Pixels = NDArray[np.uint8]  # [y, x, RGB]


class Shape(IntEnum):
    DISC = 0
    DIAMOND = 1
    SQUARE = 2


class Canvas:
    """Paints on `pixels`. Where the shapes of one call overlap they are no darker, and one with a NaN is left out."""

    def __init__(self, pixels: Pixels) -> None:
        self.pixels = pixels
        self._cover = np.zeros(pixels.shape[:2], np.uint8)

    def marks(
        self, points: ArrayLike, radii: ArrayLike, colour: str, shape: Shape = Shape.DISC, width: float = np.inf
    ) -> None:
        """A shape at each point. With a `width`, only so much of its rim."""
        self.strokes(points, points, radii, colour, shape=shape, width=width)

    def line(self, points: NDArray[np.float64], width: float, colour: str, opacity: float = 1.0) -> None:
        self.strokes(points[:-1], points[1:], width / 2, colour, opacity)

    def strokes(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        radii: ArrayLike,
        colour: str,
        opacity: float = 1.0,
        *,
        growth: ArrayLike = 0.0,
        shape: Shape = Shape.DISC,
        width: float = np.inf,
    ) -> None:
        """Drag a shape from each start to its end, while its radius gains `growth`."""
        if count := np.size(starts) // 2:
            rows = np.empty((count, 6))
            rows[:, 0:2], rows[:, 2:4], rows[:, 4], rows[:, 5] = starts, ends, radii, growth
            _paint(self.pixels, self._cover, rows, shape.value, float(width), rgb(colour), float(opacity))

    def polygons(self, outlines: Iterable[NDArray[np.float64]], colour: str, opacity: float = 1.0) -> None:
        """Their edges are not smoothed."""
        image = Image.fromarray(self.pixels)
        pen = ImageDraw.Draw(image, "RGBA")
        for corners in outlines:
            pen.polygon(corners.ravel().tolist(), f"{colour}{round(255 * opacity):02x}")
        self.pixels[:] = np.asarray(image)


@functools.cache
def rgb(colour: str) -> NDArray[np.float64]:
    return np.array(list(bytes.fromhex(colour[1:])), np.float64)


def blend(colour: str, other: str, share: float) -> str:
    """`colour`, taken that share of the way to the other."""
    return "#" + np.rint(rgb(colour) + share * (rgb(other) - rgb(colour))).astype(np.uint8).tobytes().hex()


@kernel
def _paint(
    pixels: Pixels,
    cover: NDArray[np.uint8],
    strokes: NDArray[np.float64],
    shape: int,
    width: float,
    colour: NDArray[np.float64],
    opacity: float,
) -> None:
    """Note in `cover` the most that any stroke covers of each pixel. Then blend each in once, and clear it."""
    for blending in range(2):
        for i in range(len(strokes)):
            x, y, dx, dy = strokes[i, 0], strokes[i, 1], strokes[i, 2] - strokes[i, 0], strokes[i, 3] - strokes[i, 1]
            radius, growth = strokes[i, 4], strokes[i, 5]
            if not abs(dx + dy + radius + growth) < np.inf:
                continue
            reach, per_length = radius + max(growth, 0.0) + 1, 1 / max(dx * dx + dy * dy, 1e-12)
            left, right = _span(x, dx, reach, cover.shape[1])
            top, bottom = _span(y, dy, reach, cover.shape[0])
            for row in range(top, bottom):
                for column in range(left, right):
                    if not blending:
                        across, down = column + 0.5 - x, row + 0.5 - y
                        along = min(max((across * dx + down * dy) * per_length, 0.0), 1.0)
                        depth = _depth(shape, across - along * dx, down - along * dy, radius + along * growth)
                        covered = min(max(min(depth, width - depth) + 0.5, 0.0), 1.0)
                        cover[row, column] = max(cover[row, column], int(255 * covered))
                    elif cover[row, column]:
                        share = opacity * cover[row, column] / 255
                        for channel in range(3):
                            under = pixels[row, column, channel]
                            pixels[row, column, channel] = under + share * (colour[channel] - under) + 0.5
                        cover[row, column] = 0


@inlined
def _span(start: float, shift: float, reach: float, size: int) -> tuple[int, int]:
    first, last = start + min(shift, 0.0) - reach, start + max(shift, 0.0) + reach + 1
    return int(min(max(first, 0.0), size)), int(min(max(last, 0.0), size))


@inlined
def _depth(shape: int, x: float, y: float, radius: float) -> float:
    """How far inside a shape a point is, given from its centre."""
    if shape == Shape.DIAMOND.value:
        return (radius - abs(x) - abs(y)) * 0.7071
    return radius - (max(abs(x), abs(y)) if shape == Shape.SQUARE.value else float(np.sqrt(x * x + y * y)))
