"""Games as captioned pictures, side by side: the last moment as a PNG, or the whole as a GIF."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from skittish.simulation.trace import Trace
from skittish.views import style
from skittish.views.raster import to_rgb
from skittish.views.scene import known_box, scenes
from skittish.views.story import headline, voice

MOST_FRAMES = 300  # a longer game skips ticks
FRAME_MS, PAUSE_MS = 110, 2000
MARGIN, CAPTION = 10, 30  # pixels
NARROWEST = 300  # pixels that a caption needs


def write_png(traces: Sequence[Trace], path: Path, stamp: str) -> None:
    notes = PngInfo()
    notes.add_text("Software", stamp)
    next(_pictures(traces, [max(trace.ticks for trace in traces)], size=1024)).save(path, "PNG", pnginfo=notes)


def write_gif(traces: Sequence[Trace], path: Path, stamp: str) -> None:
    last, size = max(trace.ticks for trace in traces), 720 if len(traces) == 1 else 480
    ticks = [*range(0, last, max(math.ceil(last / MOST_FRAMES), 1)), last]
    # One palette for all frames keeps them from flickering, and lets each be stored as its change from the last.
    samples = _in_a_row(list(_pictures(traces, sorted({0, last // 2, last}), size)))
    palette = samples.quantize(128, Image.Quantize.FASTOCTREE)
    frames = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in _pictures(traces, ticks, size))
    timing = [FRAME_MS] * (len(ticks) - 1) + [PAUSE_MS]
    next(frames).save(path, "GIF", save_all=True, append_images=frames, duration=timing, loop=0, comment=stamp)


def _pictures(traces: Sequence[Trace], ticks: Sequence[int], size: int) -> Iterator[Image.Image]:
    return map(_in_a_row, zip(*(_panels(trace, ticks, size) for trace in traces), strict=True))


def _panels(trace: Trace, ticks: Sequence[int], size: int) -> Iterator[Image.Image]:
    """One game at each of the ticks. If it is over by then, its last moment stands."""
    box, font = known_box(trace.grid), ImageFont.load_default(16)
    moments = sorted({min(tick, trace.ticks) for tick in ticks})
    for tick, scene in zip(moments, scenes(trace, moments), strict=True):
        board = Image.fromarray(to_rgb(scene.cropped(box), size))
        panel = Image.new("RGB", (max(board.width, NARROWEST) + 2 * MARGIN, board.height + CAPTION + MARGIN), "white")
        panel.paste(board, (MARGIN, CAPTION))
        pen = ImageDraw.Draw(panel)
        pen.rectangle((MARGIN - 1, CAPTION - 1, MARGIN + board.width, CAPTION + board.height), outline=style.WALL)
        if tick < trace.ticks:
            status, colour = str(voice(trace.decisions[tick]).mode), style.ROBOT
        else:
            status, colour = headline(trace), style.GOAL if trace.outcome == "won" else style.OPPONENT
        pen.text((MARGIN, CAPTION - 9), " ".join(trace.navigator.split()), style.WALL, font, anchor="ls")
        pen.text((panel.width - MARGIN, CAPTION - 9), " ".join(status.split()), colour, font, anchor="rs")
        yield panel
    yield from [panel] * (len(ticks) - len(moments))


def _in_a_row(panels: Sequence[Image.Image]) -> Image.Image:
    width, height = panels[0].size
    row = Image.new("RGB", (width * len(panels), height))
    for i, panel in enumerate(panels):
        row.paste(panel, (i * width, 0))
    return row
