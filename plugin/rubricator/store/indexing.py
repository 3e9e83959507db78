"""Indexing whole documents, without replacing one that another program wrote."""

from collections.abc import Mapping, Sequence
from functools import partial

import msgspec
from elasticsearch import Elasticsearch

from rubricator.core.documents import Fields, Source, digest, values_at, without_rubrics
from rubricator.core.rubric import INGESTED, Rubric, ingest_mark, rubrics_in
from rubricator.errors import NotFoundError
from rubricator.store import bulk
from rubricator.store.bulk import BulkOutcome
from rubricator.store.hits import Hit, HitReader
from rubricator.store.retrying import patiently
from rubricator.store.scrolling import Json
from rubricator.store.targets import Target, find_targets

NOT_OURS = "not_ours"
"""The `error_type` of a record whose id is taken by another program's document."""

_CONFLICT = 409
_TRIES = 6
_NO_TEXT = digest("", "")


class FiledRecord(msgspec.Struct, frozen=True):
    """`rubrics` are by their fields' names."""

    id: str
    source: Source
    rubrics: Mapping[str, Rubric]

    @property
    def fingerprints(self) -> set[str]:
        return {each["fingerprint"] for each in self.rubrics.values()}


class _Write(msgspec.Struct, frozen=True):
    """With `ours`, the document counts as ingest's own from then on. `carried` are other projects' rubrics."""

    action: str
    condition: Json
    ours: bool = True
    carried: Mapping[str, Rubric] = {}


class Indexer:
    """Every write is a `create`, or rests on the version that was judged. Two threads may write different ids at once.

    A worker gives rubrics to other programs' documents too, so the exceptions carry a mark in their rubric: theirs in
    an index that ingest made, and ours in any other.
    """

    def __init__(self, client: Elasticsearch, name: str, fields: Fields, *, external: bool, overwrite: bool) -> None:
        self._client = client
        self._name = name
        self._fields = fields
        self._external = external
        self._overwrite = overwrite
        self._targets = {target.name: target for target in find_targets(client, name)}
        self._is_stream = any(target.in_data_stream for target in self._targets.values())
        self._is_shared = external or not all(target.made_for_ingest for target in self._targets.values())
        self._holder: Target | None = None
        """Where an id was found taken. Only from then on are a batch's ids looked up first."""

    def write(self, entries: Sequence[FiledRecord]) -> list[BulkOutcome]:
        """An outcome for each entry. Of several with one id, the last stays."""
        outcomes: dict[int, BulkOutcome] = {}
        has_repeats = len({entry.id for entry in entries}) < len(entries)
        granted: dict[str, _Write] = {}
        conflicts = [0] * len(entries)
        while waiting := {position: each for position, each in enumerate(entries) if position not in outcomes}:
            present = self._look_up({entry.id for entry in waiting.values()} - granted.keys())
            writes: dict[int, _Write] = {}
            begun: set[str] = set()
            for position, entry in waiting.items():
                write = granted.get(entry.id) or self._decide(entry, present.get(entry.id), conflicts[position])
                if isinstance(write, BulkOutcome):
                    outcomes[position] = write
                elif entry.id in granted or entry.id not in begun:
                    writes[position] = write
                    begun.add(entry.id)
            for position, outcome in self._send(entries, writes).items():
                if outcome.status == _CONFLICT and conflicts[position] < _TRIES:
                    conflicts[position] += 1
                    self._holder = self._target(outcome.index)
                    granted.pop(entries[position].id, None)
                    continue
                outcomes[position] = outcome
                if has_repeats and not (outcome.error or self._is_stream):
                    # The id is ours for the moment, so its repeats go together, in one further request.
                    write = writes[position]
                    kept = write.condition if "version" in write.condition else {}
                    granted[entries[position].id] = _Write("index", kept, write.ours)
        return [outcomes[position] for position in range(len(entries))]

    def _decide(self, entry: FiledRecord, present: Hit | None, conflicts: int) -> _Write | BulkOutcome:
        if present is None:
            # A pipeline may send a document to another id or index, where we cannot look at what it meets.
            return _Write("index" if conflicts > 1 and self._overwrite and not self._is_stream else "create", {})
        source = present.body.source or {}
        if self._is_stream:
            fingerprints = {each["fingerprint"] for each in rubrics_in(source).values()}
            if fingerprints & entry.fingerprints or self._is_same(source, entry):
                return BulkOutcome(200)
            return BulkOutcome(
                _CONFLICT, f'the data stream has another document with the id "{entry.id}", and keeps it'
            )
        carried = self._still_true(source, entry)
        if self._is_ours(source, entry):
            return _Write(
                "index", {"if_seq_no": present.seq_no, "if_primary_term": present.primary_term}, True, carried
            )
        # Under the same version, its owner's next write is taken even if that counts versions itself.
        same_version = {"version": present.version, "version_type": "external_gte"}
        if self._overwrite or self._is_same(source, entry):
            return _Write("index", same_version, self._overwrite and not self._external, carried)
        reason = f'the id "{entry.id}" is taken by a document that Rubricator did not write, which stays as it is'
        return BulkOutcome(_CONFLICT, reason, NOT_OURS)

    def _is_ours(self, source: Source, entry: FiledRecord) -> bool:
        rubrics, mark = rubrics_in(source), ingest_mark(source)
        if self._is_shared or not rubrics or mark is not None:
            return bool(mark)
        # A program may have brought the rubric itself, and the worker of format 1 left no marks.
        old_id, new_id = (list(map(str, values_at(each, self._fields.id))) for each in (source, entry.source))
        has_text = any(each["fingerprint"] not in (_NO_TEXT, "") for each in rubrics.values())
        return old_id == new_id and (has_text or source.keys() <= {*entry.source, *rubrics})

    def _still_true(self, source: Source, entry: FiledRecord) -> dict[str, Rubric]:
        """Other projects' rubrics, if what they were made from is unchanged. The rest go, as in any full write."""
        others = {name: each for name, each in rubrics_in(source).items() if name not in entry.rubrics}
        if not others or self._is_same(source, entry):
            return others
        return {name: each for name, each in others.items() if each["fingerprint"] in entry.fingerprints}

    def _is_same(self, source: Source, entry: FiledRecord) -> bool:
        """Whether the entry would change nothing but rubrics."""
        if self._holder is None or self._holder.source_hazard():
            return False
        try:
            as_stored = msgspec.json.decode(bulk.encode(dict(entry.source)))
        except (TypeError, ValueError, RecursionError):
            return False
        ours = dict.fromkeys(entry.rubrics)
        return {**without_rubrics(source), **ours} == {**without_rubrics(as_stored), **ours}

    def _look_up(self, ids: set[str]) -> dict[str, Hit]:
        if self._holder is None or not ids:
            return {}
        # An alias may add a routing, but can only be read from while it has a single index.
        name = self._name if len(self._targets) == 1 and not self._is_stream else self._holder.name
        return patiently(self._client, partial(HitReader(self._client).current, name, self._holder, list(ids)))

    def _target(self, concrete: str) -> Target | None:
        """An alias or a data stream may have rolled over since the run began."""
        if concrete not in self._targets:
            self._targets = {target.name: target for target in find_targets(self._client, self._name)}
        if not self._targets:
            raise NotFoundError(f'the index "{self._name}" was deleted')
        return self._targets.get(concrete)

    def _send(self, entries: Sequence[FiledRecord], writes: dict[int, _Write]) -> dict[int, BulkOutcome]:
        operations, outcomes = {}, {}
        for position, write in writes.items():
            entry = entries[position]
            marked = write.ours == self._is_shared and not self._is_stream
            rubrics = entry.rubrics
            if marked or write.carried:
                mark = write.ours if marked else None
                rubrics = {name: _marked(each, mark) for name, each in {**write.carried, **rubrics}.items()}
            source = {**entry.source, **rubrics}
            try:
                operations[position] = bulk.operation(write.action, {"_id": entry.id, **write.condition}, source)
            except (TypeError, ValueError, RecursionError) as error:
                outcomes[position] = BulkOutcome(400, f"the record cannot be written as JSON: {error}")
        sent = bulk.send(self._client, operations.values(), index=self._name)
        return outcomes | dict(zip(operations, sent, strict=True))


def _marked(rubric: Rubric, ingested: bool | None) -> Rubric:
    return {part: value for part, value in (rubric | {INGESTED: ingested}).items() if value is not None}
