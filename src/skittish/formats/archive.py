"""Stored results: named arrays and a JSON header in one `.npz` file, with a kind and a version and without pickle."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish.errors import SkittishError
from skittish.formats.files import MAX_FILE_BYTES, PathLike, as_path, check_input, naming, writing
from skittish.world.grid import Grid

Arrays = dict[str, NDArray[Any]]

ARRAY_DAMAGE = (ValueError, TypeError, OverflowError, SyntaxError, TokenError)  # what numpy raises on a bad `.npy`

_HEADER = "header.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, *ARRAY_DAMAGE)


def save_archive(
    path: PathLike, kind: str, version: int, header: Mapping[str, Any], arrays: Arrays, overwrite: bool = False
) -> None:
    """Write a `kind` of result, such as "trace", whole or not at all. The same data gives the same bytes."""
    with writing(path, overwrite) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(_HEADER, "w") as member:
            member.write(json.dumps({"format": f"skittish {kind}", "version": version, **header}).encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
        _check_size(archive)  # never write what could not be read


@contextmanager
def open_archive(path: PathLike, kind: str, version: int) -> Iterator[tuple[dict[str, Any], Arrays]]:
    """Yield the header and arrays of a `kind` of result, of at most `version`.

    Build the result inside the block: a missing entry, or one of the wrong type or shape, is then reported as damage.
    """
    with naming(path := as_path(path)):
        check_input(path)
        try:
            with zipfile.ZipFile(path) as archive:
                _check_size(archive)
                header = json.loads(archive.read(_HEADER))
                if header["format"] != f"skittish {kind}":
                    raise SkittishError(f"this is a {header['format']}, not a {kind}")
                if header["version"] > version:
                    newer = f"this {kind} is in format version {header['version']}"
                    raise SkittishError(f"{newer}, and this skittish reads up to version {version}; upgrade skittish")
                arrays = {
                    name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
                    for name in archive.namelist()
                    if name != _HEADER
                }
            yield header, arrays
        except _DAMAGE as error:
            cause = str(error).partition("\n")[0]
            raise SkittishError(f"this is not a skittish {kind}, or it is damaged ({cause:.100})") from error


def pack_grid(grid: Grid) -> Arrays:
    """A grid as arrays to store."""
    return {"occupancy": grid.occupancy, "frame": np.array([grid.resolution, *grid.origin, grid.neighbours])}


def unpack_grid(arrays: Arrays, expected: Grid | None = None) -> Grid:
    """The stored grid. Raises, saying how they differ, if it is not the `expected` one."""
    if not isinstance(expected, Grid | None):
        raise SkittishError(f"the map to check it against must be a Grid, not {type(expected).__name__}")
    resolution, x, y, yaw, neighbours = arrays["frame"].tolist()
    grid = Grid.from_occupancy(arrays["occupancy"], resolution=resolution, origin=(x, y, yaw), neighbours=neighbours)
    if expected is not None and grid != expected:
        raise SkittishError(f"it was made on a different map: {_difference(grid, expected)}")
    return grid


def _difference(stored: Grid, given: Grid) -> str:
    for what in ("width", "height", "resolution", "origin", "neighbours"):
        if getattr(stored, what) != getattr(given, what):
            return f"that has {what} {getattr(stored, what)}, and this has {getattr(given, what)}"
    cells = np.flatnonzero(stored.occupancy != given.occupancy)
    return f"they differ in {len(cells):,} of their cells, first at {stored.cell_at(cells[0])}"


def _check_size(archive: zipfile.ZipFile) -> None:
    if (size := sum(member.file_size for member in archive.infolist())) > MAX_FILE_BYTES:
        raise SkittishError(f"it expands to {size:,} bytes, over the limit of {MAX_FILE_BYTES:,}")
