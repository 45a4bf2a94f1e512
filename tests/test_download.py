import hashlib
import socket
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support import run

from actionrec import fetching
from actionrec.datasets.discovery import find_clips
from actionrec.datasets.download import DATA_SETS


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(fetching, "sleep", taken.append)
    return taken


@pytest.fixture
def faults():
    """What the mirror does to the next requests, in place of answering them."""
    return []


@pytest.fixture
def site(monkeypatch, tmp_path, faults, pauses):
    """A loopback mirror of a two-action KTH. Yields its address and the paths asked for."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    Path("site").mkdir()
    Path("site/00sequences.txt").write_text("person01_boxing_d1 frames 1-9\nperson01_walking_d1 frames 2-8\n")
    archives = {}
    for action in ("boxing", "walking"):
        with zipfile.ZipFile(f"site/{action}.zip", "w") as archive:
            archive.writestr(f"../../person01_{action}_d1_uncomp.avi", action)
            archive.writestr("__MACOSX/._x.avi", "")
        archives[action] = "sha1:" + hashlib.sha1(Path(f"site/{action}.zip").read_bytes()).hexdigest()
    monkeypatch.setitem(DATA_SETS, "kth", replace(DATA_SETS["kth"], archives=archives))
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=tmp_path / "site")

        def do_GET(self):
            fault = faults.pop(0) if faults else None
            if fault is None:
                super().do_GET()
            elif fault == "busy":
                self.send_error(503)
            elif fault == "cut":
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 100\r\n\r\nhalf")

        def log_message(self, *arguments):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_an_interrupted_download_keeps_finished_archives_and_goes_on(site):
    url, asked = site
    Path("site/walking.zip").rename("away")
    failed = run("download", "kth", "--url", url)
    assert failed.exit_code == 1
    assert "non-commercial" in failed.stderr
    Path("away").rename("site/walking.zip")
    assert run("download", "kth", "--url", url).exit_code == 0
    assert asked.count("/boxing.zip") == 1
    assert [(clip.path, clip.ranges) for clip in find_clips(["data"])] == [
        ("data/kth/boxing/person01_boxing_d1_uncomp.avi", ((1, 9),)),
        ("data/kth/walking/person01_walking_d1_uncomp.avi", ((2, 8),)),
    ]


@pytest.mark.parametrize(
    ("name", "file", "cause"),
    [
        ("kth", "boxing.zip", "checksum"),
        ("kth", "00sequences.txt", "lists no"),
        ("weizmann", "bend.zip", "zip"),
    ],
)
def test_a_web_page_in_place_of_a_file_is_not_kept(site, name, file, cause):
    Path("site", file).write_text("<html>moved</html>")
    result = run("download", name, "--url", site[0])
    assert result.exit_code == 1
    assert cause in result.stderr
    assert not list(Path("data").rglob(file))


@pytest.mark.parametrize("fault", ["cut", "hang up", "busy"])
def test_a_dropped_connection_is_tried_again(site, faults, pauses, fault):
    faults += [fault, fault]
    file = fetching.fetch(f"{site[0]}/boxing.zip", None, Path("cache"), "a.zip")
    assert file.read_bytes() == Path("site/boxing.zip").read_bytes()
    assert pauses == list(fetching.PAUSES[:2])
    assert list(Path("cache").iterdir()) == [file]


def test_retries_end_and_leave_nothing(site, faults):
    faults += ["cut"] * (len(fetching.PAUSES) + 1)
    with pytest.raises(fetching.FetchError, match="connection was lost"):
        fetching.fetch(f"{site[0]}/boxing.zip", None, Path("cache"), "a.zip")
    assert not list(Path("cache").iterdir())


def test_what_cannot_pass_fails_at_once(site, pauses):
    with pytest.raises(fetching.FetchError, match="404"):
        fetching.fetch(f"{site[0]}/absent.zip", None, Path("cache"), "a.zip")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(fetching.FetchError, match="can't be reached"):
            fetching.fetch(f"http://127.0.0.1:{deaf.getsockname()[1]}/a", None, Path("cache"), "a.zip")
    assert not pauses


def test_fetches_at_the_same_time_mend_a_damaged_file(site):
    Path("cache").mkdir()
    Path("cache/a.zip").write_text("damaged")
    arguments = f"{site[0]}/boxing.zip", DATA_SETS["kth"].archives["boxing"], Path("cache"), "a.zip"
    with ThreadPoolExecutor(4) as pool:
        contents = set(pool.map(lambda _: fetching.fetch(*arguments).read_bytes(), range(4)))
    assert contents == {Path("site/boxing.zip").read_bytes()}
    assert list(Path("cache").iterdir()) == [Path("cache/a.zip")]
