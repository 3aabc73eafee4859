"""The source of a user's module, with all that it imports, found without running any of it."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import all_suffixes
from importlib.metadata import files, packages_distributions
from importlib.util import find_spec
from pathlib import Path

_GIVEN = {"__main__", "skittish", "numba", "numpy", "scipy", *sys.stdlib_module_names}  # no part of a user's code
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


def source_digest(module: str | Path) -> bytes:
    """For a module's name or file. Comments, layout and where the files lie make no difference.

    An installed library is not read through: it counts by the hashes that its installer recorded.
    """
    parts, libraries = [], set()
    found = [module] if isinstance(module, Path) else list(_module_files(module))
    for file in found:
        if _LIBRARY_FOLDERS.intersection(file.parts) and file != module:
            libraries.add(file.parts[max(i for i, part in enumerate(file.parts) if part in _LIBRARY_FOLDERS) + 1])
        elif tree := _parse(file):
            parts.append(ast.unparse(tree).encode())
            found += (each for each in _imported_files(tree, file) if each not in found)
            continue
        parts.append(file.read_bytes())
    parts += (_recorded_hashes(library) for library in sorted(libraries))
    return hashlib.sha256(b"\0".join(parts)).digest()


def _parse(file: Path) -> ast.Module | None:
    try:
        return ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # as of a compiled module
        return None


def _imported_files(tree: ast.Module, file: Path) -> Iterator[Path]:
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                for each in names:
                    yield from _module_files(each.name)
            case ast.ImportFrom(module, names, level):
                for name in (f"{module}.{each.name}" if module else each.name for each in names):
                    yield from _files_along(file.parents[level - 1 : level], name) if level else _module_files(name)
            case ast.Call(ast.Name("import_module" | "__import__") | ast.Attribute(_, "import_module"), [name_, *_]):
                if isinstance(name_, ast.Constant) and isinstance(name_.value, str):
                    yield from _module_files(name_.value)


def _module_files(name: str) -> Iterator[Path]:
    """The files that importing a dotted name would run."""
    top, _, rest = name.partition(".")
    if not top or top in _GIVEN:
        return
    if spec := getattr(sys.modules[top], "__spec__", None) if top in sys.modules else find_spec(top):
        if spec.origin and Path(spec.origin).is_file():
            yield Path(spec.origin)
        yield from _files_along(map(Path, spec.submodule_search_locations or ()), rest)


def _files_along(folders: Iterable[Path], name: str) -> Iterator[Path]:
    for folder in folders:
        for part in filter(None, name.split(".")):
            candidates = [folder / part / "__init__.py", *(folder / f"{part}{suffix}" for suffix in all_suffixes())]
            yield from filter(Path.is_file, candidates)
            folder /= part


def _recorded_hashes(library: str) -> bytes:
    names = packages_distributions().get(library.partition(".")[0], ())
    installed = (file for name in names for file in files(name) or () if file.parts[0] == library)
    return "".join(sorted(file.hash.value for file in installed if file.hash)).encode()
