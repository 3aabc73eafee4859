"""Opens and saves a map in any supported format."""

from itertools import islice
from pathlib import Path

from skittish.errors import SkittishError
from skittish.formats.files import PathLike, as_path, naming, read_lines
from skittish.formats.images import FORMATS, Shading, read_image
from skittish.formats.letters import MapFile, parse_drawing
from skittish.formats.movingai import HEADER, load_problems, parse_movingai, write_movingai
from skittish.formats.ros import read_ros_map, write_ros_map
from skittish.formats.tables import is_table_row, read_array, read_table
from skittish.world.grid import Grid

YAML_SUFFIXES = (".yaml", ".yml")


def load_map(path: PathLike) -> Grid:
    """Open a map, cell for cell: ROS (`.yaml`), MovingAI (`.map`), an image, a text grid, CSV or `.npy`."""
    return read_map(path).grid


def read_map(path: PathLike) -> MapFile:
    """Like `load_map`, with the start and goal that the file marks. A `.scen` file gives its first problem."""
    path = as_path(path)
    suffix = path.suffix.lower()
    if suffix == ".scen":
        problem = load_problems(path)[0]
        return MapFile(problem.grid, problem.start, problem.goal)
    with naming(path):
        if suffix in YAML_SUFFIXES:
            return MapFile(read_ros_map(path))
        if suffix in FORMATS:
            return MapFile(Grid.wrap(read_image(path, Shading())))
        if suffix == ".npy":
            return MapFile(read_array(path))
        return _read_text(path)


def save_map(grid: Grid, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a ROS map (`.yaml`, with a `.pgm` beside it) or a MovingAI one (`.map`).

    MovingAI's format has no scale, and all cells that are not free become walls.
    """
    path = as_path(path)
    if not isinstance(grid, Grid):
        raise SkittishError(f"save_map takes a Grid and then a path, not a {type(grid).__name__}")
    if path.suffix.lower() in YAML_SUFFIXES:
        write_ros_map(grid, path, overwrite)
    elif path.suffix.lower() == ".map":
        write_movingai(grid, path, overwrite)
    else:
        raise SkittishError(f"{path}: end the name in .yaml for a ROS map, or in .map for a MovingAI one")


def _read_text(path: Path) -> MapFile:
    """Text formats share their suffixes, so the first lines decide."""
    head = [line for _, line in islice(read_lines(path), 8)]
    if any(map(HEADER.match, head)):
        return MapFile(parse_movingai(read_lines(path)))
    if path.suffix.lower() in (".csv", ".tsv") or any(map(is_table_row, head[-1:])):
        return read_table(path)
    return parse_drawing(read_lines(path), path)
