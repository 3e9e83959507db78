"""Names as a source of scores: dictionary matching of the concepts' labels and synonyms."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints, places, ranges
from rubricator.core.arrays.shortlists import REST, Shortlists
from rubricator.core.arrays.sparse import keep, rows_of
from rubricator.core.documents import Document
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.learning.logistic import Priors, Weights
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept
from rubricator.core.text import Analyzer, Matches, PhraseFinder, Tokens, plain_text
from rubricator.core.text.signs import required_signs, signed_words, signs_agree

_LABEL, _SYNONYM, _PART = 1.0, 0.8, 0.6
NOTATION = re.compile(r"^\d[\d.]*\s+(?=\D)")
_LISTED = re.compile(r"\s[&/]\s|(?<=\w{4})\.\s")
_LONGEST_ACRONYM = 4
_CONTEXT = 0.5


@dataclass(frozen=True, slots=True, eq=False)
class Mentions:
    """Parallel arrays, with one entry for each class that a document names, and how strongly its title and text do.

    `whole` is near 0 unless the name is nearly all of the title.
    """

    documents: Ints
    classes: Ints
    title: Floats
    text: Floats
    whole: Floats
    class_count: int
    # A class without examples has little else to go by.
    priors: ClassVar[Priors] = {
        "title": (1.0, 1.5),
        "text": (0.5, 0.5),
        "title, without examples": (12.0, 0.7),
        "text, without examples": (2.5, 0.5),
        "whole title, without examples": (0.0, 0.0),
        "named, with nothing learned": (1.0, 0.0),
    }

    def at(self, classes: Ints) -> tuple[Floats, Floats]:
        """The strength, in title and text, of some classes (documents by any number) for each document."""
        found = self._places(classes)
        return np.append(self.title, 0)[found], np.append(self.text, 0)[found]

    def signals(self, classes: Ints, examples: Ints) -> Sequence[Floats]:
        (title, text), bare = self.at(classes), examples[classes] == 0
        found = self._places(classes)
        whole, named = np.append(self.whole, 0)[found], (found >= 0) * _head_start(examples)
        return title * ~bare, text * ~bare, title * bare, text * bare, whole * bare, named

    def add_logits(self, logits: Shortlists, weights: Weights, examples: Ints) -> None:
        title, text, bare_title, bare_text, whole, named = weights
        logits[self.documents, self.classes] += named * _head_start(examples)
        logits[self.documents, self.classes] += np.where(
            examples[self.classes] > 0,
            title * self.title + text * self.text,
            bare_title * self.title + bare_text * self.text + whole * self.whole,
        )

    def _places(self, classes: Ints) -> Ints:
        rows = np.arange(len(classes))[:, None]
        keys = np.where(classes == REST, -1, rows * self.class_count + classes)
        return places(self.documents * self.class_count + self.classes, keys)


def _head_start(examples: Ints) -> float:
    """With nothing learned, all the classes that a document does not name weigh as one, however many they are."""
    return 0.0 if examples.any() else float(np.log(len(examples)))


class NameSource:
    def __init__(self, tree: Tree, analyzer: Analyzer, taxonomy: Taxonomy | None = None) -> None:
        """A `taxonomy` has the tree's concepts under other names."""
        taxonomy = taxonomy or tree.taxonomy
        names = [(column, *name) for column, key in enumerate(tree.class_ids) for name in _names(taxonomy[key])]
        self.texts = [text for _, text, _ in names]
        self.classes = np.array([column for column, _, _ in names], dtype=np.int64)
        self.strengths = np.array([strength for _, _, strength in names])
        self._class_count = max(len(tree.classes), 1)
        lineages = csr_array(tree.lineages[:, tree.classes])
        self._above = keep(lineages, lineages.indices != rows_of(lineages))
        self._acronyms = np.array([_is_acronym(text) for text in self.texts], dtype=bool)
        tokens = analyzer.texts(self.texts)
        terms = list(map(tokens.of, range(len(tokens))))
        self._finder = PhraseFinder(terms)
        self._analyzer = analyzer
        self._signs = required_signs(self.texts, terms, analyzer)
        self._signed = np.isin(np.arange(len(terms)), list(self._signs))
        self._needs_signs = np.isin(np.arange(len(terms)), [name for name, own in self._signs.items() if any(own)])

    def of(self, language: str) -> "NameSource":
        """The one for documents in a language."""
        return self

    def spelled(self) -> tuple[Tokens, list[int]]:
        """The labels and synonyms, without the parts of labels, and the class of each."""
        whole = np.flatnonzero(self.strengths > _PART)
        return self._analyzer.texts(self.texts[name] for name in whole), self.classes[whole].tolist()

    def matches(self, documents: Sequence[Document], tokens: Tokens) -> Matches:
        found = self._finder.find(tokens)
        found = found.take(self._capitals_agree(documents, found))
        return found.take(self._signs_agree(documents, tokens, found)).longest()

    def score(self, documents: Sequence[Document], tokens: Tokens) -> Mentions:
        found = self.matches(documents, tokens)
        lengths, strengths = found.ends - found.starts, self.strengths[found.phrases]
        in_title = tokens.in_title[found.starts]
        title_lengths = np.maximum(tokens.title_ends - tokens.offsets[:-1], 1)[found.documents]
        pairs, pair = np.unique(found.documents * self._class_count + self.classes[found.phrases], return_inverse=True)

        # A name that is the whole title is twice as strong as one lost in it.
        title, whole = np.zeros((2, len(pairs)))
        np.maximum.at(title, pair, in_title * strengths * (1 + lengths / title_lengths) / 2)
        np.maximum.at(whole, pair, in_title * strengths * (lengths / title_lengths) ** 3)
        # Two names of one concept may stem alike; they count once. Longer names are less often accidents.
        _, once = np.unique(found.starts * len(pairs) + pair, return_index=True)
        text = np.bincount(pair[once], (~in_title * strengths * np.sqrt(lengths))[once], len(pairs))
        return self._with_context(
            Mentions(*np.divmod(pairs, self._class_count), title, np.log1p(text), whole, self._class_count)
        )

    def _with_context(self, named: Mentions) -> Mentions:
        """A named concept gains from its named ancestors: "Bags for phones" means the bags under Phones."""
        sizes = np.diff(self._above.indptr)[named.classes]
        owners = np.repeat(np.arange(len(sizes)), sizes)
        above = self._above.indices[ranges(self._above.indptr[named.classes], sizes)]
        keys = named.documents * self._class_count
        found = places(keys + named.classes, keys[owners] + above)
        title, text = (
            part + _CONTEXT * np.bincount(owners, np.append(part, 0)[found], len(part))
            for part in (named.title, named.text)
        )
        return replace(named, title=title, text=text)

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
        # Their documents are read again, as one text, in which the matches have other places.
        rows, row_of = np.unique(found.documents[doubtful], return_inverse=True)
        parts = (part for row in rows.tolist() for part in (documents[row].title, documents[row].text))
        shifts = (tokens.offsets[rows + 1] - np.cumsum(tokens.lengths[rows]))[row_of]
        starts, ends = found.starts[doubtful] - shifts, found.ends[doubtful] - shifts
        words = np.unique(ranges(starts, ends - starts))
        written = signed_words("\n".join(map(plain_text, parts)), self._analyzer, words)
        agree[doubtful] = ~self._needs_signs[found.phrases[doubtful]]
        signed = np.array(sorted(written), np.int64)
        for at in np.flatnonzero(np.searchsorted(signed, starts) < np.searchsorted(signed, ends)).tolist():
            signs = [written.get(word, "") for word in range(starts[at], ends[at])]
            agree[doubtful[at]] = signs_agree(self._signs[int(found.phrases[doubtful[at]])], signs)
        return agree


def _names(concept: Concept) -> Iterator[tuple[str, float]]:
    """Besides label and synonyms: "78.4 Songs & Hymns" is also called "Songs & Hymns", "Songs" and "Hymns"."""
    bare = NOTATION.sub("", concept.label)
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
