"""Trying a rule without saving it: its precision on the examples, and what its publication would move."""

from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from time import monotonic

import numpy as np

from rubricator.core.documents import Document, Example
from rubricator.core.model import Model
from rubricator.core.rules import RuleSet, RuleWeight, Sighting, Trial, sighting, try_rule
from rubricator.core.rules.rule import Rule
from rubricator.core.rules.syntax import fields_named
from rubricator.core.text import Tokens
from rubricator.store.kinds import RULES
from rubricator.store.targets import IndexNames
from rubricator.workflows.editing.refiling import Refiling, Shift
from rubricator.workflows.editing.renames import AttributeNames
from rubricator.workflows.examples import Examples
from rubricator.workflows.journal import HISTORY
from rubricator.workflows.reading import Tally, batches, read_index
from rubricator.workflows.structured_fields import missing_fields, with_values
from rubricator.workflows.teachers import Teachers
from rubricator.workflows.training import load_material
from rubricator.workflows.workspace import Workspace

MAX_TRIAL_DOCUMENTS = 20_000
MAX_TRIAL_CHARACTERS = 30_000_000
MAX_TRIAL_MATCHES = 2_000
MAX_OTHERS = 2_000
QUICK_TEXTS = 2_000
QUICK_CHARACTERS = 2_000_000
_SECONDS_KEPT = 300

Analysed = Iterable[tuple[Sequence[Document], Tokens]]


@dataclass(frozen=True, slots=True)
class Move:
    """A document's concept or attribute now and with the rule; None is unfiled, or no attribute."""

    document: Sighting
    before: str | None
    after: str | None


@dataclass(frozen=True, slots=True)
class Impact:
    """What publishing a rule does to the documents that were `read`; if not `complete`, there are more.

    `changed` counts those whose concepts or attribute change and that the rule matches, or matched before it was
    edited. `moves` is a page of them. If a model was `retrained` with the rule, that is exactly what the next
    publication does, and it also changes `others_changed` of the `others_read`, the first that the rule leaves alone.
    Otherwise it is an estimate from the published model, and None while that lacks the rule's concept.
    """

    read: int
    complete: bool
    matched: int
    changed: int | None
    sightings: tuple[Sighting, ...]
    moves: tuple[Move, ...]
    retrained: bool = False
    others_read: int = 0
    others_changed: int = 0


@dataclass(frozen=True, slots=True)
class TrialReport:
    """`impact` is on the index if one was named, and otherwise on the examples."""

    examples: Trial
    impact: Impact
    notices: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class RuleTrial:
    """A rule, in place of the saved one with the id `replacing`. A `thorough` trial retrains and reads everything."""

    workspace: Workspace
    rule: Rule
    replacing: str | None
    index: str | None
    thorough: bool

    def run(self, shown: int, offset: int) -> TrialReport:
        workspace, analyzer = self.workspace, self.workspace.analyzer()
        examples, named = self._examples(), fields_named([self.rule])
        documents = [example.document for example in examples]
        # Editors try a rule again with every key that they press.
        tokens = workspace.cached("example tokens", (analyzer, tuple(documents)), lambda: analyzer.documents(documents))
        trial = try_rule(self.rule, examples, tokens, workspace.taxonomy(), analyzer, shown)
        total = workspace.index(self.index).count() if self.index else len(documents)
        retrain = self.thorough or (bool(self.index) and self._is_quick(documents, total))

        def measure() -> tuple[Impact, RuleSet, list[Document], list[Shift]]:
            analysed = self._documents(self.index, total) if self.index else [(documents, tokens)]
            return self._measure(analysed, total, trial.weight, retrain=retrain)

        version = self._version(), self.index, self.thorough, total, monotonic() // _SECONDS_KEPT
        impact, rules, matched, shifts = workspace.cached("rule impact", version, measure) if retrain else measure()
        sightings = tuple(sighting(rules, each) for each in matched[:shown]) if self.index else trial.sightings
        moves = tuple(Move(sighting(rules, s.document), s.before, s.after) for s in shifts[offset : offset + shown])
        return TrialReport(
            trial, replace(impact, sightings=sightings, moves=moves), missing_fields(workspace, named, examples)
        )

    def _examples(self) -> Sequence[Example]:
        """With the values of every field that the trial reads."""
        workspace, examples, named = self.workspace, Examples(self.workspace), self._named()
        version = examples.stamp(), named, monotonic() // _SECONDS_KEPT
        return workspace.cached(
            "trial examples",
            version,
            lambda: with_values(workspace, examples.all(), named, workspace.settings().fields),
        )

    def _named(self) -> frozenset[str]:
        return self.workspace.tried_paths() | fields_named([self.rule])

    def _is_quick(self, examples: Sequence[Document], documents: int) -> bool:
        """Whether training takes only seconds. An encoder also learns from the documents."""
        models = self.workspace.models
        encodes = (publication := models.publication()) and models.info(publication.model).encoder
        texts = len(examples) + (documents if encodes else 0)
        return texts <= QUICK_TEXTS and sum(len(each.text) for each in examples) <= QUICK_CHARACTERS

    def _measure(
        self, analysed: Analysed, total: int, weight: RuleWeight, *, retrain: bool
    ) -> tuple[Impact, RuleSet, list[Document], list[Shift]]:
        workspace, refiling, changes = self.workspace, None, []
        if workspace.models.publication():
            live = workspace.model()
            names = AttributeNames.of(workspace, live)
            changes = self._changes(live, names, weight)
            if tried := self._retrained() if retrain else self._estimated(live, changes):
                refiling = Refiling(workspace, live, tried, names if retrain else None, self._index_names())
        rules = RuleSet([self.rule, *(each.rule for each in changes[:-1])], workspace.analyzer())
        read = count = 0
        matched, others, shifts = list[Document](), list[Document](), list[Shift]()
        for documents, tokens in analysed:
            fired = rules.match(documents, tokens)
            own, concerned = fired[:, [0]].toarray()[:, 0], np.diff(fired.indptr) > 0
            room = len(documents) if self.thorough else MAX_TRIAL_MATCHES - count
            end = int(np.searchsorted(np.cumsum(concerned), room, side="right"))
            read, count = read + end, count + int(own[:end].sum())
            matched += [documents[row] for row in np.flatnonzero(own[:end])[: MAX_TRIAL_MATCHES - len(matched)]]
            others += [documents[row] for row in np.flatnonzero(~concerned[:end])[: MAX_OTHERS - len(others)]]
            if refiling:
                shifts += refiling.shifts(
                    [documents[row] for row in np.flatnonzero(concerned[:end]).tolist()], self.rule.kind
                )
            if end < len(documents):
                break
        impact = Impact(read, read >= total, count, len(shifts) if refiling else None, (), ())
        if refiling and retrain:
            moved = len(refiling.shifts(others, self.rule.kind))
            impact = replace(impact, retrained=True, others_read=len(others), others_changed=moved)
        return impact, rules, matched, shifts

    def _rules(self, saved: Iterable[Rule]) -> list[Rule]:
        """The saved rules as they would be with this one."""
        kept = (each for each in saved if each.id not in (self.rule.id, self.replacing))
        return sorted([*kept, self.rule], key=lambda each: each.id)

    def _changes(self, live: Model, names: AttributeNames, weight: RuleWeight) -> list[RuleWeight]:
        """What turns the published rules on this rule's targets into the next ones. The rule's own weight comes last.

        A rule that goes is left in with no effect.
        """

        def in_model(rule: Rule) -> Rule:
            target = rule.target if rule.kind == "concept" else names.in_model(rule.target) or rule.target
            return replace(rule, target=target, comment="")

        saved = list(self.workspace.collection(RULES).scan())
        targets = {(r.kind, in_model(r).target) for r in (self.rule, *saved) if r.id in (self.rule.id, self.replacing)}
        own, coming = in_model(self.rule), set(map(in_model, self._rules(saved)))
        weights = (*live.filer.hybrid.weights, *live.attributes.hybrid.weights)
        published = {replace(w.rule, comment=""): w for w in weights if (w.rule.kind, w.rule.target) in targets}
        gone = [replace(w, rule=replace(r, effect="for"), beta=0.0) for r, w in published.items() if r not in coming]
        return [*gone, published.get(own) or replace(weight, rule=own)]

    def _estimated(self, live: Model, changes: Sequence[RuleWeight]) -> Model | None:
        if self.rule.kind == "concept" and self.rule.target not in live.taxonomy:
            return None
        for weight in changes:
            live = live.with_rule(weight)
        return live

    def _retrained(self) -> Model:
        def fit() -> Model:
            material = load_material(self.workspace)
            teachers = Teachers(self.workspace, material.settings, Tally())
            return teachers.fit(replace(material, rules=self._rules(material.rules)))

        return self.workspace.cached("trial model", self._version(), fit)

    def _version(self) -> Hashable:
        """Every edit and publication leaves a line in the history."""
        return replace(self.rule, comment=""), self.replacing, self.workspace.collection(HISTORY).stamp()

    def _index_names(self) -> Container[str] | None:
        return IndexNames(self.workspace.client, self.index, None) if self.index else None

    def _documents(self, index: str, total: int) -> Analysed:
        workspace = self.workspace
        fields, analyzer, named = workspace.fields(index), workspace.analyzer(), self._named()

        def analyse() -> Iterator[tuple[Sequence[Document], Tokens]]:
            size, most = 0, None if self.thorough else MAX_TRIAL_DOCUMENTS
            found = islice(read_index(workspace.index(index), fields, Tally(), named), most)
            documents = (replace(each.document, source=dict(each.document.values(named))) for each in found)
            for batch in batches(documents, lambda document: document):
                yield batch, analyzer.documents(batch)
                if (size := size + sum(len(each.text) for each in batch)) > MAX_TRIAL_CHARACTERS and not self.thorough:
                    return

        version = index, total, analyzer, fields, named, monotonic() // _SECONDS_KEPT
        return analyse() if self.thorough else workspace.cached("trial documents", version, lambda: list(analyse()))
