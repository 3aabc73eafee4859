"""Images as occupancy, by the rules of Nav2's map server."""

import io
import warnings
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image, UnidentifiedImageError

from skittish.errors import SkittishError
from skittish.formats.files import check_input, warn
from skittish.world.occupancy import FREE, MAX_CELLS, OCCUPIED, UNKNOWN, Occupancy, check_size

Mode = Literal["trinary", "scale", "raw"]

# Pillow knows more formats, but some of those start other programs.
FORMATS = {
    **dict.fromkeys((".pgm", ".pbm", ".ppm", ".pnm"), "PPM"),
    **dict.fromkeys((".jpg", ".jpeg"), "JPEG"),
    **dict.fromkeys((".tif", ".tiff"), "TIFF"),
    **{f".{name.lower()}": name for name in ("PNG", "BMP", "GIF", "WEBP")},
}
OCCUPIED_GREY, UNKNOWN_GREY, FREE_GREY = 0, 205, 254  # what map savers write

_STRIP_PIXELS = 2**18
_MOST_STEPS = 4  # a trinary table has two to four


class Shading(NamedTuple):
    """How grey becomes occupancy. The fields are those of a ROS map's YAML file."""

    mode: Mode = "trinary"
    negate: bool = False
    occupied_thresh: float = 0.65
    free_thresh: float = 0.196

    def table(self) -> Occupancy:
        """The occupancy of each of the 256 greys. The arithmetic is float32, as in Nav2."""
        grey = np.arange(256, dtype=np.float32)
        if self.mode == "raw":
            return np.where(grey <= OCCUPIED, grey, UNKNOWN).astype(np.int8)
        darkness = grey / 255 if self.negate else 1 - grey / 255
        high, low = np.float32(self.occupied_thresh), np.float32(self.free_thresh)
        between = np.rint((darkness - low) / (high - low) * 100) if self.mode == "scale" and high > low else UNKNOWN
        return np.select([darkness >= high, darkness <= low], [OCCUPIED, FREE], between).astype(np.int8)


def read_image(path: Path, shading: Shading) -> Occupancy:
    grey, alpha = _decode(path)
    table = shading.table()
    if shading.mode == "trinary" and not shading.negate and table[UNKNOWN_GREY] == FREE:
        _keep_unmapped(table, grey.histogram(alpha), path)
    occupancy = _look_up(table, grey)
    if alpha is None or shading.mode == "raw":
        return occupancy
    return occupancy | -(np.asarray(alpha) < 255).view(np.int8)  # UNKNOWN has every bit set


def to_pgm(occupancy: Occupancy, mode: Mode) -> bytes:
    """The `trinary` or `raw` image that `read_image` turns back into `occupancy`."""
    image = Image.fromarray(occupancy.view(np.uint8))
    if mode != "raw":
        image = image.point(lambda value: {FREE: FREE_GREY, OCCUPIED: OCCUPIED_GREY}.get(value, UNKNOWN_GREY))
    image.save(pgm := io.BytesIO(), "PPM")  # given a real file, Pillow does not notice a write that is cut short
    return pgm.getvalue()


def _keep_unmapped(table: Occupancy, pixels: list[int], path: Path) -> None:
    """Departure from Nav2: grey 205 is unknown even if `free_thresh` makes it free, as some savers' own does.

    Where it outnumbers the darker greys that would be free, so are they: a soft brush leaves them round a new wall.
    """
    darker = np.flatnonzero(table[:UNKNOWN_GREY] == FREE)
    table[UNKNOWN_GREY] = UNKNOWN
    if pixels[UNKNOWN_GREY] > sum(pixels[grey] for grey in darker):
        table[darker] = UNKNOWN
        if not any(pixels[FREE_GREY:]):
            warn(path, "grey 205 is read as unmapped space, whatever free_thresh says; if it is floor, paint it white")


def _look_up(table: Occupancy, grey: Image.Image) -> Occupancy:
    """Strips stay in the processor's cache, and a few comparisons beat a look-up: each about halves the time."""
    steps = [(int(i), table[i + 1] - table[i]) for i in np.flatnonzero(np.diff(table))]
    if len(steps) > _MOST_STEPS:
        return np.asarray(grey.point(table.view(np.uint8).tolist())).view(np.int8)
    occupancy, rows = np.full((grey.height, grey.width), table[0]), _STRIP_PIXELS // grey.width
    for y in range(0, grey.height, rows):
        strip = np.asarray(grey.crop((0, y, grey.width, min(y + rows, grey.height))))
        for last, change in steps:
            occupancy[y : y + rows] += (strip > last).view(np.int8) * change
    return occupancy


def _decode(path: Path) -> tuple[Image.Image, Image.Image | None]:
    """An image's 8-bit grey, and its alpha if it has any."""
    check_input(path)
    likeliest_first = dict.fromkeys([FORMATS.get(path.suffix.lower(), "PNG"), *FORMATS.values()])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # check_size sets the limit
        try:
            with Image.open(path, formats=list(likeliest_first)) as image:
                check_size(*image.size)
                image.load()
                return _split(image)
        except PermissionError:
            raise
        except Image.DecompressionBombError:
            raise SkittishError(f"the image is over the limit of {MAX_CELLS:,} cells") from None
        except UnidentifiedImageError:
            raise SkittishError("this is not a PGM, PNG, BMP, JPEG, GIF, TIFF or WebP image") from None
        except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
            raise SkittishError(f"the image is damaged or cut short ({error})") from error


def _split(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    if image.mode == "F" or (image.mode == "I" and image.format == "TIFF"):
        raise SkittishError("the image holds 32-bit numbers; save it with 8 or 16 bits a sample")
    if image.mode.startswith("I"):  # Pillow's own conversion would clip 16-bit samples rather than scale them
        samples, clear = np.asarray(image), image.info.get("transparency")
        alpha = None if clear is None else Image.fromarray(samples != clear).convert("L")
        return Image.fromarray((samples >> 8).astype(np.uint8)), alpha
    if image.has_transparency_data:
        image = image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
        return image.convert("L"), image.getchannel("A")
    return image if image.mode == "L" else image.convert("L"), None
