"""What an evaluation found."""

from dataclasses import asdict, dataclass, field
from typing import Any

from actionrec.evaluation import metrics
from actionrec.evaluation.metrics import Accuracy, ClassScore, Outcome


@dataclass
class Result:
    """One classifier's outcomes over all splits."""

    model: str
    labels: list[str]
    outcomes: list[Outcome] = field(default_factory=list, repr=False)
    train_seconds: float = 0
    predict_seconds: float = 0

    @property
    def videos(self) -> Accuracy:
        return metrics.accuracy((o.group, o.right, 1) for o in self.outcomes)

    @property
    def sequences(self) -> Accuracy:
        return metrics.accuracy((o.group, *o.sequences) for o in self.outcomes)

    @property
    def frames(self) -> Accuracy:
        return metrics.accuracy((o.group, *o.frames) for o in self.outcomes)

    @property
    def confusion(self) -> list[list[int]]:
        return metrics.confusion(self.outcomes, self.labels)

    @property
    def classes(self) -> dict[str, ClassScore]:
        return dict(zip(self.labels, metrics.class_scores(self.confusion), strict=True))

    @property
    def people(self) -> dict[str, tuple[int, int]]:
        """Each known person's videos right, and all their videos."""
        tallies: dict[str, tuple[int, int]] = {}
        for outcome in self.outcomes:
            if person := outcome.entry.clip.person:
                right, total = tallies.get(person, (0, 0))
                tallies[person] = right + outcome.right, total + 1
        return dict(sorted(tallies.items()))

    @property
    def calibration_error(self) -> float:
        return metrics.calibration_error(self.outcomes)

    @property
    def unknown(self) -> int:
        return sum(outcome.unknown for outcome in self.outcomes)

    def as_dict(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "videos": asdict(self.videos),
            "sequences": asdict(self.sequences),
            "frames": asdict(self.frames),
            "calibration_error": self.calibration_error,
            "unknown": self.unknown,
            "train_seconds": self.train_seconds,
            "predict_seconds": self.predict_seconds,
            "classes": {label: asdict(score) for label, score in self.classes.items()},
            "confusion": self.confusion,
            "people": {
                person: {"right": right, "total": total} for person, (right, total) in self.people.items()
            },
            "clips": [
                {
                    "path": o.entry.clip.name,
                    "truth": o.entry.clip.label,
                    "label": o.predicted,
                    "confidence": o.confidence,
                }
                for o in self.outcomes
            ],
        }


@dataclass(frozen=True)
class Evaluation:
    description: str
    notes: list[str]
    labels: list[str]
    results: list[Result]

    def as_dict(self) -> dict[str, Any]:
        results = [result.as_dict() for result in self.results]
        return {"protocol": self.description, "notes": self.notes, "labels": self.labels, "results": results}
