import shutil

import pytest
from support import REAL

import actionrec
from actionrec.demo.clips import PERSON_PATTERN, render_clips


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """Rendered clips of five actions by four figures. Copy them before changing anything."""
    folder = tmp_path_factory.mktemp("rendered") / "clips"
    render_clips(folder, range(1, 5))
    return folder


@pytest.fixture
def own_clips(clips, tmp_path):
    return shutil.copytree(clips, tmp_path / "clips")


@pytest.fixture(scope="session")
def features_file(clips):
    actionrec.extract(clips, clips.parent / "features.npz", person=PERSON_PATTERN)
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
def real():
    if not REAL.is_dir():
        pytest.skip("the real clips (../shared/data) are not here")
    return REAL
