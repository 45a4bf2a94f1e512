"""A trained recognizer."""

import hashlib
from dataclasses import dataclass, field, replace

from actionrec.arrays import Array
from actionrec.cues.base import Cue
from actionrec.features.footage import Footage
from actionrec.recognizer.head import Head
from actionrec.settings import FeatureSettings, Recipe


@dataclass(frozen=True, eq=False)
class Model:
    settings: FeatureSettings
    recipe: Recipe
    labels: tuple[str, ...]
    clip_counts: tuple[int, ...]  # for each label
    video: Head | None = field(repr=False)  # None if some class had no video
    photo: Head = field(repr=False)
    trained_on: tuple[Footage, ...] = field(repr=False)
    salt: str = field(default="", repr=False)  # of the people's aliases; empty where they are named outright

    @property
    def heads(self) -> dict[str, Head]:
        return ({"video": self.video} if self.video else {}) | {"photo": self.photo}

    def head_for(self, moving: bool | Array) -> Head:
        return self.video if self.video and moving else self.photo

    def cues(self, moving: bool) -> list[Cue]:
        """Those that a prediction must measure."""
        return [part.cue for part in self.head_for(moving).classifiers]

    def disguised(self, footage: Footage) -> Footage:
        """The footage with its person as this model would know them."""
        if not self.salt or not footage.person:
            return footage
        digest = hashlib.sha256(f"{self.salt}{footage.person}".encode(errors="surrogatepass"))
        return replace(footage, person=digest.hexdigest()[:12])

    def anonymous(self) -> "Model":
        """The same model without people's names, as model files get shared."""
        if self.salt:
            return self
        salted = replace(
            self, salt=hashlib.sha256("".join(f.content for f in self.trained_on).encode()).hexdigest()[:16]
        )
        return replace(salted, trained_on=tuple(map(salted.disguised, self.trained_on)))
