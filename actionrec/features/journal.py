"""Finished clips of an extraction that is under way, so that an interrupted one can go on."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from actionrec.files import PathLike

Finished = tuple[bytes, str, str | None]  # the rows, the content's digest, and any warning


class Journal:
    """A hidden file beside the output. It only saves time, so its own failures are ignored."""

    def __init__(self, output: PathLike) -> None:
        self._path = Path(output).with_name(f".{Path(output).name}.partial")
        self._database: sqlite3.Connection | None = None

    def read(self) -> dict[str, Finished]:
        """Open the journal, and return what an earlier run finished, by stamp."""
        try:
            self._database = sqlite3.connect(self._path, timeout=0, isolation_level=None)
            self._database.executescript(
                "PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
                "CREATE TABLE IF NOT EXISTS clips (stamp, rows, content, warning)"
            )
            return {entry[0]: entry[1:] for entry in self._database.execute("SELECT * FROM clips")}
        except sqlite3.Error:
            self.remove()
            return {}

    def add(self, stamp: str, finished: Finished) -> None:
        if self._database:
            with suppress(sqlite3.Error):
                self._database.execute("INSERT INTO clips VALUES (?, ?, ?, ?)", (stamp, *finished))

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def remove(self) -> None:
        self.close()
        for ending in ("", "-wal"):
            with suppress(OSError):
                Path(f"{self._path}{ending}").unlink()
