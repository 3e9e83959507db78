"""Rules, compiled to match whole batches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from rubricator.core.arrays import Flags
from rubricator.core.arrays.sparse import incidence
from rubricator.core.documents import Document
from rubricator.core.rules.circuit import Circuit
from rubricator.core.rules.expressions import PARTS, Part, Sought, wanted_leaves
from rubricator.core.rules.matchers import FieldMatcher, TextMatcher
from rubricator.core.rules.rule import Rule
from rubricator.core.rules.syntax import parse
from rubricator.core.text import Analyzer, Tokens


@dataclass(frozen=True, slots=True)
class Highlight:
    """Characters of a title or text, as `plain_text` gives it, that made a rule fire."""

    field: Part
    start: int
    end: int


class RuleSet:
    """Threads may share one. Rules that are not `active` keep their column, but cost nothing and never fire."""

    def __init__(self, rules: Sequence[Rule], analyzer: Analyzer, active: Flags | None = None) -> None:
        self.rules = tuple(rules)
        self._analyzer = analyzer
        self._others = {each: RuleSet(rules, analyzer.of(each), active) for each in analyzer.languages[1:]}
        self._circuit = Circuit(
            [parse(r.pattern) if active is None or active[n] else None for n, r in enumerate(rules)]
        )
        in_text = {leaf: node for leaf, node in self._circuit.leaves.items() if leaf.path is None}
        self._text = TextMatcher((leaf.sought for leaf in in_text), analyzer)
        numbers = {each: number for number, each in enumerate(self._text.sought)}
        cells = [
            (2 * numbers[leaf.sought] + at, node)
            for leaf, node in in_text.items()
            for at, part in enumerate(PARTS)
            if leaf.part in (part, None)
        ]
        self._leaves = self._wiring(cells, 2 * len(numbers))

        nodes: dict[str, dict[Sought, int]] = defaultdict(dict)
        for leaf, node in self._circuit.leaves.items():
            if leaf.path is not None:
                nodes[leaf.path][leaf.sought] = node
        self._fields = []
        for path, own in nodes.items():
            matcher = FieldMatcher(path, own, analyzer)
            self._fields.append(
                (matcher, self._wiring(list(enumerate(map(own.__getitem__, matcher.sought))), len(own)))
            )

    def match(self, documents: Sequence[Document], tokens: Tokens) -> csr_array:
        """Documents by rules: true where a rule fires. Its words are stemmed as each document's are."""
        if not len(self._circuit) or not len(documents):
            return csr_array((len(documents), len(self.rules)), dtype=bool)
        if not self._others:
            return self._match(documents, tokens)
        groups = self._analyzer.by_language(documents)
        parts = [
            self._others.get(language, self)._match([documents[row] for row in rows], tokens.take(rows))
            for language, rows in groups.items()
        ]
        return csr_array(vstack(parts, format="csr"))[np.argsort(np.concatenate(list(groups.values())))]

    def _match(self, documents: Sequence[Document], tokens: Tokens) -> csr_array:
        # A product drops the repeats without sorting them.
        holding = self._text.match(documents, lambda: tokens) @ self._leaves
        for matcher, leaves in self._fields:
            holding = holding + matcher.match(documents) @ leaves
        return self._circuit.evaluate(holding)

    def highlight(self, document: Document) -> list[Highlight]:
        """What each rule that fires has found, in the order of the text."""
        if other := self._others.get(self._analyzer.language_of(document)):
            return other.highlight(document)
        fired = [self.rules[number] for number in self.match([document], self._analyzer.documents([document])).indices]
        highlights = []
        for part, text in zip(PARTS, (document.title, document.text), strict=True):
            spans = self._text.spans(text) if fired else {}
            found = [
                span
                for rule in fired
                for leaf in wanted_leaves(parse(rule.pattern))
                if leaf.path is None and leaf.part in (part, None)
                for span in spans.get(leaf.sought, ())
            ]
            highlights += [Highlight(part, *span) for span in sorted(set(found))]
        return highlights

    def _wiring(self, cells: Sequence[tuple[int, int]], columns: int) -> csr_array:
        """From a matcher's columns to the circuit's leaves."""
        hits, nodes = np.array(cells, dtype=np.int32).reshape(-1, 2).T
        return incidence(hits, nodes, (columns, len(self._circuit)))
