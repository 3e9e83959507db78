"""Importing, exporting and editing the taxonomy. Edits reach documents when the next model is published."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import BinaryIO

from rubricator.core.editing.changes import Difference, concept_differences
from rubricator.core.settings import language_options
from rubricator.core.taxonomy import Taxonomy, reshaping
from rubricator.core.taxonomy.concepts import Concept, ConceptRecord, clean_definition, clean_label, format_path, listed
from rubricator.core.taxonomy.importing import TaxonomyBuilder, as_translations
from rubricator.core.taxonomy.releases import read_release
from rubricator.core.taxonomy.translations import Translation, own_language, with_translation
from rubricator.core.text.languages import language_codes
from rubricator.errors import InputError
from rubricator.formats.records import ConceptFields, ReadingOptions
from rubricator.formats.taxonomies import ConceptFile, read_concepts, write_concepts
from rubricator.formats.understanding import Understanding
from rubricator.store.kinds import CONCEPTS, IMPORTS, RULES, SETTINGS
from rubricator.store.queries import field_is
from rubricator.workflows.journal import Change, Journal
from rubricator.workflows.reading import FilePath
from rubricator.workflows.workspace import Workspace


@dataclass(frozen=True, slots=True)
class ImportReport:
    """`missing` lists the project's concepts that the file lacks and that were kept.

    `kept` lists editors' changes to what the file still has as before; `conflicts`, to what it has changed too.
    """

    concepts: int
    changes: tuple[Difference, ...]
    missing: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    understood: Understanding | None = None


class Concepts:
    """A concept is named by its id, its path or an unambiguous label. `seen` is a `journal.revision`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._journal = Journal(workspace)

    def taxonomy(self) -> Taxonomy:
        return self._workspace.taxonomy()

    def read(
        self,
        path: FilePath,
        language: str | None = None,
        *,
        fields: ConceptFields | None = None,
        options: ReadingOptions | None = None,
        understood: Understanding | None = None,
    ) -> ConceptFile:
        """A file's concept records, with their labels in these languages, such as "en,de", or else the project's.

        Given one of the project's further languages, the file is read as a translation of the concepts that are there.
        """
        settings, taxonomy = self._workspace.settings(), self.taxonomy()
        codes = language_codes(language) if language else ()
        if codes in ((), (settings.language,)):
            codes = settings.languages
        file = read_concepts(
            path, ",".join(codes), fields=fields, options=options, taxonomy=taxonomy, understood=understood
        )
        if len(codes) > 1 or codes[0] not in settings.other_languages:
            return file
        records = as_translations(taxonomy, file.records, codes[0])
        if not records:
            raise InputError(f'no id in the file is that of a concept here, so it gives none its label in "{codes[0]}"')
        file.understood.note(f'the labels are taken as translations into "{codes[0]}"')
        if unknown := len(file.records) - len(records):
            file.understood.note(f"concepts left out because the project lacks their ids: {unknown:,}")
        return replace(file, records=records)

    def import_file(
        self,
        path: FilePath,
        *,
        language: str | None = None,
        fields: ConceptFields | None = None,
        options: ReadingOptions | None = None,
        remove_missing: bool = False,
        overwrite: bool = False,
        dry_run: bool = False,
    ) -> ImportReport:
        file = self.read(path, language, fields=fields, options=options)
        report = self.import_records(
            file.records, language=language, remove_missing=remove_missing, overwrite=overwrite, dry_run=dry_run
        )
        return replace(report, notices=file.notices, understood=file.understood)

    def import_records(
        self,
        records: Sequence[ConceptRecord],
        *,
        language: str | None = None,
        remove_missing: bool = False,
        overwrite: bool = False,
        dry_run: bool = False,
    ) -> ImportReport:
        """Apply what has changed since the last import. Editors' changes stay, unless told to `overwrite` them."""
        with self._journal.change(f"Imported {len(records):,} concept records") as change:
            old = self.taxonomy()
            release = read_release(
                old, records, self._workspace.collection(IMPORTS).scan(size=5000), overwrite=overwrite
            )
            whole, named = release.taxonomy, release.named
            new = reshaping.only(whole, named) if remove_missing else whole
            if not dry_run:
                self._replace(change, new, removed={concept.id for concept in whole if concept.id not in new})
                change.put(IMPORTS, *release.imported)
                change.delete(IMPORTS, *(concept.id for concept in old if concept.id not in new))
                settings = self._workspace.settings()
                if language and not (settings.other_languages and _is_one_of(language, settings.languages)):
                    change.put(SETTINGS, replace(settings, **language_options(language)))
        missing = sorted(format_path(new.labels(concept.id)) for concept in new if concept.id not in named)
        return ImportReport(len(new), concept_differences(old, new), tuple(missing), release.kept, release.conflicts)

    def export(self, stream: BinaryIO, form: str = "jsonl") -> None:
        write_concepts(self.taxonomy(), form, stream, self._workspace.settings().language_list)

    def add(self, label: str, parent: str | None = None, synonyms: Iterable[str] = (), definition: str = "") -> Concept:
        with self._journal.change(f'Added the concept "{(label := clean_label(label))}"') as change:
            taxonomy = self.taxonomy()
            builder = TaxonomyBuilder(taxonomy)
            new_id = builder.add(taxonomy.find(parent).id if parent else None, label)
            concept = replace(
                builder.concepts[new_id], synonyms=_names(synonyms), definition=clean_definition(definition)
            )
            change.set_taxonomy(reshaping.with_concept(taxonomy, concept))
        return concept

    def edit(
        self,
        name: str,
        *,
        label: str | None = None,
        parents: Iterable[str] | None = None,
        synonyms: Iterable[str] | None = None,
        related: Iterable[str] | None = None,
        definition: str | None = None,
        translations: Mapping[str, Translation] | None = None,
        seen: str | None = None,
    ) -> Concept:
        """Rename or move a concept, or set its synonyms, related concepts or definition. No parents means the top.

        Each of the `translations`, by language, replaces the one that the concept has.
        """
        with self._journal.change("") as change:
            taxonomy = self.taxonomy()
            old = taxonomy.find(name)
            change.expect(CONCEPTS, old.id, seen)
            new = replace(
                old,
                label=old.label if label is None else clean_label(label),
                parents=old.parents if parents is None else _ids(taxonomy, parents),
                synonyms=old.synonyms if synonyms is None else _names(synonyms),
                related=old.related if related is None else _ids(taxonomy, related),
                definition=old.definition if definition is None else clean_definition(definition),
            )
            for language, translation in (translations or {}).items():
                new = with_translation(new, self._further_language(old, language), translation.cleaned())
            if old.id in new.parents:
                raise InputError(f'"{old.label}" cannot lie under itself')
            change.summary = _describe(old, new)
            change.set_taxonomy(edited := reshaping.with_concept(taxonomy, new))
        return edited[old.id]

    def merge(self, source: str, into: str, *, seen: str | None = None) -> Concept:
        """`into` takes the source's children, examples, rules and names."""
        with self._journal.change("") as change:
            taxonomy = self.taxonomy()
            gone, heir = taxonomy.find(source), taxonomy.find(into)
            change.expect(CONCEPTS, gone.id, seen)
            change.summary = f'Merged "{gone.label}" into "{heir.label}"'
            self._replace(change, merged := reshaping.merged(taxonomy, gone.id, heir.id))
        return merged[heir.id]

    def delete(self, name: str, *, seen: str | None = None) -> None:
        """The concept's children and examples move up to its parent, and its rules go with it."""
        with self._journal.change("") as change:
            taxonomy = self.taxonomy()
            gone = taxonomy.find(name)
            change.expect(CONCEPTS, gone.id, seen)
            change.summary = f'Deleted the concept "{gone.label}"'
            self._replace(change, reshaping.without(taxonomy, gone.id), removed={gone.id})

    def _further_language(self, concept: Concept, language: str) -> str:
        code = language_codes(language)[0]
        if code == own_language(concept, self._workspace.settings().languages):
            raise InputError(f'the label of "{concept.label}" is in "{code}" itself, so change that instead')
        return code

    def _replace(self, change: Change, taxonomy: Taxonomy, removed: Container[str] = ()) -> None:
        """Rules follow a merge, but go with a `removed` concept: "never Dryers" must not become "never Laundry"."""
        change.set_taxonomy(taxonomy)
        moves = []
        for rule in self._workspace.collection(RULES).scan(field_is("kind", "concept")):
            if rule.target in removed:
                change.delete(RULES, rule.id)
            elif (heir := taxonomy.current(rule.target)) and heir != rule.target:
                moves.append((rule, replace(rule, target=heir)))
        change.move(RULES, moves)


def _is_one_of(language: str, languages: Sequence[str]) -> bool:
    return any(language_codes(language) == (each,) for each in languages)


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return reshaping.union(clean_label(name) for name in listed(names) if name.strip())


def _ids(taxonomy: Taxonomy, names: Iterable[str]) -> tuple[str, ...]:
    return reshaping.union(taxonomy.find(name).id for name in listed(names))


def _describe(old: Concept, new: Concept) -> str:
    if old.label != new.label:
        return f'Renamed "{old.label}" to "{new.label}"'
    return f'{"Edited" if old.parents == new.parents else "Moved"} the concept "{old.label}"'
