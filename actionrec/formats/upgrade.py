"""Reading what any released version wrote, as the newest. Anything amiss is a ValueError."""

import json
import math
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from actionrec.arrays import Array
from actionrec.formats import v1, v2
from actionrec.formats.arrays import pack, unpack
from actionrec.formats.schema import parse

# What version 1 left to its code.
_MIRROR_ODDS, _STRANGENESS_POWER, _COUNTS = 0.2, 0.7, 50


def table(
    version: int, arrays: Mapping[str, Array]
) -> tuple[v2.Settings, list[v2.Entry], Mapping[str, Array]]:
    """A feature file's settings, entries and columns."""
    settings = parse(v1.Settings, json.loads(arrays["settings"].item()))
    entries = json.loads(arrays["clips"].item())
    if version == v2.VERSION:
        return settings, parse(list[v2.Entry], entries), arrays
    upgraded = [
        v2.Entry(
            v2.Clip(**vars(e.clip), split="", track=None, box=None),
            e.content,
            e.stamp,
            e.error,
            e.warning,
            None,
        )
        for e in parse(list[v1.Entry], entries)
    ]
    found = {"track": np.ones(len(arrays["clip"]), "<i4"), "presence": np.ones(len(arrays["clip"]), "<f4")}
    return _settings(settings), upgraded, ChainMap(found, arrays)  # type: ignore[arg-type]


def model(version: int, stored: dict[str, Any]) -> v2.Model:
    if version == v2.VERSION:
        return parse(v2.Model, stored)
    old = parse(v1.Model, stored)
    *video, photo = (_head(head, old.labels) for head in old.heads)
    if len(video) > 1:
        raise ValueError("it has too many classifiers")
    return v2.Model(
        old.format,
        v2.VERSION,
        _settings(old.settings),
        {},
        old.recipe,
        old.labels,
        old.clip_counts,
        old.trained_on,
        "",
        video[0] if video else None,
        photo,
    )


def _settings(old: v1.Settings) -> v2.Settings:
    return replace(old, features={"full": "motion", "paper": "paper"}[old.features])


def _head(old: v1.Head, labels: list[str]) -> v2.Head:
    projection, sides, inputs = unpack(old.projection), [0.0], _COUNTS
    if projection:
        projection["whitening"] = projection["whitening"][np.triu_indices(len(projection["whitening"]))]
        sides, inputs = [0.0, math.log(_MIRROR_ODDS)], projection["axes"].shape[1]
    count = len(labels)
    classifier = v2.Classifier(
        old.view,
        1.0,
        [action for action in range(count) for _ in sides],
        count * sides,
        count * [(0.0, 0.0)],
        _STRANGENESS_POWER,
        pack(projection),
        old.binner,
        old.classifier,
        inputs,
        {},
    )
    return v2.Head(
        labels,
        [classifier],
        {old.view: None},
        old.sharpness,
        None,
        old.strangest,
        count * [True],
        count * [False],
    )
