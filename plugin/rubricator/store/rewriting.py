"""Writing rubrics into documents that belong to another program, whose own writes and deletes always win."""

import secrets
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import msgspec
from elasticsearch import Elasticsearch

from rubricator.core.rubric import INGESTED, Rubric, ingest_mark, rubrics_in
from rubricator.errors import ConflictError, EngineError, RubricatorError, UnavailableError
from rubricator.store import bulk, refusals
from rubricator.store.attachments import Versioning
from rubricator.store.bulk import BulkOutcome
from rubricator.store.claims import claims_on
from rubricator.store.connection import engine_errors
from rubricator.store.hits import OF_THE_CLUSTER, REQUEST_SECONDS, Hit
from rubricator.store.retrying import patiently
from rubricator.store.scrolling import Json
from rubricator.store.targets import ANNOTATE_FIRST, Target, as_it_is_now
from rubricator.store.turns import turn

OVERTAKEN = (404, 409)
"""The statuses of a write that came after the owner's delete or write."""

_PATIENCE_SECONDS = 3.0
_TRIES = 3
FRESH_SECONDS = 5
"""The most that may pass between the recheck and the write, and again while the write waits for its shard."""
_OF_THE_INDEX = ("security_exception", "cluster_block_exception", "index_closed_exception", "index_not_found_exception")


class IndexChangedError(ConflictError):
    """The mapping, settings or aliases are no longer those under which a batch was read, so it was not written."""


class Rewriter:
    """`check` raises if an index must not be written to. It is shown the index as it is just before each request."""

    def __init__(
        self, client: Elasticsearch, target: Target, versioning: Versioning, check: Callable[[Target], None]
    ) -> None:
        # The transport would repeat a write without our checks.
        self._client = client.options(max_retries=0, request_timeout=REQUEST_SECONDS)
        self._target = target
        self._check = check
        self._external = versioning == "external"
        self._takes_turns = self._must_take_turns(target)
        self._may_replace = target.replacing_hazard() is None

    def probe(self) -> None:
        """Update a document that does not exist, which changes nothing.

        The engine refuses that to a user who may not write, or who sees only some fields and so would erase the rest.
        """
        nowhere = secrets.token_hex(16)
        routed = {"routing": nowhere} if self._target.mapping.get("_routing", {}).get("required") else {}
        update = bulk.operation("update", {"_id": nowhere, **routed}, {"doc": {}})
        try:
            (outcome,) = bulk.send(self._client, [update], patience=_PATIENCE_SECONDS, index=self._target.name)
        except EngineError as error:
            # OpenSearch refuses the whole request, and not the item.
            if "Update is not supported" not in error.message:
                raise
            outcome = BulkOutcome(403, "this user has field-level or document-level security, or masked fields")
        if outcome.error_type != "document_missing_exception":
            raise EngineError(
                f'the index "{self._target.name}" refuses updates ({outcome.error}): '
                f"use a role that may write and sees whole documents, or {ANNOTATE_FIRST}"
            )

    def write(self, rubrics: Sequence[tuple[Hit, Mapping[str, Rubric | None]]]) -> list[BulkOutcome]:
        """Set each document's rubrics, by field; None removes one. An error concerns that one document alone."""
        outcomes: dict[int, BulkOutcome] = {}
        operations = {}
        for position, (hit, own) in enumerate(rubrics):
            if reason := rounding(self._target, hit):
                outcomes[position] = BulkOutcome(400, reason)
            else:
                operations[position] = self._operation(hit, own)

        tries: Counter[int] = Counter()

        def attempt() -> None:
            waiting = [position for position in operations if position not in outcomes]
            hits, unsent = [rubrics[each][0] for each in waiting], [operations[each] for each in waiting]
            results = bulk.in_parts(self._client, unsent, lambda part: self._send(hits[part], unsent[part]))
            throttled = None
            for position, outcome in zip(waiting, results, strict=True):
                tries[position] += _may_be_its_own_fault(outcome)
                if _may_pass(outcome) and tries[position] < _TRIES:
                    throttled = outcome
                else:
                    outcomes[position] = outcome
            if throttled:
                raise UnavailableError(f'"{self._target.name}" takes no writes just now: {throttled.error}')

        patiently(self._client, attempt, _PATIENCE_SECONDS)
        return [outcomes[position] for position in range(len(rubrics))]

    def _operation(self, hit: Hit, rubrics: Mapping[str, Rubric | None]) -> bytes:
        where: Json = {"_id": hit.id} if hit.routing is None else {"_id": hit.id, "routing": hit.routing}
        if self._external:
            where |= {"version": hit.version, "version_type": "external_gte"}
        else:
            where |= {"if_seq_no": hit.seq_no, "if_primary_term": hit.primary_term}
        source = hit.body.source or {}
        # Ingest's documents arrive with a rubric, so one that needs its first is another program's.
        ingested = False if self._target.made_for_ingest and not rubrics_in(source) else ingest_mark(source)
        if ingested is not None:
            rubrics = {name: each and each | {INGESTED: ingested} for name, each in rubrics.items()}
        # A partial update can neither remove a field nor keep the spelling of a number.
        if self._external or (self._may_replace and (None in rubrics.values() or hit.body.respelt)):
            return bulk.operation("index", where, msgspec.Raw(hit.body.with_rubrics(rubrics)))
        # It merges objects, so what the old rubric has and the new one lacks must be cleared.
        merged = {name: each and dict.fromkeys(source.get(name) or ()) | each for name, each in rubrics.items()}
        return bulk.operation("update", where, {"doc": merged})

    def _send(self, hits: Sequence[Hit], operations: Sequence[bytes]) -> list[BulkOutcome]:
        if not self._takes_turns and (outcomes := self._send_if_current(hits, operations)) is not None:
            return outcomes
        self._takes_turns = True
        with turn(self._client, self._target, 2 * FRESH_SECONDS):
            return self._send_if_current(hits, operations) or []

    def _must_take_turns(self, target: Target) -> bool:
        return self._external and len(claims_on(target)) > 1

    def _send_if_current(self, hits: Sequence[Hit], operations: Sequence[bytes]) -> list[BulkOutcome] | None:
        """None if another project has come to file the index, so that a turn is needed first."""
        started = time.monotonic()
        current = self._still_current(hits) if self._external else [True] * len(hits)
        wanted = [operation for operation, keep in zip(operations, current, strict=True) if keep]
        if self._must_take_turns(self._recheck_index()) and not self._takes_turns:
            return None
        if self._external and time.monotonic() - started > FRESH_SECONDS:
            raise UnavailableError("the engine answers too slowly to write with external versions safely")
        options: Json = {"index": self._target.name, "pipeline": "_none", "timeout": f"{FRESH_SECONDS}s"}
        outcomes = bulk.send_once(self._client, wanted, **options) if wanted else []
        if refusal := next(
            (each for each in outcomes if each.error_type in _OF_THE_INDEX and not _may_pass(each)), None
        ):
            raise EngineError(f'"{self._target.name}" cannot be written to: {refusal.error}')
        sent = iter(outcomes)
        return [next(sent) if keep else BulkOutcome(409) for keep in current]

    def _recheck_index(self) -> Target:
        """Asked after the documents were read, so that it sees every change which they were written under."""
        now = as_it_is_now(self._client, self._target)
        try:
            self._check(now)
        except UnavailableError:
            raise
        except RubricatorError as error:
            raise IndexChangedError(error.message, error.hint) from None
        if now.handling != self._target.handling:
            raise IndexChangedError(f'the index "{now.name}" was changed while its documents were being read: repeat')
        return now

    def _still_current(self, hits: Sequence[Hit]) -> list[bool]:
        """Asked in real time. A delete from now on leaves a higher version behind, which our write cannot pass."""
        wanted = [{"_id": hit.id} | ({} if hit.routing is None else {"routing": hit.routing}) for hit in hits]
        with engine_errors(self._client):
            found = self._client.mget(index=self._target.name, docs=wanted, source=False, realtime=True)["docs"]
        if error := next((document["error"] for document in found if "error" in document), None):
            raise UnavailableError(f'"{self._target.name}" cannot be read just now: {refusals.reason(error)}')
        return [
            (document.get("_seq_no"), document.get("_primary_term")) == (hit.seq_no, hit.primary_term)
            for hit, document in zip(hits, found, strict=True)
        ]


def rounding(target: Target, hit: Hit) -> str | None:
    """Why a document must be left alone: it needs to be indexed byte for byte, and its index does not allow that."""
    if (number := hit.body.long_decimal()) and target.replacing_hazard():
        return f"a rewrite would round its number {number[:40]}"
    return None


def _may_pass(outcome: BulkOutcome) -> bool:
    return outcome.status in refusals.PASSING or outcome.status >= 500


def _may_be_its_own_fault(outcome: BulkOutcome) -> bool:
    """An internal error that one document meets again and again must not hold up its shard for ever."""
    return outcome.status == 500 and not OF_THE_CLUSTER.search(outcome.error_type or "")
