import ast

import pytest
from support import ROOT

# A package imports only from those before it, and none of the libraries or packages in its tuple.
LAYERS = {
    "bayes": ("cv2", "av", "click", "pathlib"),
    "formats": ("cv2", "av", "click", "actionrec.bayes", "actionrec.settings"),
    "media": ("click",),
    "vision": ("av", "click", "pathlib", "actionrec.media"),
    "networks": ("av", "click", "actionrec.media"),
    "people": ("av", "click", "pathlib", "actionrec.bayes"),
    "cues": ("av", "click", "actionrec.formats"),
    "datasets": ("cv2", "av", "numpy", "click"),
    "features": ("click", "actionrec.bayes"),
    "recognizer": ("click", "tqdm"),
    "evaluation": ("click", "tqdm"),
    "report": ("click",),
    "demo": ("click",),
    "api": ("click",),
    "cli": ("cv2", "av", "numpy"),
}
PACKAGE = ROOT / "actionrec"


def imports(file):
    """Each imported name, in full and with a closing dot. scikit-learn alone asks for its utils."""
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (f"{start}{alias.name}." for alias in node.names if alias.name != "utils")


def importing(files, *barred):
    files, starts = list(files), tuple(f"{bar}." for bar in barred)
    assert files
    return [(file.name, name) for file in files for name in imports(file) if name.startswith(starts)]


def test_every_package_has_its_layer():
    assert {file.parent.name for file in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    later = [f"actionrec.{name}" for name in list(LAYERS)[list(LAYERS).index(layer) + 1 :]]
    assert importing((PACKAGE / layer).rglob("*.py"), *LAYERS[layer], "sklearn", "scipy", *later) == []


def test_the_recognizer_knows_no_particular_cue():
    cues = [f"actionrec.cues.{file.parent.name}" for file in PACKAGE.glob("cues/*/__init__.py")]
    assert len(cues) >= 4
    counting = PACKAGE / "recognizer/stretch.py"  # repetitions are of joints, whatever the model's cues
    assert importing(set(PACKAGE.glob("recognizer/*.py")) - {counting}, *cues) == []


def test_openvino_is_imported_only_where_its_telemetry_is_blocked():
    assert importing(PACKAGE.rglob("*.py"), "openvino") == [("runtime.py", "openvino.")]
