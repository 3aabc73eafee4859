"""A sweep's folder: a manifest that says whose it is, a journal of the runs that are done, and the results."""

import json
import platform
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from skittish.errors import SkittishError, SkittishWarning
from skittish.experiments.sweeps.identity import Identity
from skittish.experiments.sweeps.journal import Journal, open_journal
from skittish.experiments.sweeps.migration import FirstIdentity
from skittish.experiments.sweeps.plan import Plan
from skittish.formats.files import naming, write_text

FORMAT, VERSION = "skittish sweep", 2
MANIFEST, JOURNAL, RUNS, SUMMARY = "manifest.json", "journal.sqlite", "runs.csv", "summary.csv"
MARKDOWN, LATEX = "summary.md", "summary.tex"
OVERVIEW, BY_SCENARIO = ("summary.png", "summary.pdf"), ("scenarios.png", "scenarios.pdf")

_FIRST_FILES = (MANIFEST, JOURNAL, RUNS, SUMMARY, OVERVIEW[0], BY_SCENARIO[0])  # those of format 1
_LATER_FILES = (MARKDOWN, LATEX, OVERVIEW[1], BY_SCENARIO[1])


class Folder:
    """A folder that is free for a plan, or already its own. Any other is refused. Nothing is written until `open`."""

    def __init__(self, path: Path, plan: Plan) -> None:
        self.path, self._plan = path, plan
        self._identity = Identity().of(plan)
        self._manifest = self._inspect()

    @property
    def is_new(self) -> bool:
        return not self._manifest

    @contextmanager
    def open(self) -> Iterator[Journal]:
        """Claim the folder, or take it up again. No other process can until the block ends."""
        manifest: dict[str, Any] = {
            "format": FORMAT,
            "version": VERSION,
            "versions": versions(),
            "runs": len(self._plan),
        }
        if not (stored := self._inspect()):  # again, since another sweep may have come in the meantime
            write_text(self.path / MANIFEST, _as_json(stored := manifest | self._identity))
        is_old = stored["version"] < VERSION
        with open_journal(self.path / JOURNAL, len(self._plan), migrate=is_old) as journal:
            if is_old:
                stored = manifest | {"begun_by": stored["versions"]} | self._identity
                write_text(self.path / MANIFEST, _as_json(stored), overwrite=True)
            self._manifest = stored
            yield journal

    def check_release(self) -> None:
        """Call this before playing any of its runs. Its results can be read by any release, but not added to."""
        if self.is_new:
            raise SkittishError(f"{self.path}: there is no sweep here yet; run it first")
        is_old, release = self._manifest["version"] < VERSION, self._manifest["versions"]["skittish"]
        if not is_old and release != versions()["skittish"]:
            raise SkittishError(f"{self.path} was made by skittish {release}; use that release, or another folder")
        if is_old or "begun_by" in self._manifest:
            message = "an earlier skittish began this sweep, and its navigators may have played differently"
            warnings.warn(f"{self.path}: {message}; a new folder would be all of one release", SkittishWarning, 2)

    def _inspect(self) -> dict[str, Any]:
        """Its manifest, which is empty if there is none yet."""
        with naming(self.path):
            if self.path.is_file():
                raise SkittishError("this is a file; give the name of a folder")
            taken = [name for name in _FIRST_FILES + _LATER_FILES if (self.path / name).exists()]
            if not taken:
                return {}
            if MANIFEST not in taken:
                raise SkittishError(
                    f"it already holds {taken[0]}, but no {MANIFEST} to say whose; choose another folder"
                )
        manifest = _read_manifest(self.path / MANIFEST)
        is_old = manifest["version"] < VERSION
        if cause := _difference(manifest, FirstIdentity().of(self._plan) if is_old else self._identity, is_old):
            raise SkittishError(f"{self.path} belongs to a different sweep: {cause}; choose another folder")
        if is_old and taken[-1] in _LATER_FILES:
            raise SkittishError(f"{self.path / taken[-1]}: a sweep now writes a file of this name; move yours away")
        return manifest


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


def _read_manifest(path: Path) -> dict[str, Any]:
    with naming(path):
        try:
            manifest: dict[str, Any] = json.loads(path.read_text(encoding="utf-8-sig"))
            if manifest["format"] == FORMAT and manifest["version"] > VERSION:
                found = f"this sweep is in format version {manifest['version']}"
                raise SkittishError(f"{found}, and this skittish reads up to version {VERSION}; upgrade skittish")
            entries = (*manifest["scenarios"], *manifest.get("navigators", ()), *manifest.get("learners", ()))
            if manifest["format"] == FORMAT and manifest["versions"]["skittish"] and all(e["digest"] for e in entries):
                return manifest
        except (ValueError, LookupError, TypeError):
            pass
        raise SkittishError("this is not the manifest of a skittish sweep, or it is damaged; choose another folder")


def _difference(manifest: dict[str, Any], identity: dict[str, Any], labels_count: bool) -> str | None:
    def marks(entries: Any) -> list[Any]:
        return [(each["digest"], labels_count and each.get("label")) for each in entries]

    for key, planned in identity.items():
        if key == "seeds":
            if manifest.get(key) != planned:
                return "the seeds differ"
        elif (stored := marks(manifest.get(key, ()))) != marks(planned):
            changed = [each["label"] for each, mark in zip(planned, marks(planned), strict=True) if mark not in stored]
            return f"{changed[0]!r} is new or has changed" if changed and stored else f"the {key} differ"
    return None


def _as_json(manifest: dict[str, Any]) -> str:
    return json.dumps(manifest, indent=2) + "\n"
