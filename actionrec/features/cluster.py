"""Running one function over many clips on a Dask cluster."""

import logging
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache, partial
from typing import Any, TypeVar

from actionrec import __version__
from actionrec.errors import ActionrecError

T = TypeVar("T")
R = TypeVar("R")
CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 30  # time enough for a worker to start, or to be started again
_POLL_SECONDS = 1
_RESUME = "run the same command again once it is back"


def on_cluster(
    work: Callable[[T], R], items: Sequence[T], lost: Callable[[T, str], R], address: str
) -> Iterator[R]:
    try:
        import distributed
    except ImportError as error:
        raise ActionrecError("--scheduler needs the cluster extra: pip install '.[cluster]'") from error
    with _without_dasks_messages():
        try:
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ActionrecError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        with client:
            # The result of a task, not scattered data, so that it outlives the workers that hold it.
            shared = client.submit(bytes, pickle.dumps(work), pure=False)
            submit = partial(client.map, _task_for(__version__), work=shared, pure=False)
            futures = deque(submit([pickle.dumps(item) for item in items]))
            for item in items:
                reply = _wait_for(futures.popleft(), client, address)
                if reply is None:  # Dask blames all that a dead worker had queued, so try this one alone
                    for other in futures:
                        _wait_for(other, client, address)
                    reply = _wait_for(submit([pickle.dumps(item)])[0], client, address)
                if reply is None:
                    yield lost(item, "each worker that tried it died, most likely for lack of memory")
                    continue
                version, answer = reply
                if version != __version__:
                    raise ActionrecError(
                        f"a worker at {address} has {f'actionrec {version}' if version else 'no actionrec'}, "
                        f"but this is {__version__}; install the same version on every worker"
                    )
                result, failure = pickle.loads(answer)
                if failure:
                    raise failure
                yield result


def _wait_for(future: Any, client: Any, address: str) -> tuple[str | None, bytes] | None:
    """The task's reply, or None if the workers that held it died."""
    from distributed import KilledWorker

    last_seen = time.monotonic()
    try:
        while time.monotonic() - last_seen < NO_WORKER_SECONDS:
            with suppress(TimeoutError):
                return future.result(_POLL_SECONDS)
            if client.status != "running":
                raise ConnectionError
            if client.nthreads():
                last_seen = time.monotonic()
    except KilledWorker:
        return None
    except (OSError, CancelledError) as error:
        raise ActionrecError(f"lost the Dask scheduler at {address}; {_RESUME}") from error
    raise ActionrecError(
        f"the cluster at {address} has had no worker for {NO_WORKER_SECONDS} seconds; "
        "start one, and run the same command again"
    )


def _task_for(version: str) -> Callable[..., tuple[str | None, bytes]]:
    """A nested function travels as code, so it runs whichever actionrec a worker has, even a late joiner."""

    def actionrec_task(item: bytes, work: bytes) -> tuple[str | None, bytes]:
        try:
            from actionrec import __version__ as installed
        except ImportError:
            return None, b""
        if installed != version:
            return installed, b""
        from actionrec.features.cluster import answer

        return installed, answer(work, item)

    return actionrec_task


def answer(work: bytes, item: bytes) -> bytes:
    """On a worker: the result or the expected failure, pickled so that the scheduler needs no actionrec."""
    try:
        return pickle.dumps((_prepared(work)(pickle.loads(item)), None))
    except ActionrecError as error:
        return pickle.dumps((None, error))


@lru_cache(1)
def _prepared(work: bytes) -> Callable[[Any], Any]:
    import cv2
    from threadpoolctl import threadpool_limits

    function = pickle.loads(work)
    cv2.setNumThreads(1)
    threadpool_limits(1)  # after the work's imports, as it reaches only libraries that are loaded
    return function


@contextmanager
def _without_dasks_messages() -> Iterator[None]:
    """It logs a traceback for each broken connection, which we report in one line."""
    with ExitStack() as levels:
        for logger in map(logging.getLogger, ["distributed", "distributed.client"]):  # Dask sets both
            levels.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        yield
