"""What every way of finding people gives the cues: one person, or nobody, in one key frame."""

from dataclasses import dataclass, field
from functools import cached_property

from actionrec.arrays import Array
from actionrec.media.frame import Frame, View
from actionrec.people.edges import as_edges, piece
from actionrec.people.sighting import Box
from actionrec.settings import FeatureSettings
from actionrec.vision import silhouette
from actionrec.vision.camera import IDENTITY
from actionrec.vision.masks import Region
from actionrec.vision.placement import Placement

NOBODY = 0  # the track of a key frame in which no one was found
CLIPPED_WEIGHT = 0.1  # the say of a key frame whose person is partly outside the picture, or missing
SHOWN_SIDE = 640  # pixels along the longer side of a picture that is drawn on


@dataclass(eq=False)
class KeyFrame:
    """A finder fills in what it knows. What it doesn't is worked out only if a cue asks."""

    frame: Frame
    settings: FeatureSettings
    shot: int = 0  # how many cuts came before
    track: int = NOBODY
    region: Region | None = None  # the person, in the pixels of `gray`
    presence: float = 1  # how surely that is a person
    weight: float = 1
    moving: bool = False  # False where motion can't be measured
    joints: Array | None = None  # see Sighting
    neighbours: list[Box] = field(
        default_factory=list
    )  # the others who are followed, in the picture's pixels

    @property
    def gray(self) -> Array:
        return self.frame.gray

    @property
    def to_frame(self) -> Array:
        """The 2×3 map from the pixels of `gray` to those of the frame's own."""
        return IDENTITY

    @property
    def box(self) -> View:
        """The person, as shares of the upright picture."""
        x, y, width, height = self.region or (0, 0, 0, 0)
        (a, b, c), (d, e, f) = self.to_frame.tolist()
        left, top, across, down = self.frame.view
        across, down = across / self.frame.gray.shape[1], down / self.frame.gray.shape[0]
        x_in, y_in = a * x + b * y + c, d * x + e * y + f
        return left + x_in * across, top + y_in * down, a * width * across, e * height * down

    @property
    def box_in_pixels(self) -> Box:
        (x, y, across, down), (width, height) = self.box, self.frame.size
        return x * width, y * height, across * width, down * height

    @cached_property
    def edges(self) -> silhouette.Edges:
        return silhouette.Edges(self.gray, self.settings)

    @cached_property
    def outline(self) -> Array | None:
        """The person as 30 rows × 20 columns of ones and zeros."""
        return silhouette.normalise(self.silhouette(self.region)) if self.region else None

    def silhouette(self, region: Region) -> Array:
        return self.edges.silhouette(region)

    @property
    def flow(self) -> tuple[Placement, Array] | None:
        """Where the body is, and the flow about it; see motion.body_flow."""
        return None

    def stages(self) -> dict[str, Array]:
        """Pictures of the steps by which the silhouette was found."""
        strength, mask, closed = self.edges.stages((0, 0, *self.gray.shape[::-1]))  # type: ignore[arg-type]
        return {"blur": self.edges.blurred, "edges": strength, "binary": mask, "closed": closed}

    def piece(self, box: Box, size: tuple[int, int]) -> Array:
        """A box of the picture, in colour and scaled to `size`."""
        return piece(self.frame, as_edges(box), *size)

    @cached_property
    def picture(self) -> Array:
        """The whole frame in colour, small enough to keep."""
        width, height = self.frame.size
        scale = min(1, SHOWN_SIDE / max(width, height))
        return self.piece(
            (0, 0, width, height), (max(1, round(width * scale)), max(1, round(height * scale)))
        )
