"""Results go to standard output; messages and progress go to standard error."""

import io
import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from actionrec.errors import ActionrecError, MediaError
from actionrec.text import printable

T = TypeVar("T")
log = logging.getLogger("actionrec")


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        with _clear_of_progress():
            print(prefix + printable(record.getMessage()), file=sys.stderr)


@contextmanager
def reporting(level: int) -> Iterator[None]:
    """Show messages from `level` up, and end an expected failure with its message and status 1."""
    log.handlers, log.propagate = [_Handler()], False
    log.setLevel(level)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        yield
    except BrokenPipeError:
        _drop_output()
        sys.exit(141)  # as if by SIGPIPE
    except MemoryError:
        log.error("out of memory")
        sys.exit(1)
    except (ActionrecError, OSError) as error:
        log.error("%s", error)
        sys.exit(1)


@contextmanager
def naming(path: str) -> Iterator[None]:
    """Put the input's name before the cause of its failure."""
    from actionrec.features.memory import failing_alone

    try:
        with failing_alone():
            yield
    except MediaError as error:
        raise MediaError(f"{path}: {error}") from error


def out(text: str | None) -> None:
    if text is None:
        return
    try:
        with _clear_of_progress():
            print(text, flush=True)
    except OSError:
        _drop_output()
        raise


def shows_progress() -> bool:
    return sys.stderr.isatty() and log.isEnabledFor(logging.INFO)


def progress(items: Iterator[T], total: int) -> Iterable[T]:
    if total < 2 or not shows_progress():
        return items
    from tqdm import tqdm

    return tqdm(items, total=total, leave=False, unit="")


@contextmanager
def _clear_of_progress() -> Iterator[None]:
    if bars := sys.modules.get("tqdm"):
        with bars.tqdm.external_write_mode(sys.stderr):
            yield
    else:
        yield


def _drop_output() -> None:
    """Or Python would fail once more, noisily, when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
