"""What a command shows while it plays games, which on the first run is mostly compiling."""

import gc
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from numba.core import event
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from skittish._jit import on_first_compile


@contextmanager
def waiting() -> Iterator[Callable[[str], None]]:
    """Yield a function to tell what is being done. On a terminal that is shown, with the kernel being compiled."""
    console, text = Console(stderr=True), TextColumn("{task.description}{task.fields[kernel]}", markup=False)
    progress = Progress(
        SpinnerColumn(),
        TimeElapsedColumn(),
        text,
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=False,
    )
    row = progress.add_task("", total=None, kernel="")

    class Listener(event.Listener):
        def on_start(self, compiling: event.Event) -> None:
            module = str(compiling.data["dispatcher"].py_func.__module__)
            if module.startswith("skittish."):
                progress.update(row, kernel=f": compiling {module}")

        def on_end(self, _: event.Event) -> None: ...

    with progress, event.install_listener("numba:compile", Listener()):
        yield lambda doing: progress.update(row, description=doing, kernel="")


@contextmanager
def compile_aside(program: str) -> Iterator[None]:
    """If anything has to be compiled, run a Python `program` meanwhile, to cache the kernels that are needed later.

    numba compiles one function at a time in a process, so only a second process can use a second core.
    """
    with ExitStack() as stack:

        def start() -> None:
            gc.disable()  # walking numba's many live objects would add a sixth to the wait
            stack.callback(gc.enable)
            quiet, line = subprocess.DEVNULL, [sys.executable, "-P", "-c", f"import gc; gc.disable(); {program}"]
            helper = subprocess.Popen(line, stdin=quiet, stdout=quiet, stderr=quiet)
            stack.callback(stack.enter_context(helper).kill)

        with on_first_compile(start):
            yield
