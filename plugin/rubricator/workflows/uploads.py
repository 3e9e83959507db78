"""Reading labelled documents into a project's examples, with any concepts that they name, as one undoable change."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from rubricator.core.documents import RUBRIC, Example, Fields, Origin, Source, is_rubric
from rubricator.core.editing.linkage import Linkage, text_key
from rubricator.core.settings import Settings
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Path, fold_label
from rubricator.core.taxonomy.importing import TaxonomyBuilder
from rubricator.core.taxonomy.reshaping import union
from rubricator.core.text import plain_text
from rubricator.errors import Hint, InputError
from rubricator.store.kinds import EXAMPLES
from rubricator.workflows.editing.renames import renamed_attributes
from rubricator.workflows.examples import Examples
from rubricator.workflows.journal import Change, Journal
from rubricator.workflows.labelling import is_model_labelled, read_labelled, says_nowhere
from rubricator.workflows.reading import Found, Input, Tally, read, read_index
from rubricator.workflows.workspace import Workspace

_EXPORTED: dict[str, Origin] = {"random": "spot-check", "queue": "editor", "hand": "editor", "seed": "seed"}


@dataclass(frozen=True, slots=True)
class ExampleCounts:
    """`read` is the sum of the next five. `skipped` records have no label or no text.

    `dropped` counts earlier examples that were replaced, or whose record no longer has a label.
    """

    read: int = 0
    added: int = 0
    updated: int = 0
    known: int = 0
    skipped: int = 0
    rejected: int = 0
    dropped: int = 0


@dataclass(frozen=True, slots=True)
class Labelled:
    """An example whose concepts are still paths of labels. `names_attribute` is true of an empty field too."""

    example: Example
    paths: tuple[Path, ...]
    names_attribute: bool = False

    @property
    def has_label(self) -> bool:
        return bool(self.paths or self.example.attribute or self.example.nowhere)


def labelled(
    found: Iterable[Found], fields: Fields, taxonomy: Taxonomy, tally: Tally, named: Collection[str]
) -> Iterator[Labelled]:
    """Those of the documents that have a concept or an attribute, with the values of the `named` fields."""
    return (each for each in _with_labels(found, fields, taxonomy, tally, named=named) if each.has_label)


def store_examples(
    workspace: Workspace,
    fields: Fields,
    tally: Tally,
    inputs: Input,
    index: str | None = None,
    calibrate: Input = (),
    *,
    replace_all: bool = False,
    settings: Settings | None = None,
) -> ExampleCounts:
    """Store what is new or has changed. Nothing is stored until all input has been read.

    `settings` are those that the project is about to get.
    """
    named = workspace.value_paths(settings)
    reader = _Reader(workspace, fields, named, tally)
    reader.take(read(inputs, fields, tally))
    reader.take(read(calibrate, fields, tally), "calibration")
    _check_no_label_is_evidence(tally, (settings or workspace.settings()).evidence_fields)
    tally.note_fields(named)
    if replace_all:
        reader.check_fit_to_replace()
    if index:
        also = fields.categories, fields.attribute, *named
        reader.take(read_index(workspace.index(index), fields, tally, also))
    if tally.read or index:
        reader.check_any_usable()
    if replace_all and (tally.rejected or not reader.usable):
        raise InputError("examples are replaced only from input without a bad record, so nothing was changed")
    tally.step("Storing the examples")
    if not reader.usable:
        return ExampleCounts()
    with Journal(workspace).change("") as change:
        added, updated, dropped = _store(workspace, change, reader.items, index, replace_all=replace_all)
        parts = {"new": added, "changed": updated, "dropped": dropped}
        told = ", ".join(f"{count:,} {what}" for what, count in parts.items() if count)
        change.summary = f"Read examples: {told or 'all known already'}"
    skipped = tally.read - tally.rejected - reader.usable
    return ExampleCounts(tally.read, added, updated, reader.usable - added - updated, skipped, tally.rejected, dropped)


def _check_no_label_is_evidence(tally: Tally, evidence: Container[str]) -> None:
    """Labels are also found under other names than the project's. As evidence, they would seem never to err."""
    for each in tally.understood:
        for name in (*each.used.get("categories", ()), *each.used.get("attribute", ())):
            if name in evidence:
                raise InputError(
                    f'{each.file}: "{name}" is read as labels, so it cannot be evidence as well',
                    Hint("name another field for either", options=("category-field", "evidence-fields")),
                )


class _Reader:
    """Gathers the records with text and a label, and those without a label that may be stored with one."""

    def __init__(self, workspace: Workspace, fields: Fields, named: Collection[str], tally: Tally) -> None:
        self._named = named
        self._fields, self._tally, self._taxonomy = fields, tally, workspace.taxonomy()
        self._examples, self._known = Examples(workspace), set[str]()
        self._any_label = False
        self.items: list[Labelled] = []
        self.usable = 0

    def take(self, found: Iterable[Found], origin: Origin = "data") -> None:
        for each in _with_labels(found, self._fields, self._taxonomy, self._tally, origin, self._named):
            self._any_label |= each.has_label
            has_text = any(plain_text(part).strip() for part in (each.example.title, each.example.text))
            if has_text and (each.has_label or self._may_be_stored(each.example)):
                self.items.append(each)
                self.usable += each.has_label

    def check_fit_to_replace(self) -> None:
        """For files. It is usual for most of an index to have no label."""
        if 0 < 2 * self.usable < self._tally.read:
            raise InputError(
                f"only {self.usable:,} of the {self._tally.read:,} records have a label and a text, which is too few "
                "to replace the examples with, so nothing was changed",
                Hint("mend the others, or take them out"),
            )

    def check_any_usable(self) -> None:
        if self.usable:
            return
        if self._tally.rejected:
            raise InputError("no record could be used as an example, so nothing was changed")
        if self._any_label:
            names = ", ".join(f'"{name}"' for name in (self._fields.title, *self._fields.text))
            raise InputError(
                f"no example has any text in {names}", Hint("name the fields", options=("title-field", "fields"))
            )
        raise InputError(
            f'no record has a label in "{self._fields.categories}"', Hint("name the field", options=("category-field",))
        )

    def _may_be_stored(self, example: Example) -> bool:
        self._known = self._known or {"", *(n for e in self._examples.given().values() for n in (e.id, text_key(e)))}
        return example.id in self._known or text_key(example) in self._known


def _with_labels(
    found: Iterable[Found],
    fields: Fields,
    taxonomy: Taxonomy,
    tally: Tally,
    origin: Origin = "data",
    named: Collection[str] = (),
) -> Iterator[Labelled]:
    holders = {path.partition(".")[0] for path in (fields.categories, fields.attribute)}

    def checked(each: Found) -> Found:
        for name in holders:
            if name == RUBRIC or is_rubric(each.document.source.get(name)):
                raise InputError(
                    f'"{name}" holds predictions, which never become examples: name a field that people filled in'
                )
        return each

    found = map(checked, found)
    for each, labels in read_labelled(found, fields, taxonomy, tally):
        document, paths, attribute = each.document, labels.paths, labels.attribute
        name = document.id if each.has_id else document.fingerprint
        stated = _origin(document.source, origin)
        nowhere = stated != origin and says_nowhere(document.source, (each.fields or fields).categories)
        values = document.values(named)
        example = Example(name, document.title, document.text, (), attribute, stated, each.read_from, nowhere, values)
        yield Labelled(example, paths, bool(attribute) or fields.attribute in document.source)


def _origin(source: Source, usual: Origin) -> Origin:
    """An exported judgement says how it came about, so that neither hard cases nor a model's labels calibrate."""
    if is_model_labelled(source):
        return "model"
    if source.get("model_labelled") is None or usual != "data":
        return usual
    return _EXPORTED.get(str(source.get("chosen")), usual)


def _store(
    workspace: Workspace, change: Change, items: Sequence[Labelled], index: str | None, *, replace_all: bool
) -> tuple[int, int, int]:
    """The numbers of examples that are added, changed and dropped."""
    examples = Examples(workspace)
    stored, records = examples.given(), _resolved(workspace, change, items)
    linkage = Linkage(records, stored, [index] if index else [])
    written = _versions(records, linkage, items)
    # A merge rewrites no example, so that it can be undone. Nor must reading the same labels again.
    taxonomy = workspace.taxonomy()
    for key, old in linkage.earlier.items():
        if key in written and set(map(taxonomy.current, old.concepts)) == set(written[key].concepts) != {*old.concepts}:
            written[key] = replace(written[key], concepts=old.concepts)
    blanked = _blanked(records, written, linkage, index)
    superseded = {linkage.earlier[key].key for key in written if key in linkage.earlier}
    if replace_all:
        # Examples to train on replace only their like, and so do those to calibrate on. An editor's work stays.
        origins, judged = {each.origin for each in written.values()}, examples.overlay().over
        leaned_on = {key for key, judgement in judged.items() if judgement.concepts is None and judgement.attribute}
        blanked |= {key for key, old in stored.items() if old.origin in origins} - leaned_on
    dropped = blanked - superseded
    _check_enough_to_fit(items, stored, written, superseded | dropped)
    change.put(EXAMPLES, *(each for key, each in written.items() if each != stored.get(key)))
    change.delete(EXAMPLES, *sorted((superseded | dropped) - written.keys()))
    pairs = [(new, linkage.earlier[key]) for key, new in written.items() if key in linkage.earlier]
    return len(written) - len(pairs), sum(_content(new) != _content(old) for new, old in pairs), len(dropped)


def _resolved(workspace: Workspace, change: Change, items: Sequence[Labelled]) -> dict[str, Example]:
    """The records by key, with concept ids. A document listed once for each of its labels gets them all."""
    spellings = {fold_label(name): name for name in Examples(workspace).by_attribute()} | renamed_attributes(workspace)
    builder = TaxonomyBuilder(workspace.taxonomy())
    ids = {path: builder.add_path(path)[-1] for path in sorted({path for item in items for path in item.paths})}
    change.set_taxonomy(builder.build())
    records: dict[str, Example] = {}
    for item in sorted(items, key=lambda item: (not item.has_label, item.example.origin == "calibration")):
        earlier = records.get(key := item.example.key, item.example)
        attribute = item.example.attribute or earlier.attribute
        records[key] = replace(
            item.example if item.has_label else earlier,
            concepts=union(earlier.concepts, (ids[path] for path in item.paths)),
            attribute=attribute and spellings.setdefault(fold_label(attribute), attribute),
        )
    return records


def _versions(records: Mapping[str, Example], linkage: Linkage, items: Sequence[Labelled]) -> dict[str, Example]:
    """The labelled records as they are to be stored. A file that has no concepts, or no attributes, takes none away."""
    with_concepts = {item.example.read_from for item in items if item.paths}
    with_attributes = {item.example.read_from for item in items if item.names_attribute}
    batches = {file: linkage.batch(file) for file in linkage.continued}
    return {
        key: replace(
            new,
            concepts=(new if new.read_from in with_concepts else linkage.earlier.get(key, new)).concepts,
            attribute=new.attribute
            or (None if new.read_from in with_attributes else linkage.earlier.get(key, new).attribute),
            read_from=batches[new.read_from],
        )
        for key, new in records.items()
        if new.concepts or new.attribute or new.nowhere
    }


def _blanked(records: Mapping[str, Example], written: Container[str], linkage: Linkage, index: str | None) -> set[str]:
    """The examples whose record has lost its label, in a new version of their own file that still labels others."""
    linked = [(key, records[key], old) for key, old in linkage.earlier.items()]
    with_concepts = {new.read_from for new in records.values() if new.concepts}
    labelling = {(index, index), *((new.read_from, old.read_from) for key, new, old in linked if key in written)}
    return {
        old.key
        for key, new, old in linked
        if key not in written
        and (new.read_from in with_concepts or not old.concepts)
        and (new.read_from, old.read_from) in labelling
        and old.read_from in linkage.continued[new.read_from]
    }


def _check_enough_to_fit(
    items: Sequence[Labelled], stored: Mapping[str, Example], written: Mapping[str, Example], gone: Container[str]
) -> None:
    """An example that is given to calibrate on is no longer fitted. That may not befall most of them."""
    if not (held_out := {key for key, each in written.items() if each.origin == "calibration"}):
        return
    given = {item.example.key for item in items if item.has_label and item.example.origin == "data"}
    earlier = {key for key, old in stored.items() if old.origin == "data" and (key in held_out or key not in gone)}
    for fitted in (given, given | earlier):
        if 2 * (taken := len(fitted & held_out)) > len(fitted):
            raise InputError(
                f"{taken:,} of the {len(fitted):,} examples to train on are also given to calibrate on, and those are "
                "never fitted, so nothing was changed",
                Hint("calibrate on other documents, or on none: training holds some out by itself"),
            )


def _content(example: Example) -> tuple[object, ...]:
    return example.title, example.text, example.concepts, example.attribute, example.origin, example.values
