"""Running one function over many clips, on this machine's cores or on a Dask cluster."""

import pickle
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Generic, TypeVar

from actionrec.errors import ActionrecError
from actionrec.features.worker import Worker, WorkerDied

T = TypeVar("T")
R = TypeVar("R")
_started_early: list[Worker] = []


def run_all(
    work: Callable[[T], R],
    items: Sequence[T],
    lost: Callable[[T, str], R],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    isolated: bool = False,
) -> Generator[R, None, None]:
    """`work(item)` for each item, in order; `lost(item, cause)` for one whose process died.

    `work` is pickled, and sent once to each worker. `jobs` defaults to every core that we may use.
    A single item is done in this process, which is quicker, unless it must be `isolated`.
    """
    if jobs is not None and jobs < 1:
        raise ValueError(f"jobs must be at least 1, got {jobs}")
    if scheduler:
        from actionrec.features.cluster import on_cluster

        yield from on_cluster(work, items, lost, scheduler)
    elif len(items) > 1 or (items and isolated):
        yield from _Pool(work, lost).map(items, min(jobs or _cores(), len(items)))
    else:
        with _one_opencv_thread():
            yield from map(work, items)


@contextmanager
def head_start(module: str) -> Iterator[None]:
    """Start the first worker now, so that it imports `module` while the caller does the same."""
    _started_early.append(Worker(module))
    try:
        yield
    finally:
        while _started_early:
            _started_early.pop().close()


def _cores() -> int:
    import joblib

    return int(joblib.cpu_count())  # which honours a container's quota


@contextmanager
def _one_opencv_thread() -> Iterator[None]:
    """As in a worker: our pictures are so small that sharing one among threads costs more than it saves."""
    import cv2

    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(before)


class _Pool(Generic[T, R]):
    """Each thread hands one item at a time to a worker of its own, so a death points to its item."""

    def __init__(self, work: Callable[[T], R], lost: Callable[[T, str], R]) -> None:
        self._work, self._lost = pickle.dumps(work), lost
        self._own = threading.local()
        self._workers: set[Worker] = set()
        self._changing = threading.Lock()
        self._stopped = False

    def map(self, items: Sequence[T], jobs: int) -> Iterator[R]:
        threads = ThreadPoolExecutor(jobs)
        try:
            yield from threads.map(self._do, items)
        finally:
            with self._changing:
                self._stopped = True
                for worker in self._workers:
                    worker.kill()
            threads.shutdown(cancel_futures=True)
            for worker in self._workers:
                worker.close()

    def _do(self, item: T) -> R:
        worker = self._own.worker = getattr(self._own, "worker", None) or self._start_worker()
        try:
            return worker.ask(pickle.dumps(item))
        except WorkerDied as death:
            self._own.worker = None
            with self._changing:
                self._workers.remove(worker)
            worker.close()
            return self._lost(item, str(death))

    def _start_worker(self) -> Worker:
        with self._changing:
            if self._stopped:
                raise ActionrecError("the work was stopped")
            worker = _started_early.pop() if _started_early else Worker()
            self._workers.add(worker)
        try:
            worker.ask(self._work)
        except WorkerDied as death:
            raise ActionrecError(f"the work could not start: {death}") from None
        return worker
