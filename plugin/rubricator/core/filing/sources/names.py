"""Finds the concepts that a document calls by their label or a synonym."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints, places, ranges
from rubricator.core.arrays.sparse import keep, rows_of
from rubricator.core.documents import Document
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.taxonomy.concepts import Concept
from rubricator.core.text import Analyzer, Matches, PhraseFinder, Tokens, plain_text
from rubricator.core.text.signs import required_signs, signed_words, signs_agree

_LABEL, _SYNONYM, _PART = 1.0, 0.8, 0.6
_NOTATION = re.compile(r"^\d[\d.]*\s+(?=\D)")
_LISTED = re.compile(r"\s[&/]\s|(?<=\w{4})\.\s")
_LONGEST_ACRONYM = 4
_CONTEXT = 0.5


@dataclass(frozen=True, slots=True, eq=False)
class Mentions:
    """Parallel arrays, with one entry for each end that a document names, and how strongly its title and text do."""

    documents: Ints
    ends: Ints
    title: Floats
    text: Floats

    def at(self, ends: Ints, end_count: int) -> tuple[Floats, Floats]:
        """The strength, in title and text, of some ends (documents by any number) for each document."""
        found = places(self.documents * end_count + self.ends, np.arange(len(ends))[:, None] * end_count + ends)
        return np.append(self.title, 0)[found], np.append(self.text, 0)[found]


class Names:
    def __init__(self, tree: Tree, analyzer: Analyzer) -> None:
        names = [(end, *name) for end, key in enumerate(tree.end_ids) for name in _names(tree.taxonomy[key])]
        self.texts = [text for _, text, _ in names]
        self.ends = np.array([end for end, _, _ in names], dtype=np.int64)
        self.strengths = np.array([strength for _, _, strength in names])
        self._end_count = max(len(tree.ends), 1)
        lineages = csr_array(tree.lineages[:, tree.ends])
        self._above = keep(lineages, lineages.indices != rows_of(lineages))
        self._acronyms = np.array([_is_acronym(text) for text in self.texts], dtype=bool)
        tokens = analyzer.texts(self.texts)
        terms = list(map(tokens.of, range(len(tokens))))
        self._finder = PhraseFinder(terms)
        self._analyzer = analyzer
        self._signs = required_signs(self.texts, terms, analyzer)
        self._signed = np.isin(np.arange(len(terms)), list(self._signs))

    def whole(self) -> Ints:
        """The labels and synonyms, without the parts of labels."""
        return np.flatnonzero(self.strengths > _PART)

    def matches(self, documents: Sequence[Document], tokens: Tokens) -> Matches:
        found = self._finder.find(tokens)
        found = found.take(self._capitals_agree(documents, found))
        return found.take(self._signs_agree(documents, tokens, found)).longest()

    def mentions(self, documents: Sequence[Document], tokens: Tokens) -> Mentions:
        found = self.matches(documents, tokens)
        lengths, strengths = found.ends - found.starts, self.strengths[found.phrases]
        in_title = tokens.in_title[found.starts]
        title_lengths = np.maximum(tokens.title_ends - tokens.offsets[:-1], 1)[found.documents]
        pairs, pair = np.unique(found.documents * self._end_count + self.ends[found.phrases], return_inverse=True)

        # A name that is the whole title is twice as strong as one lost in it.
        title = np.zeros(len(pairs))
        np.maximum.at(title, pair, in_title * strengths * (1 + lengths / title_lengths) / 2)
        # Two names of one concept may stem alike; they count once. Longer names are less often accidents.
        _, once = np.unique(found.starts * len(pairs) + pair, return_index=True)
        text = np.bincount(pair[once], (~in_title * strengths * np.sqrt(lengths))[once], len(pairs))
        return self._with_context(Mentions(*np.divmod(pairs, self._end_count), title, np.log1p(text)))

    def _with_context(self, named: Mentions) -> Mentions:
        """A named concept gains from its named ancestors: "Bags for phones" means the bags under Phones."""
        sizes = np.diff(self._above.indptr)[named.ends]
        owners = np.repeat(np.arange(len(sizes)), sizes)
        above = self._above.indices[ranges(self._above.indptr[named.ends], sizes)]
        keys = named.documents * self._end_count
        found = places(keys + named.ends, keys[owners] + above)
        title, text = (
            part + _CONTEXT * np.bincount(owners, np.append(part, 0)[found], len(part))
            for part in (named.title, named.text)
        )
        return Mentions(named.documents, named.ends, title, text)

    def _capitals_agree(self, documents: Sequence[Document], found: Matches) -> Flags:
        """Terms have lost their case, but the synonym ALL is not the word "all"."""
        agree = ~self._acronyms[found.phrases]
        doubtful = np.flatnonzero(~agree)
        pairs = list(zip(found.documents[doubtful].tolist(), found.phrases[doubtful].tolist(), strict=True))
        written = {(row, name): _has_word(documents[row], self.texts[name]) for row, name in set(pairs)}
        agree[doubtful] = [written[pair] for pair in pairs]
        return agree

    def _signs_agree(self, documents: Sequence[Document], tokens: Tokens, found: Matches) -> Flags:
        """Terms have lost their signs too, but "C++" is not the C of "Vitamin C"."""
        agree = ~self._signed[found.phrases]
        doubtful = np.flatnonzero(~agree)
        if not len(doubtful):
            return agree
        rows = np.unique(found.documents[doubtful]).tolist()
        texts = [f"{plain_text(documents[row].title)}\n{plain_text(documents[row].text)}" for row in rows]
        written = dict(zip(rows, signed_words(texts, self._analyzer), strict=True))
        for at in doubtful.tolist():
            row = int(found.documents[at])
            words = range(found.starts[at] - tokens.offsets[row], found.ends[at] - tokens.offsets[row])
            agree[at] = signs_agree(self._signs[int(found.phrases[at])], [written[row].get(word, "") for word in words])
        return agree


def _names(concept: Concept) -> Iterator[tuple[str, float]]:
    """Besides label and synonyms: "78.4 Songs & Hymns" is also called "Songs & Hymns", "Songs" and "Hymns"."""
    bare = _NOTATION.sub("", concept.label)
    names = {concept.label: _LABEL}
    for synonym in (*concept.synonyms, bare):
        names.setdefault(synonym, _SYNONYM)
    for part in _LISTED.split(bare):
        names.setdefault(part, _PART)
    return iter(names.items())


def _is_acronym(name: str) -> bool:
    return name.isalpha() and name.isupper() and len(name) <= _LONGEST_ACRONYM


def _has_word(document: Document, word: str) -> bool:
    for text in (document.title, document.text):
        at = text.find(word)
        while at >= 0:
            end = at + len(word)
            if not (text[at - 1 : at].isupper() or text[end : end + 1].isupper()):
                return True
            at = text.find(word, end)
    return False
