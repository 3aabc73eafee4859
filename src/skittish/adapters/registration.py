"""Gives Gymnasium our environments' ids, whichever of the two is imported first, without ever importing it.

Gymnasium has no plug-in mechanism. It imports the module named in `"skittish:skittish/Evade-v0"`, but that does
nothing if the module is already loaded.
"""

import itertools
import sys
from importlib.machinery import ModuleSpec
from typing import Any


def register_environments() -> None:
    """Register now if Gymnasium is loaded, and otherwise as soon as it is."""
    if gymnasium := sys.modules.get("gymnasium"):
        _register(gymnasium)
    else:
        sys.meta_path.insert(0, _Watcher())


def _register(gymnasium: Any) -> None:
    for task, version in itertools.product(("Evade", "Search"), (0, 1)):
        gymnasium.register(
            f"skittish/{task}-v{version}",
            entry_point="skittish.adapters.gym.single:GameEnv",
            vector_entry_point="skittish.adapters.gym.vector:make_vector",
            kwargs={"task": task.lower(), "version": version},
        )
    gymnasium.register(
        "skittish/Drive-v0",
        entry_point="skittish.adapters.gym.metric.single:DriveEnv",
        vector_entry_point="skittish.adapters.gym.metric.vector:make_vector",
    )


class _Watcher:
    """Lets the other finders find Gymnasium, and registers once it has run."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        specs = (finder.find_spec(name, path, target) for finder in sys.meta_path if not isinstance(finder, _Watcher))
        spec: Any = next(filter(None, specs), None)
        if spec is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_register(module: Any) -> None:
            execute(module)
            if module.__name__ == name:  # a zip file's modules share one loader
                _register(module)

        spec.loader.exec_module = execute_and_register
        return spec  # type: ignore[no-any-return]
