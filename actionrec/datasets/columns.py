"""What the columns of a manifest mean, by their headings."""

import re

BOX = ("x", "y", "width", "height")
_OTHER_NAMES = {
    "path": ("file", "filename", "file name", "filepath", "file path", "media file name", "media file path"),
    "label": ("action", "class", "behavior", "behaviour"),
    "person": ("subject",),
    "start": ("from", "begin"),
    "end": ("to", "stop"),
    "split": (),
    "track": (),
    "box": (),
}
READ = tuple(_OTHER_NAMES)
OF_PREDICT = ("confidence", "error", "repetitions")  # in predict's CSV, and of no use as labels
_TIME_LIKE = re.compile(
    r"\b(start|end|stop|begin|finish|from|to|until|onset|offset|duration|length|frames?|times?|timestamps?"
    r"|timecode|(start|end|stop)(time|frame)|t ?(start|end|[012])|ms|secs?|seconds|minutes|span)\b"
    r"|^(in|out)$"
)


def column_names(headings: list[str]) -> list[str]:
    """In lower case, without a unit as in 'Start (s)' or 'time_end', and by our name if that is free."""
    names = [_plain(heading) for heading in headings]
    ours = {other: name for name, others in _OTHER_NAMES.items() if name not in names for other in others}
    return [ours.get(name, name) for name in names]


def is_header(cells: list[str]) -> bool:
    return {"path", "label"} <= set(column_names(cells))


def is_time_like(name: str) -> bool:
    return bool(_TIME_LIKE.search(name))


def _plain(heading: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)
    words = " ".join(re.findall(r"[^\W_]+", spaced.lower()))
    return re.sub(r"^time (?=start|end|stop)|( time)?( in)? (s|sec|secs|seconds)$| time$", "", words)
