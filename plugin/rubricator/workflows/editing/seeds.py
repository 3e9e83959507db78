"""Where editors begin: which concepts to label, the attributes that their documents suggest, and the labelling."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rubricator.core.attributes.discovery import MAX_DISCOVERY_DOCUMENTS, discover
from rubricator.core.attributes.overview import SeedCandidate, rank_seeds
from rubricator.core.documents import Document, Example
from rubricator.core.editing.judgements import Judgement
from rubricator.core.rubric import concepts_of
from rubricator.core.taxonomy.concepts import listed
from rubricator.core.text.excerpts import Excerpt, excerpt
from rubricator.errors import ConflictError, InputError, NotFoundError
from rubricator.store.documents import shown_fields
from rubricator.store.kinds import GROUPS
from rubricator.store.queries import MAX_WINDOW, rubric_is, with_ids
from rubricator.workflows.editing.attributes import Attributes
from rubricator.workflows.examples import Examples
from rubricator.workflows.history import refile_judged
from rubricator.workflows.journal import Journal
from rubricator.workflows.judgements import Judgements
from rubricator.workflows.reading import hit_document
from rubricator.workflows.workspace import Workspace

MAX_LABELLED_AT_ONCE = 5000


@dataclass(frozen=True, slots=True)
class SeedDocument:
    """`id` is what `label` takes. `attribute` is the label that the document has already, never a prediction."""

    id: str
    title: str
    opening: Excerpt
    attribute: str | None


@dataclass(frozen=True, slots=True)
class CandidateAttribute:
    """`name` is the label that most of its labelled documents have, or else its best phrase."""

    name: str
    phrases: tuple[str, ...]
    documents: tuple[SeedDocument, ...]


class Seeds:
    """Documents are those of an `index` where one is named, and otherwise the examples."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def rank(self, *, index: str | None = None, limit: int = 20) -> list[SeedCandidate]:
        """The concepts to label next, by how many others each would cover."""
        workspace = self._workspace
        if index:
            documents = workspace.index(index).tally("concept")
        else:
            documents = Counter(concept for example in Examples(workspace).all() for concept in example.concepts)
        groups = list(workspace.collection(GROUPS).scan())
        return rank_seeds(workspace.taxonomy(), Attributes(workspace).seeds(), groups, documents, limit)

    def documents(self, concept: str, *, index: str | None = None) -> list[SeedDocument]:
        """The documents at and under a concept."""
        return self._shown(self._under(concept, index)[0], index)

    def discover(self, concept: str, *, index: str | None = None, count: int | None = None) -> list[CandidateAttribute]:
        """The documents at and under a concept in clusters, the largest first."""
        documents, concepts = self._under(concept, index)
        if len(documents) < 2:
            way_out = "choose a broader concept" if index else "name an index with its documents"
            raise InputError(f'"{concept}" has too few {"documents" if index else "examples"} to cluster: {way_out}')
        shown, candidates = self._shown(documents, index), []
        for found in discover(documents, concepts, self._workspace.taxonomy(), self._workspace.analyzer(), count):
            members = tuple(shown[member] for member in found.members)
            labels = Counter(member.attribute for member in members if member.attribute)
            name = next(iter([*(label for label, _ in labels.most_common(1)), *found.phrases]), "other")
            candidates.append(CandidateAttribute(name, found.phrases, members))
        return candidates

    def label(
        self,
        attribute: str | None,
        ids: Sequence[str],
        *,
        index: str | None = None,
        concept: str | None = None,
        seen: Mapping[str, str | None] | None = None,
    ) -> int:
        """Give documents an attribute, or with None take it away, and return their number.

        Those that are no example of a concept yet become examples of `concept`, which makes it a seed.
        `seen` has the attribute that the editor saw for each id; if one has changed since, nothing is labelled.
        """
        ids = list(dict.fromkeys(listed(ids)))
        if len(ids) > MAX_LABELLED_AT_ONCE:
            raise InputError(f"at most {MAX_LABELLED_AT_ONCE:,} documents can be labelled at once")
        workspace, named = self._workspace, self._from_index(index, ids) if index else self._from_examples(ids)
        documents, judgements = [document for _, document in named], Judgements(workspace)
        with Journal(workspace).change("") as change:
            attribute = None if attribute is None else Attributes(workspace).spellings().spell(attribute)
            concepts = (workspace.taxonomy().find(concept).id,) if concept and attribute else None
            for (name, _), label in zip(named, self._labels(documents, index), strict=True):
                if seen and label not in (seen.get(name, label), attribute):
                    raise ConflictError(f'someone else labelled "{name}" meanwhile: look at it again, then repeat')
            given = dict(zip(documents, Examples(workspace).given_for(documents), strict=True))
            judgements.record(
                change,
                documents,
                index or "",
                "seed",
                lambda old: _labelled(old, given[old.document], attribute, concepts),
            )
            change.summary = f'Labelled {len(documents):,} of the documents as "{attribute or "no attribute"}"'
        refile_judged(workspace, ((index or "", document.id) for document in documents))
        return len(documents)

    def _under(self, concept: str, index: str | None) -> tuple[list[Document], list[str | None]]:
        """The documents, and the concept of each."""
        taxonomy = self._workspace.taxonomy()
        found = taxonomy.find(concept)
        if not index:
            subtree = set(taxonomy.subtree(found.id))
            examples = [each for each in Examples(self._workspace).all() if not subtree.isdisjoint(each.concepts)]
            del examples[MAX_DISCOVERY_DOCUMENTS:]
            return [each.document for each in examples], [each.concepts[0] for each in examples]
        fields, field = self._workspace.fields(index), self._workspace.rubric_field()
        under, shown = rubric_is(field, "path", [found.id, *found.replaces]), shown_fields(fields, field)
        page = self._workspace.index(index).page(under, shown, size=MAX_DISCOVERY_DOCUMENTS)
        hits = sorted(page.items, key=lambda hit: hit["_id"])
        concepts = [next(iter(concepts_of(field.read(hit["_source"]))), None) for hit in hits]
        return [hit_document(hit, fields) for hit in hits], concepts

    def _shown(self, documents: Sequence[Document], index: str | None) -> list[SeedDocument]:
        analyzer, ids = self._workspace.analyzer(), Counter(each.id for each in Examples(self._workspace).all())
        shown = []
        for each, label in zip(documents, self._labels(documents, index), strict=True):
            name = each.id if index or ids[each.id] == 1 else Example(each.id, each.title, each.text).key
            shown.append(SeedDocument(name, each.title, excerpt(analyzer, each.text, ()), label))
        return shown

    def _labels(self, documents: Sequence[Document], index: str | None) -> list[str | None]:
        """The attribute that an editor or a file gave each."""
        judgements = Judgements(self._workspace).of(documents, index or "")
        examples = (
            judgement.example(given) if judgement else given
            for judgement, given in zip(judgements, Examples(self._workspace).given_for(documents), strict=True)
        )
        return [example.attribute if example else None for example in examples]

    def _from_index(self, index: str, ids: Sequence[str]) -> list[tuple[str, Document]]:
        fields = self._workspace.fields(index)
        source = [*fields.text_paths, *self._workspace.value_paths()]
        hits = self._workspace.index(index).page(with_ids(ids), source, size=MAX_WINDOW).items
        documents = [hit_document(hit, fields) for hit in hits]
        if missing := set(ids).difference(each.id for each in documents if each.title or each.text):
            raise NotFoundError(f'the index "{index}" has no document "{min(missing)}" with text')
        return [(each.id, each) for each in documents]

    def _from_examples(self, ids: Sequence[str]) -> list[tuple[str, Document]]:
        """Examples by id, or by key where two files gave the same id."""
        named: dict[str, list[Example]] = {}
        for example in Examples(self._workspace).all():
            named.setdefault(example.id, []).append(example)
            named[example.key] = [example]
        for name in ids:
            if name not in named:
                raise NotFoundError(f'no example has the id "{name}": for other documents, name their index')
            if len(named[name]) > 1:
                raise InputError(
                    f'several examples have the id "{name}": give one of {", ".join(e.key for e in named[name][:5])}'
                )
        return [(name, named[name][0].document) for name in ids]


def _labelled(
    old: Judgement, given: Example | None, attribute: str | None, concepts: tuple[str, ...] | None
) -> Judgement | None:
    """Taking a label off takes back all that Seeds said. Only a file's label needs a record, or it would return."""
    new = old.with_attribute(attribute, from_seeds=True)
    if attribute is None and old.chosen == "seed" and old.draw is None:
        return replace(new, concepts=None) if given and given.attribute else None
    has_concept = old.concepts or (old.concepts is None and given and given.concepts)
    return replace(new, concepts=concepts) if concepts and not has_concept else new
