"""The one way to the base. The driver thinks on a thread of its own, and a stop never waits for it."""

import threading
from collections.abc import Callable

from skittish.adapters.ros.tasks import Outcome, Task
from skittish.dynamics.chassis import STILL, Velocity

_REPEATS = 2  # of a stop, since a base may listen with best effort


class Gate:
    """Holds the task in hand, and lets commands through only for that. Any thread may call it.

    With no task it is silent, so that others may drive the base.

    Attributes:
        outcome: Of the last task to end.
        closed: Why every task is refused; empty while they are not.
    """

    def __init__(self, publish: Callable[[Velocity], None]) -> None:
        self._publish, self._lock = publish, threading.RLock()
        self.task: Task | None = None
        self.outcome = Outcome(True, "")
        self.closed = ""
        self._veto = ""  # why the base has been stopped behind the driver's back
        self._repeats = 0

    def start(self, task: Task) -> None:
        """Take up a task in place of any other, without a stop between them."""
        with self._lock:
            if self.closed:
                self.outcome = task.outcome = Outcome(False, self.closed)
                return
            if self.task is not None:
                self.task.outcome = Outcome(False, "pre-empted by a newer request")
            self.task = task

    def end(self, task: Task | None, reason: str, *, succeeded: bool = False) -> None:
        """Stop the base and end a task, unless it is over already."""
        with self._lock:
            if task is not None and task is self.task:
                self.interrupt(reason)
                self.outcome = task.outcome = Outcome(succeeded, reason)
                self.task, self._repeats = None, _REPEATS

    def stop(self, reason: str) -> None:
        """Stop the base, whoever drives it, and end whatever task there is."""
        with self._lock:
            if self.task is None:
                self._publish(STILL)
            self.end(self.task, reason)

    def close(self, reason: str) -> None:
        """Stop, and refuse every task until `open`."""
        with self._lock:
            self.closed = reason
            self.stop(reason)

    def open(self) -> None:
        self.closed = ""

    def interrupt(self, reason: str) -> None:
        """Stop the base, and drop the command that is being worked out. The task goes on."""
        with self._lock:
            if self.task is not None:
                self._veto = reason
                self._publish(STILL)

    def send(self, velocity: Velocity) -> str:
        """Pass on a command, once a period. If the base was stopped since the last, drop it and return the reason."""
        with self._lock:
            veto, self._veto = self._veto, ""
            if self.task is not None:
                self._publish(STILL if veto else velocity)
            elif self._repeats:
                self._repeats -= 1
                self._publish(STILL)
            return veto
