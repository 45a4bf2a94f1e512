"""Knowing the files that actionrec wrote, and what kind each is, from their first and last bytes."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

_REACH = 4096  # bytes read at each end of a file: one block, and room for a feature file's list of arrays


@dataclass(frozen=True)
class Kind:
    """A kind of output. Its writer puts `mark` near either end, unless the content tells by a `pattern`."""

    name: str  # as in "not a <name> that actionrec wrote"
    pattern: bytes | None = None
    source: str = ""  # the name of the input that it shows, where that matters

    @property
    def mark(self) -> str:
        """The source is a digest, as outputs get shared."""
        source = hashlib.sha256(os.fsencode(self.source)).hexdigest()[:12] if self.source else ""
        return f"[actionrec {self.name}]{source}"

    def of(self, source: str | os.PathLike[str]) -> "Kind":
        """The same kind, but only as made from an input of this name."""
        return Kind(self.name, self.pattern, Path(source).absolute().name)

    def matches(self, ends: bytes) -> bool:
        return bool(re.search(self.pattern, ends, re.DOTALL)) if self.pattern else self.mark.encode() in ends


FEATURES = Kind("feature file", rb"\APK(?=.*version\.npy)(?=.*settings\.npy)(?=.*clips\.npy)")
EXPORT = Kind("CSV export", rb"\Alabel,video,person,[^\n]*frame,time,[^\n]*row0,row1,")
MODEL = Kind("model", rb"\A\x80.{,32}format.{,8}actionrec model")
REPORT = Kind("report", rb"\A\s*<!doctype html>.*<title>actionrec evaluation</title>")
SHEET = Kind("sheet")
EXPLANATION = Kind("picture of an explanation")
ANNOTATED = Kind("video with annotations")
SUBTITLES = Kind("WebVTT file")
TRACKS = Kind("file of tracks", rb"\A\d+,\d+,(-?\d+\.\d\d,){4}\d\.\d{3},-1,-1,-1\n")
CLIP = Kind("clip")  # plain footage, fit to train on
_DRAWINGS = SHEET, EXPLANATION, ANNOTATED


def read_ends(path: str | os.PathLike[str]) -> bytes:
    """The start of a file, then its end. Nothing for what can't be read, or would block."""
    try:
        if not Path(path).is_file():
            return b""
        with Path(path).open("rb") as file:
            head = file.read(_REACH)
            file.seek(max(len(head), os.fstat(file.fileno()).st_size - _REACH))
            return head + file.read(_REACH)
    except OSError:
        return b""


def is_our_drawing(path: str | os.PathLike[str]) -> bool:
    """Whether actionrec drew this picture or video, so that it is a result and not footage."""
    ends = read_ends(path)
    return any(kind.matches(ends) for kind in _DRAWINGS)
