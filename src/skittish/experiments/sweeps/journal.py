"""The finished runs of a sweep, in SQLite, which keeps each batch whole or not at all whatever stops the process."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from skittish.errors import SkittishError
from skittish.experiments.sweeps.plan import OVERDUE, RESUME, Record, overdue

_PAGE = 4096  # rows looked up at a time
_FIELDS = ", ".join(Record._fields)
_UNWRITABLE = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY}


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def __len__(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM runs").fetchone()[0])

    def __iter__(self) -> Iterator[Record]:
        return map(Record._make, self._database.execute(f"SELECT {_FIELDS} FROM runs ORDER BY row"))

    def add(self, records: Iterable[Record]) -> None:
        rows = ((*record, _checksum(*record)) for record in records)
        with self._database:
            self._database.executemany(f"INSERT INTO runs VALUES ({'?,' * len(Record._fields)}?)", rows)

    def missing(self, total: int) -> Iterator[int]:
        """The rows below `total` that have not been run."""
        for first in range(0, total, _PAGE):
            rows = range(first, min(first + _PAGE, total))
            found = self._database.execute("SELECT row FROM runs WHERE row BETWEEN ? AND ?", (first, rows[-1]))
            done = {row for (row,) in found}
            yield from (row for row in rows if row not in done)

    def forget_overdue(self, timeout: float) -> None:
        """Drop the runs that were stopped at another time limit, so that they are played again."""
        with self._database:
            stopped = f"{OVERDUE}%", overdue(timeout)
            self._database.execute("DELETE FROM runs WHERE error LIKE ? AND error != ?", stopped)


@contextmanager
def open_journal(path: Path, total: int, migrate: bool = False) -> Iterator[Journal]:
    """Make or check the journal of `total` runs. No other process can open it until the block ends."""
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_size = -512; BEGIN EXCLUSIVE;")
            with database:
                columns = ", ".join(Record._fields[1:])
                database.execute(f"CREATE TABLE IF NOT EXISTS runs (row INTEGER PRIMARY KEY, {columns}, checksum)")
                if migrate:
                    _migrate(database)
                _check(database, total)
            yield Journal(database)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise SkittishError(f"{path.parent}: another process is running this sweep") from None
        if code in _UNWRITABLE:
            raise SkittishError(f"{path}: {error}; once there is room to write, {RESUME}") from error
        cause = ascii(str(error))[1:-1]
        raise SkittishError(f"{path} is damaged ({cause:.80}); delete it to start the sweep over") from error


def _check(database: sqlite3.Connection, total: int) -> None:
    """SQLite checks its own structure, but not the values in it."""
    if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError("its pages do not fit together")
    for *record, checksum in database.execute(f"SELECT {_FIELDS}, checksum FROM runs"):
        if checksum != _checksum(*record) or record[0] not in range(total):
            raise sqlite3.DatabaseError(f"row {record[0]} is not as it was written")


def _migrate(database: sqlite3.Connection) -> None:
    """Format 1 had no figures in metres, and no checksums."""
    present = [name for _, name, *_ in database.execute("PRAGMA table_info(runs)")]
    if "checksum" in present:
        return
    for name in (*Record._fields, "checksum")[len(present) :]:
        database.execute(f"ALTER TABLE runs ADD COLUMN {name}")
    database.create_function("checksum", -1, _checksum)
    numbers = ("ticks", "mean_ms", "p99_ms", "updates", "first_arrival")
    sound = " AND ".join(f"typeof({name}) IN ('integer', 'real', 'null')" for name in numbers)
    sound += " AND typeof(latencies) = 'blob' AND outcome IN ('won', 'caught', 'late', 'no-route', 'error')"
    database.execute(f"UPDATE runs SET checksum = checksum({_FIELDS}) WHERE {sound}")


def _checksum(*record: object) -> int:
    return zlib.crc32(ascii(record).encode())
