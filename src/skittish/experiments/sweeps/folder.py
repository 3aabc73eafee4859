"""A sweep's folder: a manifest that says whose it is, and a journal of the runs that are done."""

import json
import platform
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from skittish.errors import SkittishError
from skittish.experiments.sweeps.identity import identity
from skittish.experiments.sweeps.plan import Plan, Record
from skittish.formats.files import naming, write_text

FORMAT, VERSION = "skittish sweep", 1
MANIFEST, JOURNAL, RUNS, SUMMARY = "manifest.json", "journal.sqlite", "runs.csv", "summary.csv"
OVERVIEW, BY_SCENARIO = "summary.png", "scenarios.png"

RESUME = "run the same command again to resume"
_PAGE = 4096  # rows looked up at a time


class Journal:
    """The finished runs. SQLite keeps each batch whole or not at all, whatever stops the process."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def __len__(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM runs").fetchone()[0])

    def __iter__(self) -> Iterator[Record]:
        return map(Record._make, self._database.execute("SELECT * FROM runs ORDER BY row"))

    def add(self, records: Iterable[Record]) -> None:
        with self._database:
            self._database.executemany(f"INSERT INTO runs VALUES ({','.join('?' * len(Record._fields))})", records)

    def missing(self, total: int) -> Iterator[int]:
        """The rows below `total` that have not been run."""
        for first in range(0, total, _PAGE):
            rows = range(first, min(first + _PAGE, total))
            found = self._database.execute("SELECT row FROM runs WHERE row BETWEEN ? AND ?", (first, rows[-1]))
            done = {row for (row,) in found}
            yield from (row for row in rows if row not in done)


@contextmanager
def open_journal(folder: Path, plan: Plan) -> Iterator[Journal]:
    """Claim a folder for a plan, or take it up again. No other process can until the block ends."""
    _claim(folder, plan)
    try:
        with closing(sqlite3.connect(folder / JOURNAL, timeout=0)) as database:
            database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_size = -512; BEGIN EXCLUSIVE;"
                f"CREATE TABLE IF NOT EXISTS runs (row INTEGER PRIMARY KEY, {', '.join(Record._fields[1:])}); COMMIT;"
            )
            yield Journal(database)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise SkittishError(f"{folder}: another process is running this sweep") from None
        raise SkittishError(f"{folder / JOURNAL}: {error}; once there is room to write, {RESUME}") from error
    except sqlite3.DatabaseError as error:
        raise SkittishError(f"{folder / JOURNAL} is damaged ({error}); delete it to start the sweep over") from error


def _claim(folder: Path, plan: Plan) -> None:
    with naming(folder):
        if folder.is_file():
            raise SkittishError("this is a file; give the name of a folder")
        taken = [name for name in (MANIFEST, JOURNAL, RUNS, SUMMARY, OVERVIEW, BY_SCENARIO) if (folder / name).exists()]
        if taken and MANIFEST not in taken:
            raise SkittishError(f"it already holds {taken[0]}, but no {MANIFEST} to say whose; choose another folder")
    if taken:
        check_owner(folder, plan)
    else:
        manifest = {"format": FORMAT, "version": VERSION, "versions": versions(), "runs": len(plan), **identity(plan)}
        write_text(folder / MANIFEST, json.dumps(manifest, indent=2) + "\n")


def check_owner(folder: Path, plan: Plan) -> None:
    """Refuse a folder that any other sweep made, or any other release, whose runs might differ."""
    with naming(folder / MANIFEST):
        try:
            manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8-sig"))
            ours, newer = manifest["format"] == FORMAT, manifest["version"] > VERSION
            release = None if newer else manifest["versions"]["skittish"]
        except (ValueError, LookupError, TypeError):
            ours = False
        if not ours:
            raise SkittishError("this is not the manifest of a skittish sweep; choose another folder")
        if newer:
            found = f"this sweep is in format version {manifest['version']}"
            raise SkittishError(f"{found}, and this skittish reads up to version {VERSION}; upgrade skittish")
    if release != versions()["skittish"]:
        raise SkittishError(f"{folder} was made by skittish {release}; use that release, or choose another folder")
    for key, planned in identity(plan).items():
        if (stored := manifest.get(key)) != planned:
            changed = [each["label"] for each in planned if each not in stored] if key != "seeds" and stored else []
            cause = f"{changed[0]!r} is new or has changed" if changed else f"the {key} differ"
            raise SkittishError(f"{folder} belongs to a different sweep: {cause}; choose another folder")


def versions() -> dict[str, str]:
    try:
        release = version("skittish")
    except PackageNotFoundError:  # run from a source tree
        release = "unknown"
    return {
        "skittish": release,
        "python": platform.python_version(),
        **{name: version(name) for name in ("numba", "numpy")},
    }
