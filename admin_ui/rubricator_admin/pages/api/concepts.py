from dataclasses import dataclass
from io import BytesIO
from typing import Annotated

from msgspec import Meta
from werkzeug import Response

from rubricator.core.learning.packing import WeightedTerm
from rubricator.core.limits import MAX_DEFINITION_LENGTH
from rubricator.core.paging import Page
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Annotation, Concept, ConceptRecord
from rubricator.core.taxonomy.translations import Translation, translations
from rubricator.formats.concept_records import translated
from rubricator.formats.taxonomies import WRITERS
from rubricator.workflows.editing.concept_lookup import suggest
from rubricator.workflows.editing.concepts import ImportReport
from rubricator.workflows.journal import revision
from rubricator_admin.access import account, project, workspace
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import (
    MAX_BATCH_BYTES,
    ConceptName,
    Given,
    Name,
    Names,
    Paged,
    Revision,
    Words,
    one_of,
    shown,
    whole,
)

routes = Resource("Concepts", "Readers see the published taxonomy, and editors their draft.")

Definition = Annotated[str, Meta(max_length=MAX_DEFINITION_LENGTH, description="What belongs under the concept.")]
Translations = Annotated[dict[str, Translation], Meta(description='By the code of their language, such as "de".')]


class ConceptOptions(Paged, kw_only=True):
    q: Annotated[Words, Meta(description="Letters of a label or a synonym.")] = ""
    under: ConceptName | None = None
    published: bool = False
    size: Annotated[int, Meta(ge=0, le=20_000)] = 1000


class OneConcept(Given, kw_only=True):
    concept: ConceptName


class ConceptVersion(OneConcept, kw_only=True):
    published: bool = False


class SeenConcept(OneConcept, kw_only=True):
    revision: Revision | None = None


class NewConcept(Given, kw_only=True):
    label: Name
    parent: ConceptName | None = None
    synonyms: Names = ()
    definition: Definition = ""


class ConceptChanges(OneConcept, kw_only=True):
    """What is left out stays. Empty `parents` mean the top."""

    label: Name | None = None
    parents: Names | None = None
    synonyms: Names | None = None
    related: Names | None = None
    definition: Definition | None = None
    translations: Translations | None = None
    revision: Revision


class MergedConcept(SeenConcept, kw_only=True):
    into: ConceptName


class ImportedConcept(Given, kw_only=True):
    path: Annotated[Names, Meta(min_length=1)]
    id: Name | None = None
    parents: Names = ()
    synonyms: Names = ()
    related: Names = ()
    group: Name | None = None
    replaces: Names = ()
    annotations: tuple[Annotation, ...] = ()
    definition: Definition = ""
    translations: Translations | None = None


class ConceptImport(Given, kw_only=True):
    concepts: Annotated[tuple[ImportedConcept, ...], Meta(min_length=1)]
    remove_missing: bool = False
    overwrite: bool = False
    dry_run: bool = False


class TaxonomyFormat(Given, kw_only=True):
    format: Annotated[str, one_of(WRITERS)] = "jsonl"


@dataclass(frozen=True, slots=True)
class ShownConcept:
    """`path` has the labels from the top down. `parents`, `children` and `related` have ids."""

    id: str
    label: str
    path: tuple[str, ...]
    parents: tuple[str, ...]
    children: tuple[str, ...]
    synonyms: tuple[str, ...]
    related: tuple[str, ...]
    group: str | None
    definition: str
    translations: dict[str, Translation]
    revision: str


@routes.get("/concepts", "reader")
def list_concepts(query: ConceptOptions) -> Page[ShownConcept]:
    """The concepts, parents first, or the best matches of `q`."""
    published = _is_published(query.published)
    taxonomy = _taxonomy(published)
    ids = [concept.id for concept in taxonomy]
    if query.q.strip():
        found = suggest(workspace(), query.q, published=published, size=len(ids)).items
        ids = [each.id for each in found if each.id in taxonomy]
    if query.under:
        subtree = set(taxonomy.subtree(taxonomy.find(query.under).id))
        ids = [each for each in ids if each in subtree]
    page = query.cut(ids)
    return Page(page.total, tuple(_shown(taxonomy[each], taxonomy) for each in page.items))


@routes.post("/concepts", "editor", status=201)
def add_concept(body: NewConcept) -> ShownConcept:
    """Add a concept."""
    return _shown(project().concepts.add(body.label, body.parent, body.synonyms, body.definition), _taxonomy())


@routes.get("/concept", "reader")
def get_concept(query: ConceptVersion) -> ShownConcept:
    """One concept."""
    taxonomy = _taxonomy(_is_published(query.published))
    return _shown(taxonomy.find(query.concept), taxonomy)


@routes.patch("/concept", "editor")
def edit_concept(body: ConceptChanges) -> ShownConcept:
    """Rename or move a concept, or set its synonyms, related concepts, definition or translations."""
    edited = project().concepts.edit(body.concept, **body.values("concept", "revision"), seen=body.revision)
    return _shown(edited, _taxonomy())


@routes.delete("/concept", "editor")
def delete_concept(query: SeenConcept) -> None:
    """Delete a concept.

    Its children and examples move up to its parent, and its rules go with it.
    """
    project().concepts.delete(query.concept, seen=query.revision)


@routes.post("/concept/merge", "editor")
def merge_concept(body: MergedConcept) -> ShownConcept:
    """Merge a concept into another, which takes its children, examples, rules and names."""
    return _shown(project().concepts.merge(body.concept, body.into, seen=body.revision), _taxonomy())


@routes.get("/concept/terms", "editor")
def list_top_terms(query: OneConcept) -> Page[WeightedTerm]:
    """A concept's strongest terms in the published model."""
    return whole(project().models.top_terms(query.concept))


@routes.post("/concepts/import", "editor", max_bytes=MAX_BATCH_BYTES)
def import_concepts(body: ConceptImport) -> ImportReport:
    """Add or update concepts from concept records."""
    records = [
        translated(ConceptRecord(**each.values("translations")), each.translations or {}) for each in body.concepts
    ]
    return project().concepts.import_records(
        records, remove_missing=body.remove_missing, overwrite=body.overwrite, dry_run=body.dry_run
    )


@routes.get("/concepts/export", "editor", media=["application/octet-stream"])
def export_concepts(query: TaxonomyFormat) -> Response:
    """The draft taxonomy as a file."""
    project().concepts.export(stream := BytesIO(), query.format)
    return Response(stream.getvalue(), mimetype="application/octet-stream")


def _is_published(asked: bool) -> bool:
    return asked or not account().can("editor")


def _taxonomy(published: bool = False) -> Taxonomy:
    return project().taxonomy(published=published)


def _shown(concept: Concept, taxonomy: Taxonomy) -> ShownConcept:
    path, children = taxonomy.labels(concept.id), taxonomy.children(concept.id)
    return shown(
        ShownConcept,
        concept,
        path=path,
        children=children,
        translations=translations(concept),
        revision=revision(concept),
    )
