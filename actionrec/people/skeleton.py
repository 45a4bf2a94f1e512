"""The joints that are kept, and the bones between them. Left and right are the person's own."""

import numpy as np

_PAIRS = ("shoulder", "elbow", "wrist", "hand", "hip", "knee", "ankle")
JOINTS = ("nose", *(f"{side}_{joint}" for joint in _PAIRS for side in ("left", "right")))
LANDMARKS = [0, 11, 12, 13, 14, 15, 16, 19, 20, 23, 24, 25, 26, 27, 28]  # the pose network's numbers for them
NOSE = 0
SHOULDERS, ELBOWS, WRISTS, HANDS, HIPS, KNEES, ANKLES = ([1 + 2 * i, 2 + 2 * i] for i in range(len(_PAIRS)))
OTHER_SIDE = np.array([NOSE, *(i + 1 if i % 2 else i - 1 for i in range(1, len(JOINTS)))])
LIMBS = {
    f"{side} {name}": (upper[i], lower[i])
    for name, upper, lower in (
        ("upper arm", SHOULDERS, ELBOWS),
        ("forearm", ELBOWS, WRISTS),
        ("hand", WRISTS, HANDS),
        ("side", SHOULDERS, HIPS),
        ("thigh", HIPS, KNEES),
        ("shin", KNEES, ANKLES),
    )
    for i, side in enumerate(("left", "right"))
}
BONES = [*LIMBS.values(), (SHOULDERS[0], SHOULDERS[1]), (HIPS[0], HIPS[1])]
VISIBLE = 0.5  # the visibility from which a joint is taken as seen
