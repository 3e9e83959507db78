"""A model's decision about a document, and the plain fields that it becomes in an index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, get_args

from rubricator.core.documents import RUBRIC, Source
from rubricator.core.limits import MAX_DEPTH
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import SEPARATOR, format_path
from rubricator.errors import InputError

INGESTED = "ingested"
"""The part of a rubric that says whether ingest wrote the document, where its index suggests otherwise."""

Status = Literal["filed", "backed-off", "unfiled", "editor", "failed"]
Rubric = dict[str, Any]
"""The JSON that is stored under `rubric`. Fields without a value are absent."""


@dataclass(frozen=True, slots=True)
class Filing:
    """Where a document belongs. `concepts` and `guess` hold ids, the best first."""

    status: Status
    concepts: tuple[str, ...] = ()
    attribute: str | None = None
    confidence: float | None = None
    guess: str | None = None
    error: str | None = None


class RubricWriter:
    """Spells out the filings of one model."""

    def __init__(self, taxonomy: Taxonomy, model_id: str) -> None:
        self._taxonomy = taxonomy
        self._model_id = model_id
        self._placement = lru_cache(maxsize=50_000)(self._spell_out)

    def __call__(self, filing: Filing, fingerprint: str) -> Rubric:
        # Lists are copied because the placement is cached and callers may change their rubric.
        rubric = {name: v.copy() if type(v) is list else v for name, v in self._placement(filing.concepts).items()}
        if filing.attribute is not None:
            rubric["attribute"] = filing.attribute
        if filing.confidence is not None:
            rubric["confidence"] = round(filing.confidence, 3)
        if filing.guess is not None:
            rubric["guess"] = filing.guess
        rubric["status"] = filing.status
        if filing.error is not None:
            rubric["error"] = filing.error
        rubric["model"] = self._model_id
        rubric["fingerprint"] = fingerprint
        return rubric

    def _spell_out(self, concepts: tuple[str, ...]) -> Rubric:
        if not concepts:
            return {}
        paths = [path for concept in concepts for path in self._taxonomy.paths(concept)]
        labelled = [tuple(self._taxonomy[step].label for step in path) for path in paths]
        fields: Rubric = {
            "concept": _one_or_many(list(concepts)),
            "path": list(dict.fromkeys(step for path in paths for step in path)),
        }
        for depth in range(max(map(len, paths))):
            level = dict.fromkeys(format_path(labels[: depth + 1]) for labels in labelled if len(labels) > depth)
            fields[f"lvl{depth}"] = _one_or_many(list(level))
        return fields


def _one_or_many(values: list[str]) -> str | list[str]:
    return values[0] if len(values) == 1 else values


def rubric_field(part: str) -> str:
    """The dotted path of a part of the rubric."""
    return f"{RUBRIC}.{part}"


def rubric_in(source: Source) -> Rubric:
    """A record's rubric; empty if it has none, or a field of its own by that name."""
    present = source.get(RUBRIC)
    is_ours = isinstance(present, Mapping) and present.get("status") in get_args(Status) and "fingerprint" in present
    return dict(source[RUBRIC]) if is_ours else {}


def has_foreign_rubric(source: Source) -> bool:
    """An earlier rubric of ours may be replaced; a user's own field of that name, or under it, may not."""
    if any(isinstance(name, str) and name.startswith(rubric_field("")) for name in source):
        return True
    return source.get(RUBRIC) not in (None, {}) and not rubric_in(source)


def check_no_foreign_rubric(source: Source) -> None:
    if has_foreign_rubric(source):
        raise InputError(f'the record has a field "{RUBRIC}" of its own, which would be overwritten: rename it')


def concepts_of(rubric: Rubric) -> tuple[str, ...]:
    concept = rubric.get("concept") or ()
    return (concept,) if isinstance(concept, str) else tuple(concept)


def label_paths(rubric: Rubric) -> list[str]:
    """The deepest `Top > Mid > Leaf` of each branch that a rubric names."""
    levels = [rubric.get(f"lvl{depth}") or [] for depth in range(MAX_DEPTH)]
    return deepest([path for level in levels for path in ([level] if isinstance(level, str) else level)])


def deepest(paths: Sequence[str]) -> list[str]:
    """Those of a rubric's label paths that are no other's parent."""
    parents = {path.rpartition(SEPARATOR)[0] for path in paths}
    return [path for path in paths if path not in parents]
