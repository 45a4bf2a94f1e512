import os
import shutil
import socket
from functools import cache, partial

import numpy as np
import pytest
from support import REAL, as_features, extract, perform, run

import actionrec
from actionrec.demo.clips import PERSON_PATTERN, SECONDS, clips_in, film
from actionrec.networks import weights


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def nowhere_to_fetch_from():
    """Here or in a child process, a fetch of weights meets a closed port, and pip has no index."""
    with socket.socket() as deaf, pytest.MonkeyPatch.context() as patch:
        deaf.bind(("127.0.0.1", 0))
        for name in ("ACTIONREC_STORE", "HF_ENDPOINT"):
            patch.setenv(name, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setenv("PIP_CONFIG_FILE", os.devnull)
        patch.setenv("PIP_NO_INDEX", "1")
        patch.delenv("PIP_FIND_LINKS", raising=False)
        yield


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """Gray clips of five actions by four figures. Copy them before changing anything."""
    folder = tmp_path_factory.mktemp("rendered") / "clips"
    for path, (action, person) in clips_in(folder, range(1, 5)).items():
        film(path, (np.dstack(3 * [gray]) for gray in perform(action, SECONDS[action], person=person)))
    return folder


@pytest.fixture
def own_clips(clips, tmp_path):
    return shutil.copytree(clips, tmp_path / "clips")


@pytest.fixture(scope="session")
def features_file(clips):
    extract(clips, clips.parent / "features.npz", person=PERSON_PATTERN)
    return clips.parent / "features.npz"


@pytest.fixture(scope="session")
def table(features_file):
    return actionrec.load_features(features_file)


@pytest.fixture(scope="session")
def paper_table(clips):
    return actionrec.extract(clips, features="paper", person=PERSON_PATTERN)


@pytest.fixture(scope="session")
def model(table):
    return actionrec.train(table)


@pytest.fixture(scope="session")
def model_file(model, clips):
    actionrec.save_model(model, clips.parent / "model.joblib")
    return clips.parent / "model.joblib"


@pytest.fixture(scope="session")
def networks():
    if not all(wanted.path.is_file() for wanted in weights.ALL):
        pytest.skip("run 'actionrec download weights'")


@pytest.fixture(scope="session")
def demo(networks, tmp_path_factory):
    """What `actionrec demo` leaves: colour clips, with their default features and model."""
    folder = tmp_path_factory.mktemp("kept") / "demo"
    result = run("demo", "--keep", folder)
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture(scope="session")
def full_table(demo):
    return actionrec.load_features(demo / "features.npz")


@pytest.fixture(scope="session")
def full_model(demo):
    return actionrec.load_model(demo / "model.joblib")


@pytest.fixture(scope="session")
def full_models(full_table):
    """By classifier, each trained when it is first asked for."""
    return cache(partial(actionrec.train, full_table))


@pytest.fixture(scope="session")
def body_model(full_table):
    """Of the body cue alone, so that what is asked of it runs quickly."""
    return actionrec.train(as_features(full_table, "body"))


@pytest.fixture
def with_body_model(body_model):
    """It is the model of the current folder."""
    actionrec.save_model(body_model, "model.joblib")


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """An empty folder for the weights."""
    (folder := tmp_path / "weights").mkdir()
    monkeypatch.setenv("ACTIONREC_WEIGHTS", str(folder))
    return folder


@pytest.fixture(scope="session")
def real():
    if not REAL.is_dir():
        pytest.skip("the real clips (../shared/data) are not here")
    return REAL
