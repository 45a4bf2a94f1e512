"""Running out of memory, as the failure of one input and not of the whole batch."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2

from actionrec.errors import MediaError

_CAUSE = "out of memory; try fewer --jobs, or a smaller copy of the file"
# OpenCV's own, GCC's, Microsoft's and OpenVINO's.
_WORDS = "Insufficient memory", "bad_alloc", "bad allocation", "Failed to allocate"


@contextmanager
def failing_alone() -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise MediaError(_CAUSE) from error
    except (cv2.error, RuntimeError) as error:
        if any(words in str(error) for words in _WORDS):
            raise MediaError(_CAUSE) from error
        raise
