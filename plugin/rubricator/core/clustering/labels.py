"""The labels that a cluster may have."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.clustering.suffixes import SuffixTree
from rubricator.core.clustering.wordstream import WordStream
from rubricator.core.taxonomy.concepts import fold_label
from rubricator.core.text.stop_words import Role, Vocabulary

OTHER = "Other"
MAX_LABEL_WORDS = 5
MAX_LABEL_LENGTH = 100
_CANDIDATES = 8
_SPELLINGS_COMPARED = 25
_FRAGMENT = 0.6
_DANGLING = 0.5
_RUNS_ON = 0.4
_INNER_STOP_WORD = 0.8
_IN_NO_TITLE = 0.4
_WORTH_BY_LENGTH = np.array([0, 1, 1.6, 1.6, 1.3, 1])


@dataclass(frozen=True, slots=True)
class Label:
    """Two labels with one `key` say the same."""

    text: str
    key: str


class Labeller:
    """Spells the phrases of a suffix tree, and judges them and any keyword as labels."""

    def __init__(
        self, words: WordStream, tree: SuffixTree, vocabulary: Vocabulary, plain: Vocabulary, banned: Sequence[str]
    ) -> None:
        """`plain` is the vocabulary without the query."""
        self._plain = plain
        self._banned_keywords = {plain.gist(label) for label in banned}
        self._words = words
        self._tree = tree
        self._vocabulary = vocabulary
        self._banned = {vocabulary.gist(label) for label in banned}
        self._banned_terms = {term for label in banned for term in vocabulary.analyzer.terms(label)}
        self._spelled: dict[int, Label] = {}

    def of_keyword(self, keyword: str) -> Label | None:
        """People chose keywords, so a common word, an acronym such as "IT", or the query itself will do."""
        text, gist = " ".join(keyword.split()), self._plain.gist(keyword)
        roles = {word.role for word in self._plain.words(text)}
        if not gist and not (roles == {Role.STOP} and text.isupper() and 1 < len(text) < len(OTHER)):
            return None
        return None if gist and gist in self._banned_keywords else Label(text, fold_label(text))

    def of_phrase(self, phrase: int) -> Label:
        """A phrase as most results spell it; capitals throughout only where none has it otherwise."""
        if phrase not in self._spelled:
            places = self._tree.places
            firsts = places.indices[places.indptr[phrase] : places.indptr[phrase + 1]][:_SPELLINGS_COMPARED]
            starts, ends = self._words.starts[firsts], self._words.ends[firsts + self._tree.lengths[phrase] - 1]
            spellings = Counter(self._words.text[start:end] for start, end in zip(starts, ends, strict=True))
            text = max(spellings, key=lambda spelling: (not spelling.isupper(), spellings[spelling]))
            self._spelled[phrase] = Label(text, self._vocabulary.gist(text))
        return self._spelled[phrase]

    def for_members(self, members: Ints) -> list[Label]:
        """The phrases that most of these results have and few others do, the best first."""
        inside = self._holders[members].sum(axis=0)
        fit = (inside > 1) * inside**1.5 * (inside / self._tree.sizes) ** 0.75 * self.worth * self.prominence
        best = np.argsort(-fit, kind="stable")[:_CANDIDATES]
        return [self.of_phrase(phrase) for phrase in best[fit[best] > 0].tolist()]

    @cached_property
    def worth(self) -> Floats:
        """How well each phrase reads as a label: 0 if it may not be one."""
        tree = self._tree
        widths = self._words.ends[tree.firsts + tree.lengths - 1] - self._words.starts[tree.firsts]
        by_length = _WORTH_BY_LENGTH[tree.lengths * (tree.lengths <= MAX_LABEL_WORDS) * (widths <= MAX_LABEL_LENGTH)]
        worth = by_length * self._meaning() * self._wholeness() * np.where(tree.complete, 1, _FRAGMENT)
        for phrase in np.flatnonzero(worth * self._may_be_banned()).tolist():
            worth[phrase] *= self.of_phrase(phrase).key not in self._banned
        found: Floats = worth
        return found

    @cached_property
    def prominence(self) -> Floats:
        """Authors name their subject in the title, so a phrase counts for more the more titles have it."""
        in_titles = np.minimum(self._tree.places @ self._words.in_title / self._tree.sizes, 1)
        prominence: Floats = _IN_NO_TITLE + (1 - _IN_NO_TITLE) * in_titles
        return prominence

    def _meaning(self) -> Floats:
        """A label needs a word that tells results apart, and should begin and end with one or with the query."""
        words, tree = self._words, self._tree
        firsts, lasts = tree.firsts, tree.firsts + tree.lengths - 1
        telling = (words.roles == Role.TELLING) * words.distinction[words.ids]
        numbered_name = (words.roles[firsts] == Role.QUERY) & (words.roles[lasts] == Role.NUMBER) & (tree.lengths == 2)
        at_edge = np.where(words.roles == Role.QUERY, 1, np.maximum(telling, _DANGLING))
        meaning = np.minimum(tree.sum_over_words(telling), 1) * at_edge[firsts] * at_edge[lasts]
        return np.where(numbered_name, _DANGLING, meaning)

    def _wholeness(self) -> Floats:
        """A whole phrase mostly stands between stop words or marks, holds few, and never splits a compound."""
        words, tree = self._words, self._tree
        phrases, starts = tree.places.nonzero()
        ends = starts + tree.lengths[phrases]

        def mean(values: Flags | Ints) -> Floats:
            return np.bincount(phrases, values, len(tree)) / np.diff(tree.places.indptr)

        gaps = np.cumsum(words.gaps)
        edges = (
            (_RUNS_ON + mean(words.gaps[starts] > 0)) * (_RUNS_ON + mean(words.gaps[ends] > 0)) / (_RUNS_ON + 1) ** 2
        )
        unbound = mean(~words.bound[starts] & ~words.bound[ends])
        wholeness: Floats = edges * unbound * _INNER_STOP_WORD ** mean(gaps[ends - 1] - gaps[starts])
        return wholeness

    def _may_be_banned(self) -> Flags:
        named = np.array([term in self._banned_terms for term in self._words.terms], dtype=bool)
        return self._tree.sum_over_words(named[self._words.ids]) > 0

    @cached_property
    def _holders(self) -> csr_array:
        return self._tree.members.T.tocsr()
