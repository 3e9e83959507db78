"""Language identification among a project's languages: by a field of the document, or else by its text."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any

from rubricator.core.documents import Document, field_values
from rubricator.core.text.languages import KNOWN_LANGUAGES, OTHER, language_named
from rubricator.core.text.markup import plain_text

_CHARACTERS_READ = 400
_REMEMBERED = 20_000
_FOREIGN, _SURE, _LEANING = 100.0, 9.0, 1.2
"""How many times likelier than the next the best language is."""
_STAND_INS = {"yi": "he"}
"""The library lacks Yiddish, which its script tells from all the others."""


class LanguageDetector:
    """`names` gives the language of each casefolded name that concepts have in just one. Threads may share one."""

    def __init__(self, languages: Sequence[str], field: str, names: Callable[[], Mapping[str, str]]) -> None:
        self._languages = tuple(languages)
        self._field = field
        self._load_names = names
        self._identify = lru_cache(_REMEMBERED)(self._identified)

    def of(self, document: Document) -> str:
        """A field that names no language, or several, leaves it to the text."""
        values = field_values(document.source, self._field) if self._field else ()
        stated = [code for value in values if (code := language_named(str(value)))]
        if len(set(stated)) == 1:
            return stated[0] if stated[0] in self._languages else OTHER
        parts = (plain_text(part)[: 2 * _CHARACTERS_READ] for part in (document.title, document.text))
        return self._identify(" ".join(" ".join(parts).split())[:_CHARACTERS_READ])

    def _identified(self, text: str) -> str:
        if named := self._names.get(text.casefold()):
            return named
        chances: dict[str, float] = dict(_identifier().rank(text))
        own = {language: chances[_STAND_INS.get(language, language)] for language in self._languages}
        best, rival, *_ = sorted(own, key=lambda language: -own[language])
        if max(chances.values()) > _FOREIGN * own[best]:
            return OTHER
        if own[best] >= _SURE * own[rival]:
            return best
        # A few words leave the library unsure, and the names of concepts among them tell more.
        words = (word.strip(".,:;!?") for word in text.casefold().split())
        if len(named_in := {self._names[word] for word in words if word in self._names}) == 1:
            return named_in.pop()
        return best if own[best] >= _LEANING * own[rival] else self._languages[0]

    @cached_property
    def _names(self) -> Mapping[str, str]:
        return self._load_names()


@cache
def _identifier() -> Any:
    """Naive Bayes on byte n-grams (Lui and Baldwin 2012). It takes a second to load, so that waits for a text."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([_STAND_INS.get(code, code) for code in KNOWN_LANGUAGES])
    return identifier
