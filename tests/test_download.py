import hashlib
import threading
import zipfile
from dataclasses import replace
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support import run

from actionrec.datasets.discovery import find_clips
from actionrec.datasets.download import DATA_SETS


@pytest.fixture
def site(monkeypatch, tmp_path):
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
