"""The thread on which the driver runs."""

import threading
import time
from collections.abc import Callable


class Worker:
    """Does a job on a thread of its own, whenever it is woken. Calls made meanwhile count as one."""

    def __init__(self, job: Callable[[], None]) -> None:
        self._job, self._due = job, threading.Event()
        self._began: float | None = None
        self._error: BaseException | None = None
        self._closed = False
        self._thread = threading.Thread(target=self._work, name="driver", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._due.set()

    def busy_for(self) -> float:
        """The seconds that the job has taken so far, or 0 between jobs. Raises what the job raised."""
        if self._error is not None:
            raise self._error
        began = self._began
        return 0.0 if began is None else time.monotonic() - began

    def close(self, timeout: float) -> None:
        self._closed = True
        self.wake()
        self._thread.join(timeout)

    def _work(self) -> None:
        try:
            while self._due.wait() and not self._closed:
                self._due.clear()
                self._began = time.monotonic()
                self._job()
                self._began = None
        except BaseException as error:
            self._error = error
