"""Trying a rule without saving it: on the examples, and against the published model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from time import monotonic

import numpy as np

from rubricator.core.documents import Document
from rubricator.core.model import Model
from rubricator.core.rubric import Filing
from rubricator.core.rules import RuleSet, Sighting, Trial, sighting, try_rule
from rubricator.core.rules.rule import Rule
from rubricator.core.taxonomy.concepts import format_path
from rubricator.core.text import Tokens
from rubricator.workflows.editing.attributes import examples_of
from rubricator.workflows.reading import Tally, batches, read_index
from rubricator.workflows.workspace import Workspace

MAX_TRIAL_DOCUMENTS = 20_000
MAX_TRIAL_CHARACTERS = 30_000_000
MAX_TRIAL_MATCHES = 2_000
_SECONDS_KEPT = 60


@dataclass(frozen=True, slots=True)
class Move:
    """A document's concept or attribute without the rule and with it; None is unfiled, or no attribute."""

    document: Sighting
    before: str | None
    after: str | None


@dataclass(frozen=True, slots=True)
class Impact:
    """What a rule does to the documents that were `read`; if not `complete`, there are more.

    `changed` is None while no published model knows the rule's concept.
    """

    read: int
    complete: bool
    matched: int
    changed: int | None
    sightings: tuple[Sighting, ...]
    moves: tuple[Move, ...]


@dataclass(frozen=True, slots=True)
class TrialReport:
    """`impact` is on the index if one was named, and otherwise on the examples."""

    examples: Trial
    impact: Impact


def run_trial(workspace: Workspace, rule: Rule, index: str | None, shown: int) -> TrialReport:
    analyzer, examples = workspace.analyzer(), examples_of(workspace)
    documents = [example.document for example in examples]
    # Editors try a rule again with every key that they press.
    tokens = workspace.cached("example tokens", (analyzer, tuple(examples)), lambda: analyzer.documents(documents))
    trial = try_rule(rule, examples, tokens, workspace.taxonomy(), analyzer, shown)

    rules, total = RuleSet([rule], analyzer), len(documents)
    analysed: Iterable[tuple[Sequence[Document], Tokens]] = [(documents, tokens)]
    if index:
        total = workspace.index(index).count()
        version = index, total, analyzer, workspace.fields(index), monotonic() // _SECONDS_KEPT
        analysed = workspace.cached("trial documents", version, lambda: list(_analyse(workspace, index)))
    read, matched = _matches(rules, analysed)
    moves = _moves(workspace, trial, matched)
    impact = Impact(
        read=read,
        complete=read >= total,
        matched=len(matched),
        changed=None if moves is None else len(moves),
        sightings=tuple(sighting(rules, document) for document in matched[:shown]) if index else trial.sightings,
        moves=tuple(Move(sighting(rules, document), *places) for document, *places in (moves or [])[:shown]),
    )
    return TrialReport(trial, impact)


def _analyse(workspace: Workspace, index: str) -> Iterator[tuple[Sequence[Document], Tokens]]:
    found = islice(read_index(workspace.index(index), workspace.fields(index), Tally()), MAX_TRIAL_DOCUMENTS)
    analyzer, size = workspace.analyzer(), 0
    for batch in batches((replace(each.document, source={}) for each in found), lambda document: document):
        yield batch, analyzer.documents(batch)
        if (size := size + sum(len(document.text) for document in batch)) > MAX_TRIAL_CHARACTERS:
            return


def _matches(rules: RuleSet, analysed: Iterable[tuple[Sequence[Document], Tokens]]) -> tuple[int, list[Document]]:
    """How many documents were read, and those that match."""
    read = 0
    matched: list[Document] = []
    for documents, tokens in analysed:
        rows = np.flatnonzero(np.diff(rules.match(documents, tokens).indptr))[: MAX_TRIAL_MATCHES - len(matched)]
        matched += [documents[row] for row in rows]
        if len(matched) == MAX_TRIAL_MATCHES:
            return read + int(rows[-1]) + 1, matched
        read += len(documents)
    return read, matched


def _moves(
    workspace: Workspace, trial: Trial, documents: Sequence[Document]
) -> list[tuple[Document, str | None, str | None]] | None:
    rule = trial.weight.rule
    if not workspace.models.publication():
        return None
    model = workspace.model()
    if rule.kind == "concept" and rule.target not in model.taxonomy:
        return None
    outcomes = zip(documents, model.classify(documents), model.with_rule(trial.weight).classify(documents), strict=True)
    places = ((document, _place(model, rule, old), _place(model, rule, new)) for document, old, new in outcomes)
    return [(document, before, after) for document, before, after in places if before != after]


def _place(model: Model, rule: Rule, filing: Filing) -> str | None:
    if rule.kind == "attribute":
        return filing.attribute
    return "; ".join(format_path(model.taxonomy.labels(concept)) for concept in filing.concepts) or None
