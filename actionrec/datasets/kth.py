"""KTH's file names, its list of sequences, and its official split."""

import logging
import re
from pathlib import Path

from actionrec.errors import DataError

log = logging.getLogger(__name__)
ACTIONS = ("boxing", "handclapping", "handwaving", "jogging", "running", "walking")
SEQUENCES_FILE = "00sequences.txt"
TEST_PEOPLE = frozenset(f"person{number:02}" for number in (2, 3, 5, 6, 7, 8, 9, 10, 22))
VIDEOS = frozenset(
    f"person{person:02}_{action}_d{scene}"
    for person in range(1, 26)
    for action in ACTIONS
    for scene in range(1, 5)
) - {"person13_handclapping_d3"}

_NAME = re.compile(rf"(person\d\d)_({'|'.join(ACTIONS)})_d\d", re.IGNORECASE)
_RANGE = re.compile(r"(\d{1,9})\s*[-–]\s*(\d{1,9})")
Ranges = tuple[tuple[int, int], ...]


def parse_name(path: str) -> tuple[str, str, str] | None:
    """The video's name in the list of sequences, its person and its action."""
    match = _NAME.match(Path(path).name)
    return (match[0].lower(), match[1].lower(), match[2].lower()) if match else None


def read_sequences(path: Path) -> dict[str, Ranges]:
    """Each listed video's frame ranges, in order. Lines that name no video are prose."""
    try:
        lines = path.read_text("utf-8-sig", "replace").splitlines()
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from error
    listed = {}
    for number, line in enumerate(lines, 1):
        name = _NAME.match(line.lstrip("\"' \t,;\xa0"))
        if not name or "missing" in line.lower():
            continue
        rest = name.string[name.end() :]
        ranges = sorted((int(first), int(last)) for first, last in _RANGE.findall(rest))
        if (
            not ranges
            or any(first > last for first, last in ranges)
            or re.search(r"\d", _RANGE.sub("", rest))
        ):
            raise DataError(f"{path}, line {number}: expected frame ranges such as '1-95, 96-185'")
        listed[name[0].lower()] = tuple(ranges)
    if not listed:
        raise DataError(f"{path} lists no videos; it should be UTF-8 text, with lines like KTH's own")
    return listed


class SequenceLists:
    """Finds the 00sequences.txt beside a video, one folder up, or anywhere up to the given root."""

    def __init__(self) -> None:
        self._by_folder: dict[Path, dict[str, Ranges] | None] = {}

    def ranges(self, name: str, folder: Path, root: Path) -> Ranges:
        for place in (
            folder,
            folder.parent,
            *(above for above in folder.parents if above.is_relative_to(root)),
        ):
            if place not in self._by_folder:
                files = place.glob("00*") if place.is_dir() else ()
                found = next((file for file in files if file.name.lower() == SEQUENCES_FILE), None)
                self._by_folder[place] = read_sequences(found) if found else None
            if listed := self._by_folder[place]:
                if name not in listed:
                    log.warning("%s has no ranges in %s, so all of it is used", name, place / SEQUENCES_FILE)
                return listed.get(name, ())
        return ()
