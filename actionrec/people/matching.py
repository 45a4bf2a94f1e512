"""Which of the detector's boxes is whose."""

from dataclasses import dataclass

import lap  # type: ignore[import-untyped]
import numpy as np

from actionrec.arrays import Array
from actionrec.media.frame import Frame
from actionrec.people.census import LIKELY, census
from actionrec.people.clothes import UNKNOWN, Clothes
from actionrec.people.course import HIDDEN
from actionrec.people.edges import cut_off, in_front, iou, is_apart, stacked, within
from actionrec.people.member import Member

MOST_SURPRISE = 13.0  # nats; past it a box is someone else's
CLOTHES = 25.0  # nats for wholly different colours
RESHAPED, OVERLAPS = 0.4, 0.5  # the least IoU with someone's expected box, of a likely box and a doubtful one
SAME_CLOTHES = 0.08  # the difference below which colours alone identify someone
SAME_SIZE = 0.2  # and the share by which their height may then differ


@dataclass(frozen=True, eq=False)
class Detection:
    score: float
    edges: Array
    doubt: Array  # for each edge, how much less it says than that of someone in plain view
    clothes: Clothes
    apart: bool  # from every other likely box

    @property
    def likely(self) -> bool:
        return self.score >= LIKELY


def detections(frame: Frame) -> list[Detection]:
    scores, boxes = census(frame)
    found = []
    for number, (score, edges) in enumerate(zip(scores.tolist(), boxes, strict=True)):
        others = boxes[(scores >= LIKELY) & (np.arange(len(boxes)) != number)]
        nearer = others[in_front(edges, others)]
        doubt = np.where(_hidden_edges(edges, nearer) | (score < LIKELY), HIDDEN, 1)
        found.append(
            Detection(score, edges, doubt, Clothes.of(frame, edges, nearer), is_apart(edges, others))
        )
    return found


def owners(members: list[Member], found: list[Detection]) -> list[Member | None]:
    """For each detection, whose it is. The surest kinds of match are made first."""
    if not members or not found:
        return [None] * len(found)
    boxes, doubts = stacked(d.edges for d in found), stacked(d.doubt for d in found)
    colours = np.array([[member.clothes.difference(d.clothes) for d in found] for member in members])
    costs = np.array([m.course.surprise(boxes, doubts) for m in members]) + CLOTHES * (colours - UNKNOWN)
    overlaps = iou(stacked(member.course.visible for member in members), boxes)
    known, in_view = np.array([[m.track > 0, m.in_view] for m in members]).T[..., None]
    likely, apart = np.array([[d.likely, d.apart] for d in found]).T
    chosen = np.full(len(found), -1)
    _assign(chosen, costs, known & likely, MOST_SURPRISE)
    _assign(chosen, costs, ~known & likely, MOST_SURPRISE)
    _assign(chosen, -overlaps, in_view & likely & (colours < UNKNOWN), -RESHAPED)
    _assign(chosen, costs, known & (overlaps > OVERLAPS), MOST_SURPRISE / 2)
    # Nobody vanishes in plain view. They have fallen where they stood, or the video has skipped.
    last, taken = stacked(member.seen_in for member in members), boxes[chosen >= 0]
    vanished = [
        is_apart(m.seen_in, taken) and (m.in_view or is_apart(m.course.visible, taken)) for m in members
    ]
    loose = known & np.array(vanished)[:, None] & likely & apart
    _assign(chosen, -iou(last, boxes), loose, -RESHAPED / 2)
    heights = (last[:, 3] - last[:, 1])[:, None] / (boxes[:, 3] - boxes[:, 1])
    leaving, entering = (
        cut_off(each, members[0].course.picture)[:, ::2].any(axis=1) for each in (last, boxes)
    )
    alike = (np.abs(heights - 1) < SAME_SIZE) & ~np.outer(leaving, entering)
    _assign(chosen, colours, loose & in_view & alike, SAME_CLOTHES)
    return [members[number] if number >= 0 else None for number in chosen]


def _hidden_edges(edges: Array, nearer: Array) -> Array:
    left, top, right, bottom = edges
    x, y = (left + right) / 2, (top + bottom) / 2
    return within(np.array([[left, y], [x, top], [right, y], [x, bottom]]), nearer)


def _assign(chosen: Array, costs: Array, allowed: Array, limit: float) -> None:
    """Give boxes that have no owner (-1) to members who have no box. `costs` is members × boxes."""
    allowed = allowed & (chosen < 0) & ~np.isin(np.arange(len(costs)), chosen)[:, None]
    if allowed.any():
        rows = lap.lapjv(np.where(allowed, costs, limit + 1), extend_cost=True, cost_limit=limit)[2]
        chosen[rows >= 0] = rows[rows >= 0]
