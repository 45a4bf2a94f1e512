"""Names for the files and folders that are made from labels and inputs, safe on Linux, macOS and Windows."""

import hashlib
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from actionrec.datasets import kth
from actionrec.datasets.clip import SPLIT_NAMES
from actionrec.datasets.folders import CLUTTER, is_folder
from actionrec.files import PathLike
from actionrec.media.kinds import STDIN

_LONGEST = 200  # bytes; file systems allow 255, and a stem needs room for what follows it
_DIGEST = 10  # hexadecimal digits
_UNSAFE = re.compile(
    r"""
    [<>:"/\\|?*\x00-\x1f\x7f-\x9f\ud800-\udfff]  # refused by some system
    | [\u2028-\u202e\u2066-\u2069]               # breaks lines, or turns the text around
    | \A[.\s] | [.\s]\Z                          # hidden, or dropped by Windows
    | \A(?=(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³])\ *(?:\.|\Z)).  # a device on Windows
    | %(?=[0-9a-f]{2})                           # would pass for an escape
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NO_CLASS = frozenset(["", *SPLIT_NAMES, *CLUTTER])  # folders that are not read as classes


def cut_path(folder: PathLike, label: str, video: str, start: float, track: int | None = None) -> Path:
    """Where a segment goes, to be read as a labelled clip. `video` is a stem from `distinct_stems`."""
    # With one of KTH's names, it would be labelled by that and not by its folder.
    stem = video.replace("_", "-", 1) if kth.parse_name(video) else video
    person = "" if track is None else f"_track{track}"
    return Path(folder, label_folder(label), f"{stem}_{start:.2f}{person}.mp4")


def label_folder(label: str) -> str:
    """The label itself where that is safe. Otherwise with escapes as in a URL, or a trailing underscore."""
    return _shortened(_escaped(label + "_" * (label.lower().rstrip("_") in _NO_CLASS)))


def distinct_stems(inputs: Iterable[PathLike]) -> dict[str, str]:
    """A file name without a suffix for each input, whatever their order.

    It is the input's own stem. Inputs that share one get their folder's name too, or else their suffix, or
    else a digest of their path.
    """
    choices = {os.fspath(path): _stems(os.fspath(path)) for path in inputs}
    chosen = dict.fromkeys(choices.values(), 0)  # two spellings of one path have the same choices
    while True:
        uses = Counter(_as_compared(stems[choice]) for stems, choice in chosen.items())
        clashing = [
            s for s, choice in chosen.items() if uses[_as_compared(s[choice])] > 1 and s[choice + 1 :]
        ]
        if not clashing:
            return {path: stems[chosen[stems]] for path, stems in choices.items()}
        for stems in clashing:
            chosen[stems] += 1


def _stems(given: str) -> tuple[str, ...]:
    """From the plainest to the surest."""
    path = Path(os.path.abspath("stdin" if given == STDIN else given))  # noqa: PTH100 - a link keeps its name
    stem, suffix = (path.name, "frames") if is_folder(given) else (path.stem, path.suffix[1:])
    stems = stem, f"{path.parent.name}_{stem}", f"{stem}_{suffix}", f"{stem}_{_digest(str(path))}"
    return tuple(_shortened(_escaped(stem)) for stem in stems)


def _as_compared(name: str) -> str:
    """macOS and Windows don't tell case apart, nor macOS Unicode's forms."""
    return unicodedata.normalize("NFD", name).casefold()


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda match: "".join(f"%{byte:02X}" for byte in _encoded(match[0])), text)


def _shortened(name: str) -> str:
    if len(name.encode()) <= _LONGEST:
        return name
    return f"{name.encode()[: _LONGEST - _DIGEST - 1].decode(errors='ignore')}~{_digest(name)}"


def _digest(text: str) -> str:
    return hashlib.sha256(_encoded(text)).hexdigest()[:_DIGEST]


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
