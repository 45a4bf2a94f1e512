"""Work for worker processes, which import it by name."""

import os
import signal

import cv2
from threadpoolctl import threadpool_info

from actionrec.errors import ActionrecError


class Chore:
    """Counts how often it arrives in a process."""

    arrivals = 0

    def __reduce__(self):
        return _arrive, ()

    def __call__(self, item):
        if item == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if item == "refuse":
            raise ActionrecError("the weights are missing")
        if item == "threads":
            return {cv2.getNumThreads(), *(pool["num_threads"] for pool in threadpool_info())}
        print("noise from a library")
        return item, Chore.arrivals, os.getpid()


def _arrive():
    Chore.arrivals += 1
    return Chore()
