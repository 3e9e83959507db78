"""Reading an encoder from a folder in the layout of sentence-transformers."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import msgspec

from rubricator.encoders.bundle import Bundle, Pooling, Recipe
from rubricator.encoders.runtime import Session
from rubricator.errors import InputError

MAX_TOKENS = 128
"""Time grows faster than length, and a document's subject shows at its start."""

MAX_BYTES = 2**29

_WEIGHTS = "model.safetensors"
_GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_PLAIN_MODULES = {"Transformer", "Pooling", "Normalize"}
_POOLING_FLAGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max", "mean_sqrt_len_tokens": "mean"}


def weight_files(folder: Path, files: Collection[str]) -> list[str]:
    """Which of a repository's files hold the weights that will be used. The folder needs only its JSON files yet."""
    if graph := _ready_graph(folder, files):
        return [graph]
    if weights := [name for name in files if name.endswith(".safetensors")]:
        return weights
    raise InputError("it has neither safetensors nor ONNX weights, and pickled ones are not safe to read")


def read_folder(folder: Path, name: str) -> Bundle:
    from rubricator.encoders import bert, exporting

    for needed in ("config.json", "tokenizer.json"):
        if not (folder / needed).is_file():
            raise InputError(f"it has no {needed}")
    files = [file.relative_to(folder).as_posix() for pattern in ("*", "*/*") for file in folder.glob(pattern)]
    weights, recipe = weight_files(folder, files), _recipe(folder)
    try:
        if weights[0] in _GRAPHS:
            graph = (folder / weights[0]).read_bytes()
        elif _is_plain_bert(folder, files):
            graph = bert.bert_graph(folder / _WEIGHTS, _json(folder / "config.json"))
        else:
            graph = exporting.exported_graph(folder)
        if len(graph) > MAX_BYTES:
            raise InputError(f"it takes {len(graph) >> 20:,} MB, and an encoder may take {MAX_BYTES >> 20}")
        bundle = Bundle.of(name, 0, graph, (folder / "tokenizer.json").read_bytes(), recipe)
        dimensions = len(Session(bundle.parts).vector("a long text " * recipe.tokens))
    except InputError:
        raise
    except Exception as error:  # These libraries' errors have no closer ancestor in common.
        raise InputError(f"its files cannot be run: {str(error).strip().partition(chr(10))[0]}") from error
    return replace(bundle, info=replace(bundle.info, dimensions=dimensions))


def _ready_graph(folder: Path, files: Collection[str]) -> str | None:
    """A graph of the repository's own, unless ours is better: it is smaller, or has layers that such a file lacks."""
    if _is_plain_bert(folder, files) or not _modules(folder).keys() <= _PLAIN_MODULES:
        return None
    return next((name for name in _GRAPHS if name in files), None)


def _is_plain_bert(folder: Path, files: Collection[str]) -> bool:
    config, usual = _json(folder / "config.json"), {"hidden_act": "gelu", "position_embedding_type": "absolute"}
    return (
        _WEIGHTS in files
        and _modules(folder).keys() <= _PLAIN_MODULES
        and config.get("model_type") == "bert"
        and "auto_map" not in config
        and all(config.get(key, value) == value for key, value in usual.items())
    )


def _modules(folder: Path) -> dict[str, str]:
    """The folder of each of the model's steps, by the name of its class."""
    modules = _json(folder / "modules.json", list[dict[str, Any]])
    return {str(each.get("type")).rpartition(".")[2]: str(each.get("path", "")) for each in modules}


def _recipe(folder: Path) -> Recipe:
    own, shared = _json(folder / "sentence_bert_config.json"), _json(folder / "config_sentence_transformers.json")
    lengths = own.get("max_seq_length"), _json(folder / "tokenizer_config.json").get("model_max_length")
    # Concepts and documents are compared as equals, for which models that have prompts advise that of queries.
    prompts = shared.get("prompts") or {}
    names = shared.get("default_prompt_name"), "classification", "Classification", "query"
    prefix = next((prompts[name] for name in names if prompts.get(name)), "")
    tokens = int(min([MAX_TOKENS, *(length for length in lengths if isinstance(length, int | float))]))
    return Recipe(tokens, _pooling(folder), prefix, bool(own.get("do_lower_case")))


def _pooling(folder: Path) -> Pooling:
    config = _json(folder / _modules(folder).get("Pooling", "1_Pooling") / "config.json")
    flags = [key.removeprefix("pooling_mode_") for key, on in config.items() if key.startswith("pooling_mode_") and on]
    modes = config.get("pooling_mode") or [_POOLING_FLAGS.get(flag, flag) for flag in flags] or "mean"
    mode: Pooling = modes if isinstance(modes, str) else " and ".join(modes)  # type: ignore[assignment]
    if mode not in get_args(Pooling):
        raise InputError(f"it pools its tokens by {mode}, and only {', '.join(get_args(Pooling))} are known")
    return mode


def _json(file: Path, shape: Any = dict[str, Any]) -> Any:
    """A file that is absent reads as empty."""
    try:
        return msgspec.json.decode(file.read_bytes().removeprefix(b"\xef\xbb\xbf"), type=shape)
    except FileNotFoundError:
        return shape()
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"its {file.name} cannot be read: {error}") from None
