"""BERT as an ONNX graph with 8-bit matrix products, built straight from the weights.

ONNX Runtime's own dynamic quantisation takes one scale for a whole batch, so a text's vector would
depend on its batch-mates. Here each token has a scale of its own. There is no attention mask: the
texts of a batch have one length.
"""

from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from guidang_encoder.checkpoint import Checkpoint
from guidang_encoder.runtime import OWN_OPERATORS, serialise

TOKENS = "tokens"
_STEP, _ZERO = np.float32(1 / 127), np.uint8(128)


def build_graph(checkpoint: Checkpoint) -> bytes:
    """From token numbers, texts by length, to the last layer, texts by length by width."""
    graph = _Graph(checkpoint)
    states = graph.embeddings()
    for number in range(checkpoint.architecture.num_hidden_layers):
        states = graph.layer(states, f"encoder.layer.{number}")
    tokens = helper.make_tensor_value_info(TOKENS, TensorProto.INT64, ["texts", "length"])
    return serialise(graph.nodes, graph.constants, [tokens], states)


class _Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        self._sizes = checkpoint.architecture
        self._width = checkpoint.architecture.hidden_size
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def embeddings(self) -> str:
        read, longest = self._checkpoint.tensor, self._sizes.max_position_embeddings
        positions = read("embeddings.position_embeddings.weight", longest, self._width)
        positions += read("embeddings.token_type_embeddings.weight", 0, self._width)[0]
        table = self._checkpoint.word_embeddings().astype(np.float16)
        words = self._add("Cast", self._add("Gather", table, TOKENS), to=TensorProto.FLOAT)
        places = self._add("Slice", positions, [0], self._add("Shape", TOKENS, start=1))
        return self._add_and_normalise(words, places, "embeddings")

    def layer(self, states: str, name: str) -> str:
        width, inner = self._width, self._sizes.intermediate_size
        quantised = self._quantise(states)
        projections = [
            self._linear(quantised, f"{name}.attention.self.{part}", width, width)
            for part in ("query", "key", "value")
        ]
        heads = self._sizes.num_attention_heads
        heard = self._add("MultiHeadAttention", *projections, domain=OWN_OPERATORS, num_heads=heads)
        heard = self._linear(self._quantise(heard), f"{name}.attention.output.dense", width, width)
        states = self._add_and_normalise(states, heard, f"{name}.attention.output")
        wide = self._linear(self._quantise(states), f"{name}.intermediate.dense", inner, width)
        wide = self._add("Gelu", wide)
        change = self._linear(self._quantise(wide), f"{name}.output.dense", width, inner)
        return self._add_and_normalise(states, change, f"{name}.output")

    def _quantise(self, values: str) -> tuple[str, str]:
        """Each token's values as bytes, and the magnitude that the largest byte stands for."""
        highest, lowest = self._add("ReduceMax", values, [-1]), self._add("ReduceMin", values, [-1])
        reach = self._add("Max", highest, self._add("Neg", lowest), np.float32(1e-6))
        shares = self._add("Mul", values, self._add("Reciprocal", reach))
        return self._add("QuantizeLinear", shares, _STEP, _ZERO), reach

    def _linear(self, quantised: tuple[str, str], name: str, outputs: int, inputs: int) -> str:
        values, reach = quantised
        weights = self._checkpoint.tensor(f"{name}.weight", outputs, inputs)
        steps = np.maximum(np.abs(weights).max(axis=1), 1e-6) * _STEP
        weights = np.rint(weights / steps[:, None]).astype(np.int8).T
        product = self._add(
            "MatMulIntegerToFloat", values, weights, _STEP, steps, _ZERO, domain=OWN_OPERATORS
        )
        bias = self._checkpoint.tensor(f"{name}.bias", outputs)
        return self._add("Add", self._add("Mul", product, reach), bias)

    def _add_and_normalise(self, first: str, second: str, name: str) -> str:
        scale = self._checkpoint.tensor(f"{name}.LayerNorm.weight", self._width)
        bias = self._checkpoint.tensor(f"{name}.LayerNorm.bias", self._width)
        total, epsilon = self._add("Add", first, second), self._sizes.layer_norm_eps
        return self._add("LayerNormalization", total, scale, bias, epsilon=epsilon)

    def _add(self, operator: str, *inputs: object, **attributes: Any) -> str:
        """An input is an earlier result's name, or a constant."""
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        result = f"result{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, value: object) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
