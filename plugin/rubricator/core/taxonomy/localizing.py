"""A taxonomy as the texts of one language name its concepts, in a project of several."""

from collections.abc import Sequence
from dataclasses import replace

from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept
from rubricator.core.taxonomy.reshaping import union
from rubricator.core.taxonomy.translations import Translation, other_translations, own_language

_LONGEST_FALSE_FRIEND = 6


def localized(taxonomy: Taxonomy, language: str, languages: Sequence[str]) -> Taxonomy:
    """Labels are in the `language` where they can be, and the names of the project's other languages are synonyms.

    A short foreign word is left out, since it so often means something else: an English gift is no poison.
    """
    if len(languages) < 2:
        return taxonomy
    return Taxonomy(_localized(concept, language, languages) for concept in taxonomy)


def by_language(concept: Concept, languages: Sequence[str]) -> dict[str, Translation]:
    """All that a concept is called and defined as, its own language first."""
    own = own_language(concept, languages)
    return {own: Translation(concept.label, concept.synonyms, concept.definition)} | other_translations(
        concept, languages
    )


def every_name(concept: Concept, languages: Sequence[str]) -> tuple[str, ...]:
    """Its own label first."""
    others = other_translations(concept, languages).values()
    return union([concept.label], concept.synonyms, *(each.names for each in others))


def _localized(concept: Concept, language: str, languages: Sequence[str]) -> Concept:
    known = by_language(concept, languages)
    native = known.get(language, Translation())
    names = native.names if native.label else (concept.label, *concept.synonyms, *native.synonyms)
    foreign = (name for each in known.values() for name in each.names if not _may_be_false_friend(name))
    label, *synonyms = union(names, foreign)
    return replace(concept, label=label, synonyms=tuple(synonyms))


def _may_be_false_friend(name: str) -> bool:
    is_word = name.isalpha() and not name.isupper() and max(name) < "\u0530"  # Latin, Greek or Cyrillic
    return is_word and len(name) <= _LONGEST_FALSE_FRIEND
