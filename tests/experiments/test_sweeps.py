"""Whole sweeps, in real processes."""

import csv
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

import psutil
import pytest
from click.testing import CliRunner

import skittish as sk
from skittish.cli import main
from skittish.experiments.sweeps import sweep as sweeps

SWEEP = """
scenarios: [{map: rooms, size: 12, name: "=1+1"}, {scenario: lure, limit: 9, name: $_$}]
navigators: [costmap, "mine.py:Drunk"]
seeds: 40
"""
NAVIGATOR = """
import os, random, time

class Drunk:
    def __init__(self, grid, goal, seed):
        self.grid, self.rng, self.seed = grid, random.Random(seed), seed
        print("noise on standard output")

    def step(self, position, opponents):
        if self.seed == 3:
            raise ValueError("no")
        if self.seed == 38 and "GATE" in os.environ and self.grid.width > 12:
            open(os.environ["GATE"], "a").write(f"{os.getpid()}\\n")
            while os.path.exists(os.environ["GATE"]):
                time.sleep(0.05)
            del os.environ["GATE"]
        return self.rng.choice(self.grid.options(position))
"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    (folder / "mine.py").write_text(NAVIGATOR)
    (folder / "sweep.yaml").write_text(SWEEP)
    return folder / "sweep.yaml"


@pytest.fixture(scope="module")
def summary(file):
    return sk.sweep(file, file.parent / "out", jobs=1)


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr(sweeps, "find_spec", lambda _: None)


@pytest.fixture
def start():
    """Starts Python in a process group of its own, which ends with the test."""

    def kill(process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    def start(*arguments, cwd=None, **env):
        command, pipes = [sys.executable, *map(str, arguments)], {"stderr": subprocess.PIPE, "text": True}
        process = subprocess.Popen(command, cwd=cwd, env=os.environ | env, start_new_session=True, **pipes)
        stack.enter_context(process)
        stack.callback(kill, process)
        return process

    with ExitStack() as stack:
        yield start


def results(path):
    with path.open(encoding="utf-8") as file:
        return [{key: value for key, value in row.items() if not key.endswith("_ms")} for row in csv.DictReader(file)]


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (answer := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return answer


def worker_at(gate):
    return psutil.Process(int(eventually(lambda: gate.exists() and gate.read_text()).split()[0]))


def test_each_row_is_the_game_that_run_plays(summary):
    rows = results(summary.files[0])
    assert (len(rows), summary.runs, summary.resumed) == (160, 160, 0)
    for row in rows[:80:2]:
        trace = sk.run(sk.deal("rooms", int(row["seed"]), size=12), "costmap", seed=int(row["seed"]))
        assert (row["outcome"], row["ticks"]) == (trace.outcome, str(trace.ticks))
    assert summary.totals[0].won == sum(row["outcome"] == "won" for row in rows[::2])
    assert [path.name for path in summary.files if path.exists()][2:] == ["summary.png", "scenarios.png"]


def test_a_name_stays_text_in_a_spreadsheet(summary):
    assert results(summary.files[0])[0]["scenario"] == results(summary.files[1])[2]["scenario"] == "'=1+1 size=12"


def test_a_run_that_raises_is_recorded_and_raises_again_on_replay(summary):
    assert (summary.errors, results(summary.files[0])[7]["error"]) == (2, "ValueError: no")
    with pytest.raises(ValueError, match="no"):
        summary.replay(7)


def test_the_command_resumes_and_replays_a_row(file, summary, no_plots):
    command = ["sweep", str(file), "--out", str(file.parent / "out")]
    answer = json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout)
    assert (answer["runs"], answer["resumed"], len(answer["files"])) == (160, 160, 2)
    assert "mine.py:Drunk" in CliRunner().invoke(main, command).stdout
    answer = json.loads(CliRunner().invoke(main, [*command, "--replay", "9", "--json"]).stdout)
    assert str(answer["ticks"]) == results(summary.files[0])[9]["ticks"]
    assert (file.parent / "out" / "row-9.html").exists()
    assert CliRunner().invoke(main, [*command, "--replay", "160"]).exit_code == 2


@pytest.mark.skipif(os.name != "posix", reason="signals")
@pytest.mark.parametrize("mishap", ["ctrl-c", "kill -9", "lost worker"])
def test_it_resumes_after(mishap, file, summary, tmp_path, start, no_plots):
    out, gate = tmp_path / "out", tmp_path / "gate"
    command = start("-m", "skittish", "sweep", file, "--out", out, "--jobs", 1, GATE=str(gate))
    worker = worker_at(gate)
    eventually(lambda: (out / "journal.sqlite").stat().st_size > 8192)  # some runs have been recorded
    if mishap == "ctrl-c":
        os.killpg(command.pid, signal.SIGINT)
    else:
        os.kill(command.pid if mishap == "kill -9" else worker.pid, signal.SIGKILL)
    message = command.communicate(timeout=60)[1]  # which also waits for the worker to go
    assert command.returncode == {"ctrl-c": 130, "kill -9": -9, "lost worker": 2}[mishap]
    assert mishap == "kill -9" or ("to resume" in message and "Traceback" not in message)

    again = sk.sweep(file, out, jobs=2)
    assert 0 < again.resumed < 160
    assert results(again.files[0]) == results(summary.files[0])


def test_it_resumes_after_a_full_disk(file, summary, tmp_path, no_plots):
    resource = pytest.importorskip("resource")

    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    command = [sys.executable, "-B", "-m", "skittish", "sweep", file, "--out", tmp_path, "--jobs", "1"]
    failed = subprocess.run(command, preexec_fn=fill_up, capture_output=True, text=True, check=False)
    assert (failed.returncode, "to resume" in failed.stderr) == (2, True)
    assert results(sk.sweep(file, tmp_path, jobs=1).files[0]) == results(summary.files[0])


def test_a_cluster_needs_no_files_and_survives_a_lost_worker(file, summary, tmp_path, start, no_plots):
    pytest.importorskip("distributed")
    card, gate = tmp_path / "scheduler.json", tmp_path / "gate"
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    start("-m", "dask", "scheduler", "--port", 0, "--scheduler-file", card, *local, cwd=tmp_path)
    address = json.loads(eventually(lambda: card.exists() and card.read_text()))["address"]
    for _ in range(2):
        start("-m", "dask", "worker", address, "--nthreads", 1, "--no-nanny", *local, cwd=tmp_path, GATE=str(gate))
    (private := tmp_path / "private").mkdir()
    for name in ("sweep.yaml", "mine.py"):
        (private / name).write_bytes((file.parent / name).read_bytes())

    command = start("-m", "skittish", "sweep", private / "sweep.yaml", "--out", tmp_path / "out", "--cluster", address)
    eventually((tmp_path / "out" / "manifest.json").exists)
    (private / "mine.py").unlink()
    worker_at(gate).kill()
    eventually(lambda: len(gate.read_text().split()) == 2)  # the other worker has taken the run over
    gate.unlink()

    assert command.wait(120) == 0
    assert results(tmp_path / "out" / "runs.csv") == results(summary.files[0])


def test_objects_from_python_and_learners(tmp_path, no_plots):
    game = sk.deal("scatter", size=8, kinds=lambda view: view.position)
    plan = {"scenarios": [game], "learners": [{"name": "sarsa", "alpha": [0.2, 0.4]}], "seeds": range(5, 7)}
    summary = sk.sweep(plan, tmp_path, jobs=1)
    learned, row = sk.learn(game.grid, game.start, game.goal, "sarsa", alpha=0.4, seed=6), results(summary.files[0])[3]
    assert (row["navigator.alpha"], row["updates"]) == ("0.4", str(learned.updates))
    assert summary.replay(3).route == learned.route
