"""Clocks and tables that the benchmarks share."""

import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

_LONG_ENOUGH = 0.02  # seconds for one sample


def best_time(call: Callable[[], object], repeats: int = 5, clock: Callable[[], float] = time.process_time) -> float:
    """The seconds that one call takes at best, in CPU time by default. A first call, not counted, loads the kernels."""
    timer = timeit.Timer(call, timer=clock)
    timer.timeit(1)
    calls = 1
    while (first := timer.timeit(calls)) < _LONG_ENOUGH:
        calls *= 4
    return min([first, *timer.repeat(repeats - 1, calls)]) / calls


def command_time(*arguments: object, repeats: int = 3) -> float:
    """The wall-clock seconds that `python ARGUMENTS...` takes at best."""
    command = [sys.executable, *map(str, arguments)]
    return min(
        timeit.repeat(lambda: subprocess.run(command, check=True, capture_output=True), number=1, repeat=repeats)
    )


def real_maps() -> Path | None:
    """The folder of real maps that the tests use too, if there is one."""
    return Path(os.environ["SKITTISH_MAPS"]) if "SKITTISH_MAPS" in os.environ else None


def duration(seconds: float) -> str:
    """Such as `1.25 ms`."""
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size * 0.9995:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def ratio(numerator: float, denominator: float) -> str:
    """Such as `2.50x`."""
    value = numerator / denominator
    return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}x"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, ready for the docs."""
    table = Table(*header, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*map(str, row))
    Console(markup=False, highlight=False, width=200).print(f"\n{title}", table)
