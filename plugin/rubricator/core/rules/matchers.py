"""Finding what the leaves of patterns look for: in the title and text, and in the values of other fields."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Ints, ranges
from rubricator.core.arrays.sparse import incidence
from rubricator.core.documents import Document, Value, field_values
from rubricator.core.rules.expressions import Between, Near, Phrase, Prefix, Regex, Sought
from rubricator.core.rules.finders import NearFinder, PrefixFinder
from rubricator.core.rules.regexes import RegexFinder, regex_spans
from rubricator.core.text import Analyzer, Matches, PhraseFinder, Tokens, plain_text
from rubricator.core.values import SCALES, as_text

_HIGHLIGHTED_CHARACTERS = 100_000


class _Finder(Protocol):
    def find(self, tokens: Tokens) -> Matches: ...


class TextMatcher:
    """Finds words, phrases and regular expressions, which it numbers in the order of `sought`."""

    def __init__(self, sought: Iterable[Sought], analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        distinct = dict.fromkeys(sought)
        phrases = [each for each in distinct if isinstance(each, Phrase)]
        prefixes = [each for each in distinct if isinstance(each, Prefix)]
        nears = [each for each in distinct if isinstance(each, Near)]
        self._patterns = [each for each in distinct if isinstance(each, Regex)]
        self.sought: list[Sought] = [*phrases, *prefixes, *nears, *self._patterns]

        finders: list[tuple[int, _Finder]] = [
            (len(phrases), PhraseFinder(analyzer.terms(each.text) for each in phrases)),
            (len(prefixes), PrefixFinder([analyzer.fold(_bare(each.text, analyzer)) for each in prefixes])),
            (len(nears), NearFinder([(analyzer.terms(each.text), each.gap) for each in nears])),
        ]
        firsts = np.cumsum([0, *(count for count, _ in finders)]).tolist()
        self._finders = [(firsts[at], finder) for at, (count, finder) in enumerate(finders) if count]
        self._first_regex = firsts[-1]
        self._regexes = RegexFinder([each.text for each in self._patterns]) if self._patterns else None

    def match(self, documents: Sequence[Document], tokens: Callable[[], Tokens]) -> csr_array:
        """Documents by two columns for each that is sought: in the title, and in the text. Cells may repeat."""
        shape = len(documents), 2 * len(self.sought)
        if not all(shape):
            return csr_array(shape, dtype=bool)
        rows, sought, in_title = map(np.concatenate, zip(*self._hits(documents, tokens), strict=True))
        # A stable sort only merges the finders' ordered runs.
        order, ends = np.argsort(rows, kind="stable"), np.cumsum(np.bincount(rows + 1, minlength=len(documents) + 1))
        columns = (2 * sought + ~in_title).astype(np.int32).take(order)
        return csr_array((np.ones(len(rows), bool), columns, ends.astype(np.int32)), shape)

    def spans(self, source: str) -> dict[Sought, list[tuple[int, int]]]:
        """The characters of what is found in one text, as `plain_text` gives it."""
        text = plain_text(source)[:_HIGHLIGHTED_CHARACTERS]
        words = self._analyzer.spans(text)
        # Escaping keeps text that looks like markup from being reduced a second time.
        tokens = self._analyzer.texts([escape(text, quote=False)])
        spans: dict[Sought, list[tuple[int, int]]] = {}
        for first, finder in self._finders:
            found = finder.find(tokens)
            for number, start, end in zip(first + found.phrases, found.starts, found.ends, strict=True):
                spans.setdefault(self.sought[number], []).append((words[start].start, words[end - 1].end))
        for number in self._regexes.find([text])[1] if self._regexes else ():
            spans[self._patterns[number]] = list(regex_spans(self._patterns[number].text, text))
        return spans

    def _hits(self, documents: Sequence[Document], tokens: Callable[[], Tokens]) -> Iterator[tuple[Ints, Ints, Flags]]:
        """Documents, the numbers of what was found in them, and whether it stood in the title."""
        if self._finders:
            terms = tokens()
            for first, finder in self._finders:
                found = finder.find(terms)
                yield found.documents, first + found.phrases, found.starts < terms.title_ends[found.documents]
        if self._regexes:
            parts, numbers = self._regexes.find([plain_text(part) for d in documents for part in (d.title, d.text)])
            yield parts // 2, self._first_regex + numbers, parts % 2 == 0


class FieldMatcher:
    """Matches the values of one field, each distinct value of a batch once."""

    def __init__(self, path: str, sought: Iterable[Sought], analyzer: Analyzer) -> None:
        self._path, self._analyzer = path, analyzer
        distinct = dict.fromkeys(sought)
        self._words = TextMatcher(distinct, analyzer)
        self.sought = list(self._words.sought)
        self._intervals = []
        for scale, place in SCALES.items():
            if own := [each for each in distinct if isinstance(each, Between) and each.scale == scale]:
                ends = np.array([(each.low, each.high) for each in own], dtype=object if scale == "code" else float)
                self._intervals.append((len(self.sought), place, ends))
                self.sought += own

    def match(self, documents: Sequence[Document]) -> csr_array:
        """Documents by `sought`."""
        numbers: dict[Value, int] = {}
        held = [
            (row, numbers.setdefault(value, len(numbers)))
            for row, document in enumerate(documents)
            for value in field_values(document.source, self._path)
        ]
        rows, columns = np.array(held, dtype=np.int32).reshape(-1, 2).T
        values, sought = map(np.concatenate, zip(*self._hits(list(numbers)), strict=True))
        holding = incidence(rows, columns, (len(documents), len(numbers)))
        return csr_array(holding @ incidence(values, sought, (len(numbers), len(self.sought))))

    def _hits(self, values: Sequence[Value]) -> Iterator[tuple[Ints, Ints]]:
        texts = [Document("", text=as_text(value)) for value in values] if self._words.sought else []
        found = self._words.match(texts, lambda: self._analyzer.documents(texts)).tocoo()
        yield found.row, found.col // 2
        for first, place, ends in self._intervals:
            placed = sorted((key, at) for at, key in enumerate(map(place, values)) if key is not None)
            starts, stops = np.searchsorted(np.array([key for key, _ in placed], dtype=ends.dtype), ends).T
            inside = np.array([at for _, at in placed], dtype=np.int64)[ranges(starts, stops - starts)]
            yield inside, first + np.repeat(np.arange(len(ends)), stops - starts)


def _bare(word: str, analyzer: Analyzer) -> str:
    """A word without the punctuation around it."""
    return next((word[span.start : span.end] for span in analyzer.spans(word)), word)
