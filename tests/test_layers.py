import ast

from support import ROOT

# A package imports only from those before it, and never from those beside it in the tuple.
LAYERS = {
    "bayes": ("cv2", "av", "click", "pathlib"),
    "media": ("click",),
    "vision": ("av", "click", "pathlib", "actionrec.media"),
    "datasets": ("cv2", "av", "numpy", "click"),
    "features": ("click", "actionrec.bayes"),
    "recognizer": ("click", "tqdm"),
    "evaluation": ("click", "tqdm"),
    "report": ("click",),
    "demo": ("click",),
    "api": ("click",),
    "cli": ("cv2", "av", "numpy"),
}


def test_imports_run_one_way():
    names = list(LAYERS)
    for rank, (layer, shunned) in enumerate(LAYERS.items()):
        barred = [*shunned, "sklearn", "scipy", *(f"actionrec.{later}" for later in names[rank + 1 :])]
        files = [*(ROOT / "actionrec").glob(f"{layer}/*.py"), *(ROOT / "actionrec").glob(f"{layer}.py")]
        assert files
        for file in files:
            for node in ast.walk(ast.parse(file.read_text("utf-8"))):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                    imported = [f"{start}{alias.name}." for alias in node.names if alias.name != "utils"]
                    assert not [name for name in imported for bar in barred if name.startswith(f"{bar}.")], (
                        file
                    )
