"""Rules, compiled to match whole batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Ints
from rubricator.core.arrays.sparse import incidence
from rubricator.core.documents import Document
from rubricator.core.rules.circuit import Circuit
from rubricator.core.rules.expressions import FIELDS, Field, Near, Phrase, Prefix, Regex, Sought, wanted_leaves
from rubricator.core.rules.finders import NearFinder, PrefixFinder
from rubricator.core.rules.regexes import RegexFinder, regex_spans
from rubricator.core.rules.rule import Rule
from rubricator.core.rules.syntax import parse
from rubricator.core.text import Analyzer, Matches, PhraseFinder, Tokens, plain_text

_HIGHLIGHTED_CHARACTERS = 100_000


@dataclass(frozen=True, slots=True)
class Highlight:
    """Characters of a title or text, as `plain_text` gives it, that made a rule fire."""

    field: Field
    start: int
    end: int


class _Finder(Protocol):
    def find(self, tokens: Tokens) -> Matches: ...


class RuleSet:
    """Threads may share one. Rules that are not `active` keep their column, but cost nothing and never fire."""

    def __init__(self, rules: Sequence[Rule], analyzer: Analyzer, active: Flags | None = None) -> None:
        self.rules = tuple(rules)
        self._analyzer = analyzer
        self._circuit = Circuit(
            [parse(r.pattern) if active is None or active[n] else None for n, r in enumerate(rules)]
        )
        sought = dict.fromkeys(leaf.sought for leaf in self._circuit.leaves)
        phrases = [each for each in sought if isinstance(each, Phrase)]
        prefixes = [each for each in sought if isinstance(each, Prefix)]
        nears = [each for each in sought if isinstance(each, Near)]
        regexes = [each for each in sought if isinstance(each, Regex)]
        self._sought: list[Sought] = [*phrases, *prefixes, *nears, *regexes]

        finders: list[tuple[int, _Finder]] = [
            (len(phrases), PhraseFinder(analyzer.terms(each.text) for each in phrases)),
            (len(prefixes), PrefixFinder([analyzer.fold(_bare(each.text, analyzer)) for each in prefixes])),
            (len(nears), NearFinder([(analyzer.terms(each.text), each.gap) for each in nears])),
        ]
        firsts = np.cumsum([0, *(count for count, _ in finders)]).tolist()
        self._finders = [(firsts[at], finder) for at, (count, finder) in enumerate(finders) if count]
        self._first_regex = firsts[-1]
        self._regexes = RegexFinder([each.text for each in regexes]) if regexes else None

        numbers = {each: number for number, each in enumerate(self._sought)}
        cells = [
            (2 * numbers[leaf.sought] + at, node)
            for leaf, node in self._circuit.leaves.items()
            for at, field in enumerate(FIELDS)
            if leaf.field in (field, None)
        ]
        hits, nodes = np.array(cells, dtype=np.int32).reshape(-1, 2).T
        self._leaves = incidence(hits, nodes, (2 * len(numbers), len(self._circuit)))

    def match(self, documents: Sequence[Document], tokens: Tokens) -> csr_array:
        """Documents by rules: true where a rule fires."""
        if not self._sought or not len(tokens):
            return csr_array((len(tokens), len(self.rules)), dtype=bool)
        rows, sought, in_title = map(np.concatenate, zip(*self._hits(documents, tokens), strict=True))
        # A product drops the repeats without sorting them, and a stable sort only merges the finders' ordered runs.
        order, ends = np.argsort(rows, kind="stable"), np.cumsum(np.bincount(rows + 1, minlength=len(tokens) + 1))
        columns = (2 * sought + ~in_title).astype(np.int32).take(order)
        hits = csr_array(
            (np.ones(len(rows), bool), columns, ends.astype(np.int32)), (len(tokens), 2 * len(self._sought))
        )
        return self._circuit.evaluate(hits @ self._leaves)

    def highlight(self, document: Document) -> list[Highlight]:
        """What each rule that fires has found, in the order of the text."""
        fired = [self.rules[number] for number in self.match([document], self._analyzer.documents([document])).indices]
        highlights = []
        for field, text in zip(FIELDS, (document.title, document.text), strict=True):
            spans = self._spans(text) if fired else {}
            found = [
                span
                for rule in fired
                for leaf in wanted_leaves(parse(rule.pattern))
                if leaf.field in (field, None)
                for span in spans.get(leaf.sought, ())
            ]
            highlights += [Highlight(field, *span) for span in sorted(set(found))]
        return highlights

    def _hits(self, documents: Sequence[Document], tokens: Tokens) -> Iterator[tuple[Ints, Ints, Flags]]:
        """Documents, the numbers of what was found in them, and whether it stood in the title."""
        for first, finder in self._finders:
            found = finder.find(tokens)
            yield found.documents, first + found.phrases, found.starts < tokens.title_ends[found.documents]
        if self._regexes:
            parts, numbers = self._regexes.find([plain_text(part) for d in documents for part in (d.title, d.text)])
            yield parts // 2, self._first_regex + numbers, parts % 2 == 0

    def _spans(self, source: str) -> dict[Sought, list[tuple[int, int]]]:
        text = plain_text(source)[:_HIGHLIGHTED_CHARACTERS]
        words = self._analyzer.spans(text)
        # Escaping keeps text that looks like markup from being reduced a second time.
        tokens = self._analyzer.texts([escape(text, quote=False)])
        spans: dict[Sought, list[tuple[int, int]]] = {}
        for first, finder in self._finders:
            found = finder.find(tokens)
            for number, start, end in zip(first + found.phrases, found.starts, found.ends, strict=True):
                spans.setdefault(self._sought[number], []).append((words[start].start, words[end - 1].end))
        for number in self._regexes.find([text])[1] if self._regexes else ():
            regex = self._sought[self._first_regex + number]
            spans[regex] = list(regex_spans(regex.text, text))
        return spans


def _bare(word: str, analyzer: Analyzer) -> str:
    """A word without the punctuation around it."""
    return next((word[span.start : span.end] for span in analyzer.spans(word)), word)
