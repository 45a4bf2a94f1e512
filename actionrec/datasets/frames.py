"""Telling a video's frames from numbered photos. Names alone can't: cameras number their photos too."""

import re
import warnings
from collections.abc import Callable, Iterable
from enum import IntEnum
from itertools import combinations, pairwise
from pathlib import Path
from statistics import mean, median
from typing import TYPE_CHECKING

from actionrec.media.kinds import numbered_frames

if TYPE_CHECKING:
    from PIL.Image import Image

FEWEST_FRAMES = 5  # fewer are too little to judge their order by
PLACES = 15  # pairs of neighbours compared, spread over the folder
THUMBNAIL = (32, 32)  # small enough to average sensor noise away
NEAR = 0.7  # neighbouring frames differ by less than this share of what distant ones do; photos by about 1
STILL = 0.25  # gray levels; neighbours this close are a video in which little moves
UNRELATED = 30  # gray levels; pictures of different scenes are further apart than this
_EXIF_MAKE = 0x010F
_DUMP_NAME = re.compile(r"(img|image)_\d{5,6}|.*frame[_-]?\d+")  # as MMAction2 and dumps of UCF101 have it


class Likeness(IntEnum):
    """How much a series of numbered pictures looks like a video."""

    SCENES = 0  # each shows another place
    ONE_SCENE = 1  # sparse frames, few frames, or photos from a tripod
    FLOWING = 2  # each is most like its neighbours


def frame_folders(folders: Iterable[str], placed_as_clip: Callable[[str], bool]) -> dict[str, Likeness]:
    """Those that each hold one video. Where most series do, so do the rest, however their frames jump."""
    series = {folder: likeness for folder in folders if (likeness := _likeness(folder)) is not None}
    videos = {
        folder
        for folder, likeness in series.items()
        if likeness is Likeness.FLOWING
        or (likeness is Likeness.ONE_SCENE and placed_as_clip(folder))
        or _named_as_dump(folder)
    }
    most = 2 * len(videos) > len(series)
    return {folder: likeness for folder, likeness in series.items() if most or folder in videos}


def _named_as_dump(folder: str) -> bool:
    return bool(_DUMP_NAME.fullmatch(Path(numbered_frames(folder)[0]).stem))


def _likeness(folder: str) -> Likeness | None:
    """None unless the pictures are evenly numbered, of one size, and not stamped by a camera."""
    files = numbered_frames(folder)
    if not files or not _evenly_numbered(files):
        return None
    places = sorted({place * (len(files) - 2) // (PLACES - 1) for place in range(PLACES)})
    pictures = {index: _glimpse(files[index]) for place in places for index in (place, place + 1)}
    readable = {index: picture for index, picture in pictures.items() if picture}
    if len({size for size, _ in readable.values()}) != 1:
        return None
    small = {index: thumbnail for index, (_, thumbnail) in readable.items()}
    near = [_difference(small[i], small[i + 1]) for i in places if i in small and i + 1 in small]
    far = [
        _difference(small[i], small[j])
        for i, j in combinations(places, 2)
        if j > i + 1 and {i, j} <= small.keys()
    ]
    if not near:
        return None
    if median(near) >= UNRELATED:
        return Likeness.SCENES
    flows = len(files) >= FEWEST_FRAMES and far and mean(near) < max(STILL, NEAR * mean(far))
    return Likeness.FLOWING if flows else Likeness.ONE_SCENE


def _evenly_numbered(files: list[str]) -> bool:
    """Mostly in one step, as a dump may keep every fifth frame or lose a few."""
    numbers = [[int(digits) for digits in re.findall(r"\d+", Path(file).name)] for file in files]
    steps = [sum(later) - sum(earlier) for earlier, later in pairwise(numbers)]
    usual = median(steps)
    return 2 * sum(abs(step - usual) <= usual / 4 for step in steps) > len(steps)  # times in names waver


def _glimpse(file: str) -> "tuple[tuple[int, int], Image] | None":
    """The picture's size and thumbnail; None for a camera's photo, or one that can't be read."""
    from PIL import Image  # its import would slow every run on videos

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file) as picture:
            if _EXIF_MAKE in picture.getexif():
                return None
            size = picture.size
            picture.draft("L", THUMBNAIL)
            return size, picture.convert("F").resize(THUMBNAIL, Image.Resampling.BOX)
    except (OSError, ValueError, SyntaxError, TypeError, Image.DecompressionBombError):
        return None


def _difference(a: "Image", b: "Image") -> float:
    first, second = (memoryview(picture.tobytes()).cast("f") for picture in (a, b))
    return sum(abs(x - y) for x, y in zip(first, second, strict=True)) / len(first)
