"""MovingAI benchmarks: `.map` files, and the `.scen` files that list problems on them."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from skittish.errors import NoRouteError, SkittishError, check_number, unknown_name
from skittish.formats.files import Line, PathLike, as_path, find_beside, naming, read_lines, write_text
from skittish.formats.letters import Legend, translate
from skittish.world.grid import Grid
from skittish.world.moves import Cell
from skittish.world.occupancy import FREE, OCCUPIED, check_size
from skittish.world.routes import shortest_route

TERRAIN: Legend = dict.fromkeys(".GS", FREE) | dict.fromkeys("@OTW", OCCUPIED)
HEADER = re.compile(r"(?i)type\s+(octile|tile)|(height|width)\s+\d+$")
TOLERANCE = 0.006  # some files list lengths with two decimals

_PROBLEM = re.compile(r"\d+\s+(.+?)((?:\s+-?\d{1,9}){6}|(?:\s+-?\d{1,9}){4})\s+(\S+)")


class Problem(NamedTuple):
    """One line of a `.scen` file."""

    line: int
    grid: Grid
    start: Cell
    goal: Cell
    length: float  # as listed

    def solve(self) -> float | None:
        """The length of the shortest route, or None if there is none."""
        try:
            return shortest_route(self.grid, self.start, self.goal).length
        except NoRouteError:
            return None

    def agrees_with(self, length: float | None) -> bool:
        """Whether a length, or None for no route, is the listed one. Files list 0 where there is no route."""
        if length is None:
            return self.length == 0
        return abs(length - self.length) <= max(TOLERANCE, 5e-6 * length)  # others list six significant digits


def parse_movingai(lines: Iterator[Line]) -> Grid:
    width, height = _read_header(lines)
    rows = list(islice(lines, height + 1))
    if len(rows) > height:
        raise SkittishError(f"line {rows[-1][0]}: the header gives height {height}, but the rows go on")
    if len(rows) < height:
        raise SkittishError(f"the header gives height {height}, but only {len(rows)} rows follow")
    return Grid.from_occupancy(translate(rows, TERRAIN, width))


def write_movingai(grid: Grid, path: Path, overwrite: bool) -> None:
    """The format has no unknown cells, so all but free ones become walls."""
    letters = np.full((grid.height, grid.width + 1), ord("\n"), np.uint8)
    letters[:, :-1] = np.where(grid.free, np.uint8(ord(".")), np.uint8(ord("@")))
    header = f"type octile\nheight {grid.height}\nwidth {grid.width}\nmap\n"
    write_text(path, header + letters.tobytes().decode(), overwrite)


def load_problems(path: PathLike) -> list[Problem]:
    """The problems of a `.scen` file, each checked against its map."""
    file = as_path(path)

    @cache
    def map_named(name: str) -> Grid:
        with naming(found := find_beside(file, name)):
            return parse_movingai(read_lines(found))

    problems: list[Problem] = []
    with naming(file):
        for number, line in read_lines(file):
            if not problems and sum(map(str.isdigit, line.split())) < 3:  # the version, or a title
                if (version := re.fullmatch(r"(?i)version\s+(\S+)", line)) and version[1] not in ("0", "1", "1.0"):
                    raise SkittishError(f"line {number}: only version 1 can be read, not version {version[1]:.20}")
                continue
            with naming(f"line {number}"):
                name, size, (start, goal), length = _split_problem(line)
                grid = map_named(name)
                if size not in ([], [grid.width, grid.height]):
                    raise SkittishError(
                        f"it is for a {size[0]}x{size[1]} map, but {name} is {grid.width}x{grid.height}"
                    )
                problems.append(
                    Problem(number, grid, grid.check_free(start, "start"), grid.check_free(goal, "goal"), length)
                )
        if not problems:
            raise SkittishError("it lists no problems")
    return problems


def _split_problem(line: str) -> tuple[str, list[int], tuple[Cell, Cell], float]:
    if len(line) > 4096 or not (fields := _PROBLEM.fullmatch(line)):
        raise SkittishError("expected bucket, map, width, height, start x, start y, goal x, goal y and length")
    *size, start_x, start_y, goal_x, goal_y = map(int, fields[2].split())
    try:
        length = check_number("the length", float(fields[3].replace(",", ".")))
    except ValueError:
        raise SkittishError(f"the length must be a number, not {fields[3]!r:.40}") from None
    return fields[1], size, ((start_x, start_y), (goal_x, goal_y)), length


def _read_header(lines: Iterator[Line]) -> tuple[int, int]:
    size: dict[str, int] = {}
    begun = False
    for number, line in lines:
        if not (begun := begun or HEADER.match(line) is not None):
            continue  # a title
        key, *values = line.lower().split()
        value = " ".join(values)
        with naming(f"line {number}"):
            if key == "map":
                break
            if key not in ("type", "height", "width"):
                raise unknown_name("header line", key[:20], ("type", "height", "width", "map"))
            if key == "type" and value != "octile":
                raise SkittishError(f"only maps of type octile can be read, not {value:.40}")
            if key != "type":
                if not re.fullmatch(r"\d{1,18}", value):
                    raise SkittishError(f"{key} must be a whole number, not {value!r:.40}")
                size[key] = int(value)
    for key in ("height", "width"):
        if key not in size:
            raise SkittishError(f"the header gives no {key}")
    check_size(size["width"], size["height"])
    return size["width"], size["height"]
