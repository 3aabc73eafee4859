"""A process that plays runs, so that one which crashes or hangs takes nothing else with it.

It is a plain subprocess, spoken to over its standard streams. The pools of multiprocessing and loky cannot end one
run or tell which one crashed, and a Dask worker is not allowed to start them.
"""

import errno
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO, Any, NamedTuple, NoReturn

from numba.core import event

from skittish.errors import SkittishError
from skittish.experiments.sweeps.packing import unpack
from skittish.experiments.sweeps.plan import RESUME, Record, Run, overdue, record

_BATCH_SECONDS = 0.5  # after which a worker hands back what it has not begun, so that little is ever at risk
_IDLE_SECONDS = 60  # after which it ends: on a cluster, nothing tells it that its sweep is over
_WATCH_SECONDS = 0.25

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")  # a worker to a core

# Before anything slow is imported, it leaves Ctrl-C to its parent and takes the pipes out of the way of users' code.
_PROGRAM = f"""
import sys; sys.path[:] = sys.argv[1:]
import os, signal; signal.signal(signal.SIGINT, signal.SIG_IGN)
pipes = open(os.dup(0), "rb"), open(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0); os.dup2(2, 1); sys.stdout = sys.stderr
from {__name__} import serve; serve(*pipes)
"""


class PackedRun(NamedTuple):
    """Each run unpacks its own copy of its parts, so that none depends on what its worker ran before."""

    row: int
    games: bytes
    seed: int
    player: bytes
    trial: bool = False  # only set the player up, to see that it takes its settings


class Worker:
    """The sweep's end of such a process. A run may take `timeout` seconds, apart from any compiling."""

    def __init__(self, timeout: float) -> None:
        command, pipe = [sys.executable, "-c", _PROGRAM, *sys.path], subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=_ONE_THREAD | os.environ)
        self._timeout, self._spent, self._timing = timeout, 0.0, False
        self.started = False
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def hung(self) -> bool:
        return self._spent >= self._timeout + _WATCH_SECONDS  # the first nap may have begun before the run did

    def play(self, batch: list[PackedRun]) -> tuple[list[Record], str | None]:
        """The records of the first runs of a batch and, if the process ended during the next, why."""
        orders, answers = self._process.stdin, self._process.stdout
        assert orders
        assert answers
        records = []
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            _send(batch, orders)
            while True:
                match pickle.load(answers):
                    case bool(timing):
                        self._timing, self.started = timing, True
                    case SkittishError() as error:
                        raise error
                    case (finished, last):
                        records.append(finished)
                        self._spent, self._timing = 0.0, not last
                        if last:
                            return records, None
        status = self._process.wait()
        ending = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        return records, overdue(self._timeout) if self.hung else f"Crash: its process {ending}"

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        """Kill it, and free its pipes. Nothing may be playing on it."""
        with suppress(OSError), self._process:
            self.kill()

    def _watch(self) -> None:
        """Naps are counted rather than the clock read, so that time spent suspended, as by Ctrl-Z, is not."""
        while self.alive:
            time.sleep(_WATCH_SECONDS)
            self._spent += _WATCH_SECONDS * self._timing
            if self.hung:
                self.kill()


def serve(orders: IO[bytes], answers: IO[bytes]) -> NoReturn:
    """The process itself. It sends True or False to start or stop the clock, and (a record, whether it is the last)."""
    batches = queue.SimpleQueue[list[PackedRun]]()
    threading.Thread(target=_listen, args=(orders, batches), daemon=True).start()
    event.register("numba:compiler_lock", _Compiling(answers))
    if sys.platform != "win32":  # a copy of the pipe in a process that a run has forked would hide this one's end
        os.register_at_fork(after_in_child=lambda: os.dup2(os.open(os.devnull, os.O_WRONLY), answers.fileno()))
    with suppress(queue.Empty, BrokenPipeError):
        while True:
            try:
                _play_batch(batches.get(timeout=_IDLE_SECONDS), answers)
            except SkittishError as error:
                _send(SkittishError(str(error)), answers)
    os._exit(0)


def _listen(orders: IO[bytes], batches: "queue.SimpleQueue[list[PackedRun]]") -> NoReturn:
    """However the parent ends, its pipe closes. On Windows, `os.getppid` would go on giving the same answer."""
    try:
        while True:
            batches.put(pickle.load(orders))
    finally:
        os._exit(1)


def _play_batch(batch: list[PackedRun], answers: IO[bytes]) -> None:
    deadline = time.monotonic() + _BATCH_SECONDS
    _send(True, answers)
    for i, packed in enumerate(batch, 1):
        played = _attempt(packed)
        last = i == len(batch) or time.monotonic() > deadline
        _send((played, last), answers)
        if last:
            break


def _attempt(packed: PackedRun) -> Record:
    """Raises only if the whole sweep has to stop."""
    run = Run(packed.row, unpack(packed.games), packed.seed, unpack(packed.player))
    try:
        if packed.trial:
            run.player.set_up(run.games.scenario(run.seed))
            return Record(run.row, "ready")
        return record(run.row, run.play())
    except BaseException as error:
        if packed.trial and isinstance(error, SkittishError):
            raise SkittishError(f"{run.player.place}: {error}") from None
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):  # no fault of the run's
            raise SkittishError(f"a worker's disk is full; make room and {RESUME}") from None
        message = f"{type(error).__name__}: {error}"[:500]
        return Record(run.row, "error", error=message.encode(errors="replace").decode())


class _Compiling(event.Listener):
    """Stops the clock while numba compiles or loads a kernel, so that a cold cache fails no run."""

    def __init__(self, answers: IO[bytes]) -> None:
        self._answers, self._depth = answers, 0

    def on_start(self, _: event.Event) -> None:
        self._depth += 1
        if self._depth == 1:
            _send(False, self._answers)

    def on_end(self, _: event.Event) -> None:
        self._depth -= 1
        if self._depth == 0:
            _send(True, self._answers)


def _send(message: Any, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()
