"""Reading classes and splits from the way that folders nest."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from actionrec.datasets import kth
from actionrec.datasets.clip import SPLIT_NAMES, Clip
from actionrec.datasets.folders import is_folder, list_files, media_in, videos_among
from actionrec.datasets.frames import Likeness
from actionrec.errors import DataError
from actionrec.text import counted

log = logging.getLogger(__name__)
Chain = tuple[str, ...]  # the names of the folders that lead down from the given one
NAMES_SHOWN = 6  # enough to recognise a reading by


def clips_at(
    path: str, class_level: int | None, person_folder: Callable[[str], str], sequences: kth.SequenceLists
) -> list[Clip]:
    """The clips under a folder, or of one file. `person_folder` names a file's folder that is a person."""
    root = Path(os.path.abspath(path))  # noqa: PTH100 - a link's own name is the label, so it isn't resolved
    if not is_folder(path):
        return [_kth_clip(path, "", root.parent, root, sequences) or Clip(path, root.parent.name)]
    listing = list_files(path)
    tree = _Tree(path, listing, class_level)
    videos = videos_among(filter(tree.may_be_clip, listing), listing, tree.may_be_clip)
    media = media_in(listing, videos)
    chains = {file: tree.chain(file)[:-1] for file in media}
    labels = tree.labels({f: chain for f, chain in chains.items() if not kth.parse_name(f)}, person_folder)
    unsure = any(videos[folder] is not Likeness.FLOWING for folder in videos if folder in labels)
    if unsure and class_level is None and len(set(labels.values())) == 1:  # or photos under one parent folder
        raise DataError(tree.doubt(set(map(tree.chain, videos))))
    has_classes = class_level != 0 and any(map(tree.without_splits, chains.values()))
    clips, overruled, loose = [], set(), []
    for file, chain in chains.items():
        split = tree.split(chain) or (SPLIT_NAMES.get(root.name.lower(), "") if has_classes else "")
        if clip := _kth_clip(file, split, root.joinpath(*chain), root, sequences):
            overruled |= {
                n for n in tree.without_splits(chain)[-1:] if n.lower() not in (clip.label, clip.person)
            }
            clips.append(clip)
        elif labels[file] or not (has_classes or class_level):
            clips.append(Clip(file, labels[file] or root.name, split=split))
        else:
            loose.append(file)
    if loose:
        log.warning("passed over %s in no <label> folder, such as %s", counted(len(loose), "file"), loose[0])
    if len(overruled) > 1:
        log.warning("KTH's files are labelled by name, not as '%s'; for that, use a manifest", min(overruled))
    class_folders = (folder for folder in listing if not tree.may_be_clip(folder))
    if class_level is None and (frames := videos_among(class_folders, listing, tree.may_be_clip)):
        log.warning(
            "%s looks like a video's frames, but is read as a class of photos; "
            "if it is one clip, give the folder that holds the class folders, or --class-level 0",
            min(frames),
        )
    return clips


def reading(level: int, classes: Iterable[str]) -> str:
    """The option that picks these classes, for a message."""
    names = sorted(set(classes))
    shown = ", ".join(names[:NAMES_SHOWN]) + (", …" if len(names) > NAMES_SHOWN else "")
    return f"--class-level {level} for {counted(len(names), 'class', 'classes')} ({shown})"


def _kth_clip(file: str, split: str, folder: Path, root: Path, sequences: kth.SequenceLists) -> Clip | None:
    if not (named := kth.parse_name(file)):
        return None
    name, person, action = named
    return Clip(file, action, person, ranges=sequences.ranges(name, folder, root), split=split)


class _Tree:
    """The folders under one given path."""

    def __init__(self, path: str, folders: Iterable[str], class_level: int | None) -> None:
        self._path, self._level = path, class_level
        self._inside: dict[Chain, set[str]] = defaultdict(set)
        for chain in map(self.chain, folders):
            for depth, name in enumerate(chain):
                self._inside[chain[:depth]].add(name.lower())

    def chain(self, path: str) -> Chain:
        return Path(path).relative_to(self._path).parts

    def split(self, chain: Chain) -> str:
        return next((SPLIT_NAMES[n.lower()] for i, n in enumerate(chain) if self._is_split(chain, i)), "")

    def without_splits(self, chain: Chain) -> Chain:
        return tuple(name for depth, name in enumerate(chain) if not self._is_split(chain, depth))

    def may_be_clip(self, folder: str) -> bool:
        """Only a folder inside a class folder, or one that names its own class."""
        chain = self.chain(folder)
        if chain and kth.parse_name(folder):
            return True
        return len(self.without_splits(chain)) > 1 if self._level is None else len(chain) > self._level

    def labels(self, chains: dict[str, Chain], person_folder: Callable[[str], str]) -> dict[str, str]:
        """Each file's class, or '' if it is in no class folder."""
        if self._level == 0:
            return dict.fromkeys(chains, "")
        if self._level:
            return {file: "".join(chain[self._level - 1 : self._level]) for file, chain in chains.items()}
        candidates = {}
        for file, chain in chains.items():
            names = self.without_splits(chain)
            candidates[file] = tuple(name for name in names if name != person_folder(file)) or names
        distinct = set(candidates.values()) - {()}
        if len({names[:-1] for names in distinct}) > 1:  # the innermost folders have more than one parent
            raise DataError(self.doubt(set(chains.values())))
        return {file: names[-1] if names else "" for file, names in candidates.items()}

    def _is_split(self, chain: Chain, depth: int) -> bool:
        """A lone 'training' among other folders is an action like them."""
        beside = self._inside[chain[:depth]]
        splits = beside & SPLIT_NAMES.keys()
        return (
            chain[depth].lower() in splits
            and depth + 1 != self._level
            and (len(splits) > 1 or splits == beside)
        )

    def doubt(self, chains: set[Chain]) -> str:
        readings = []
        for depth in range(max(map(len, chains))):
            if names := {c[depth] for c in chains if len(c) > depth and not self._is_split(c, depth)}:
                readings.append(reading(depth + 1, names))
        return (
            f"the folders in {self._path} nest, so the classes are in doubt; choose {', or '.join(readings)}"
        )
