"""DETR with a ResNet-50: a picture becomes the boxes of the people in it."""

from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from actionrec.arrays import Array
from actionrec.networks.runtime import Network
from actionrec.networks.weights import CROWD_DETECTOR

if TYPE_CHECKING:
    from actionrec.networks.graph import Graph, Node

CELL = 32  # pixels to a token
_WIDTH, _HEADS, _LAYERS, _EPSILON = 256, 8, 6, 1e-5
_BLOCKS = (3, 4, 6, 3)  # in each of the ResNet's stages
_PERSON = 1  # among COCO's classes


def detect(rgb: Array) -> tuple[Array, Array]:
    """A hundred guesses: how surely each is a person, and its box (x, y, width, height) in pixels.

    The picture's sides are whole cells.
    """
    height, width = rgb.shape[:2]
    logits, raw = (output[0] for output in _network()(rgb[None], _places(height // CELL, width // CELL)))
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    centres, sizes = np.hsplit(0.5 + 0.5 * np.tanh(raw / 2), 2)
    boxes = np.hstack([centres - sizes / 2, sizes]) * [width, height, width, height]
    return odds[:, _PERSON] / odds.sum(axis=1), boxes


@lru_cache(maxsize=4)
def _places(rows: int, columns: int) -> Array:
    """The sines and cosines that tell each token its row and column."""
    shares = (np.indices((rows, columns)).reshape(2, -1).T + 1) / [rows, columns]
    angles = 2 * np.pi * shares[..., None] / 10_000 ** np.linspace(0, 1, _WIDTH // 4, endpoint=False)
    return np.stack([np.sin(angles), np.cos(angles)], axis=3).reshape(1, -1, _WIDTH).astype(np.float32)


@cache
def _network() -> Network:
    return Network(CROWD_DETECTOR, _build)


def _build(checkpoint: Path) -> Any:
    """For pictures of any size, so that one compiled file serves them all."""
    from actionrec.networks.graph import Graph

    graph = Graph(checkpoint, (-1, -1))
    ops, tensors = graph.ops, graph.tensors
    places = ops.parameter([1, -1, _WIDTH], np.float32)

    def attend(tokens: "Node", name: str, *inputs: "Node") -> "Node":
        queries, keys, values = (
            graph.linear(x, f"{name}.{part}_proj") for part, x in zip("qkv", inputs, strict=True)
        )
        mixed = graph.linear(graph.attention(queries, keys, values, _HEADS), f"{name}.out_proj")
        return graph.norm(tokens + mixed, f"{name}_layer_norm", _EPSILON)

    def feed(tokens: "Node", layer: str) -> "Node":
        change = graph.linear(ops.relu(graph.linear(tokens, f"{layer}.fc1")), f"{layer}.fc2")
        return graph.norm(tokens + change, f"{layer}.final_layer_norm", _EPSILON)

    cells = ops.transpose(ops.reshape(_resnet(graph), [0, 0, -1], True), [0, 2, 1])
    weight, bias = (tensors[f"model.input_projection.{part}"] for part in ("weight", "bias"))
    cells = graph.affine(cells, weight[:, :, 0, 0], bias)
    for layer in (f"model.encoder.layers.{number}" for number in range(_LAYERS)):
        placed = cells + places
        cells = feed(attend(cells, f"{layer}.self_attn", placed, placed, cells), layer)
    placed, seats = cells + places, tensors["model.query_position_embeddings.weight"][None]
    guesses = graph.constant(np.zeros_like(seats))
    for layer in (f"model.decoder.layers.{number}" for number in range(_LAYERS)):
        seated = guesses + graph.constant(seats)
        guesses = attend(guesses, f"{layer}.self_attn", seated, seated, guesses)
        seated = guesses + graph.constant(seats)
        guesses = feed(attend(guesses, f"{layer}.encoder_attn", seated, placed, cells), layer)
    boxes = guesses = graph.norm(guesses, "model.decoder.layernorm", _EPSILON)
    for number in (0, 1):
        boxes = ops.relu(graph.linear(boxes, f"bbox_predictor.layers.{number}"))
    outputs = graph.linear(guesses, "class_labels_classifier"), graph.linear(boxes, "bbox_predictor.layers.2")
    return graph.model(*outputs, more_inputs=[places])


def _resnet(graph: "Graph") -> "Node":
    ops, root = graph.ops, "model.backbone.conv_encoder.model"

    def convolve(planes: "Node", name: str, norm: str, stride: int = 1) -> "Node":
        """With the batch norm folded in."""
        kernel = graph.tensors[f"{root}.{name}.weight"]
        scale, shift, mean, variance = (
            graph.tensors[f"{root}.{norm}.{part}"][:, None, None]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        gain, pad = scale / np.sqrt(variance + _EPSILON), [kernel.shape[-1] // 2] * 2
        planes = ops.convolution(
            planes, graph.constant(kernel * gain[:, None]), [stride] * 2, pad, pad, [1, 1]
        )
        return planes + graph.constant((shift - mean * gain)[None])

    planes = ops.relu(convolve(graph.pixels(), "conv1", "bn1", 2))
    planes = ops.max_pool(planes, [2, 2], [1, 1], [1, 1], [1, 1], [3, 3]).output(0)
    for stage, blocks in enumerate(_BLOCKS, 1):
        for number in range(blocks):
            block, stride = f"layer{stage}.{number}", 2 if stage > 1 and number == 0 else 1
            change = ops.relu(convolve(planes, f"{block}.conv1", f"{block}.bn1"))
            change = ops.relu(convolve(change, f"{block}.conv2", f"{block}.bn2", stride))
            if number == 0:
                planes = convolve(planes, f"{block}.downsample.0", f"{block}.downsample.1", stride)
            planes = ops.relu(convolve(change, f"{block}.conv3", f"{block}.bn3") + planes)
    return planes
