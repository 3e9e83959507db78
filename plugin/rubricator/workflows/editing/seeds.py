"""Where editors begin: which concepts to label, the attributes that their documents suggest, and the labelling."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rubricator.core.attributes.discovery import MAX_DISCOVERY_DOCUMENTS, discover
from rubricator.core.attributes.overview import SeedCandidate, rank_seeds
from rubricator.core.documents import Document, Example
from rubricator.core.rubric import concepts_of
from rubricator.core.taxonomy.concepts import listed
from rubricator.core.text.excerpts import Excerpt, excerpt
from rubricator.errors import ConflictError, InputError, NotFoundError
from rubricator.store.kinds import EXAMPLES, GROUPS
from rubricator.workflows.editing.attributes import Attributes, examples_of
from rubricator.workflows.examples import Examples, example_keys, example_of
from rubricator.workflows.journal import Journal
from rubricator.workflows.search import hit_document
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
            documents = Counter(concept for example in examples_of(workspace) for concept in example.concepts)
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
        chosen = self._from_index(index, ids) if index else self._from_examples(ids)
        with Journal(self._workspace).change("") as change:
            attribute = None if attribute is None else Attributes(self._workspace).spellings().spell(attribute)
            concepts = (self._workspace.taxonomy().find(concept).id,) if concept else ()
            known = Examples(self._workspace).for_documents([example.document for example in chosen])
            for example, stored in zip(chosen, known, strict=True):
                old, name = stored or example, example.key if example.key in (seen or ()) else example.id
                if seen and old.attribute not in (seen.get(name, old.attribute), attribute):
                    raise ConflictError(f'someone else labelled "{name}" meanwhile: look at it again, then repeat')
                origin = "seed" if old.origin == "data" else old.origin
                new = replace(old, attribute=attribute, concepts=old.concepts or concepts, origin=origin)
                # An example from a file stays without a label, or reading the file again would bring the label back.
                must_stay = stored is not None and (stored.origin != "seed" or stored.read_from)
                if new.attribute or new.concepts or must_stay:
                    change.put(EXAMPLES, new)
                else:
                    change.delete(EXAMPLES, new.key)
            change.summary = f'Labelled {len(chosen):,} of the documents as "{attribute or "no attribute"}"'
        return len(chosen)

    def _under(self, concept: str, index: str | None) -> tuple[list[Document], list[str | None]]:
        """The documents, and the concept of each."""
        taxonomy = self._workspace.taxonomy()
        found = taxonomy.find(concept)
        if not index:
            subtree = set(taxonomy.subtree(found.id))
            examples = [each for each in examples_of(self._workspace) if not subtree.isdisjoint(each.concepts)]
            del examples[MAX_DISCOVERY_DOCUMENTS:]
            return [each.document for each in examples], [each.concepts[0] for each in examples]
        fields = self._workspace.fields(index)
        request = {
            "query": {"terms": {"rubric.path": [found.id, *found.replaces]}},
            "size": MAX_DISCOVERY_DOCUMENTS,
            "_source": [fields.title, *fields.text, "rubric.concept"],
        }
        hits = sorted(self._workspace.index(index).search(request)["hits"]["hits"], key=lambda hit: hit["_id"])
        concepts = [next(iter(concepts_of(hit["_source"].get("rubric", {}))), None) for hit in hits]
        return [hit_document(hit, fields) for hit in hits], concepts

    def _shown(self, documents: Sequence[Document], index: str | None) -> list[SeedDocument]:
        analyzer, examples = self._workspace.analyzer(), examples_of(self._workspace)
        labels, ids = {each.key: each.attribute for each in examples}, Counter(each.id for each in examples)
        shown = []
        for document in documents:
            key, by_text = example_keys(document)
            name = document.id if index or ids[document.id] == 1 else key
            label = labels.get(key, labels.get(by_text))
            shown.append(SeedDocument(name, document.title, excerpt(analyzer, document.text, ()), label))
        return shown

    def _from_index(self, index: str, ids: Sequence[str]) -> list[Example]:
        fields = self._workspace.fields(index)
        request = {"query": {"ids": {"values": ids}}, "size": 10_000, "_source": [fields.title, *fields.text]}
        documents = [hit_document(hit, fields) for hit in self._workspace.index(index).search(request)["hits"]["hits"]]
        if missing := set(ids).difference(each.id for each in documents if each.title or each.text):
            raise NotFoundError(f'the index "{index}" has no document "{min(missing)}" with text')
        return list(map(example_of, documents))

    def _from_examples(self, ids: Sequence[str]) -> list[Example]:
        """Examples by id, or by key where two files gave the same id."""
        named: dict[str, list[Example]] = {}
        for example in examples_of(self._workspace):
            named.setdefault(example.id, []).append(example)
            named[example.key] = [example]
        for name in ids:
            if name not in named:
                raise NotFoundError(f'no example has the id "{name}": for other documents, name their index')
            if len(named[name]) > 1:
                raise InputError(
                    f'several examples have the id "{name}": give one of {", ".join(e.key for e in named[name][:5])}'
                )
        return [named[name][0] for name in ids]
