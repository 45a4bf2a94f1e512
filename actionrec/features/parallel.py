"""Running one function over many clips, on this machine's cores or on a Dask cluster."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import cv2

from actionrec.errors import ActionrecError

T = TypeVar("T")
R = TypeVar("R")
_work: Callable[[Any], Any]  # in a forked worker


def run_all(
    work: Callable[[T], R], items: Sequence[T], *, jobs: int | None = None, scheduler: str | None = None
) -> Generator[R, None, None]:
    """`work(item)` for each item, in order. `jobs` defaults to every core that we may use."""
    if jobs is not None and jobs < 1:
        raise ValueError(f"jobs must be at least 1, got {jobs}")
    if scheduler:
        yield from _on_cluster(work, items, scheduler)
        return
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    jobs = min(jobs or cores, len(items))
    with _one_thread_each(len(items)):
        if jobs <= 1:
            yield from map(work, items)
        elif sys.platform == "linux":
            yield from _in_forks(work, items, jobs)
        else:
            yield from _through_joblib(work, items, n_jobs=jobs)


@contextmanager
def _one_thread_each(items: int) -> Iterator[None]:
    """Our arrays are so small that sharing one among threads costs more than it saves.

    It would also make the last digits of a result depend on the number of jobs.
    """
    with ExitStack() as limits:
        limits.callback(cv2.setNumThreads, cv2.getNumThreads())
        cv2.setNumThreads(1)
        if items > 1:
            from threadpoolctl import threadpool_limits

            limits.enter_context(threadpool_limits(1))
        yield


def _in_forks(work: Callable[[T], R], items: Sequence[T], jobs: int) -> Iterator[R]:
    """Forks start at once with everything imported; joblib's fresh processes each import it again."""
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(jobs, context, _start_worker, (work, os.getpid())) as pool:
        size = min(max(len(items) // (50 * jobs), 1), 16)
        # Not pool.map: it cancels on the way out, which races with the pool's handling of dead workers.
        batches = [pool.submit(_do_work, items[i : i + size]) for i in range(0, len(items), size)][::-1]
        workers = set(multiprocessing.active_children()) - others
        try:
            while batches:
                yield from batches.pop().result()
        except BrokenProcessPool as error:
            raise ActionrecError(
                "a worker was killed, perhaps for lack of memory; try fewer --jobs"
            ) from error
        finally:
            if batches or sys.exception():
                for worker in workers:
                    worker.kill()


def _start_worker(work: Callable[[Any], Any], parent: int) -> None:
    global _work
    _work = work
    gc.freeze()  # or the collector would walk, and so copy, all that the parent had imported
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _do_work(batch: Sequence[Any]) -> list[Any]:
    return [_work(item) for item in batch]


def _through_joblib(work: Callable[[T], R], items: Sequence[T], **options: Any) -> Iterator[R]:
    import joblib

    with joblib.parallel_config(**options):
        yield from joblib.Parallel(return_as="generator")(joblib.delayed(work)(item) for item in items)


def _on_cluster(work: Callable[[T], R], items: Sequence[T], address: str) -> Iterator[R]:
    try:
        import distributed
    except ImportError as error:
        raise ActionrecError("--scheduler needs the cluster extra: pip install '.[cluster]'") from error
    try:
        client = distributed.Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise ActionrecError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=30)
            yield from _through_joblib(work, items, n_jobs=-1, backend="dask")
        except (TimeoutError, distributed.KilledWorker, distributed.CancelledError) as error:
            raise ActionrecError(f"the cluster at {address} couldn't finish the work: {error}") from error
