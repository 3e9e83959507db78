"""Proposing concepts for the documents of an index that have no place, and accepting them."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rubricator.core.discovery.proposals import Proposal, Sampled, propose
from rubricator.core.documents import Document, Fields
from rubricator.core.model import Model
from rubricator.core.rubric import Filing, RubricField, rubrics_in
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept, format_path, listed
from rubricator.core.taxonomy.importing import TaxonomyBuilder, clean_path
from rubricator.errors import ConflictError, InputError, NotFoundError
from rubricator.store.documents import shown_fields
from rubricator.store.queries import MAX_WINDOW, Query, all_of, has, none_of, rubric_is, shuffled, with_ids
from rubricator.workflows import index_fields
from rubricator.workflows.history import refile
from rubricator.workflows.journal import Journal
from rubricator.workflows.judgements import Judgements
from rubricator.workflows.reading import Tally, hit_document
from rubricator.workflows.teachers import Teachers
from rubricator.workflows.workspace import Workspace

UNPLACED_READ, FILED_READ = 3000, 1500
MOST_CONFIRMED = 1000
_PAGE = 500
_CHARACTERS = 20_000


@dataclass(frozen=True, slots=True)
class Proposals:
    """What came of a sample of documents without a place, which stands for `unplaced` of them.

    Without a model they are a `draft` of the whole taxonomy. Without an `encoder` they go by words.
    """

    index: str
    draft: bool
    encoder: str | None
    unplaced: int
    proposals: tuple[Proposal, ...]


class ConceptProposals:
    def __init__(self, workspace: Workspace, index: str) -> None:
        self._workspace = workspace
        self._index = index
        self._documents = workspace.index(index)
        self._judgements = Judgements(workspace)

    def find(self, *, fields: Fields | None = None, tally: Tally | None = None) -> Proposals:
        """Cluster what is unfiled or has stopped at a parent. Those that were accepted since are left out."""
        workspace, tally = self._workspace, tally or Tally.strict()
        fields = fields or index_fields.suggested(workspace, self._index)
        model = workspace.model() if workspace.models.publication() else None
        # They are kept for up to an hour, so that accepting one does not shuffle the rest.
        state = self._documents.count(), time.time() // 3600
        version = self._index, model.id if model else None, workspace.settings(), fields, state
        found = workspace.cached("proposals", version, lambda: self._find(model, fields, tally))
        return replace(found, proposals=self._still_open(found.proposals, model))

    def accept(self, path: Sequence[str], examples: Iterable[str] = ()) -> Concept:
        """Add the concept at a path of labels, with any parent that it lacks, as one change in the history.

        `examples` are the ids of documents that the editor has seen and confirms. No other becomes an example.
        """
        workspace, ids = self._workspace, list(dict.fromkeys(listed(examples)))
        documents = self._confirmed(ids)
        with Journal(workspace).change("") as change:
            taxonomy, (concept,) = _with_paths(workspace.taxonomy(), [path])
            change.summary = f'Accepted the proposed concept "{format_path(taxonomy.labels(concept.id))}"'
            change.set_taxonomy(taxonomy)
            for document, said in zip(documents, self._judgements.of(documents, self._index), strict=True):
                if said and said.filed_under:
                    raise ConflictError(f'{said.author or "someone"} has filed "{document.id}" already: leave it out')
            self._judgements.record(
                change, documents, self._index, "hand", lambda old: old.placed((concept.id,), "hand")
            )
        if documents and workspace.models.publication():
            refile(workspace, self._index, ids)
        return concept

    def accept_all(self, paths: Sequence[Sequence[str]]) -> list[Concept]:
        """Add several as one change, without examples."""
        with Journal(self._workspace).change(f"Accepted {len(paths):,} of the proposed concepts") as change:
            taxonomy, concepts = _with_paths(self._workspace.taxonomy(), paths)
            change.set_taxonomy(taxonomy)
        return concepts

    def _find(self, model: Model | None, fields: Fields, tally: Tally) -> Proposals:
        workspace, settings = self._workspace, self._workspace.settings()
        index_fields.check_has_text(workspace, self._index, fields)
        encoder = Teachers(workspace, settings, tally).encoder
        tally.step("Sampling the documents")
        field = self._documents.rubric
        filed = all_of(rubric_is(field, "status", ("filed", "editor")), has(field.part("concept")))
        sample = self._sample(none_of(filed) if model else None, UNPLACED_READ, fields)
        if model:
            if encoder and model.encoder and encoder.info == model.encoder.info:
                model = replace(model, encoder=encoder)
            sample = _filed_by(model, sample, field) + self._sample(filed, FILED_READ, fields, Filing("filed"))
        proposals = propose(sample, model.taxonomy if model else Taxonomy(), settings.language_list, encoder)
        unplaced = round(sum(each.weight for each in sample if not each.is_placed))
        return Proposals(self._index, not model, encoder.info.name if encoder else None, unplaced, tuple(proposals))

    def _sample(self, query: Query | None, size: int, fields: Fields, filing: Filing | None = None) -> list[Sampled]:
        """A text that is repeated is taken once, or it would make a topic by itself."""
        total, order = self._documents.count(query), shuffled(query, "proposals")
        distinct, named = dict[str, Document](), self._workspace.value_paths()
        shown = [*shown_fields(fields, self._documents.rubric), *named]
        for offset in range(0, min(total, size), _PAGE):
            for hit in self._documents.page(order, shown, size=_PAGE, offset=offset).items:
                whole = hit_document(hit, fields)
                source = {**dict(whole.values(named)), **rubrics_in(whole.source)}
                distinct[whole.fingerprint] = Document(whole.id, whole.title, whole.text[:_CHARACTERS], source)
        return [Sampled(document, filing, max(total / size, 1)) for document in distinct.values()]

    def _still_open(self, proposals: Sequence[Proposal], model: Model | None) -> tuple[Proposal, ...]:
        """One that was accepted under another name is known by its examples, whose concept the model lacks."""
        taxonomy = self._workspace.taxonomy()
        shown = [Document(sample.id) for each in proposals for sample in each.samples]
        moved = {
            said.id
            for said in self._judgements.of(shown, self._index)
            if said and any(not (model and each in model.taxonomy) for each in said.filed_under or ())
        }
        return tuple(
            each
            for each in proposals
            if not taxonomy.at(each.path) and moved.isdisjoint(sample.id for sample in each.samples)
        )

    def _confirmed(self, ids: Sequence[str]) -> list[Document]:
        if len(ids) > MOST_CONFIRMED:
            raise InputError(f"at most {MOST_CONFIRMED:,} documents can be confirmed at once")
        fields = index_fields.suggested(self._workspace, self._index)
        hits = (
            self._documents.page(with_ids(ids), shown_fields(fields, self._documents.rubric), size=MAX_WINDOW).items
            if ids
            else ()
        )
        found = {hit["_id"]: hit_document(hit, fields) for hit in hits}
        if missing := [each for each in ids if each not in found]:
            raise NotFoundError(f'the index "{self._index}" has no document "{missing[0]}"')
        return list(found.values())


def _filed_by(model: Model, sample: Sequence[Sampled], field: RubricField) -> list[Sampled]:
    """Rubrics may be missing or older than the model. An editor's "belongs nowhere" stands."""
    filings = model.classify([each.document for each in sample])
    return [
        replace(
            each, filing=Filing("unfiled") if field.read(each.document.source).get("status") == "editor" else filing
        )
        for each, filing in zip(sample, filings, strict=True)
    ]


def _with_paths(taxonomy: Taxonomy, paths: Sequence[Sequence[str]]) -> tuple[Taxonomy, list[Concept]]:
    if not paths or not all(paths) or any(isinstance(path, str) for path in paths):
        raise InputError('a proposed concept needs a path of labels, as in ["Kitchen", "Kettles"]')
    builder = TaxonomyBuilder(taxonomy)
    cleaned = [clean_path(tuple(path)) for path in paths]
    ids = [builder.add_path(path)[-1] for path in cleaned]
    if there := next((each for each in ids if each in taxonomy), None):
        raise ConflictError(f'there is a concept "{format_path(taxonomy.labels(there))}" already: give another name')
    grown = builder.build()
    return grown, [grown[each] for each in ids]
