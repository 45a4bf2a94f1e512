"""Each number of a descriptor, in words. Left and right are the picture's."""

from itertools import product

from actionrec.vision import motion
from actionrec.vision.silhouette import COLUMNS, ROWS

_LEVELS = (  # each from this height above the feet, in body heights
    (1.0, "above the head"),
    (0.78, "at the head and shoulders"),
    (0.6, "at the chest"),
    (0.42, "at the waist"),
    (0.2, "at the knees"),
    (-1.0, "at the feet"),
)
_SIDES = ("on the left", "in the middle", "on the right")
_MOVES = {"right": "rightward", "down": "downward", "left": "leftward", "up": "upward"}

Phrases = tuple[str, str]  # for a value below that midway between the two actions, and above it


def count_name(index: int) -> str:
    return f"row {index}" if index < ROWS else f"column {index - ROWS}"


def phrases(view: str) -> list[Phrases]:
    """In the descriptor's order. Numbers that share their phrases are reported as one."""
    rows = [f"outline {_level(1 - (row + 0.5) / ROWS)}" for row in range(ROWS)]
    columns = [f"outline {_SIDES[3 * column // COLUMNS]}" for column in range(COLUMNS)]
    if view == "counts":  # each is a feature of the classifier itself
        named = [f"{part} ({count_name(i)})" for i, part in enumerate(rows + columns)]
        return [(name, name) for name in named]
    shape = [(f"a narrower {row}", f"a wider {row}") for row in rows] + [
        (f"a lower {c}", f"a taller {c}") for c in columns
    ]
    if view == "shape":
        return shape
    moves = [
        f"{_MOVES[way]} motion {place}"
        for place, way in product(_places(motion.FLOW_GRID), motion.DIRECTIONS)
    ]
    turns = [
        f"{way} motion {place}" for place, way in product(_places(motion.TURN_GRID), ("sideways", "vertical"))
    ]
    return [
        *((f"less {move}", f"more {move}") for move in moves),
        *((f"earlier {move}", f"later {move}") for move in moves),
        *((f"steadier {turn}", f"more reversing {turn}") for turn in turns),
        *3 * [("less travel across the picture", "more travel across the picture")],
        *shape,
        ("the direction of travel", "the direction of travel"),
    ]


def _places(grid: tuple[int, int, int]) -> list[str]:
    rows, columns, _ = grid
    heights = [motion.SPAN * (1 - (row + 0.5) / rows) - motion.BELOW_FEET for row in range(rows)]
    return [
        f"{_level(height)}, {_SIDES[3 * column // columns]}"
        for height in heights
        for column in range(columns)
    ]


def _level(height: float) -> str:
    return next(words for lowest, words in _LEVELS if height >= lowest)
