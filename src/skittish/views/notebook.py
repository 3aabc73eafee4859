"""How results show themselves in Jupyter. Their `_repr_*_` methods are the only imports that go up a layer."""

import html
import io

from PIL import Image

from skittish.errors import MissingExtraError
from skittish.learning.result import Learned
from skittish.views.figures import plot_learning
from skittish.views.footage import AnyTrace, footage_of
from skittish.views.page import to_html
from skittish.views.raster import to_rgb
from skittish.views.scene import Scene
from skittish.world.grid import Grid


def grid_png(grid: Grid) -> bytes:
    png = io.BytesIO()
    Image.fromarray(to_rgb(Scene(grid))).save(png, "PNG")
    return png.getvalue()


def trace_html(trace: AnyTrace) -> str:
    """The replay page, in a frame that keeps its styles and keys apart from the notebook's."""
    frame = 'title="Replay" sandbox="allow-scripts" allow="fullscreen" style="width: 100%; height: 640px; border: 0"'
    return f'<iframe {frame} srcdoc="{html.escape(to_html([footage_of(trace)]))}"></iframe>'


def learning_png(result: Learned) -> bytes | None:
    """None without matplotlib, and then the notebook shows the result's text."""
    png = io.BytesIO()
    try:
        plot_learning(result).savefig(png, format="png", dpi=90)
    except MissingExtraError:
        return None
    return png.getvalue()
