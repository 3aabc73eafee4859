"""Images as occupancy, by the rules of Nav2's map server."""

import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, UnidentifiedImageError

from skittish.errors import SkittishError
from skittish.formats.files import check_input, warn
from skittish.world.occupancy import FREE, MAX_CELLS, OCCUPIED, UNKNOWN, Occupancy, check_size

Mode = Literal["trinary", "scale", "raw"]
Pixels = NDArray[np.uint8]  # [y, x]

# Pillow knows more formats, but some of those start other programs.
FORMATS = {
    **dict.fromkeys((".pgm", ".pbm", ".ppm", ".pnm"), "PPM"),
    **dict.fromkeys((".jpg", ".jpeg"), "JPEG"),
    **dict.fromkeys((".tif", ".tiff"), "TIFF"),
    **{f".{name.lower()}": name for name in ("PNG", "BMP", "GIF", "WEBP")},
}
OCCUPIED_GREY, UNKNOWN_GREY, FREE_GREY = 0, 205, 254  # what map savers write

_STRIP_PIXELS = 2**17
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
        _keep_unmapped(table, grey if alpha is None else grey[alpha > 0], path)
    occupancy = _look_up(table, grey)
    if alpha is None or shading.mode == "raw":
        return occupancy
    return occupancy | -(alpha < 255).view(np.int8)  # UNKNOWN has every bit set


def to_pgm(occupancy: Occupancy, mode: Mode) -> bytes:
    """The `trinary` or `raw` image that `read_image` turns back into `occupancy`."""
    image = Image.fromarray(occupancy.view(np.uint8))
    if mode != "raw":
        image = image.point(lambda value: {FREE: FREE_GREY, OCCUPIED: OCCUPIED_GREY}.get(value, UNKNOWN_GREY))
    image.save(pgm := io.BytesIO(), "PPM")  # given a real file, Pillow does not notice a write that is cut short
    return pgm.getvalue()


def _keep_unmapped(table: Occupancy, grey: Pixels, path: Path) -> None:
    """Departure from Nav2: grey 205 is unknown even if `free_thresh` makes it free, as some savers' own does.

    So are the darker greys that would be free, unless they outnumber it: a soft brush leaves them round a new wall.
    """
    darkest = int(np.argmax(table == FREE))
    unmapped = sum(np.count_nonzero(strip == UNKNOWN_GREY) for strip in _strips(grey))
    darker = sum(np.count_nonzero((strip >= darkest) & (strip < UNKNOWN_GREY)) for strip in _strips(grey))
    table[UNKNOWN_GREY] = UNKNOWN
    if unmapped >= max(darker, 1):
        table[darkest:UNKNOWN_GREY] = UNKNOWN
        if not any(strip.max() >= FREE_GREY for strip in _strips(grey)):
            warn(path, "grey 205 is read as unmapped space, whatever free_thresh says; if it is floor, paint it white")


def _look_up(table: Occupancy, grey: Pixels) -> Occupancy:
    """In place. A few comparisons are several times as quick as indexing."""
    steps = [(int(i), table[i] - table[i + 1]) for i in np.flatnonzero(np.diff(table))]
    for strip in _strips(grey):
        occupancy = strip.view(np.int8)
        if len(steps) > _MOST_STEPS:
            occupancy[:] = table.take(strip)
            continue
        darker = [(strip <= last).view(np.int8) for last, _ in steps]
        occupancy[:] = table[-1]
        for pixels, (_, change) in zip(darker, steps, strict=True):
            pixels *= change
            occupancy += pixels
    return grey.view(np.int8)


def _strips(grey: Pixels) -> Iterator[Pixels]:
    """Views that stay in the processor's cache from one operation to the next."""
    flat = grey.reshape(-1)
    return (flat[first : first + _STRIP_PIXELS] for first in range(0, len(flat), _STRIP_PIXELS))


def _decode(path: Path) -> tuple[Pixels, Pixels | None]:
    """An image's 8-bit grey, and its alpha if it has any."""
    check_input(path)
    likeliest_first = dict.fromkeys([FORMATS.get(path.suffix.lower(), "PNG"), *FORMATS.values()])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # check_size sets the limit
        try:
            with Image.open(path, formats=list(likeliest_first)) as image:
                check_size(*image.size)
                if (pixels := _read_plain(image, path)) is not None:
                    return pixels, None
                image.load()
                grey, alpha = _split(image)
                return np.array(grey), None if alpha is None else np.asarray(alpha)
        except PermissionError:
            raise
        except Image.DecompressionBombError:
            raise SkittishError(f"the image is over the limit of {MAX_CELLS:,} cells") from None
        except UnidentifiedImageError:
            raise SkittishError("this is not a PGM, PNG, BMP, JPEG, GIF, TIFF or WebP image") from None
        except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
            raise SkittishError(f"the image is damaged or cut short ({error})") from error


def _read_plain(image: ImageFile.ImageFile, path: Path) -> Pixels | None:
    """The pixels of a PGM that holds them byte for byte. Pillow would copy them three times on their way to NumPy."""
    decoder, _, offset, layout = image.tile[0] if image.format == "PPM" else (None, None, 0, None)
    if decoder != "raw" or layout not in ("L", ("L", 0, 1)):
        return None
    pixels = np.fromfile(path, np.uint8, image.width * image.height, offset=offset)
    if len(pixels) < image.width * image.height:
        raise EOFError(f"it has {len(pixels):,} of {image.width * image.height:,} pixels")
    return pixels.reshape(image.height, image.width)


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
