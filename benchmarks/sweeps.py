"""What a sweep gains from a second core, what it costs over a plain loop, and how its memory grows."""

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


def main(games: int = 2000, runs: tuple[int, ...] = (10_000, 100_000)) -> None:
    seeds = games // len(MAPS)
    sweep = {"scenarios": {"map": MAPS, "size": 24, "opponents": 2}, "navigators": "skittish", "seeds": seeds}
    _seconds(sweep | {"seeds": 1}, jobs=1)  # compiles
    began = time.perf_counter()
    for kind in MAPS:
        for seed in range(seeds):
            sk.run(sk.deal(kind, seed, size=24, opponents=2), seed=seed)
    rows = [(f"{games:,}", "a loop over sk.run", duration(time.perf_counter() - began), "")]
    for count in (seeds, seeds // 4, 1):  # the last is all starting up and drawing, which a second core cannot share
        one, two = (min(_seconds(sweep | {"seeds": count}, jobs) for _ in range(2)) for jobs in (1, 2))
        rows.append((f"{count * len(MAPS):,}", "skittish sweep --jobs 1", duration(one), ""))
        rows.append((f"{count * len(MAPS):,}", "skittish sweep --jobs 2", duration(two), ratio(one, two)))
    print_table("Games of the default navigator", ("Games", "How", "Wall clock", "Speed over one job"), rows)

    rows = [(f"{count:,}", f"{_peak_memory(TINY | {'seeds': count}) / 2**20:.0f} MiB") for count in runs]
    print_table("Runs of two ticks, on two jobs", ("Runs", "Peak memory of the command and its workers"), rows)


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
