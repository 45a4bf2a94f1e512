"""Fetching the public data sets."""

import logging
import shutil
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from actionrec.datasets import kth
from actionrec.errors import DataError
from actionrec.fetching import FetchError, fetch, make_folder
from actionrec.files import PathLike, atomic_write
from actionrec.media.kinds import is_media

log = logging.getLogger(__name__)
MAX_UNPACKED = 4 * 2**30  # bytes in one archive; KTH's largest is under a tenth of this


@dataclass(frozen=True)
class DataSet:
    url: str
    terms: str
    archives: dict[str, str | None]  # each action's checksum, where one is known
    extras: tuple[str, ...] = ()


DATA_SETS = {
    "kth": DataSet(
        "https://www.csc.kth.se/cvap/actions/",
        "KTH is for non-commercial use. Cite Schüldt, Laptev and Caputo, "
        '"Recognizing Human Actions: A Local SVM Approach", ICPR 2004.',
        {  # as listed by github.com/visym/vipy
            "walking": "sha1:a3e81537271a0ab4576591774baa38c2d97b7e3a",
            "jogging": "sha1:21943bdbcef9dad106db0d74661e49eaeaa15a25",
            "running": "sha1:da83bb313edfd4455fffdda6263696fa10d43c6f",
            "boxing": "sha1:adb36ed9c29c846d44d2ba15f348bd115c951bbd",
            "handwaving": "sha1:0792f7cd69f7f895a205c08ac212ddaa7177e370",
            "handclapping": "sha1:d3b81261aa822ef63d0d1523f945bfaff27814d2",
        },
        (kth.SEQUENCES_FILE,),
    ),
    "weizmann": DataSet(
        "https://www.wisdom.weizmann.ac.il/~vision/VideoAnalysis/Demos/SpaceTimeActions/DB/",
        "We know of no licence for Weizmann, so ask its authors before any use but research. Cite Blank, "
        'Gorelick, Shechtman, Irani and Basri, "Actions as Space-Time Shapes", ICCV 2005.',
        dict.fromkeys(["bend", "jack", "jump", "pjump", "run", "side", "skip", "walk", "wave1", "wave2"]),
    ),
}


def download(name: str, into: PathLike = "data", *, url: str | None = None, progress: bool = False) -> Path:
    """Fetch a data set and unpack it as `into`/`name`/<action>/<clip>. `url` names a mirror."""
    data_set, folder = DATA_SETS[name], Path(into) / name
    base = (url or data_set.url).rstrip("/") + "/"
    log.info("%s", data_set.terms)
    archives = folder / ".archives"
    for extra in data_set.extras:
        listing = _fetch(base, extra, None, archives, progress)
        try:
            kth.read_sequences(listing)
        except DataError:
            listing.unlink()
            raise
        with atomic_write(folder / extra) as file:
            file.write(listing.read_bytes())
    for action, checksum in data_set.archives.items():
        _unpack(_fetch(base, f"{action}.zip", checksum, archives, progress), make_folder(folder / action))
    return folder


def _fetch(base: str, name: str, checksum: str | None, folder: Path, progress: bool) -> Path:
    try:
        return fetch(base + name, checksum, folder, name, progress)
    except FetchError as error:
        raise DataError(f"{error}. Run again to go on; finished archives are kept") from error


def _unpack(archive: Path, folder: Path) -> None:
    """Only media files, and only by their last name, so that nothing lands outside `folder`."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            if sum(member.file_size for member in zipped.infolist()) > MAX_UNPACKED:
                raise zipfile.BadZipFile(f"it unpacks to more than {MAX_UNPACKED >> 30} GB")
            for member in zipped.infolist():
                target = folder / PurePosixPath(member.filename.replace("\\", "/")).name
                if is_media(target) and not target.name.startswith(".") and not target.exists():
                    with zipped.open(member) as source, atomic_write(target) as file:
                        shutil.copyfileobj(source, file)
    except (zipfile.BadZipFile, zlib.error) as error:
        archive.unlink()
        raise DataError(
            f"{archive.name} is not a sound zip archive ({error}); run again to fetch it anew"
        ) from error
