"""A model's decision about a document, and the plain fields that it becomes in an index."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from msgspec import Struct

from rubricator.core.documents import RUBRIC, Source, Status, is_rubric
from rubricator.core.limits import MAX_DEPTH
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import SEPARATOR, format_path
from rubricator.errors import Hint, InputError

INGESTED = "ingested"
"""The part of a rubric that says whether ingest wrote the document, where its index suggests otherwise."""

Rubric = dict[str, Any]
"""The JSON that is stored in a project's field. Parts without a value are absent."""

_FIELD_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
_BULK_METADATA = ("if_primary_term", "if_seq_no", "pipeline", "retry_on_conflict", "routing", "version", "version_type")
"""The client's bulk helpers take these names out of a document."""


@dataclass(frozen=True, slots=True)
class Section:
    """Where a text with several topics treats a concept, in characters of the text without its markup."""

    concept: str
    start: int
    end: int


class Filing(Struct, frozen=True, gc=False):
    """Where a document belongs. `concepts` and `guess` hold ids, the best first."""

    status: Status
    concepts: tuple[str, ...] = ()
    attribute: str | None = None
    confidence: float | None = None
    guess: str | None = None
    error: str | None = None
    sections: tuple[Section, ...] = ()


class RubricWriter:
    """Spells out the filings of one model."""

    def __init__(self, taxonomy: Taxonomy, model_id: str) -> None:
        self._taxonomy = taxonomy
        self._model_id = model_id
        self._placement = lru_cache(maxsize=50_000)(self._spell_out)

    def __call__(self, filing: Filing, fingerprint: str) -> Rubric:
        placement, lists = self._placement(filing.concepts)
        # The placement is cached, and callers may change their rubric.
        rubric = placement.copy()
        for name in lists:
            rubric[name] = rubric[name].copy()
        if filing.sections and (own := [each for each in filing.sections if each.concept in filing.concepts]):
            rubric["sections"] = [{"concept": each.concept, "start": each.start, "end": each.end} for each in own]
        if filing.attribute is not None:
            rubric["attribute"] = filing.attribute
        if filing.confidence is not None:
            rubric["confidence"] = round(filing.confidence * 1000) / 1000
        if filing.guess is not None:
            rubric["guess"] = filing.guess
        rubric["status"] = filing.status
        if filing.error is not None:
            rubric["error"] = filing.error
        rubric["model"] = self._model_id
        rubric["fingerprint"] = fingerprint
        return rubric

    def _spell_out(self, concepts: tuple[str, ...]) -> tuple[Rubric, list[str]]:
        """The fields, and the names of those that are lists."""
        if not concepts:
            return {}, []
        paths = [path for concept in concepts for path in self._taxonomy.paths(concept)]
        labelled = [tuple(self._taxonomy[step].label for step in path) for path in paths]
        fields: Rubric = {
            "concept": _one_or_many(list(concepts)),
            "path": list(dict.fromkeys(step for path in paths for step in path)),
        }
        for depth in range(max(map(len, paths))):
            level = dict.fromkeys(format_path(labels[: depth + 1]) for labels in labelled if len(labels) > depth)
            fields[f"lvl{depth}"] = _one_or_many(list(level))
        return fields, [name for name, value in fields.items() if isinstance(value, list)]


def _one_or_many(values: list[str]) -> str | list[str]:
    return values[0] if len(values) == 1 else values


@dataclass(frozen=True, slots=True)
class RubricField:
    """The top-level field in which one project keeps its rubrics. Projects that share an index each have their own."""

    name: str = RUBRIC

    def __post_init__(self) -> None:
        if not _FIELD_NAME.fullmatch(self.name):
            raise InputError(
                f'"{self.name[:80]}" cannot name the rubric\'s field: '
                'use up to 64 of A-Z, a-z, 0-9, "_" and "-", beginning with a letter'
            )
        if self.name in _BULK_METADATA:
            raise InputError(f'"{self.name}" cannot name the rubric\'s field: bulk requests give it another meaning')

    def part(self, part: str) -> str:
        """The dotted path of a part of the rubric."""
        return f"{self.name}.{part}"

    def holds(self, path: str) -> bool:
        """Whether a dotted path is this field, or lies in it."""
        return path.partition(".")[0] == self.name

    def read(self, source: Source) -> Rubric:
        """A record's rubric; empty if it has none, or a field of its own by that name."""
        return dict(source[self.name]) if is_rubric(source.get(self.name)) else {}

    def is_taken(self, source: Source) -> bool:
        """An earlier rubric may be replaced; a user's own field of that name, or under it, may not."""
        if _names_lie_under(self.name, tuple(source)):
            return True
        return (present := source.get(self.name)) is not None and present != {} and not is_rubric(present)

    def check_free(self, source: Source) -> None:
        if self.is_taken(source):
            raise InputError(f'the record has a field "{self.name}" of its own, which would be overwritten: rename it')

    def check_unread(self, paths: Iterable[str]) -> None:
        """Refuse fields to read from that this one would overwrite."""
        if read := next(filter(self.holds, paths), None):
            raise InputError(
                f'"{read}" cannot both be read and hold the rubric: predictions never become text or examples',
                Hint("name another field for either", options=("rubric-field",)),
            )


@lru_cache(maxsize=256)
def _names_lie_under(field: str, names: tuple[object, ...]) -> bool:
    """Cached, since the records of a run have few shapes."""
    return any(isinstance(name, str) and name.startswith(f"{field}.") for name in names)


def rubrics_in(source: Source) -> dict[str, Rubric]:
    """The rubrics of all projects in a record, by their fields' names."""
    return {name: value for name, value in source.items() if is_rubric(value)}


def ingest_mark(source: Source) -> bool | None:
    """What a record's rubrics say under INGESTED. It is true of the document, so any project's word counts."""
    return next((each[INGESTED] for each in rubrics_in(source).values() if each.get(INGESTED) is not None), None)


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
