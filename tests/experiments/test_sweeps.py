"""Whole sweeps, in real processes."""

import csv
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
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
    written = " ".join(path.name for path in summary.files[2:] if path.exists())
    assert written == "summary.md summary.tex summary.png summary.pdf scenarios.png scenarios.pdf"


def test_a_name_stays_text_in_a_spreadsheet(summary):
    assert results(summary.files[0])[0]["scenario"] == results(summary.files[1])[2]["scenario"] == "'=1+1 size=12"


def test_a_run_that_raises_is_recorded_and_raises_again_on_replay(summary):
    assert (summary.errors, results(summary.files[0])[7]["error"]) == (2, "ValueError: no")
    with pytest.raises(ValueError, match="no"):
        summary.replay(7)


def test_the_command_resumes_and_replays_a_row(file, summary, no_plots):
    command = ["sweep", str(file), "--out", str(file.parent / "out")]
    answer = json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout)
    assert (answer["runs"], answer["resumed"], len(answer["files"])) == (160, 160, 4)
    assert "mine.py:Drunk" in CliRunner().invoke(main, command).stdout
    answer = json.loads(CliRunner().invoke(main, [*command, "--replay", "9", "--json"]).stdout)
    assert str(answer["ticks"]) == results(summary.files[0])[9]["ticks"]
    assert (file.parent / "out" / "row-9.html").exists()
    assert CliRunner().invoke(main, [*command, "--replay", "160"]).exit_code == 2


@pytest.mark.skipif(os.name != "posix", reason="signals")
@pytest.mark.parametrize("mishap", ["ctrl-c", "kill -9"])
def test_it_resumes_after(mishap, file, summary, tmp_path, start, no_plots):
    out, gate = tmp_path / "out", tmp_path / "gate"
    command = start("-m", "skittish", "sweep", file, "--out", out, "--jobs", 1, GATE=str(gate))
    worker_at(gate)
    eventually(lambda: (out / "journal.sqlite").stat().st_size > 8192)  # some runs have been recorded
    if mishap == "ctrl-c":
        os.killpg(command.pid, signal.SIGINT)
    else:
        command.kill()
    message = command.communicate(timeout=60)[1]  # which also waits for the worker to go
    assert command.returncode == {"ctrl-c": 130, "kill -9": -9}[mishap]
    assert mishap == "kill -9" or ("to resume" in message and "Traceback" not in message)

    again = sk.sweep(file, out, jobs=2)
    assert 0 < again.resumed < 160
    assert results(again.files[0]) == results(summary.files[0])


def test_it_resumes_after_a_full_disk(file, summary, tmp_path, no_plots):
    resource = pytest.importorskip("resource")

    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    command = [sys.executable, "-m", "skittish", "sweep", file, "--out", tmp_path, "--jobs", "1"]
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    failed = subprocess.run(command, env=env, preexec_fn=fill_up, capture_output=True, text=True, check=False)
    assert (failed.returncode, "to resume" in failed.stderr) == (2, True)
    assert results(sk.sweep(file, tmp_path, jobs=1).files[0]) == results(summary.files[0])


@pytest.mark.skipif(os.name != "posix", reason="signals")
def test_a_run_that_crashes_or_hangs_costs_that_run_alone(tmp_path, no_plots):
    class Frail(sk.BaseNavigator):
        def decide(self, position, opponents, obstacles):
            if self.seed == 1:
                os._exit(3)
            if self.seed == 3 and not (tmp_path / "killed once").exists():  # as if from outside
                (tmp_path / "killed once").touch()
                os.kill(os.getpid(), signal.SIGKILL)
            while self.seed == 4 and not (tmp_path / "mended").exists():
                time.sleep(0.1)
            return sk.Decision(position)

    plan = {"scenarios": {"scenario": "lure", "limit": 1}, "navigators": Frail, "seeds": 6, "timeout": 2}
    rows = results(sk.sweep(plan, tmp_path, jobs=2).files[0])
    assert [row["outcome"] for row in rows] == ["late", "error", "late", "late", "error", "late"]
    assert rows[1]["error"] == "Crash: its process ended with status 3"
    assert rows[4]["error"].startswith("Timeout: the run was stopped after 2 s")
    assert sk.sweep(plan, tmp_path).resumed == 6

    (tmp_path / "mended").touch()
    again = sk.sweep(plan | {"timeout": 60}, tmp_path, jobs=1)
    assert (again.resumed, again.errors) == (5, 1)


@pytest.fixture
def first_format(tmp_path):
    """A sweep and its folder, as skittish wrote it in format 1."""
    return shutil.copytree(Path(__file__).with_name("sweep-v1"), tmp_path / "old")


def test_a_folder_in_format_1_opens_whole(first_format, no_plots):
    runs, scores = first_format / "results/runs.csv", first_format / "results/summary.csv"
    old_runs, old_scores = runs.read_text(), scores.read_text().splitlines()
    for _ in ("migrating", "migrated"):
        runs.unlink()
        assert sk.sweep(first_format / "sweep.yaml", first_format / "results").resumed == 18
        assert runs.read_text() == old_runs
        assert all(new.startswith(old) for new, old in zip(scores.read_text().splitlines(), old_scores, strict=True))


def test_a_folder_in_format_1_is_finished_but_not_by_other_code(first_format, no_plots):
    file, out, code = (first_format / name for name in ("sweep.yaml", "results", "mine.py"))
    before, text = results(out / "runs.csv"), code.read_text()
    with closing(sqlite3.connect(out / "journal.sqlite")) as journal, journal:
        journal.execute("DELETE FROM runs WHERE row = 7")
    code.write_text(text.replace("== 1", "== 2"))
    with pytest.raises(sk.SkittishError, match=r"'mine\.py:Mine' is new or has changed"):
        sk.sweep(file, out)
    code.write_text(text)
    with pytest.warns(sk.SkittishWarning, match="an earlier skittish began this sweep"):
        assert sk.sweep(file, out, jobs=1).resumed == 17
    after = results(out / "runs.csv")
    assert (after[:7], after[7]["seed"], after[8:]) == (before[:7], "0", before[8:])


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
    worker_at(gate).parent().kill()
    eventually(lambda: len(gate.read_text().split()) == 2)  # the other worker has taken the run over
    gate.unlink()

    assert command.wait(120) == 0
    assert results(tmp_path / "out" / "runs.csv") == results(summary.files[0])


def test_controllers_are_swept_in_metres(tmp_path, no_plots):
    class Straight:
        def __init__(self, grid, goal, chassis, period, seed, speed):
            self.speed = speed

        def step(self, now, pose, opponents, scan):
            return self.speed, 0, 0

    room, watcher = sk.Grid(np.zeros((8, 12)), resolution=0.5), sk.Actor("still", (3, 3), radius=0.3)
    game = sk.DriveScenario(room, (1, 2), (5, 2), [watcher], chassis=sk.Chassis(radius=0.2), lidar=None, limit=20)
    backward = replace(game, start=(1, 2, np.pi), name="backward")
    plan = {"scenarios": [game, backward], "controllers": {"name": Straight, "speed": [0.5, 0.25]}, "seeds": 2}
    summary = sk.sweep(plan, tmp_path, jobs=1)
    fast, slow = summary.totals
    assert (fast.won, fast.crashed, fast.seconds) == (2, 2, sk.run(game, Straight, speed=0.5).duration)
    assert (fast.distance, fast.closest) == pytest.approx((4 - game.tolerance, 0.5), abs=0.05)
    assert slow.seconds_difference == pytest.approx(3.85 / 0.25 - 3.85 / 0.5, abs=0.5)
    assert results(summary.files[0])[1]["seconds"] == str(summary.replay(1).duration)
    assert (sk.sweep(plan, tmp_path).resumed, "Closest m" in repr(summary)) == (8, True)


def test_objects_from_python_and_learners(tmp_path, no_plots):
    game = sk.deal("scatter", size=8, kinds=lambda view: view.position)
    plan = {"scenarios": [game], "learners": [{"name": "sarsa", "alpha": [0.2, 0.4]}], "seeds": range(5, 7)}
    summary = sk.sweep(plan, tmp_path, jobs=1)
    learned, row = sk.learn(game.grid, game.start, game.goal, "sarsa", alpha=0.4, seed=6), results(summary.files[0])[3]
    assert (row["navigator.alpha"], row["updates"]) == ("0.4", str(learned.updates))
    assert summary.replay(3).route == learned.route
