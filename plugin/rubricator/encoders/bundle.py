"""An encoder as plain data, ready to be stored or run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

import msgspec

from rubricator.core.encoder import EncoderInfo
from rubricator.core.learning.packing import digest_parts

Pooling = Literal["mean", "cls", "max", "lasttoken"]


@dataclass(frozen=True, slots=True)
class Recipe:
    """What happens to a text before the graph, and to its tokens' vectors after it."""

    tokens: int
    pooling: Pooling = "mean"
    prefix: str = ""
    lower_case: bool = False


@dataclass(frozen=True, slots=True)
class Bundle:
    """The parts are "graph" (ONNX), "tokenizer" (a tokenizer.json) and "recipe"."""

    info: EncoderInfo
    parts: Mapping[str, bytes]

    @classmethod
    def of(cls, name: str, dimensions: int, graph: bytes, tokenizer: bytes, recipe: Recipe) -> Self:
        parts = {"graph": graph, "tokenizer": tokenizer, "recipe": msgspec.json.encode(recipe)}
        return cls(EncoderInfo(name, digest_parts(parts.items()), dimensions), parts)
