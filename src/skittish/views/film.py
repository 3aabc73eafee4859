"""Games as captioned pictures, side by side: the last moment as a PNG, or the whole as a GIF."""

import functools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from skittish.views import story, style
from skittish.views.canvas import Canvas, blend
from skittish.views.footage import AnyFootage
from skittish.views.raster import Picture
from skittish.views.scene import Crop, Scene, action_box, scenes

MOST_FRAMES = 300  # a longer game skips ticks
FRAME_MS = 100
PAUSE_MS = 2000  # on the last frame
COLOURS = 64
MARGIN = 10  # pixels round each map
CAPTION = 30  # pixels above it
KEY = 20  # pixels under a row of them
NARROWEST = 300  # pixels that a caption needs

_font = functools.cache(ImageFont.load_default)


def write_png(games: Sequence[AnyFootage], path: Path, stamp: str) -> None:
    notes = PngInfo()
    notes.add_text("Software", stamp)
    next(_pictures(games, _frame_times(games)[-1:], size=1024)).save(path, "PNG", pnginfo=notes)


def write_gif(games: Sequence[AnyFootage], path: Path, stamp: str) -> None:
    times, size = _frame_times(games), 720 if len(games) == 1 else 480
    # One palette for all frames keeps them from flickering, and lets each be stored as its change from the last.
    samples = _in_a_row(list(_pictures(games, [*times[:: math.ceil(len(times) / 3)], times[-1]], size)))
    palette = samples.quantize(COLOURS, Image.Quantize.FASTOCTREE)
    frames = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in _pictures(games, times, size))
    timing = [FRAME_MS] * (len(times) - 1) + [PAUSE_MS]
    next(frames).save(path, "GIF", save_all=True, append_images=frames, duration=timing, loop=0, comment=stamp)


def _frame_times(games: Sequence[AnyFootage]) -> list[float]:
    """A frame to a tick or, in metres, as fast as it happened; but faster where that would be too many."""
    end = max(game.trace.ticks * game.period for game in games)
    step = FRAME_MS / 1000 if games[0].in_metres else 1
    steps = math.ceil(round(end / step, 6))
    return [i * step for i in range(0, steps, max(math.ceil(steps / MOST_FRAMES), 1))] + [end]


def _pictures(games: Sequence[AnyFootage], times: Sequence[float], size: int) -> Iterator[Image.Image]:
    box = action_box(games)
    rows = map(_in_a_row, zip(*(_panels(game, times, size, box) for game in games), strict=True))
    return map(_with_key, rows) if games[0].in_metres else rows


def _panels(game: AnyFootage, times: Sequence[float], size: int, box: Crop) -> Iterator[Image.Image]:
    """One game at each of the times. If it is over by then, its last moment stands."""
    wanted = [min(int(time / game.period + 1e-6), game.trace.ticks) for time in times]
    ticks = sorted(set(wanted))
    for tick, scene in zip(ticks, scenes(game, ticks), strict=True):
        yield from [_captioned(_labelled(Picture(scene, size, box), scene), game, tick)] * wanted.count(tick)


def _labelled(picture: Picture, scene: Scene) -> Image.Image:
    """In metres, with a scale, and a label on each track that is taken for a hunter."""
    board = Image.fromarray(picture.pixels)
    if not scene.in_metres or scene.beliefs is None:
        return board
    metre = picture.scale / scene.grid.resolution
    metres = 10 ** math.ceil(math.log10(15 / metre))
    _label(board, f"{metres:g} m", board.width, board.height, style.WALL, bar=metres * metre)
    (robot, *_), beliefs = picture.points(scene.robots), scene.beliefs
    for (x, y), radius, hostility in zip(picture.points(beliefs.at), beliefs.radius, beliefs.hostility, strict=True):
        if hostility >= story.HOSTILE and 0 < x < board.width and 0 < y < board.height:
            away = math.copysign(picture.size_of(radius) + 15, y - robot[1])
            _label(board, f"hunter? {hostility:.0%}", x, y + away, style.OPPONENT)
    return board


def _label(board: Image.Image, text: str, x: float, y: float, colour: str, bar: float = 0.0) -> None:
    """Words on a tag, and then any bar of so many pixels, as near to a point as fits."""
    pen, words = ImageDraw.Draw(board), _font(13).getlength(text) + 10
    width, height = round(words + (bar and bar + 5)), 16
    left = round(min(max(x - width / 2, 0), board.width - width - 1))
    top = round(min(max(y - height / 2, 0), board.height - height - 1))
    pen.rounded_rectangle((left, top, left + width, top + height), 4, style.FLOOR, colour)
    pen.text((left + 5, top + 13), text, colour, _font(13), anchor="ls")
    if bar:
        pen.line((left + words, top + 8, left + words + bar, top + 8), colour, 2)


def _captioned(board: Image.Image, game: AnyFootage, tick: int) -> Image.Image:
    trace, font = game.trace, _font(16)
    panel = Image.new("RGB", (max(board.width, NARROWEST) + 2 * MARGIN, board.height + CAPTION + MARGIN), "white")
    panel.paste(board, (MARGIN, CAPTION))
    pen = ImageDraw.Draw(panel)
    pen.rectangle((MARGIN - 1, CAPTION - 1, MARGIN + board.width, CAPTION + board.height), outline=style.WALL)
    if tick < trace.ticks:
        status, colour = story.mode_of(trace.decisions[tick]), style.ROBOT
    else:
        status, colour = story.headline(game), style.GOAL if trace.outcome == "won" else style.OPPONENT
    pen.text((MARGIN, CAPTION - 9), " ".join(trace.navigator.split()), style.WALL, font, anchor="ls")
    pen.text((panel.width - MARGIN, CAPTION - 9), " ".join(status.split()), colour, font, anchor="rs")
    return panel


def _with_key(row: Image.Image) -> Image.Image:
    picture = Image.new("RGB", (row.width, row.height + KEY), "white")
    picture.paste(row)
    picture.paste(_key(row.width), (0, row.height))
    return picture


@functools.lru_cache(maxsize=4)
def _key(width: int) -> Image.Image:
    words, font = story.KEYS[True], _font(13)
    colours = {
        "robot": style.ROBOT,
        words["obstacle"]: style.OBSTACLE,
        words["opponent"]: style.OPPONENT,
        "goal": style.GOAL,
        "plan": style.PLAN,
        "scan": blend(style.FLOOR, style.PLAN, 0.3),
        words["belief"]: blend(style.FLOOR, style.MUTED, 0.4),
    }
    canvas = Canvas(np.full((KEY, width, 3), 255, np.uint8))
    lefts = np.cumsum([MARGIN] + [font.getlength(word) + 30 for word in colours])
    for left, colour in zip(lefts, colours.values(), strict=False):
        canvas.marks((left + 5, 7), 5, colour)
    strip = Image.fromarray(canvas.pixels)
    for left, word in zip(lefts, colours, strict=False):
        ImageDraw.Draw(strip).text((left + 14, 11), word, style.MUTED, font, anchor="ls")
    return strip


def _in_a_row(panels: Sequence[Image.Image]) -> Image.Image:
    width, height = panels[0].size
    row = Image.new("RGB", (width * len(panels), height))
    for i, panel in enumerate(panels):
        row.paste(panel, (i * width, 0))
    return row
