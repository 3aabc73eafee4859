"""What a sweep gains from a second core, what it costs over a plain loop, and how its memory grows."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import skittish as sk
from benchmarks.timing import duration, print_table, ratio

MAPS = ("scatter", "rooms", "maze", "warehouse")
TINY = {"scenarios": {"scenario": "lure", "limit": 2}, "navigators": "shortest"}  # so that bookkeeping is most of a run


def main(games: int = 2000, runs: tuple[int, ...] = (10_000, 100_000)) -> None:
    seeds = games // len(MAPS)
    sweep = {"scenarios": {"map": MAPS, "size": 24, "opponents": 2}, "navigators": "skittish", "seeds": seeds}
    _command(sweep | {"seeds": 1}, jobs=1)  # compiles
    began = time.perf_counter()
    for kind in MAPS:
        for seed in range(seeds):
            sk.run(sk.deal(kind, seed, size=24, opponents=2), seed=seed)
    loop, one, two = time.perf_counter() - began, _command(sweep, jobs=1)[0], _command(sweep, jobs=2)[0]
    timed = {"a loop over sk.run": loop, "skittish sweep --jobs 1": one, "skittish sweep --jobs 2": two}
    rows = [(name, duration(seconds), ratio(one, seconds)) for name, seconds in timed.items()]
    print_table(f"{games:,} games of the default navigator", ("How", "Wall clock", "Speed over one job"), rows)

    measured = {count: _command(TINY | {"seeds": count}, jobs=2) for count in runs}
    rows = [(f"{count:,}", duration(seconds), f"{peak / 2**20:.1f} MiB") for count, (seconds, peak) in measured.items()]
    print_table("Runs of two ticks, on two jobs", ("Runs", "Wall clock", "Peak memory of any process"), rows)


def _command(sweep: dict[str, Any], jobs: int) -> tuple[float, int]:
    """The seconds and the bytes that the whole command takes."""
    with TemporaryDirectory() as folder:
        (file := Path(folder, "sweep.yaml")).write_text(json.dumps(sweep))
        command = [sys.executable, "-m", "skittish", "sweep", str(file), "--out", f"{folder}/out", "--jobs", str(jobs)]
        began = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        if status:
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
        return time.perf_counter() - began, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
