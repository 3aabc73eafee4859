"""A scene as text. Every kind of thing has its own character, so colour only helps."""

import math
import re

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.text import Text

from skittish.views.scene import Scene, known_box

# What each thing is called in the key, its character in Unicode and in ASCII, and its colour. Later ones cover earlier.
MARKS = {
    "unmapped": ("\N{BOX DRAWINGS LIGHT DIAGONAL UPPER RIGHT TO LOWER LEFT}", "/", "bright_black"),
    "unseen": ("╌", "~", "bright_black"),
    "track": ("·", ".", "red"),
    "route": ("∘", "+", "cyan"),
    "path": ("•", "*", "bright_blue"),
    "start": ("S", "S", "bold bright_blue"),
    "goal": ("G", "G", "bold green"),
    "obstacle": ("O", "O", "bold yellow"),
    "opponent": ("X", "X", "bold bright_red"),
    "robot": ("@", "@", "bold bright_blue"),
}
SHADES = (" ░▒▓█", " :=%#")  # by the share of a character's cells that are walls


def to_text(scene: Scene, columns: int = 160, lines: int = 80, *, ascii_only: bool = False) -> str:
    """The scene in a frame of at most so many columns and lines.

    A cell is two characters wide. Where that is too much, each character stands for a block of cells: it is shaded if
    any of them is a wall, and marked if anything is on any of them.
    """
    scene = scene.cropped(known_box(scene.grid))
    width, height = scene.grid.width, scene.grid.height
    step = max(math.ceil(2 * width / max(columns - 2, 1)), math.ceil(height / max(lines - 2, 1)))
    tops, lefts = np.arange(0, height, step), np.arange(0, 2 * width, step) // 2  # each character's first cell

    def share(mask: NDArray[np.bool_]) -> NDArray[np.float64]:
        rows = np.add.reduceat(mask, tops, axis=0, dtype=np.int32)
        heights, widths = np.diff(tops, append=height), np.diff(lefts, append=width).clip(1)
        return np.asarray(np.add.reduceat(rows, lefts, axis=1) / np.outer(heights, widths))

    walls = share(scene.grid.occupancy > 0)
    text = np.array(list(SHADES[ascii_only]))[np.ceil(walls * 3).astype(int) + (walls == 1)]
    text[(walls == 0) & (share(scene.grid.unknown) > 0.5)] = MARKS["unmapped"][ascii_only]
    if scene.seen is not None:
        text[(text == " ") & (share(scene.seen) == 0)] = MARKS["unseen"][ascii_only]
    for name, cells in _marks(scene).items():
        x, y = cells.T
        text[tops.searchsorted(y, "right") - 1, lefts.searchsorted(x, "right") - 1] = MARKS[name][ascii_only]
    side, rule, corners = ("|", "-", "++++") if ascii_only else ("│", "─", "┌┐└┘")
    body = [side + "".join(row) + side for row in text.tolist()]
    rule *= text.shape[1]
    return "\n".join([corners[0] + rule + corners[1], *body, corners[2] + rule + corners[3]])


def show(scene: Scene, spare_lines: int = 6) -> None:
    """Print the scene and its key, to suit the terminal's size, colours and encoding."""
    console = Console()
    ascii_only = console.options.ascii_only
    picture = to_text(scene, console.width, max(console.height - spare_lines, 24), ascii_only=ascii_only)
    drawn, key = Text(picture), []
    inside = "".join(line[1:-1] for line in picture.splitlines()[1:-1])
    for name, (*characters, colour) in reversed(MARKS.items()):
        if (character := characters[ascii_only]) in inside:
            drawn.highlight_regex(f"(?<=.){re.escape(character)}(?=.)", colour)
            key.append(Text.assemble((character, colour), f" {name}"))
    console.print(drawn, soft_wrap=True)
    console.print(Text("  ").join(key))


def say(words: str, style: str = "", gap: bool = False) -> None:
    """Print words as they stand, wrapped. Any character that the terminal lacks, or would obey, becomes `?`."""
    console = Console()
    printable = "".join(character if character.isprintable() else "?" for character in words)
    console.print(Text("\n" * gap + printable.encode(console.encoding, "replace").decode(console.encoding), style))


def _marks(scene: Scene) -> dict[str, NDArray[np.int64]]:
    trails = [scene.on_map(trail) for trail in scene.trails]
    groups = {
        "track": scene.tracks,
        "route": [scene.route],
        "path": trails,
        "start": [trail[:1] for trail in trails],
        "goal": [scene.goal],
        "obstacle": [scene.obstacles],
        "opponent": [scene.opponents],
        "robot": [scene.robots],
    }
    return {name: np.concatenate([scene.on_map(cells) for cells in group]) for name, group in groups.items() if group}
