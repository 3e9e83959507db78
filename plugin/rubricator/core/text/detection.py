"""Language identification among a project's languages: by a field of the document, or else by its text."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

from rubricator.core.documents import Document, field_values
from rubricator.core.text.languages import language_named
from rubricator.core.text.markup import plain_text

OTHER = "other"
"""Stands for any language that a project lacks."""

_CHARACTERS_READ = 400
_REMEMBERED = 20_000
_SURE, _LEANING = 9.0, 1.2
"""How many times likelier than the next the best language is."""


class LanguageDetector:
    """`names` gives the language of each casefolded name that concepts have in just one. Threads may share one."""

    def __init__(self, languages: Sequence[str], field: str, names: Callable[[], Mapping[str, str]]) -> None:
        self._languages = tuple(languages)
        self._field = field
        self._load_names = names
        self._identify = lru_cache(_REMEMBERED)(self._identified)

    def of(self, document: Document) -> str:
        """Only a field can make it `OTHER`. One that names no language, or several, leaves it to the text."""
        values = field_values(document.source, self._field) if self._field else ()
        stated = [code for value in values if (code := language_named(str(value)))]
        if len(set(stated)) == 1:
            return stated[0] if stated[0] in self._languages else OTHER
        parts = (plain_text(part)[: 2 * _CHARACTERS_READ] for part in (document.title, document.text))
        return self._identify(" ".join(" ".join(parts).split())[:_CHARACTERS_READ])

    def _identified(self, text: str) -> str:
        if named := self._names.get(text.casefold()):
            return named
        (best, chance), (_, rival), *_ = *_identifier(self._languages).rank(text), ("", 0.0)
        if chance < _SURE * rival:
            # A few words leave the library unsure, and the names of concepts among them tell more.
            named_in = {self._names.get(word.strip(".,:;!?")) for word in text.casefold().split()} - {None}
            best = named_in.pop() if len(named_in) == 1 else best if chance >= _LEANING * rival else self._languages[0]
        return language_named(best) or self._languages[0]

    @cached_property
    def _names(self) -> Mapping[str, str]:
        return self._load_names()


@lru_cache(maxsize=2)
def _identifier(languages: tuple[str, ...]) -> Any:
    """Naive Bayes on byte n-grams (Lui and Baldwin 2012). It takes half a second to load, so that waits for a text."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([code for code in identifier.labels if code in languages])
    return identifier
