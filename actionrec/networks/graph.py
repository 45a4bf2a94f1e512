"""The layers that transformers share, as OpenVINO operations on a checkpoint's tensors."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from actionrec.arrays import Array
from actionrec.networks.runtime import openvino

Node = Any
_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]).reshape(2, 1, 3, 1, 1) * 255


class Graph:
    """A network under construction, whose input is one RGB picture of `size` (width, height)."""

    def __init__(self, checkpoint: Path, size: tuple[int, int]) -> None:
        self.ops = openvino().opset13
        self.tensors: dict[str, Array] = load_file(checkpoint)
        self._input = self.ops.parameter([1, size[1], size[0], 3], np.uint8)

    def constant(self, values: Array) -> Node:
        return self.ops.constant(np.ascontiguousarray(values, np.float32))

    def pixels(self) -> Node:
        """The picture as 1 × 3 × height × width, normalised as for ImageNet."""
        planes = self.ops.transpose(self.ops.convert(self._input, np.float32), [0, 3, 1, 2])
        return planes * self.constant(1 / _DEVIATION) + self.constant(-_MEAN / _DEVIATION)

    def affine(self, tokens: Node, weight: Array, bias: Array) -> Node:
        return self.ops.matmul(tokens, self.constant(weight), False, True) + self.constant(bias[None, None])

    def linear(self, tokens: Node, name: str, gain: Array | None = None) -> Node:
        """`gain` scales each output, and is folded into the weights."""
        weight, bias = self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]
        if gain is not None:
            weight, bias = weight * gain[:, None], bias * gain
        return self.affine(tokens, weight, bias)

    def norm(self, tokens: Node, name: str, epsilon: float) -> Node:
        scale, shift = (self.constant(self.tensors[f"{name}.{p}"][None, None]) for p in ("weight", "bias"))
        return self.ops.mvn(tokens, [2], True, epsilon, "inside_sqrt") * scale + shift

    def attention(self, queries: Node, keys: Node, values: Node, heads: int) -> Node:
        ops = self.ops
        split = [
            ops.transpose(ops.reshape(part, [0, 0, heads, -1], True), [0, 2, 1, 3])
            for part in (queries, keys, values)
        ]
        mixed = ops.scaled_dot_product_attention(*split)
        return ops.reshape(ops.transpose(mixed, [0, 2, 1, 3]), [0, 0, -1], True)

    def model(self, *outputs: Node, more_inputs: Sequence[Node] = ()) -> Any:
        return openvino().Model(list(outputs), [self._input, *more_inputs])
