"""Which files hold pictures, and why one that should doesn't."""

from pathlib import PurePath
from typing import BinaryIO

from actionrec.errors import MediaError
from actionrec.files import PathLike, open_regular

STDIN = "-"
IMAGE_SUFFIXES = frozenset(
    [".bmp", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"]
)
VIDEO_SUFFIXES = frozenset(
    [
        ".264",
        ".3gp",
        ".asf",
        ".avi",
        ".dv",
        ".flv",
        ".gif",
        ".h264",
        ".h265",
        ".hevc",
        ".m2ts",
        ".m4v",
        ".mjpeg",
        ".mjpg",
        ".mkv",
        ".mov",
        ".mp4",
        ".mpeg",
        ".mpg",
        ".mts",
        ".mxf",
        ".nut",
        ".ogv",
        ".ts",
        ".vob",
        ".webm",
        ".wmv",
        ".y4m",
    ]
)
# Pictures that we can't read. They are listed so that they fail by name and don't just go missing.
UNREAD_SUFFIXES = frozenset({".heic", ".heif"})


def is_media(path: PathLike) -> bool:
    suffix = PurePath(path).suffix.lower()
    return suffix in VIDEO_SUFFIXES or suffix in IMAGE_SUFFIXES or suffix in UNREAD_SUFFIXES


def open_input(path: PathLike) -> BinaryIO:
    try:
        return open_regular(path)
    except OSError as error:
        raise MediaError(error.strerror) from error


def is_image(head: bytes, path: PathLike) -> bool:
    """By the first bytes, as downloads are often misnamed. A raw MJPEG stream starts like a JPEG."""
    if head.startswith(b"\xff\xd8\xff"):
        return PurePath(path).suffix.lower() not in (".mjpeg", ".mjpg")
    if head.startswith(b"\x89PNG"):
        return b"acTL" not in head[:64]  # or it is animated
    return head.startswith((b"BM", b"II*\0", b"MM\0*", b"P5", b"P6")) or head[8:12] == b"WEBP"


def why_unreadable(head: bytes) -> str:
    """The likely cause, from a file's first bytes."""
    text = head.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if text.startswith((b"#extm3u", b"ffconcat", b"[playlist]", b"v=0")) or b"<mpd" in text:
        return "a playlist, not a video; only the file itself is read"
    if text.startswith(b"<"):
        return "a web page (HTML), not a video or image; download it again"
    if head[4:12] in (b"ftypheic", b"ftypheix", b"ftypmif1"):
        return "a HEIC image; save it as JPEG"
    if head[4:8] == b"ftyp":
        return "an MP4 without its index (moov atom); the recording or copy was cut short"
    if head.startswith((b"ID3", b"fLaC", b"\xff\xfb", b"\xff\xf1")) or head[8:12] == b"WAVE":
        return "audio only, with no video stream"
    if head.startswith((b"RIFF", b"\x1aE\xdf\xa3", b"0&\xb2u", b"GIF8", b"FLV")):
        return "a video whose header is damaged or cut short"
    return "not a video or image in a known format"
