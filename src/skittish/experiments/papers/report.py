"""A folder of figures and tables, with a page that says what they show."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skittish.errors import SkittishError, require_extra
from skittish.experiments.papers.estimates import Estimate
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
        self._tables[path := self._path(f"{name}.csv")] = list(map(_flattened, rows))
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
            write_csv(path, list(rows[0]), (map(row.get, rows[0]) for row in rows), self._overwrite)
        write_text(self._page, "\n\n".join(self._blocks) + "\n", self._overwrite)
        return files

    def _path(self, name: str) -> Path:
        return self._folder / f"{self._name}-{name}"


def verdict(holds: object) -> str:
    """`holds` is None if the evidence does not decide."""
    return "**Undecided.**" if holds is None else "**Reproduces.**" if holds else "**Does not reproduce.**"


def _flattened(row: Row) -> Row:
    """With a column for each end of an interval."""
    flat: Row = {}
    for key, value in row.items():
        is_interval = isinstance(value, Estimate)
        flat |= dict(zip((key, f"{key}_low", f"{key}_high"), value, strict=True)) if is_interval else {key: value}
    return flat


def _show(key: str, value: Any) -> str:
    if not isinstance(value, float | Estimate):
        return "" if value is None else str(value)
    size, digits = (max(map(abs, value)), ".3g") if isinstance(value, Estimate) else (abs(value), ".4g")
    return format(value, ".0%" if key.startswith("share") else ",.0f" if size >= 999 else digits)
