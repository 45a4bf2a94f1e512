"""What a model or feature file holds, as plain values."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from actionrec import bayes
from actionrec.features.table import FeatureTable
from actionrec.recognizer.head import Head
from actionrec.recognizer.model import Model
from actionrec.recognizer.wording import count_name
from actionrec.settings import FeatureSettings


def summarise_features(table: FeatureTable) -> dict[str, Any]:
    clips, rows = Counter[str](), Counter[str]()
    for entry in table.clips:
        clips[entry.clip.label] += 1
        rows[entry.clip.label] += len(entry.rows)
    return {
        "kind": "features",
        "settings": _settings(table.settings),
        "classes": {label: {"clips": clips[label], "key_frames": rows[label]} for label in table.labels},
        "people": table.people,
        "clips": len(table.clips),
        "key_frames": table.row_count,
        "nobody_found": [e.clip.name for e in table.clips if not len(e.rows) and not e.error],
        "unreadable": [entry.clip.name for entry in table.failures],
    }


def summarise_model(model: Model) -> dict[str, Any]:
    return {
        "kind": "model",
        "classifier": model.recipe.classifier,
        "settings": _settings(model.settings) | {"alpha": model.recipe.alpha},
        "classes": {
            label: {"clips": clips} for label, clips in zip(model.labels, model.clip_counts, strict=True)
        },
        "people": sorted({part.person for part in model.trained_on} - {""}),
        "clips": len(model.trained_on),
        "heads": {head.view: summarise_head(head) for head in model.heads},
    }


def summarise_head(head: Head) -> dict[str, Any]:
    def name(feature: int) -> str:
        return f"axis {feature}" if head.projection else count_name(feature)

    classifier = head.classifier
    facts: dict[str, Any] = {"inputs": classifier.n_features_in_, "sharpness": round(head.sharpness, 3)}
    if head.binner:
        facts["bins"] = head.binner.bins
    facts["can_say_unknown"] = head.strangest is not None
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
    return asdict(settings) if settings.is_paper else {"features": settings.features, "step": settings.step}
