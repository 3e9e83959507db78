"""A BERT's weights (Devlin et al. 2019) as an ONNX graph with integer matrices, made without PyTorch.

Most small sentence encoders are BERTs: MiniLM, E5, BGE, GTE. The graph takes one text, so it needs no mask.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

_FUSED = "com.microsoft"
_SEVEN_BITS = 63
"""With eight, sums overflow on processors that have AVX2 but not VNNI, and their vectors would differ."""


def bert_graph(weights: Path, config: Mapping[str, Any]) -> bytes:
    with safe_open(weights, framework="numpy") as file:
        prefix = "bert." if "bert.embeddings.word_embeddings.weight" in set(file.keys()) else ""
        graph = _Graph(lambda name: file.get_tensor(prefix + name).astype(np.float32, copy=False), config)
        hidden = graph.embeddings()
        for number in range(config["num_hidden_layers"]):
            hidden = graph.layer(hidden, f"encoder.layer.{number}")
    return graph.serialised(hidden)


def _quantised(rows: NDArray[np.float32], largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Symmetric quantisation, with a scale for each row."""
    scales = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)), np.float32(1e-12)) / np.float32(largest)
    whole = np.empty(rows.shape, np.int8)
    for start in range(0, len(rows), 4096):
        block = slice(start, start + 4096)
        whole[block] = np.rint(rows[block] / scales[block, None])
    return whole, scales


class _Graph:
    """Each step adds nodes, and returns the name of their result."""

    def __init__(self, weight: Callable[[str], NDArray[np.float32]], config: Mapping[str, Any]) -> None:
        self._weight = weight
        self._config = config
        ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        self._model = helper.make_model(helper.make_graph([], "bert", [ids], []), opset_imports=opsets, ir_version=8)

    def embeddings(self) -> str:
        whole, scales = _quantised(self._weight("embeddings.word_embeddings.weight"), 127)
        rows = self._node("Cast", self._node("Gather", whole, "input_ids"), to=TensorProto.FLOAT)
        words = self._node("Mul", rows, self._node("Gather", scales[:, None], "input_ids"))
        places = self._weight("embeddings.position_embeddings.weight")
        places = places + self._weight("embeddings.token_type_embeddings.weight")[0]
        length = self._node("Shape", "input_ids", start=1)
        first = self._node("Slice", places[None], np.array([0], np.int64), length, np.array([1], np.int64))
        return self._add_and_normalise(words, first, "embeddings.LayerNorm")

    def layer(self, hidden: str, name: str) -> str:
        projections = (self._dense(hidden, f"{name}.attention.self.{each}") for each in ("query", "key", "value"))
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *projections, domain=_FUSED, num_heads=heads)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        hidden = self._add_and_normalise(attended, hidden, f"{name}.attention.output.LayerNorm")
        inner = self._node("Gelu", self._dense(hidden, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._add_and_normalise(self._dense(inner, f"{name}.output.dense"), hidden, f"{name}.output.LayerNorm")

    def serialised(self, output: str) -> bytes:
        shape: list[int | str] = [1, "tokens", self._config["hidden_size"]]
        self._model.graph.output.append(helper.make_tensor_value_info(output, TensorProto.FLOAT, shape))
        return bytes(self._model.SerializeToString())

    def _dense(self, hidden: str, name: str) -> str:
        whole, scales = _quantised(self._weight(f"{name}.weight"), _SEVEN_BITS)
        bias = self._weight(f"{name}.bias")
        return self._node("DynamicQuantizeMatMul", hidden, whole.T, scales, "", bias, domain=_FUSED)

    def _add_and_normalise(self, one: str, other: str, name: str) -> str:
        scale, shift = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        epsilon = float(self._config.get("layer_norm_eps", 1e-12))
        return self._node("SkipLayerNormalization", one, other, scale, shift, domain=_FUSED, epsilon=epsilon)

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        graph, names = self._model.graph, []
        for each in inputs:
            names.append(each if isinstance(each, str) else f"w{len(graph.initializer)}")
            if not isinstance(each, str):
                graph.initializer.append(numpy_helper.from_array(each, names[-1]))
        graph.node.append(helper.make_node(operator, names, [output := f"n{len(graph.node)}"], **attributes))
        return output
