"""The joints that the pose network places."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from actionrec.arrays import Array
from actionrec.bayes.base import chunks
from actionrec.cues import painting
from actionrec.cues.base import Cue, Influence, Measure, Phrases
from actionrec.cues.body import descriptors, windows, words
from actionrec.people.keyframe import KeyFrame
from actionrec.people.skeleton import BONES, JOINTS, LIMBS, NOSE, VISIBLE
from actionrec.people.tracking import PosedKey

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Body(Cue):
    """How the joints stand and move in the seconds around a key frame."""

    name = title = "body"
    columns = (
        ("joints", "<f4", (len(JOINTS), 3)),
        ("earlier_joints", "<f4", (len(JOINTS), 3)),
        ("delay", "<f4", ()),
        ("aspect", "<f4", ()),
        ("camera", "<f4", (2,)),
    )
    context = float(windows.OFFSETS[-1]) + 0.2
    variations = 1
    _poses = len(windows.OFFSETS)

    @cached_property
    def names(self) -> list[str]:
        ones = np.ones((1, self._poses, len(JOINTS)), np.float32)
        return list(descriptors.describe(windows.Windows(ones + 0j, ones, ones[..., 0])))

    @cached_property
    def phrases(self) -> list[Phrases]:
        return [words.phrases(name) for name in self.names]

    def measurer(self) -> Measure:
        return _measure

    def sees(self, rows: Array) -> Array:
        return rows["aspect"] > 0

    def describe(self, rows: Array, wanted: Array, random: np.random.Generator | None = None) -> Array:
        parts = []
        for part in chunks(len(wanted), self._poses, 2**13):  # which stay in the processor's cache
            found = self._windows(rows, wanted[part], random)
            named = descriptors.describe(windows.varied(found, random) if random else found)
            parts.append(np.array(list(named.values()), np.float32).T)
        return np.vstack(parts)

    def _windows(self, rows: Array, wanted: Array, random: np.random.Generator | None) -> windows.Windows:
        reach = rows["time"][wanted[[0, -1]]] + (-self.context - 1, self.context + 1)
        near = np.arange(*np.searchsorted(rows["time"], reach))
        near = near[self.sees(rows[near[0] : near[-1] + 1])]
        return windows.around(
            rows[[*_PLACE, *(c[0] for c in self.columns)]][near], np.searchsorted(near, wanted), random
        )

    def mirror(self, described: Array) -> Array:
        order, signs = self._mirror
        return described[:, order] * signs

    @cached_property
    def _mirror(self) -> tuple[Array, Array]:
        names, signs = zip(*map(words.mirrored, self.names), strict=True)
        index = {name: i for i, name in enumerate(self.names)}
        return np.array([index[name] for name in names]), np.array(signs, np.float32)

    def framings(self, described: Array, actions: Array) -> list[Array]:
        """Whole and waist up, so that whether legs are in the picture speaks for no action."""
        legs = np.array([descriptors.is_leg(name) for name in self.names])
        whole = described[:, legs].any(axis=1)
        if not whole.any():
            return [described]
        filled, usual = described.copy(), described[whole][:, legs].mean(axis=0)
        for action in np.unique(actions[~whole]):
            known = described[whole & (actions == action)][:, legs]
            filled[np.ix_(~whole & (actions == action), legs)] = known.mean(axis=0) if len(known) else usual
        return [filled, described * ~legs]

    def draw(self, axes: "Axes", key: KeyFrame, influence: Influence | None = None) -> None:
        painting.show_colour(axes, key)
        if key.joints is None:
            return
        colours = dict.fromkeys(BONES, ("white" if influence else "lime", 1.5))
        if influence:
            totals = dict.fromkeys(LIMBS, 0.0)
            for name, term in zip(self.names, influence.terms.tolist(), strict=True):
                for limb in (limbs := words.limbs(name)):
                    totals[limb] += term / len(limbs)
            strongest = max(map(abs, totals.values())) or 1
            for limb, total in totals.items():
                colour = painting.FOR if total > 0 else painting.AGAINST
                colours[LIMBS[limb]] = colour, 1.5 + 9 * abs(total) / strongest
            x, y, width, height = key.box_in_pixels
            painting.zoom(axes, (x, y, width, height), 0.15 * max(width, height))
        axes.autoscale(False)
        for bone, (colour, thickness) in colours.items():
            xs, ys, visibility = key.joints[list(bone)].T
            style = "-" if visibility.min() > VISIBLE else ":"
            axes.plot(xs, ys, style, color=colour, linewidth=thickness, solid_capstyle="round")
        axes.plot(*key.joints[NOSE, :2], "o", color=colours[BONES[-1]][0], markersize=3)


class Posture(Body):
    """How the joints stand in one picture."""

    name = "posture"
    context = 0.0
    variations = 4
    _poses = 1

    def _windows(self, rows: Array, wanted: Array, random: np.random.Generator | None) -> windows.Windows:
        return windows.alone(rows[wanted])


_PLACE = ("time", "shot", "track", "weight")


def _measure(key: KeyFrame) -> dict[str, Any]:
    if not isinstance(key, PosedKey) or key.joints is None:
        return {}
    before, now, _ = key.looks
    width, height = key.frame.size
    shift = now.camera - before.camera
    earlier = before.seen[key.track].joints + np.array([shift.real, shift.imag, 0])
    return {
        "joints": key.joints / (width, height, 1),
        "earlier_joints": earlier / (width, height, 1),
        "delay": now.frame.time - before.frame.time if earlier[:, 2].max() > VISIBLE else 0,
        "aspect": width / height,
        "camera": (now.camera.real / height, now.camera.imag / height),
    }
