"""Running an encoder with ONNX Runtime."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import BoundedSemaphore
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from rubricator.core.encoder import MAX_CHARACTERS, Vectors
from rubricator.encoders.bundle import Bundle, Recipe
from rubricator.parallel import usable_cores

_TEXTS_A_TASK = 8
_POOLINGS = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "max": lambda tokens: tokens.max(axis=0),
    "cls": lambda tokens: tokens[0],
    "lasttoken": lambda tokens: tokens[-1],
}


class Session:
    """A graph with its tokenizer. It takes one text a run, on one thread.

    In a batch a text would be padded to its neighbours' length and quantised on their scale, so its vector would
    depend on them. On a CPU, batches of texts gain little anyway.
    """

    def __init__(self, parts: Mapping[str, bytes]) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._recipe = msgspec.json.decode(parts["recipe"], type=Recipe)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(parts["graph"], options, providers=["CPUExecutionProvider"])
        # The session would hold a second copy of the weights for good, in case it were given other providers.
        self._session._model_bytes = None
        self._tokenizer = Tokenizer.from_buffer(parts["tokenizer"])
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self._recipe.tokens)
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = ["sentence_embedding" if "sentence_embedding" in outputs else outputs[0]]

    def vector(self, text: str) -> NDArray[Any]:
        # JSON can hold half of a surrogate pair, which the tokenizer refuses.
        text = self._recipe.prefix + text[:MAX_CHARACTERS].encode(errors="ignore").decode()
        ids = np.array([self._tokenizer.encode(text.lower() if self._recipe.lower_case else text).ids or [0]], np.int64)
        given = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size, dtype=np.int64)[None],
        }
        found = self._session.run(self._output, {name: given[name] for name in self._inputs})[0][0].astype(np.float64)
        pooled = found if found.ndim == 1 else _POOLINGS[self._recipe.pooling](found)
        # Half precision is what the cache of vectors keeps, so that a cached vector equals a fresh one.
        vector: NDArray[Any] = (pooled / (np.sqrt(np.square(pooled).sum()) or 1)).astype(np.float16)
        return vector


class OnnxEncoder:
    """Spreads many texts over the usable cores, and keeps to those however many threads call it."""

    def __init__(self, bundle: Bundle) -> None:
        self.info = bundle.info
        self._session = Session(bundle.parts)
        self._threads = usable_cores()
        self._cores = BoundedSemaphore(self._threads)

    def encode(self, texts: Sequence[str]) -> Vectors:
        vectors = np.empty((len(texts), self.info.dimensions), np.float32)

        def fill(start: int) -> None:
            with self._cores:
                for row, text in enumerate(texts[start : start + _TEXTS_A_TASK], start):
                    vectors[row] = self._session.vector(text)

        starts = range(0, len(texts), _TEXTS_A_TASK)
        if min(len(starts), self._threads) <= 1:
            list(map(fill, starts))
        else:
            with ThreadPoolExecutor(self._threads) as pool:
                list(pool.map(fill, starts))
        return vectors
