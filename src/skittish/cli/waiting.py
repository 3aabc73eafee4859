"""What a command shows while it plays games, which on the first run is mostly compiling."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from numba.core import event
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn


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
