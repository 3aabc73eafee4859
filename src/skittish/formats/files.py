"""Reading and writing users' files: errors that name the file, and writes that are whole or not at all."""

import csv
import os
import re
import stat
import unicodedata
import uuid
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from skittish.errors import SkittishError, SkittishWarning

PathLike = str | os.PathLike[str]
Line = tuple[int, str]  # its number, from 1, and its text

MAX_FILE_BYTES = 2**31
MAX_LINE = 2**20  # characters: the widest map, as np.savetxt writes it

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put `place`, such as a path or "line 3", before the message of any input error or failure of the file system."""
    try:
        yield
    except SkittishError as error:
        error.args = (f"{place}: {error}",)
        raise
    except UnicodeDecodeError:
        raise SkittishError(f"{place}: this is not UTF-8 text; save it again as UTF-8") from None
    except MemoryError:
        raise SkittishError(f"{place}: there is not enough memory for it") from None
    except OSError as error:
        raise SkittishError(f"{place}: {error.strerror or error}") from error


def warn(path: Path, message: str) -> None:
    """Say that a file was read, but not as it was written."""
    warnings.warn(f"{path}: {message}", SkittishWarning, stacklevel=2)


def as_path(path: PathLike) -> Path:
    """A user's path, with `~` expanded."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise SkittishError(f"expected the path of a file, not {path!r:.60}")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises on a name such as "~lock.csv")


def beside(file: Path, written: str) -> Path:
    """Where a path that is written in `file` leads. Windows separators work everywhere."""
    return file.parent / as_path(written.strip().replace("\\", "/"))


def find_beside(file: Path, written: str) -> Path:
    """Like `beside`, but tools write paths from other folders and systems: failing that, look next to `file` itself."""
    path = beside(file, written)
    if path.exists():
        return path
    namesakes = [each for each in file.parent.iterdir() if _folded(each.name) == _folded(path.name)]
    matches = [each for each in namesakes if each.name == path.name] or namesakes
    return matches[0] if len(matches) == 1 else path


def _folded(name: str) -> str:
    """A file's name as Windows and macOS compare it."""
    return unicodedata.normalize("NFD", name).casefold()


def check_input(path: Path, limit: int = MAX_FILE_BYTES) -> None:
    """Refuse anything but an ordinary file of 1 to `limit` bytes. Call it inside `naming(path)`."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise SkittishError("this is a folder, not a file" if path.is_dir() else "this is not an ordinary file")
    if status.st_size == 0:
        raise SkittishError("the file is empty")
    if status.st_size > limit:
        raise SkittishError(f"{status.st_size:,} bytes is over the limit of {limit:,} for this kind of file")


def read_lines(path: Path) -> Iterator[Line]:
    """The lines of a text file that are not blank, stripped. Call it inside `naming(path)`."""
    return numbered(raw_lines(path))


def raw_lines(path: Path) -> Iterator[str]:
    """Every line of a text file, as it stands. Call it inside `naming(path)`."""
    check_input(path)
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise SkittishError(f"line {number} is over the limit of {MAX_LINE:,} characters")
            yield line


def numbered(lines: Iterable[str], first: int = 1) -> Iterator[Line]:
    """The lines that are not blank, stripped."""
    return ((number, text) for number, line in enumerate(lines, first) if (text := line.strip()))


def check_output(path: PathLike, overwrite: bool = False) -> Path:
    """Refuse a path that is taken. A command calls this before its work, so that none of that is lost."""
    path = as_path(path)
    with naming(path):
        if path.is_dir():
            raise SkittishError("this is a folder; give the name of a file")
        if path.exists() and not path.is_file():
            raise SkittishError("this is not an ordinary file")
        if path.exists() and not overwrite:
            raise SkittishError("it already exists; choose another name, or use --force (overwrite=True in Python)")
    return path


@contextmanager
def writing(path: PathLike, overwrite: bool = False) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which becomes `path` only if the block succeeds.

    Missing folders are made.
    """
    path = check_output(path, overwrite)
    with naming(path):
        target = path.resolve()  # a link keeps pointing at the file
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{uuid.uuid4().hex}{path.suffix}")
        try:
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            if target.exists() and not overwrite:
                raise SkittishError("something else wrote it in the meantime")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_bytes(path: PathLike, content: bytes, overwrite: bool = False) -> None:
    """Write a file, whole or not at all."""
    with writing(path, overwrite) as draft:
        draft.write_bytes(content)


def write_text(path: PathLike, text: str, overwrite: bool = False) -> None:
    """Write UTF-8 text, whole or not at all."""
    write_bytes(path, text.encode(), overwrite)


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Iterable[object]], overwrite: bool = False) -> None:
    """Write a table, whole or not at all, in which text stays text in a spreadsheet."""
    with writing(path, overwrite) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(spreadsheet_safe, header))
        writer.writerows(map(spreadsheet_safe, row) for row in rows)


def spreadsheet_safe(value: object) -> object:
    """`value`, with an apostrophe before it if it is text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
