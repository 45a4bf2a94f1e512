"""What a model or feature file holds, as plain values."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from actionrec import bayes
from actionrec.cues.registry import CUES
from actionrec.features.table import FeatureTable
from actionrec.features.tablefile import weights_of
from actionrec.recognizer.classifier import CueClassifier
from actionrec.recognizer.head import Head
from actionrec.recognizer.model import Model
from actionrec.settings import FeatureSettings


def summarise_features(table: FeatureTable) -> dict[str, Any]:
    clips, rows = Counter[str](), Counter[str]()
    for entry in table.clips:
        clips[entry.clip.label] += 1
        rows[entry.clip.label] += len(entry.found)
    return {
        "kind": "features",
        "settings": _settings(table.settings),
        "classes": {label: {"clips": clips[label], "key_frames": rows[label]} for label in table.labels},
        "people": table.people,
        "clips": len(table.clips),
        "key_frames": table.row_count,
        "nobody_found": [e.clip.name for e in table.clips if not e.rows["track"].any() and not e.error],
        "unreadable": [entry.clip.name for entry in table.failures],
    }


def summarise_model(model: Model) -> dict[str, Any]:
    people = sorted({part.person for part in model.trained_on} - {""})
    return {
        "kind": "model",
        "classifier": model.recipe.classifier,
        "settings": _settings(model.settings) | {"alpha": model.recipe.alpha},
        "pretrained": [f"{name} ({digest[:12]})" for name, digest in weights_of(model.settings).items()],
        "classes": {
            label: {"clips": clips} for label, clips in zip(model.labels, model.clip_counts, strict=True)
        },
        "people": [] if model.salt else people,
        "people_count": len(people),
        "clips": len(model.trained_on),
        "heads": {medium: summarise_head(head) for medium, head in model.heads.items()},
    }


def summarise_head(head: Head) -> dict[str, Any]:
    parts = {part.cue.name: _classifier(part) for part in head.classifiers}
    cues = {
        CUES[name].title: {"weight": 0, "held_out_accuracy": accuracy and round(accuracy, 3)}
        | parts.get(name, {})
        for name, accuracy in head.accuracies.items()
    }
    return {"cues": cues, "sharpness": round(head.sharpness, 3), "can_say_unknown": head.limits is not None}


def _classifier(part: CueClassifier) -> dict[str, Any]:
    def name(feature: int) -> str:
        return f"axis {feature}" if part.projection else part.cue.names[feature]

    classifier = part.classifier
    facts: dict[str, Any] = {"weight": part.weight, "inputs": classifier.n_features_in_}
    if part.binner:
        facts["bins"] = part.binner.bins
    if isinstance(classifier, bayes.SPODE):
        facts["super_parent"] = f"{classifier.parent_} ({name(classifier.parent_)})"
        if hasattr(classifier, "parent_scores_"):
            facts["super_parent"] += f", best of {classifier.n_features_in_} in cross-validation"
    elif isinstance(classifier, bayes.TAN):
        facts["tree"] = [
            f"{name(p)} → {name(child)}" for child, p in enumerate(classifier.parents_) if p >= 0
        ]
    return facts


def _settings(settings: FeatureSettings) -> dict[str, Any]:
    """Only paper features have stages to choose."""
    return (
        asdict(settings)
        if settings.features == "paper"
        else {"features": settings.features, "step": settings.step}
    )
