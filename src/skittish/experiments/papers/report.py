"""A folder of figures and tables, with a page that says what they show."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skittish.errors import SkittishError, require_extra
from skittish.formats.files import PathLike, as_path, check_output, write_csv, write_text
from skittish.views.style import save_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Row = dict[str, Any]


class Report:
    """Gathers everything first, so that a run that fails or is refused writes nothing. File names begin with `name`."""

    def __init__(self, folder: PathLike, name: str, overwrite: bool) -> None:
        require_extra("matplotlib", "plot")
        self._folder, self._name, self._overwrite = as_path(folder), name, overwrite
        if self._folder.exists() and not self._folder.is_dir():
            raise SkittishError(f"{self._folder}: this is a file; give the name of a folder")
        self._page = check_output(self._path("report.md"), overwrite)
        self._blocks: list[str] = []
        self._figures: dict[Path, Figure] = {}
        self._tables: dict[Path, Sequence[Row]] = {}

    def say(self, *paragraphs: str) -> None:
        self._blocks += paragraphs

    def figure(self, name: str, figure: "Figure", title: str) -> None:
        figure.suptitle(title)
        self._figures[path := self._path(f"{name}.png")] = figure
        self.say(f"![{title}]({path.name})")

    def data(self, name: str, rows: Sequence[Row]) -> None:
        """Rows for a CSV file."""
        self._tables[path := self._path(f"{name}.csv")] = rows
        self.say(f"Data: [{path.name}]({path.name})")

    def table(self, name: str, rows: Sequence[Row]) -> None:
        """Rows for a CSV file that are few enough to show as well."""
        lines = [[key.replace("_", " ") for key in rows[0]], ["---"] * len(rows[0])]
        lines += [[_show(key, value) for key, value in row.items()] for row in rows]
        self.say("\n".join(f"| {' | '.join(line)} |" for line in lines))
        self.data(name, rows)

    def write(self) -> list[Path]:
        """Returns the files, the page first."""
        files = [check_output(path, self._overwrite) for path in (self._page, *self._figures, *self._tables)]
        for path, figure in self._figures.items():
            save_figure(figure, path, self._overwrite)
        for path, rows in self._tables.items():
            write_csv(path, list(rows[0]), (row.values() for row in rows), self._overwrite)
        write_text(self._page, "\n\n".join(self._blocks) + "\n", self._overwrite)
        return files

    def _path(self, name: str) -> Path:
        return self._folder / f"{self._name}-{name}"


def verdict(holds: object) -> str:
    return "**Reproduces.**" if holds else "**Does not reproduce.**"


def _show(key: str, value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0%}" if key.startswith("share") else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return "" if value is None else str(value)
