"""Finding concepts by a few typed letters."""

from dataclasses import dataclass

from rubricator.core.limits import MAX_LABEL_LENGTH
from rubricator.core.paging import Page
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.localizing import every_name
from rubricator.core.text import Analyzer
from rubricator.workflows.workspace import Workspace

_MOST_WORDS = 10


@dataclass(frozen=True, slots=True)
class ConceptMatch:
    """`synonym` is the name that matched, where the label did not."""

    id: str
    labels: tuple[str, ...]
    synonym: str | None = None


@dataclass(frozen=True, slots=True)
class _Name:
    folded: str
    above: str
    concept: str
    synonym: str | None


def suggest(
    workspace: Workspace, text: str, *, published: bool = False, size: int = 12, offset: int = 0
) -> Page[ConceptMatch]:
    """The concepts with a word of `text` in a name and the others in it or above it. Without words, the top ones."""
    taxonomy = workspace.published_taxonomy() if published else workspace.taxonomy()
    analyzer = workspace.cached("folding", None, lambda: Analyzer("none"))
    words = _folded(analyzer, text[:MAX_LABEL_LENGTH].replace(">", " ").replace("›", " ")).split()[:_MOST_WORDS]
    found: dict[str, str | None] = dict.fromkeys(() if words else taxonomy.children())
    if text.strip() in taxonomy:
        found[text.strip()] = None
    if words:
        parts = taxonomy, analyzer, workspace.settings().languages
        names = workspace.cached(f"names, published: {published}", parts, lambda: _names(*parts))
        for name in _matching(names, words):
            found.setdefault(name.concept, name.synonym)
    page = list(found)[offset : offset + size]
    return Page(len(found), tuple(ConceptMatch(each, taxonomy.labels(each), found[each]) for each in page))


def _names(taxonomy: Taxonomy, analyzer: Analyzer, languages: tuple[str, ...]) -> list[_Name]:
    """Labels come before synonyms, and short ones before long."""
    names: list[_Name] = []
    paths: dict[str, str] = {}
    for concept in taxonomy:
        above, label = paths[concept.parents[0]] if concept.parents else "", _folded(analyzer, concept.label)
        paths[concept.id] = f"{above} {label}"
        names.append(_Name(label, above, concept.id, None))
        others = every_name(concept, languages)[1:]
        names.extend(_Name(_folded(analyzer, synonym), above, concept.id, synonym) for synonym in others)
    return sorted(names, key=lambda name: (name.synonym is not None, len(name.folded), name.folded))


def _folded(analyzer: Analyzer, text: str) -> str:
    return " ".join(filter(None, map(analyzer.fold, text.split())))


def _matching(names: list[_Name], words: list[str]) -> list[_Name]:
    for word in words:
        names = [name for name in names if word in name.folded or word in name.above]
    typed = " ".join(words)

    def rank(name: _Name) -> tuple[int, ...]:
        own = sum(word in name.folded for word in words)
        inside_a_word = f" {words[-1]}" not in f" {name.folded}"
        return name.folded != typed, -own, inside_a_word, name.synonym is not None, not name.folded.startswith(typed)

    return sorted((name for name in names if any(word in name.folded for word in words)), key=rank)
