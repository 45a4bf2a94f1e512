"""DINOv2-small: a picture becomes a class token and a token for each patch."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from actionrec.arrays import Array
from actionrec.networks.runtime import Network
from actionrec.networks.weights import ENCODER

WIDTH = 384  # of a token
PATCH = 14  # pixels
_LAYERS, _HEADS, _EPSILON = 12, 6, 1e-6


def encode(rgb: Array) -> Array:
    """The class token, then the patches' tokens row by row, of a square whose side is whole patches."""
    return _network(len(rgb))(rgb[None])[0][0]


@cache
def _network(side: int) -> Network:
    return Network(ENCODER, partial(_build, side=side), str(side))


def _build(checkpoint: Path, side: int) -> Any:
    from actionrec.networks.graph import Graph

    graph = Graph(checkpoint, (side, side))
    ops, tensors = graph.ops, graph.tensors
    kernel, bias = (tensors[f"embeddings.patch_embeddings.projection.{part}"] for part in ("weight", "bias"))
    patches = ops.convolution(graph.pixels(), graph.constant(kernel), [PATCH, PATCH], [0, 0], [0, 0], [1, 1])
    patches = ops.transpose(ops.reshape(patches, [1, WIDTH, -1], False), [0, 2, 1])
    places = tensors["embeddings.position_embeddings"]
    trained = round((places.shape[1] - 1) ** 0.5)
    grids = np.ascontiguousarray(places[0, 1:].T).reshape(WIDTH, trained, trained)
    resized = np.array([cv2.resize(g, 2 * (side // PATCH,), interpolation=cv2.INTER_CUBIC) for g in grids])
    first = graph.constant(tensors["embeddings.cls_token"] + places[:, :1])
    tokens = ops.concat([first, patches + graph.constant(resized.reshape(WIDTH, -1).T[None] + bias)], 1)
    for number in range(_LAYERS):
        layer = f"encoder.layer.{number}"
        normed = graph.norm(tokens, f"{layer}.norm1", _EPSILON)
        queries, keys, values = (
            graph.linear(normed, f"{layer}.attention.attention.{part}") for part in ("query", "key", "value")
        )
        mixed = graph.attention(queries, keys, values, _HEADS)
        gains = [tensors[f"{layer}.layer_scale{half}.lambda1"] for half in (1, 2)]
        tokens = tokens + graph.linear(mixed, f"{layer}.attention.output.dense", gains[0])
        hidden = ops.gelu(
            graph.linear(graph.norm(tokens, f"{layer}.norm2", _EPSILON), f"{layer}.mlp.fc1"), "erf"
        )
        tokens = tokens + graph.linear(hidden, f"{layer}.mlp.fc2", gains[1])
    return graph.model(graph.norm(tokens, "layernorm", _EPSILON))
