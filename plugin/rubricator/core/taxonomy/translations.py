"""A concept's label, synonyms and definition in other languages. It keeps them among its annotations, as SKOS does."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rubricator.core.taxonomy.concepts import Annotation, Concept, ConceptRecord, clean_definition, clean_label

LABEL_LANGUAGE = "labelLanguage"
"""The annotation that names the language of a concept's label, where that is not the project's."""

_LABEL, _SYNONYM, _DEFINITION = "prefLabel", "altLabel", "definition"
_PROPERTIES = (_LABEL, _SYNONYM, "hiddenLabel", _DEFINITION)


@dataclass(frozen=True, slots=True)
class Translation:
    label: str = ""
    synonyms: tuple[str, ...] = ()
    definition: str = ""

    @property
    def names(self) -> tuple[str, ...]:
        return (self.label, *self.synonyms) if self.label else self.synonyms

    def cleaned(self) -> "Translation":
        label = self.label.strip() and clean_label(self.label)
        synonyms = dict.fromkeys(clean_label(name) for name in self.synonyms if name.strip())
        return Translation(label, tuple(name for name in synonyms if name != label), clean_definition(self.definition))

    def annotations(self, language: str) -> tuple[Annotation, ...]:
        facts = (_LABEL, self.label), *((_SYNONYM, name) for name in self.synonyms), (_DEFINITION, self.definition)
        return tuple(Annotation(kind, value, language) for kind, value in facts if value)


def is_translation(note: Annotation) -> bool:
    return bool(note.language) and note.property in _PROPERTIES


def translations(concept: Concept | ConceptRecord) -> dict[str, Translation]:
    """By language. The label of a region, such as de-CH, is a synonym beside that of the whole language."""
    by_language = defaultdict(list)
    for note in concept.annotations:
        if is_translation(note) and note.value.strip():
            by_language[_language(note.language)].append(note)
    return {language: _translation(notes, language) for language, notes in by_language.items()}


def with_translation(concept: Concept, language: str, new: Translation) -> Concept:
    """Names that stay keep their regions, and hidden ones stay hidden."""
    old = translations(concept).get(language, Translation())
    if new == old:
        return concept

    def stays(note: Annotation) -> bool:
        if note.property == _DEFINITION:
            return new.definition == old.definition
        if note.property == _LABEL and new.label != old.label:
            return False
        return _spaced(note.value) in (new.names if note.property == _LABEL else new.synonyms)

    kept = [e for e in concept.annotations if not is_translation(e) or _language(e.language) != language or stays(e)]
    left = translations(replace(concept, annotations=tuple(kept))).get(language, Translation())
    lacking = Translation(
        "" if left.label == new.label else new.label,
        tuple(name for name in new.synonyms if name not in left.synonyms),
        "" if left.definition == new.definition else new.definition,
    )
    return replace(concept, annotations=(*kept, *lacking.annotations(language)))


def own_language(concept: Concept, languages: Sequence[str]) -> str:
    """That of the concept's own label: as its file said, or else the first of the project's that is no translation."""
    if stated := next((note.value for note in concept.annotations if note.property == LABEL_LANGUAGE), None):
        return _language(stated)
    translated = {note.language for note in concept.annotations if note.property == _LABEL}
    return next((language for language in languages if language not in translated), languages[0])


def other_translations(concept: Concept, languages: Sequence[str]) -> dict[str, Translation]:
    """One, perhaps empty, for each of a project's several languages but the concept's own."""
    if len(languages) < 2:
        return {}
    own, known = own_language(concept, languages), translations(concept)
    return {language: known.get(language, Translation()) for language in languages if language != own}


def label_in(concept: Concept, language: str, languages: Sequence[str]) -> str:
    """For a reader of any language, in a project of these `languages`. The concept's own label stands in."""
    if not concept.annotations or language == own_language(concept, languages):
        return concept.label
    return translations(concept).get(language, Translation()).label or concept.label


def translated_labels(concept: Concept) -> list[str]:
    return [note.value for note in concept.annotations if note.property == _LABEL and note.language]


def split_off(concept: Concept, languages: Sequence[str]) -> tuple[dict[str, Translation], tuple[Annotation, ...]]:
    """For an export: the translations into a project's languages, and the annotations that those do not spell out."""
    plain = tuple(note for note in concept.annotations if note.language in languages and note.property != "hiddenLabel")
    found = translations(replace(concept, annotations=plain)) if len(languages) > 1 else {}
    spelt = {note for language, each in found.items() for note in each.annotations(language)}
    return found, tuple(note for note in concept.annotations if note not in spelt)


def _translation(notes: Iterable[Annotation], language: str) -> Translation:
    notes = sorted(notes, key=lambda note: note.property != _LABEL or note.language != language)
    label = next((_spaced(note.value) for note in notes if note.property == _LABEL), "")
    names = dict.fromkeys(_spaced(note.value) for note in notes if note.property != _DEFINITION)
    definition = next((note.value for note in notes if note.property == _DEFINITION), "")
    return Translation(label, tuple(name for name in names if name != label), definition)


def _language(tag: str | None) -> str:
    code = (tag or "").partition("-")[0].lower()
    return "no" if code in ("nb", "nn") else code


def _spaced(text: str) -> str:
    return " ".join(text.split())
