"""Hands runs out in batches, to local workers or to those of a Dask cluster. A batch carries all that its runs need."""

import functools
import itertools
import threading
import time
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from typing import NamedTuple

from skittish.errors import SkittishError, SkittishWarning, require_extra
from skittish.experiments.sweeps.folder import versions
from skittish.experiments.sweeps.plan import RESUME, Record
from skittish.experiments.sweeps.worker import PackedRun, Worker

MAX_JOBS = 1024

_BATCH_RUNS = 128
_CONNECT_SECONDS = 10


class Executor(NamedTuple):
    submit: Callable[[list[PackedRun]], Future[list[Record]]]  # gives the records of a batch's first runs: at least one
    slots: Callable[[], int]  # the batches that can run at once; a cluster's can change


def play(runs: Iterator[PackedRun], count: int, executor: Executor) -> Iterator[list[Record]]:
    """The records of `count` runs, in batches and in any order. Only a few batches are held at a time."""
    returned: deque[PackedRun] = deque()
    pending: dict[Future[list[Record]], list[PackedRun]] = {}
    while count or pending:
        while count and len(pending) < (room := 2 * executor.slots()):
            size = min(-(-count // room), _BATCH_RUNS)
            batch = [returned.popleft() for _ in range(min(size, len(returned)))]
            batch += itertools.islice(runs, size - len(batch))
            pending[executor.submit(batch)] = batch
            count -= size
        for future in wait(pending, timeout=1, return_when=FIRST_COMPLETED).done:
            records, batch = future.result(), pending.pop(future)
            returned += batch[len(records) :]
            count += len(batch) - len(records)
            yield records


@contextmanager
def local_executor(jobs: int, timeout: float) -> Iterator[Executor]:
    with closing(_Pool(timeout, jobs)) as pool, ThreadPoolExecutor(jobs) as threads:
        try:
            yield Executor(lambda batch: threads.submit(pool.play, batch), lambda: jobs)
        finally:
            pool.kill()  # or the threads would wait for their runs


@contextmanager
def cluster_executor(address: str, timeout: float) -> Iterator[Executor]:
    require_extra("distributed", "cluster")
    from distributed import Client, KilledWorker
    from distributed.comm import CommClosedError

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
        order = _play_on_cluster, versions()["skittish"], uuid.uuid4().hex, timeout
        submit = functools.partial(client.get_executor(pure=False).submit, *order)
        try:
            yield Executor(submit, lambda: threads(int(time.monotonic())))
        except (KilledWorker, CancelledError, CommClosedError, ConnectionError, TimeoutError) as error:
            raise SkittishError(f"the cluster was lost ({type(error).__name__}); {RESUME}") from error


class _Pool:
    """The workers of one sweep on one machine: as many as there are threads that play on it at once."""

    def __init__(self, timeout: float, ready: int = 0) -> None:
        self._timeout, self._lock, self._killed = timeout, threading.Lock(), False
        self._all = {Worker(timeout) for _ in range(ready)}
        self._idle = list(self._all)

    def play(self, batch: list[PackedRun]) -> list[Record]:
        """A run that crashes is tried once more, in a new process: the first may have been killed from outside."""
        with self._worker() as worker:
            records, failure = worker.play(batch)
        if failure and not worker.hung:
            with self._worker(new=True) as worker:
                again, failure = worker.play([batch[len(records)]])
            records += again
        if failure and not worker.started:
            raise SkittishError(f"a worker could not start ({failure}); {RESUME}")
        return [*records, Record(batch[len(records)].row, "error", error=failure)] if failure else records

    def kill(self) -> None:
        with self._lock:
            self._killed = True
            for worker in self._all:
                worker.kill()

    def close(self) -> None:
        for worker in self._all:
            worker.close()

    @contextmanager
    def _worker(self, new: bool = False) -> Iterator[Worker]:
        with self._lock:
            if self._killed:
                raise CancelledError
            worker = Worker(self._timeout) if new or not self._idle else self._idle.pop()
            self._all.add(worker)
        yield worker
        with self._lock:
            if worker.alive:
                self._idle.append(worker)
            else:
                self._all.remove(worker)
                worker.close()


def _play_on_cluster(release: str, sweep: str, timeout: float, batch: list[PackedRun]) -> list[Record]:
    return _cluster_pool(release, sweep, timeout).play(batch)


@functools.lru_cache(8)
def _cluster_pool(release: str, _sweep: str, timeout: float) -> _Pool:
    """Each sweep has new processes, since users' modules may have been edited since the last."""
    if (own := versions()["skittish"]) != release:
        raise SkittishError(f"a worker has skittish {own}, and the sweep is for {release}; install the same on all")
    return _Pool(timeout)
