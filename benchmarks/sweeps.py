"""What a sweep gains from a second core, what it costs over a plain loop, and how its memory grows."""

import itertools
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

import skittish as sk
from benchmarks.timing import duration, print_table, ratio

MAPS = ("scatter", "rooms", "maze", "warehouse")
TINY = {"scenarios": {"scenario": "lure", "limit": 2}, "navigators": "shortest"}  # so that bookkeeping is most of a run


def main(seconds: float = 45, runs: tuple[int, ...] = (3_000, 30_000)) -> None:
    """The sweep is sized to play for about so many `seconds` on one core."""
    sweep = {"scenarios": {"map": MAPS, "size": 24, "opponents": 2}, "navigators": "skittish"}
    _seconds(sweep | {"seeds": 1}, jobs=1)  # compiles
    _loop(1)
    each_seed = _loop(20) / 20
    rows = []
    for seeds in (round(seconds / each_seed), 1):  # the last is all starting up and drawing, which cores cannot share
        one, two = (_seconds(sweep | {"seeds": seeds}, jobs) for jobs in (1, 2))
        rows.append((f"{seeds * len(MAPS):,}", *map(duration, (seeds * each_seed, one, two)), ratio(one, two)))
    header = ("Games", "A loop over sk.run, from a sample", "skittish sweep --jobs 1", "--jobs 2", "Speed-up")
    print_table("Games of the default navigator, by the wall clock", header, rows)

    rows = [(f"{count:,}", f"{_peak_memory(TINY | {'seeds': count}) / 2**20:.0f} MiB") for count in runs]
    print_table("Runs of two ticks, on two jobs", ("Runs", "Peak memory of the command and its workers"), rows)


def _loop(seeds: int) -> float:
    began = time.perf_counter()
    for kind, seed in itertools.product(MAPS, range(seeds)):
        sk.run(sk.deal(kind, seed, size=24, opponents=2), seed=seed)
    return time.perf_counter() - began


@contextmanager
def _running(sweep: dict[str, Any], jobs: int) -> Iterator[psutil.Popen]:
    with TemporaryDirectory() as folder:
        (file := Path(folder, "sweep.yaml")).write_text(json.dumps(sweep))
        command = [sys.executable, "-m", "skittish", "sweep", str(file), "--out", f"{folder}/out", "--jobs", str(jobs)]
        with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
            yield process
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)


def _seconds(sweep: dict[str, Any], jobs: int) -> float:
    began = time.perf_counter()
    with _running(sweep, jobs) as process:
        process.wait()
        return time.perf_counter() - began


def _peak_memory(sweep: dict[str, Any]) -> int:
    """The sum of each process's own peak, so that growth shows in whichever it happens."""
    peaks: dict[int, int] = {}
    with _running(sweep, jobs=2) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                for each in (process, *process.children(recursive=True)):
                    peaks[each.pid] = max(peaks.get(each.pid, 0), each.memory_info().rss)
            time.sleep(0.2)
    return sum(peaks.values())
