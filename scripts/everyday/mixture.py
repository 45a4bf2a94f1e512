"""Fitting the model's classifier: many Gaussians an action, placed so as to tell the actions apart.

`train` takes its axes from the classes' means, which is all that a few clips can support. With tens of
thousands of examples, the axes and the means can be moved to where the true actions are likeliest. The
result is an ordinary Gaussian naive Bayes classifier on a projection, stored, explained and extended as any.
"""

import numpy as np
from numpy.random import Generator
from sklearn.cluster import KMeans

from actionrec import bayes
from actionrec.arrays import Array
from actionrec.cues.base import Cue
from actionrec.recognizer.classifier import CueClassifier
from actionrec.recognizer.projection import component_means, fit_projection, spanning
from everyday.lessons import Lessons

AXES = 48
COMPONENTS = 320  # shared out among the actions by their weight
STEPS, BATCH, PACE = 2500, 384, 0.002  # of Adam
MOMENTUM, MEMORY = 0.9, 0.99
NOISE = 0.65  # added to whitened descriptors, so that no fine point of the animation is relied on
TETHER = 0.01  # how hard an example pulls on its own components, which keeps them among the examples
FIRST_SCALE = 0.4
ELSEWHERE = 1.0  # how much the directions that no axis takes count, for strangeness and for added classes


def fit(cue: Cue, taught: Lessons, random: Generator) -> tuple[tuple[str, ...], CueClassifier]:
    """The labels, and their classifier."""
    labels, actions = np.unique(taught.labels, return_inverse=True)
    described = np.vstack([taught.described, cue.mirror(taught.described)])
    actions, weights = np.tile(actions, 2), np.tile(taught.weights, 2) / 2
    components, owners = _clusters(described, actions, weights, random)
    first = fit_projection(described, components, weights, shrinkage=cue.shrinkage, evenness=cue.evenness)
    whitened = (described - first.centre) @ first.whitening
    axes = FIRST_SCALE * first.axes[:, :AXES]
    means = component_means(whitened @ axes, components, weights)
    axes, means, log_odds = _discriminate(whitened, actions, weights, owners, [axes, means], random)
    # A metric in which the learned axes are at right angles, and a deviation on them is the cue's scatter.
    axes, means = cue.scatter * axes.astype(float), cue.scatter * means
    inverse = np.linalg.pinv(axes)
    metric = axes @ axes.T + ELSEWHERE**2 * (np.eye(len(axes)) - axes @ inverse)
    whitening = first.whitening @ np.linalg.cholesky(metric[::-1, ::-1])[::-1, ::-1]
    centres = first.centre + np.linalg.solve(first.whitening.T, (means @ inverse).T).T
    projection = spanning(centres.astype(np.float32), whitening.astype(np.float32))
    classifier = bayes.GaussianNB().fit(projection.means, np.arange(len(means)))
    classifier.variances_[:] = cue.scatter**2
    usual = np.zeros((len(labels), 2))
    return tuple(labels.tolist()), CueClassifier(
        cue, owners, log_odds.astype(float), projection, None, classifier, usual
    )


def _clusters(described: Array, actions: Array, weights: Array, random: Generator) -> tuple[Array, Array]:
    """Each row's component, and each component's action."""
    components, owners = np.empty(len(actions), int), []
    for action, share in enumerate(np.bincount(actions, weights)):
        own, count = np.flatnonzero(actions == action), round(share * COMPONENTS)
        sample = described[random.choice(own, min(len(own), 60 * count), replace=False)]
        found = KMeans(count, n_init=1, max_iter=10, random_state=0).fit(sample).predict(described[own])
        components[own] = len(owners) + np.unique(found, return_inverse=True)[1]
        owners += [action] * len(set(found))
    return components, np.array(owners)


def _discriminate(
    whitened: Array, actions: Array, weights: Array, owners: Array, start: list[Array], random: Generator
) -> list[Array]:
    """The axes, means and log odds, after gradient descent on -ln P(true action | row)."""
    values = [*start, np.zeros(len(owners), np.float32)]
    axes, means, log_odds = values
    paces = PACE * np.array([0.5, 5, 5], np.float32)
    speeds, sizes = ([np.zeros_like(value) for value in values] for _ in range(2))
    noise = NOISE * random.standard_normal((16 * BATCH, whitened.shape[1]), np.float32)
    is_own = owners == np.arange(owners.max() + 1)[:, None]
    for step, batch in enumerate(random.choice(len(actions), (STEPS, BATCH), p=weights), 1):
        rows = whitened[batch] + noise[random.integers(15 * BATCH) :][:BATCH]
        position = rows @ axes
        joint = position @ means.T + (log_odds - 0.5 * (means * means).sum(axis=1))
        own = _softmax(np.where(is_own[actions[batch]], joint, np.float32(-1e9)))
        error = _softmax(joint) - own
        pull = error - TETHER * own
        gradients = (
            rows.T @ (error @ means),
            pull.T @ position - pull.sum(axis=0)[:, None] * means,
            error.sum(axis=0),
        )
        fading = min(1, 2 * (1 - step / STEPS))
        for value, gradient, speed, size, pace in zip(values, gradients, speeds, sizes, paces, strict=True):
            speed += (1 - MOMENTUM) * (gradient - speed)
            size += (1 - MEMORY) * (gradient * gradient - size)
            value -= pace * fading * speed / (np.sqrt(size / (1 - MEMORY**step)) + 1e-3)
    return values


def _softmax(joint: Array) -> Array:
    """Floored, as numbers too small for float32 are slow."""
    odds = np.exp(np.maximum(joint - joint.max(axis=1, keepdims=True), -30))
    return odds / odds.sum(axis=1, keepdims=True)
