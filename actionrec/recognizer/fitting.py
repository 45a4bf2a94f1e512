"""Fitting one cue's classifier to its examples."""

from dataclasses import dataclass

import numpy as np

from actionrec import bayes
from actionrec.arrays import Array
from actionrec.bayes.discrete import DiscreteClassifier
from actionrec.cues.base import Cue
from actionrec.errors import DataError
from actionrec.recognizer.classifier import CLASSIFIER_TYPES, CueClassifier, as_inputs
from actionrec.recognizer.components import Components, as_components
from actionrec.recognizer.examples import ROW_BUDGET, Examples
from actionrec.recognizer.projection import Projection, fit_projection
from actionrec.settings import Recipe

DRAWS_PER_COMPONENT = 2000  # with fewer, SPODE's tables are too thinly filled
DRAW_BUDGET = 60_000
SEARCH_DRAWS = 12_000  # among which SPODE's super-parent is chosen
MOST_INPUTS = 32  # axes, for classifiers whose tables grow with their square


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Rows on their axes, ready for any Bayes classifier."""

    cue: Cue
    action_count: int
    projection: Projection | None
    rows: Components  # with positions for descriptors

    @classmethod
    def of(
        cls, cue: Cue, examples: Examples, actions: Array, groups: Array, action_count: int
    ) -> "TrainingSet":
        """`actions` and `groups` are those of all clips, by number."""
        rows = as_components(cue, examples, actions, groups)
        if not cue.projected:
            return cls(cue, action_count, None, rows)
        projection = fit_projection(
            rows.values, rows.components, rows.weights, shrinkage=cue.shrinkage, evenness=cue.evenness
        )
        return cls(cue, action_count, projection, rows.with_values(projection.position(rows.values)))

    def fit(self, recipe: Recipe) -> CueClassifier:
        classifier = CLASSIFIER_TYPES[recipe.classifier or ""](alpha=recipe.alpha)
        rows, binner, kept = self.rows, None, {}
        try:
            if self.projection and isinstance(classifier, bayes.GaussianNB):
                # The scatter of new people needs no drawing here: it adds to the variances.
                totals = np.bincount(rows.components, rows.weights)
                classifier.fit(rows.values, rows.components, rows.weights / totals[rows.components])
                classifier.variances_ += self.cue.scatter**2
            else:
                values, components, groups = (
                    self._drawn() if self.projection else (rows.values, rows.components, rows.groups)
                )
                if isinstance(classifier, DiscreteClassifier) and recipe.bins:
                    binner = bayes.QuantileBinner(recipe.bins).fit(values)
                inputs = as_inputs(values, binner, classifier)
                if isinstance(classifier, bayes.SPODE):
                    classifier.parent = recipe.parent
                    if recipe.parent is None and self.projection:
                        few = np.s_[:: 1 + len(inputs) // SEARCH_DRAWS]
                        classifier.parent = classifier.fit(
                            inputs[few], components[few], groups=groups[few]
                        ).parent_
                classifier.fit(inputs, components, groups=groups)
        except ValueError as error:
            raise DataError(f"cannot train {recipe.classifier}: {error}") from error
        if not self.projection:
            few = np.s_[:: 1 + len(rows.values) // ROW_BUDGET]
            kept = {
                "values": rows.values[few].astype(np.uint8),
                "actions": rows.actions[rows.components[few]],
            }
        usual = np.zeros((self.action_count, 2))
        return CueClassifier(
            self.cue, rows.actions, rows.log_odds, self.projection, binner, classifier, usual, kept=kept
        )

    def _drawn(self) -> tuple[Array, Array, Array]:
        """Equally many rows of each component, in proportion to their weights, and scattered.

        The scatter stands for people not yet seen. It is the same in every component, and each row is
        drawn with it and against it, so it favours no class and moves no mean.
        """
        rows, count = self.rows, len(self.rows.actions)
        values = rows.values[:, :MOST_INPUTS]
        half = max(min(DRAWS_PER_COMPONENT, DRAW_BUDGET // count) // 2, 100)
        scatter = np.random.default_rng(0).standard_normal((half, values.shape[1]))
        scatter = np.vstack([scatter, -scatter]) * (self.cue.scatter / scatter.std(axis=0))
        picks = []
        for component in range(count):
            members = np.flatnonzero(rows.components == component)
            running = np.cumsum(rows.weights[members])
            picks += 2 * [members[np.searchsorted(running, (np.arange(half) + 0.5) / half * running[-1])]]
        drawn = np.concatenate(picks)
        return (
            values[drawn] + np.tile(scatter.astype(np.float32), (count, 1)),
            rows.components[drawn],
            rows.groups[drawn],
        )
