"""Hands runs out in batches, to local processes or a Dask cluster. A batch carries all that its runs need."""

import errno
import functools
import itertools
import os
import pickle
import signal
import sys
import threading
import time
import warnings
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from contextlib import contextmanager
from typing import NamedTuple

import cloudpickle
import loky

from skittish.errors import SkittishError, SkittishWarning, require_extra
from skittish.experiments.sweeps.folder import RESUME, versions
from skittish.experiments.sweeps.plan import Games, Plan, Player, Record, Run, record

MAX_JOBS = 1024

_BATCH_RUNS = 128
_BATCH_SECONDS = 0.5  # after which a worker hands back what it has not begun, so that little is ever at risk
_CONNECT_SECONDS = 10


class Workers(NamedTuple):
    executor: Executor
    slots: Callable[[], int]  # the batches that can run at once; a cluster's can change
    losses: tuple[type[BaseException], ...]  # what a batch raises when its worker is gone for good


class Packed(NamedTuple):
    """A Run, pickled. Each run unpacks its own copy, so that none depends on what its worker ran before."""

    row: int
    games: bytes
    seed: int
    player: bytes


@contextmanager
def local_workers(jobs: int) -> Iterator[Workers]:
    """Processes rather than threads, since navigators spend much of their time in Python."""
    executor = loky.ProcessPoolExecutor(jobs, initializer=_serve, initargs=(os.getpid(),))
    try:
        yield Workers(executor, lambda: jobs, (loky.BrokenProcessPool,))
    finally:
        executor.shutdown(kill_workers=True)


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    require_extra("distributed", "cluster")
    from distributed import Client, KilledWorker

    if not isinstance(address, str) or not address.strip():
        raise SkittishError(f"expected the address of a Dask scheduler, such as tcp://127.0.0.1:8786, not {address!r}")
    try:
        client = Client(address.strip(), timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SkittishError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            warnings.warn(f"the scheduler at {address} has no workers yet; waiting", SkittishWarning, stacklevel=1)
        threads = functools.lru_cache(1)(lambda _second: max(sum(client.nthreads().values()), 1))
        executor = client.get_executor(pure=False)
        yield Workers(executor, lambda: threads(int(time.monotonic())), (KilledWorker, CancelledError, OSError))


def pack(plan: Plan) -> Callable[[int], Packed]:
    """Pickle a plan's parts. Returns a function from a row to its run."""
    parts = {id(part): _pickled(part) for parts in (plan.games, plan.players) for part in parts}

    def packed(row: int) -> Packed:
        run = plan.run(row)
        return Packed(row, parts[id(run.games)], run.seed, parts[id(run.player)])

    return packed


def play(runs: Iterator[Packed], count: int, workers: Workers) -> Iterator[list[Record]]:
    """The records of `count` runs, in batches and in any order. Only a few batches are held at a time."""
    returned: deque[Packed] = deque()
    pending: dict[Future[list[Record]], list[Packed]] = {}
    try:
        while count or pending:
            while count and len(pending) < (room := 2 * workers.slots()):
                size = min(-(-count // room), _BATCH_RUNS)
                batch = [returned.popleft() for _ in range(min(size, len(returned)))]
                batch += itertools.islice(runs, size - len(batch))
                pending[workers.executor.submit(_play_batch, _release(), batch)] = batch
                count -= size
            for future in wait(pending, timeout=1, return_when=FIRST_COMPLETED).done:
                records, batch = future.result(), pending.pop(future)
                returned += batch[len(records) :]
                count += len(batch) - len(records)
                yield records
    except workers.losses as error:
        raise SkittishError(f"the workers were lost, killed or crashed ({type(error).__name__}); {RESUME}") from error


def _pickled(part: Games | Player) -> bytes:
    try:
        return zlib.compress(cloudpickle.dumps(part), 1)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        advice = "make open files, locks and the like in its constructor, not at the top of its file"
        raise SkittishError(f"{part.label} cannot be sent to workers ({error}); {advice}") from error


def _play_batch(release: str, batch: list[Packed]) -> list[Record]:
    """The records of the first runs of a batch: at least one."""
    if (own := _release()) != release:
        raise SkittishError(f"a worker has skittish {own}, and the sweep is for {release}; install the same on all")
    records, deadline = [], time.monotonic() + _BATCH_SECONDS
    for row, games, seed, player in batch:
        try:
            run = Run(row, pickle.loads(zlib.decompress(games)), seed, pickle.loads(zlib.decompress(player)))
        except (ImportError, AttributeError) as error:
            raise SkittishError(
                f"a worker lacks code that the sweep needs ({error}); install it and {RESUME}"
            ) from None
        records.append(_attempt(run))
        if time.monotonic() > deadline:
            break
    return records


def _attempt(run: Run) -> Record:
    try:
        return record(run.row, run.play())
    except (Exception, SystemExit) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):  # no fault of the run's
            raise SkittishError(f"a worker's disk is full; make room and {RESUME}") from None
        message = f"{type(error).__name__}: {error}"[:500]
        return Record(run.row, "error", error=message.encode(errors="replace").decode())


@functools.cache
def _release() -> str:
    return versions()["skittish"]


def _serve(parent: int) -> None:
    """Set up a local worker: it leaves Ctrl-C and standard output to its parent, and does not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
