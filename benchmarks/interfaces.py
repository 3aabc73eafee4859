"""What each way in adds to the kernels under it: start-up for a command, and overhead on large inputs."""

import os
import sys
import tempfile
import time
from contextlib import ExitStack, redirect_stdout
from io import StringIO
from pathlib import Path
from unittest import mock

import gymnasium
import numpy as np
from numba.core.dispatcher import Dispatcher

import skittish as sk
from benchmarks.timing import command_time, duration, print_table, ratio
from skittish.cli import main as command


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        _start_up(Path(folder))
        rows = [(name, *_overhead(job)) for name, job in _jobs(Path(folder)).items()]
    print_table("Large jobs, start-up aside", ("Job", "Time", "In kernels", "Ratio"), rows)


def _start_up(folder):
    floor = command_time("-c", "import numba", repeats=7)
    lines = {"--help": ["--help"], "run": ["run"], "run --replay": ["run", "--force", "--replay", folder / "run.html"]}
    times = {name: command_time("-m", "skittish", *line, repeats=5) for name, line in lines.items()}
    with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / "empty")):
        times["run, the very first time"] = command_time("-m", "skittish", "run", repeats=1)
    rows = [(name, duration(seconds), ratio(seconds, floor)) for name, seconds in times.items()]
    print_table("Whole commands", ("skittish", "Time", "Against importing numba"), rows)


def _jobs(folder):
    far, hunted = (sk.deal("rooms", 1, size=size, opponents=count) for size, count in ((2048, 0), (512, 8)))
    small, duel = sk.deal("scatter", 1, size=256, opponents=0), sk.deal("scatter", 1, size=40)
    unmapped = sk.deal("rooms", 1, size=256, opponents=0, sight=5, mapped=False, hidden=True, limit=3000)
    envs = gymnasium.make_vec("skittish:skittish/Evade-v0", 4096)
    envs.reset(seed=0)
    actions = np.random.default_rng(0).integers(9, size=(200, 4096))

    def line(verb, game, *options):
        sk.save_map(game.grid, path := folder / f"{verb}.map")
        ends = (f"--{end}={x},{y}" for end, (x, y) in (("start", game.start), ("goal", game.goal)))
        hunters = (f"--opponent={each.kind}:{each.at[0]},{each.at[1]}:{each.speed}" for each in game.opponents)
        words = [verb, str(path), *ends, *hunters, *options, "--json"]
        return lambda: command(words, standalone_mode=False)

    return {
        "distance_field, 2048x2048": lambda: sk.distance_field(far.grid, far.goal),
        "shortest_route, 2048x2048": lambda: sk.shortest_route(far.grid, far.start, far.goal),
        "skittish route, 2048x2048": line("route", far),
        "run, 512x512, eight opponents": lambda: sk.run(hunted),
        "skittish run, the same": line("run", hunted),
        "run, searching 256x256": lambda: sk.run(unmapped),
        "learn, 256x256": lambda: sk.learn(small.grid, small.start, small.goal, method="q-learning", episodes=500),
        "skittish learn, the same": line("learn", small, "--method=q-learning", "--episodes=500"),
        "solve, 40x40": lambda: sk.solve(duel, games=0),
        "Evade-v0, 4,096 games at once": lambda: [envs.step(batch) for batch in actions],
    }


def _overhead(job):
    """A job's seconds, those that it spends inside kernels, and their ratio."""
    spent = []

    def timed(kernel):
        def call(*arguments):
            began = time.perf_counter()
            result = kernel(*arguments)
            spent.append(time.perf_counter() - began)
            return result

        return call

    with redirect_stdout(StringIO()), ExitStack() as patches:
        job()  # loads its kernels, before their names are taken over
        for module in [module for name, module in sys.modules.items() if name.startswith("skittish.")]:
            for name, value in vars(module).items():
                if isinstance(value, Dispatcher):
                    patches.enter_context(mock.patch.object(module, name, timed(value)))
        began = time.perf_counter()
        job()
        whole = time.perf_counter() - began
    return duration(whole), duration(sum(spent)), ratio(whole, sum(spent))
