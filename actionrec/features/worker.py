"""A fresh process that does items of work for its parent: both ends of the pipes between them.

Not a fork, as loaded networks are not safe to inherit. Not multiprocessing's, which runs the caller's
script again, nor joblib's, which can't say what a killed process was doing.
"""

import importlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from typing import Any

from actionrec.errors import ActionrecError

# The work is shared out by clip; libraries' own threads would only fight over the same cores.
_ONE_THREAD = dict.fromkeys(
    [
        "OPENCV_FOR_THREADS_NUM",
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
    ],
    "1",
)


class WorkerDied(Exception):
    """The process ended without an answer. The message is the likely cause."""


class Worker:
    """Starts at once, and imports `modules` while it waits. It ends when its parent does, however that is."""

    def __init__(self, *modules: str) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            process_group=0 if os.name == "posix" else None,  # Ctrl-C is for the parent
        )

    def ask(self, message: bytes) -> Any:
        """The first message is the pickled function. Each later one is an item, answered with its result."""
        assert self._process.stdin
        assert self._process.stdout
        try:
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()
            result, error = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise WorkerDied(_cause_of_death(self._process.wait())) from None
        if error:
            raise error
        return result

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        with suppress(OSError), self._process:  # a message may be left that can't be sent
            self.kill()
        self._process.wait()


def _cause_of_death(status: int) -> str:
    if os.name == "posix" and status == -signal.SIGKILL:
        return "its worker was killed, most likely for lack of memory; try fewer --jobs"
    return f"its worker crashed ({signal.strsignal(-status) if status < 0 else f'status {status}'})"


def _serve(modules: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # what a library prints is no answer
    messages: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[messages], daemon=True).start()
    for module in modules:
        importlib.import_module(module)
    work = None
    while True:
        result, failure = None, None
        try:
            message = pickle.loads(messages.get())
            if work is None:
                work = message
            else:
                result = work(message)
        except Exception as error:  # only our own errors are sure to survive pickling
            failure = error if isinstance(error, ActionrecError) else RuntimeError(traceback.format_exc())
        try:
            pickle.dump((result, failure), answers)
            answers.flush()
        except OSError:
            os._exit(1)


def _listen(messages: "queue.SimpleQueue[bytes]") -> None:
    """The pipe closes when the parent ends, and so does this process, even in the middle of an item."""
    with open(0, "rb") as pipe:
        try:
            while True:
                messages.put(pickle.load(pipe))
        finally:
            os._exit(0)


if __name__ == "__main__":
    _serve(sys.argv[1:])
