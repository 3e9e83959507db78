"""Adding labelled documents to a project, with any concepts that they name."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rubricator.core.documents import Document, Example, Fields, Origin
from rubricator.core.paging import Page
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Path, fold_label
from rubricator.core.taxonomy.importing import TaxonomyBuilder
from rubricator.core.taxonomy.reshaping import union
from rubricator.errors import InputError, NotFoundError
from rubricator.store.kinds import EXAMPLES
from rubricator.workflows.editing.renames import renamed_attributes
from rubricator.workflows.journal import Journal
from rubricator.workflows.labelling import read_labelled
from rubricator.workflows.reading import Found, Tally
from rubricator.workflows.workspace import Workspace

_EDITORS_ORIGINS = ("seed", "editor", "spot-check")


@dataclass(frozen=True, slots=True)
class ExampleCounts:
    """`read` is the sum of the others. `skipped` records have no label or no text."""

    read: int = 0
    added: int = 0
    updated: int = 0
    known: int = 0
    skipped: int = 0
    rejected: int = 0


@dataclass(frozen=True, slots=True)
class Labelled:
    """An example whose concepts are still paths of labels."""

    example: Example
    paths: tuple[Path, ...]


def labelled(
    found: Iterable[Found], fields: Fields, taxonomy: Taxonomy, tally: Tally, origin: Origin = "data"
) -> Iterator[Labelled]:
    """Those of the documents that have a concept or an attribute."""
    if "rubric" in (fields.categories.split(".")[0], fields.attribute.split(".")[0]):
        raise InputError('"rubric" holds predictions, which never become examples: name a field that people filled in')
    for each, labels in read_labelled(found, fields, taxonomy, tally):
        document, paths, attribute = each.document, labels.paths, labels.attribute
        if paths or attribute:
            # Without an id the text alone names an example, so that a corrected label replaces the old one.
            name = document.id if each.has_id else document.fingerprint
            yield Labelled(Example(name, document.title, document.text, (), attribute, origin, each.read_from), paths)


def example_of(document: Document) -> Example:
    return Example(document.id, document.title, document.text)


def example_keys(document: Document) -> tuple[str, str]:
    """The keys that a document's example may have: by its id, or by its text if it was read without one."""
    return example_of(document).key, Example(document.fingerprint, document.title, document.text).key


class Examples:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._stored = workspace.collection(EXAMPLES)
        self._journal = Journal(workspace)

    def all(self, taxonomy: Taxonomy | None = None) -> list[Example]:
        """Every example that still has a label, under today's concepts, in a fixed order."""
        taxonomy = self._workspace.taxonomy() if taxonomy is None else taxonomy
        stored = list(self._stored.scan())
        # An example without an id is named by its text, and yields to an editor's label for that text.
        edited = {each.document.fingerprint for each in stored if each.origin in _EDITORS_ORIGINS}
        standing = (each for each in stored if each.origin in _EDITORS_ORIGINS or each.id not in edited)
        current = (_following(taxonomy, example) for example in standing)
        return sorted((each for each in current if each.concepts or each.attribute), key=lambda each: each.key)

    def of(self, concept: str, *, size: int = 20, offset: int = 0) -> Page[Example]:
        """The examples at one concept."""
        taxonomy = self._workspace.taxonomy()
        found = taxonomy.find(concept)
        query = {"terms": {"concepts": [found.id, *found.replaces]}}
        page = self._stored.page(query, sort=[{"id": {"unmapped_type": "keyword"}}], size=size, offset=offset)
        return Page(page.total, tuple(_following(taxonomy, example) for example in page.items))

    def for_documents(self, documents: Sequence[Document]) -> list[Example | None]:
        """The stored example of each document, if it has one."""
        keys = list(map(example_keys, documents))
        stored = self._stored.get_many([key for pair in keys for key in pair])
        return [stored.get(by_id) or stored.get(by_text) for by_id, by_text in keys]

    def remove(self, *keys: str) -> None:
        with self._journal.change(f"Removed {len(keys):,} of the examples") as change:
            if missing := set(keys) - self._stored.get_many(keys).keys():
                raise NotFoundError(f'no example has the key "{min(missing)}"')
            change.delete(EXAMPLES, *keys)

    def add(self, items: list[Labelled], tally: Tally, *, replace_all: bool = False) -> ExampleCounts:
        """Store what is new or has other labels. What editors labelled is never overwritten or removed."""
        usable = [item for item in items if item.example.title.strip() or item.example.text.strip()]
        examples = self._resolved(usable)
        known = self._stored.get_many(list(examples))
        written = [example for key, example in examples.items() if _supersedes(example, known.get(key))]
        fresh = [each for each in written if each.key not in known or _labels(each) != _labels(known[each.key])]
        earlier = self._earlier_texts(examples)
        outdated = union(earlier, self._not_among(examples) if replace_all else ())
        self._stored.put(*written)
        self._stored.delete(*outdated)
        if fresh or outdated:
            dropped = f"; dropped: {len(outdated):,}" if outdated else ""
            self._journal.note(f"Read new or changed examples: {len(fresh):,}{dropped}")
        rewritten = set(earlier.values())
        added = sum(each.key not in known and (each.read_from, each.id) not in rewritten for each in fresh)
        skipped = tally.read - tally.rejected - len(usable)
        return ExampleCounts(tally.read, added, len(fresh) - added, len(usable) - len(fresh), skipped, tally.rejected)

    def _resolved(self, items: list[Labelled]) -> dict[str, Example]:
        """The examples by key, with concept ids. A document listed once for each of its labels gets them all."""
        spellings = {fold_label(name): name for name in self._stored.tally("attribute")}
        spellings |= renamed_attributes(self._workspace)
        with self._journal.change("Added the concepts that new examples name") as change:
            builder = TaxonomyBuilder(self._workspace.taxonomy())
            ids = {path: builder.add_path(path)[-1] for path in sorted({path for item in items for path in item.paths})}
            change.set_taxonomy(builder.build())
        examples: dict[str, Example] = {}
        for item in items:
            earlier = examples.get(key := item.example.key, item.example)
            attribute = item.example.attribute or earlier.attribute
            examples[key] = replace(
                item.example,
                concepts=union(earlier.concepts, (ids[path] for path in item.paths)),
                attribute=attribute and spellings.setdefault(fold_label(attribute), attribute),
            )
        return examples

    def _earlier_texts(self, examples: dict[str, Example]) -> dict[str, tuple[str, str]]:
        """The examples that came from the same records of the same files: each key, with its file and id."""
        reread = {(example.read_from, example.id) for example in examples.values() if example.read_from}
        files = {"terms": {"read_from": sorted({file for file, _ in reread})}}
        keys = self._stored.keys({"bool": {"filter": files, "must_not": {"terms": {"origin": _EDITORS_ORIGINS}}}})
        others = self._stored.get_many([key for key in keys if key not in examples])
        return {key: record for key, old in others.items() if (record := (old.read_from, old.id)) in reread}

    def _not_among(self, examples: dict[str, Example]) -> list[str]:
        """Examples to train on replace only their like, and so do those to calibrate on."""
        origins = sorted({example.origin for example in examples.values()})
        return [key for key in self._stored.keys({"terms": {"origin": origins}}) if key not in examples]


def _supersedes(new: Example, old: Example | None) -> bool:
    return old is None or (old.origin not in _EDITORS_ORIGINS and old != new)


def _labels(example: Example) -> tuple[object, ...]:
    return example.concepts, example.attribute, example.origin


def _following(taxonomy: Taxonomy, example: Example) -> Example:
    return replace(example, concepts=union(filter(None, map(taxonomy.current, example.concepts))))
