"""Which files hold pictures, and why one that should doesn't."""

import os
import re
from pathlib import PurePath
from typing import BinaryIO

from actionrec.errors import MediaError
from actionrec.files import PathLike, open_regular

STDIN = "-"


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


IMAGE_SUFFIXES = _suffixes("avif bmp heic heif hif jfif jpe jpeg jpg pgm png pnm ppm tif tiff webp")
VIDEO_SUFFIXES = _suffixes(
    "264 265 3g2 3gp apng asf avi avifs dav divx dv f4v flv gif h264 h265 hevc ivf m1v m2t m2ts m2v m4v "
    "mjpeg mjpg mkv mod mov mp4 mpe mpeg mpg mts mxf nut ogv qt rm rmvb tod ts vob webm wmv xvid y4m"
)
# What lies beside footage and is not worth opening. Cameras write .lrv, .lrf and .thm previews of each clip.
_OTHER_SUFFIXES = _suffixes(
    "csv doc docx gz htm html ini joblib json log lrf lrv m3u m3u8 md mp3 npy npz ods odt pdf ppt pptx py "
    "srt thm toml tsv txt wav xls xlsx xml yaml yml zip"
)
HEAD_BYTES = 512
# HEIC and AVIF share the structure of MP4, and tell themselves apart by these.
_STILL_BRANDS = {b"mif1", b"heic", b"heix", b"avif"}
_ANIMATION_BRANDS = {b"msf1", b"avis"}


def is_media(path: PathLike) -> bool:
    """By the name alone."""
    suffix = PurePath(path).suffix.lower()
    return suffix in VIDEO_SUFFIXES or suffix in IMAGE_SUFFIXES


def holds_media(path: PathLike) -> bool:
    """Whether a file is named as a video or image, or else opens as one."""
    if is_media(path):
        return True
    if PurePath(path).suffix.lower() in _OTHER_SUFFIXES:
        return False
    from actionrec.media.source import opens  # the decoders load only for a file that is in doubt

    return opens(path)


def numbered_frames(folder: PathLike) -> list[str]:
    """The paths of a folder's images in numeric order, if their names differ in one number and no more."""
    try:
        with os.scandir(folder) as entries:
            paths = [
                entry.path
                for entry in entries
                if not entry.name.startswith(".")
                and PurePath(entry.name).suffix.lower() in IMAGE_SUFFIXES
                and not entry.is_dir()
            ]
    except OSError:
        return []
    names = [re.split(r"(\d+)", PurePath(path).name.lower()) for path in paths]  # numbers at odd places
    if len({tuple(name[::2]) for name in names}) != 1:
        return []
    counters = [
        part for part in zip(*(map(int, name[1::2]) for name in names), strict=True) if len(set(part)) > 1
    ]
    if len(counters) != 1 or len(set(counters[0])) != len(paths):
        return []
    return [path for _, path in sorted(zip(counters[0], paths, strict=True))]


def open_input(path: PathLike) -> BinaryIO:
    try:
        return open_regular(path)
    except OSError as error:
        raise MediaError(error.strerror) from error


def is_image(file: BinaryIO, head: bytes, path: PathLike) -> bool:
    """By content, as downloads are often misnamed. Animations are not images."""
    if head.startswith(b"\xff\xd8\xff"):  # a raw MJPEG stream starts so too
        from actionrec.media.container import is_jpeg_stream

        # Phones append depth maps and whole videos to a photo, so the name of a photo is believed.
        suffix = PurePath(path).suffix.lower()
        return suffix in IMAGE_SUFFIXES or not (suffix in (".mjpeg", ".mjpg") or is_jpeg_stream(file))
    if head.startswith(b"\x89PNG"):
        return b"acTL" not in head[:64]
    if head[8:12] == b"WEBP":
        return not (head[12:16] == b"VP8X" and int.from_bytes(head[20:21]) & 2)  # the flag of animation
    if head[4:8] == b"ftyp":
        brands = {head[at : at + 4] for at in range(8, min(int.from_bytes(head[:4]), len(head)), 4)}
        return bool(brands & _STILL_BRANDS) and not brands & _ANIMATION_BRANDS
    return head.startswith((b"BM", b"II*\0", b"MM\0*", b"P5", b"P6"))


def why_unreadable(head: bytes) -> str:
    """The likely cause, from a file's first bytes."""
    text = head.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if text.startswith((b"#extm3u", b"ffconcat", b"[playlist]", b"v=0")) or b"<mpd" in text:
        return "a playlist, not a video; only the file itself is read"
    if text.startswith(b"<"):
        return "a web page (HTML), not a video or image; download it again"
    if head[4:8] == b"ftyp":
        return "an MP4 without its index (moov atom); the recording or copy was cut short"
    if head.startswith((b"ID3", b"fLaC", b"\xff\xfb", b"\xff\xf1")) or head[8:12] == b"WAVE":
        return "audio only, with no video stream"
    if head.startswith((b"RIFF", b"\x1aE\xdf\xa3", b"0&\xb2u", b"GIF8", b"FLV")):
        return "a video whose header is damaged or cut short"
    return "not a video or image in a known format"
