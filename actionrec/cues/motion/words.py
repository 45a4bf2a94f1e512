"""Each number of the motion descriptor, in words. Left and right are the picture's."""

from itertools import product

from actionrec.cues.base import Phrases
from actionrec.cues.outline import Shape
from actionrec.cues.painting import SIDES, level
from actionrec.vision import motion

_MOVES = {"right": "rightward", "down": "downward", "left": "leftward", "up": "upward"}


def phrases() -> list[Phrases]:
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
        *Shape().phrases,
        ("the direction of travel", "the direction of travel"),
    ]


def _places(grid: tuple[int, int, int]) -> list[str]:
    rows, columns, _ = grid
    heights = [motion.SPAN * (1 - (row + 0.5) / rows) - motion.BELOW_FEET for row in range(rows)]
    return [
        f"{level(height)}, {SIDES[3 * column // columns]}" for height in heights for column in range(columns)
    ]
