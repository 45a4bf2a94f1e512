"""What a descriptor's name means: in words, on the skeleton, and in a mirror."""

import re

from actionrec.cues.base import Phrases
from actionrec.people.skeleton import LIMBS

_OPPOSITES = {"left": "right", "right": "left", "east": "west", "west": "east"}
_STATES = {
    "x": ("further to the picture's left", "further to the picture's right"),
    "y": ("higher", "lower"),
    "straightness": ("more bent", "straighter"),
    "from_face": ("nearer the face", "further from the face"),
    "reach": ("nearer the shoulder", "further out"),
    "gap": ("closer together", "further apart"),
    "lift": ("more level", "less level"),
    "lean": ("more upright", "leaning more"),
    "offset": ("more in line with the body", "further to one side"),
}
_CHANGES = {
    "x": ("moving to the picture's left", "moving to the picture's right"),
    "y": ("rising", "sinking"),
    "straightness": ("bending", "straightening"),
    "from_face": ("nearing the face", "leaving the face"),
    "reach": ("drawing in", "reaching out"),
    "gap": ("closing", "opening"),
    "lift": ("levelling", "parting"),
}
_MOVEMENTS = {
    "range": ("moving less", "moving more"),
    "pace": ("slower", "faster"),
    "rhythm": ("turning back less often", "turning back more often"),
    "hop": ("bouncing less", "bouncing more"),
    "unison": ("moving against each other", "moving together"),
    "circling": ("circling anticlockwise", "circling clockwise"),
}
_TRAVEL = {
    "speed": ("travelling more slowly", "travelling faster"),
    "going": ("travelling more slowly", "travelling faster"),
    "bounce": ("bouncing less", "bouncing more"),
    "sway": ("swaying less", "swaying more"),
    "approach": ("keeping its distance", "coming or going"),
    **_CHANGES,
}
_LEVELS = {"overhead": "overhead", "head": "by the head", "chest": "at the chest", "waist": "at the waist"}
# A limb's direction is told by the joint at its end.
_ENDS = {"upper arm": "elbow", "forearm": "wrist", "thigh": "knee", "shin": "ankle", "trunk": "hips"}
_LIMBS_OF = {
    "elbow": ("upper arm",),
    "hand": ("forearm", "hand"),
    "knee": ("thigh",),
    "ankle": ("shin",),
    **dict.fromkeys(("head", "trunk", "shoulder", "hip", "body"), ("side",)),
}


def mirrored(name: str) -> tuple[str, int]:
    """The number that this one becomes in a mirror, and its sign."""
    signed = name.endswith(" x") and name.startswith(("mean", "trend", "travel", "circling"))
    return re.sub("|".join(_OPPOSITES), lambda word: _OPPOSITES[word[0]], name), -1 if signed else 1


def phrases(name: str) -> Phrases:
    statistic, part, measure = name.split()
    side, part = _side_and_part(part)
    if measure not in ("straightness", "lean"):
        part = _ENDS.get(part, part)
    elif part == "thigh":
        part = "hip"
    if statistic == "presence":
        level = _LEVELS[measure.split("_")[0]]
        endings = f"less {level}", f"more {level}"
    elif statistic == "stroke":
        level, _, way = measure.split("_")
        course = "rising" if "north" in way else "sinking" if "south" in way else "sweeping sideways"
        endings = f"{course} less {_LEVELS[level]}", f"{course} more {_LEVELS[level]}"
    else:
        endings = (
            _MOVEMENTS.get(statistic)
            or {"trend": _CHANGES, "travel": _TRAVEL}.get(statistic, _STATES)[measure]
        )
    subject = f"{side} {part}".strip()
    return f"{subject} {endings[0]}", f"{subject} {endings[1]}"


def limbs(name: str) -> list[str]:
    """Those of skeleton.LIMBS that the number speaks of."""
    side, part = _side_and_part(name.split()[1])
    kinds = _LIMBS_OF.get(part.removesuffix("s"), (part,))
    sides = [side] if side in _OPPOSITES else ["left", "right"]
    return [limb for limb in LIMBS if limb in {f"{s} {kind}" for s in sides for kind in kinds}]


def _side_and_part(part: str) -> tuple[str, str]:
    first, _, rest = part.partition("_")
    return (first, rest.replace("_", " ")) if rest else ("", first)
