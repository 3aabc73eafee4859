import threading
import time
from types import SimpleNamespace

import pytest

from skittish.adapters.ros.gate import Gate
from skittish.adapters.ros.health import wiring_faults
from skittish.adapters.ros.settings import NodeSettings
from skittish.adapters.ros.tasks import Task
from skittish.adapters.ros.worker import Worker
from skittish.dynamics.chassis import STILL

AHEAD = 0.5, 0.0, 0.0


@pytest.fixture
def sent():
    return []


@pytest.fixture
def gate(sent):
    gate = Gate(sent.append)
    gate.start(Task("patrol"))
    return gate


def test_after_a_stop_it_repeats_that_twice_and_falls_silent(gate, sent):
    gate.send(AHEAD)
    gate.stop("asked")
    for _ in range(5):
        gate.send(AHEAD)
    assert (sent, gate.outcome) == ([AHEAD, STILL, STILL, STILL], (False, "asked"))


def test_a_command_worked_out_before_an_interruption_is_dropped(gate, sent):
    gate.interrupt("late")
    assert [gate.send(AHEAD), gate.send(AHEAD)] == ["late", ""]
    assert sent == [STILL, STILL, AHEAD]


def test_a_newer_task_pre_empts_without_a_stop_and_outlives_the_older_ones_cancelling(gate, sent):
    older = gate.task
    gate.start(newer := Task("explore"))
    gate.end(older, "cancelled")
    assert "pre-empted" in older.outcome.reason
    assert (gate.task, sent) == (newer, [])


def test_a_task_refused_by_a_closed_gate_does_not_start_when_it_opens(gate):
    gate.close("paused")
    gate.start(task := Task("explore"))
    gate.open()
    assert (task.outcome, gate.task) == ((False, "paused"), None)


def test_a_stop_does_not_wait_for_the_worker_whose_error_is_passed_on(gate, sent):
    began, release = threading.Event(), threading.Event()

    def slow_step():
        began.set()
        release.wait()
        gate.send(AHEAD)
        raise MemoryError

    worker = Worker(slow_step)
    worker.wake()
    began.wait()
    gate.stop("asked")
    time.sleep(0.02)  # a tick of the coarsest clock
    assert (sent, worker.busy_for() > 0) == ([STILL], True)
    release.set()
    worker.close(timeout=60)
    assert AHEAD not in sent
    with pytest.raises(MemoryError):
        worker.busy_for()


@pytest.mark.parametrize(
    ("publishers", "taken", "complaints"),
    [
        (["skittish"], ["Twist"], []),
        (["skittish", "teleop"], ["Twist"], ["also published by /tb/teleop"]),
        (["skittish", "skittish"], ["Twist"], ["also published by /tb/skittish"]),
        (["skittish"], ["TwistStamped"], ["set stamped:=true"]),
        (["skittish"], [], ["is the base on?"]),
    ],
)
def test_faults_on_cmd_vel_are_named(publishers, taken, complaints):
    senders = [SimpleNamespace(node_namespace="/tb", node_name=name) for name in publishers]
    takers = [SimpleNamespace(topic_type=f"geometry_msgs/msg/{kind}") for kind in taken]
    faults = wiring_faults(senders, takers, ("/tb", "skittish"), "Twist")
    assert all(complaint in fault for complaint, fault in zip(complaints, faults, strict=True))


def test_patience_starts_afresh_with_each_hold_up():
    task, settings = Task("patrol"), NodeSettings(patience=10.0)
    moments = (0, True), (9, True), (10, False), (11, True), (20, True), (22, True)
    assert [task.has_run_out(*moment, settings) for moment in moments] == [False] * 5 + [True]
