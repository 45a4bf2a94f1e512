"""Downloading one file, whole or not at all."""

import logging
from pathlib import Path
from time import sleep

import pooch
import requests
from urllib3.exceptions import MaxRetryError

from actionrec.errors import DataError, OutputError
from actionrec.files import atomic_write

log = logging.getLogger(__name__)
PAUSES = (1.0, 3.0, 9.0)  # seconds before each further try; enough for Wi-Fi to come back
TIMEOUTS = (10, 60)  # seconds to connect, and of silence after that
BUSY = (429, 500, 502, 503, 504)  # statuses that may pass


class FetchError(DataError):
    """A file didn't arrive, or isn't the one expected."""


def fetch(url: str, checksum: str | None, folder: Path, name: str, progress: bool = False) -> Path:
    """`folder`/`name`, downloaded unless it is there already. `checksum` is like 'sha256:9ba9…'.

    Each try writes a draft of its own, which takes the name only once it is whole and checked,
    so processes may fetch one file at the same time.
    """
    target = make_folder(folder) / name
    if target.is_file() and _matches(target, checksum):
        return target
    log.info("fetching %s", url)
    pauses, reached = iter(PAUSES), False
    while True:
        try:
            _download(url, checksum, target, progress)
        except FetchError as failure:
            error = failure.__cause__
            reached = reached or not _is_unreachable(error)
            if not (reached and _may_pass(error)) or (pause := next(pauses, None)) is None:
                raise
            log.warning("%s; trying again in %g s", failure, pause)
            sleep(pause)
        else:
            return target


def make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"cannot create {folder}: {error.strerror}") from error
    return folder


def _download(url: str, checksum: str | None, target: Path, progress: bool) -> None:
    with atomic_write(target) as draft:
        try:
            pooch.HTTPDownloader(progressbar=progress, chunk_size=2**16, timeout=TIMEOUTS)(url, draft, None)
        except requests.RequestException as error:
            raise FetchError(f"cannot fetch {url}: {_cause(error)}") from error
        draft.flush()
        if not _matches(Path(draft.name), checksum):
            raise FetchError(f"{url} doesn't match its checksum, and was not kept")


def _matches(file: Path, checksum: str | None) -> bool:
    if checksum is None:
        return True
    algorithm, _, digest = checksum.lower().rpartition(":")
    return pooch.file_hash(str(file), algorithm or "sha256") == digest


def _is_unreachable(error: BaseException | None) -> bool:
    """Requests wraps whatever fails before a connection stands in urllib3's MaxRetryError."""
    return isinstance(error, requests.ConnectionError) and isinstance(error.args[0], MaxRetryError)


def _may_pass(error: BaseException | None) -> bool:
    if isinstance(error, requests.HTTPError):
        return error.response is not None and error.response.status_code in BUSY
    return isinstance(
        error, requests.ConnectionError | requests.Timeout | requests.exceptions.ChunkedEncodingError
    )


def _cause(error: requests.RequestException) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.exceptions.SSLError):
        return f"no secure connection could be made ({error})"
    if _is_unreachable(error):
        return "the host can't be reached; check the network and any proxy"
    return "the connection was lost" if _may_pass(error) else str(error)
