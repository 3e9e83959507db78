"""The published concepts' labels in a reader's language."""

from dataclasses import replace

from rubricator.core.rubric import Rubric, label_paths
from rubricator.core.taxonomy.concepts import SEPARATOR, Path, format_path
from rubricator.core.taxonomy.translations import label_in
from rubricator.core.text.languages import language_codes
from rubricator.workflows.facets import ConceptCount, FacetCounts
from rubricator.workflows.workspace import Workspace


class Labels:
    """Where a concept has no label in the language, or no language is given, its own stands in."""

    def __init__(self, workspace: Workspace, language: str | None) -> None:
        self.language = language_codes(language)[0] if language else None
        self._taxonomy = workspace.published_taxonomy() if language else None
        self._languages = workspace.settings().languages if language else ()

    def of(self, concept_id: str, own: str) -> str:
        if not (self.language and self._taxonomy and concept_id in self._taxonomy):
            return own
        return label_in(self._taxonomy[concept_id], self.language, self._languages)

    def along(self, labels: Path) -> Path:
        """A path of labels, as rubrics and suggestions hold it."""
        if not self._taxonomy:
            return labels
        return tuple(self.of(self._taxonomy.at(labels[:end]) or "", own) for end, own in enumerate(labels, 1))

    def paths(self, rubric: Rubric) -> list[str]:
        """Those of a document's concepts."""
        return [format_path(self.along(tuple(path.split(SEPARATOR)))) for path in label_paths(rubric)]

    def facets(self, counts: FacetCounts) -> FacetCounts:
        return replace(counts, concepts=self._nodes(counts.concepts)) if self.language else counts

    def _nodes(self, nodes: tuple[ConceptCount, ...]) -> tuple[ConceptCount, ...]:
        return tuple(
            ConceptCount(each.id, self.of(each.id, each.label), each.count, each.selected, self._nodes(each.children))
            for each in nodes
        )
