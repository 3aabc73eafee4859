"""Images as occupancy, by the rules of Nav2's map server."""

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
    """Departure from Nav2: in an image as a map saver writes it, grey 205 is unknown whatever the thresholds say."""
    grey, alpha = _decode(path)
    table = shading.table()
    if shading.mode == "trinary" and not shading.negate and table[UNKNOWN_GREY] != UNKNOWN:
        greys = set(np.flatnonzero(grey.histogram(alpha)).tolist())
        if FREE_GREY in greys and greys <= {OCCUPIED_GREY, UNKNOWN_GREY, FREE_GREY}:
            table[UNKNOWN_GREY] = UNKNOWN
        elif UNKNOWN_GREY in greys and table[UNKNOWN_GREY] == FREE:
            warn(path, f"free_thresh {shading.free_thresh} makes grey 205 free; if it marks unmapped space, use 0.196")
    occupancy = np.asarray(grey.point(table.view(np.uint8).tolist())).view(np.int8)
    if alpha is None or shading.mode == "raw":
        return occupancy
    return occupancy | -(np.asarray(alpha) < 255).view(np.int8)  # UNKNOWN has every bit set


def to_image(occupancy: Occupancy, mode: Mode) -> Image.Image:
    """The `trinary` or `raw` image that `read_image` turns back into `occupancy`."""
    image = Image.fromarray(occupancy.view(np.uint8))
    if mode == "raw":
        return image
    return image.point(lambda value: {FREE: FREE_GREY, OCCUPIED: OCCUPIED_GREY}.get(value, UNKNOWN_GREY))


def _decode(path: Path) -> tuple[Image.Image, Image.Image | None]:
    """An image's 8-bit grey, and its alpha if it has any."""
    check_input(path)
    likeliest_first = dict.fromkeys([FORMATS.get(path.suffix.lower(), "PNG"), *FORMATS.values()])
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # check_size sets the limit
        try:
            image = Image.open(file, formats=list(likeliest_first))
            check_size(*image.size)
            image.load()
            return _split(image)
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
