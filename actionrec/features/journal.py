"""Finished clips of an extraction that is under way, so that an interrupted one can go on."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Self

from actionrec.errors import OutputError
from actionrec.files import PathLike

Finished = tuple[bytes, str, str | None]  # the rows, the content's digest, and any warning


class Journal:
    """A hidden file beside the output. While it is open, a second run on that output is refused.

    Beyond that it only saves time, so its own failures are ignored.
    """

    def __init__(self, output: PathLike) -> None:
        self._output = output
        target = Path(os.path.realpath(output))
        self._path = target.with_name(f".{target.name}.partial")
        self._database: sqlite3.Connection | None = None
        self.earlier: dict[str, Finished] = {}  # what an interrupted run finished, by stamp
        self._added = False

    def __enter__(self) -> Self:
        finished = self._open()
        if finished is None:
            finished = self._open()  # a new one, which holds the lock
        self.earlier = finished or {}
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if error and (self.earlier or self._added):
            self._close()
        else:
            self._remove()

    def _open(self) -> dict[str, Finished] | None:
        """None if the journal was of no use, and has been removed."""
        try:
            self._database = sqlite3.connect(self._path, timeout=0, isolation_level=None)
            self._database.executescript(
                "PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
                "CREATE TABLE IF NOT EXISTS clips (stamp, rows, content, warning)"
            )
            return {entry[0]: entry[1:] for entry in self._database.execute("SELECT * FROM clips")}
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                self._close()
                raise OutputError(
                    f"another run is writing {self._output}; wait for it to end, or choose another name"
                ) from error
            self._remove()
            return None

    def add(self, stamp: str, finished: Finished) -> None:
        if self._database:
            with suppress(sqlite3.Error):
                self._database.execute("INSERT INTO clips VALUES (?, ?, ?, ?)", (stamp, *finished))
                self._added = True

    def _close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _remove(self) -> None:
        self._close()
        for ending in ("", "-wal"):
            with suppress(OSError):
                Path(f"{self._path}{ending}").unlink()
