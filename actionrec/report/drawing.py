"""What the pictures share: a font that has the label's letters, and saving."""

import warnings
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from matplotlib import font_manager
from matplotlib.figure import Figure

from actionrec.files import PathLike, atomic_write
from actionrec.marks import Kind


def font_for(texts: Iterable[str]) -> str:
    """The file of the installed font that has most of the characters; DejaVu Sans if it has all."""
    wanted = {ord(character) for text in texts for character in text}
    best, fewest = "", len(wanted) + 1
    installed = sorted(f.fname for f in font_manager.fontManager.ttflist if "LastResort" not in f.fname)
    for file in (str(font_manager.findfont("DejaVu Sans")), *installed):
        missing = len(wanted - font_manager.get_font(file).get_charmap().keys())
        if missing < fewest:
            best, fewest = file, missing
        if not missing:
            break
    return best


def title(figure: Figure, text: str) -> None:
    font = font_manager.FontProperties(fname=font_for([text]), size=12)
    figure.suptitle(text, fontproperties=font, parse_math=False)


def save_figure(figure: Figure, path: PathLike, kind: Kind, *, force: bool = False) -> None:
    style = PurePath(path).suffix[1:].lower()
    marked: dict[str, Any] = {"metadata": {"Creator": kind.mark}}
    if style in ("jpg", "jpeg"):
        marked = {"pil_kwargs": {"comment": kind.mark}}
    with atomic_write(path, kind, force=force) as file:
        with warnings.catch_warnings(action="ignore"):  # of letters that no font has
            figure.savefig(file, format=style, dpi=100, **marked)
        if style == "pdf":  # whose metadata lies far from both ends
            file.write(f"%{kind.mark}\n%%EOF\n".encode())
