"""Knowing a clip again: by its content under any name, and as unchanged since an earlier run."""

import hashlib
from contextlib import suppress
from pathlib import Path

from actionrec import __version__
from actionrec.datasets.clip import Clip
from actionrec.formats import v2
from actionrec.media.kinds import numbered_frames
from actionrec.settings import FeatureSettings

_SAMPLES = 16
_SAMPLE_BYTES = 2**15


def stamp_of(clip: Clip, settings: FeatureSettings, fps: float | None) -> str:
    """Changes with anything that could change the clip's rows."""
    path = Path(clip.path).absolute()
    files = []
    with suppress(OSError):
        for file in _files(path):
            status = file.stat()  # ctime can't be set back
            files.append((str(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    part = clip.start, clip.end, clip.ranges, clip.track, clip.box
    facts = __version__, v2.VERSION, settings, fps and float(fps), str(path), files, part
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


def content_digest(path: Path) -> str:
    """Of the whole of a small file, and of spread samples of a large one or of a folder's frames."""
    files = _files(path)
    digest = hashlib.sha256()
    for part in files[:: max(1, len(files) // _SAMPLES)]:
        size = part.stat().st_size
        digest.update(str(size).encode())
        with part.open("rb") as file:
            for offset in range(0, size, max(_SAMPLE_BYTES, size // _SAMPLES)):
                file.seek(offset)
                digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:32]


def _files(path: Path) -> list[Path]:
    return [Path(frame) for frame in numbered_frames(path)] or [path]
