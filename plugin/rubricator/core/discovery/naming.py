"""Names for topics: phrases that their documents share, ranked by meaning where there is an encoder."""

from collections.abc import Iterable

import numpy as np

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.dense import unit
from rubricator.core.clustering.labels import Labeller
from rubricator.core.clustering.suffixes import build_suffix_tree
from rubricator.core.clustering.wordstream import WordStream
from rubricator.core.encoder import Encoder
from rubricator.core.taxonomy.concepts import fold_label
from rubricator.core.text.stop_words import Vocabulary

_BY_RANK = 0.015
"""The cosine that a phrase loses for each one that fits the documents' words better."""
_BY_WORD = 0.04
"""And for each of its words, since a whole sentence is always nearer than a name."""
_IN_A_BRANCH = 3


class Namer:
    """`vectors` are those that the encoder gave the documents. It gives no name twice, and none that is `taken`."""

    def __init__(
        self, words: WordStream, vocabulary: Vocabulary, encoder: Encoder | None, vectors: Floats, taken: Iterable[str]
    ) -> None:
        self._labeller = Labeller(words, build_suffix_tree(words), vocabulary, vocabulary, ())
        self._vocabulary = vocabulary
        self._encoder = encoder
        self._vectors = vectors
        self._taken = {self._key(label) for label in taken}

    def phrases(self, members: Ints) -> list[str]:
        """The best first."""
        phrases = [label.text for label in self._labeller.for_members(members)]
        if self._encoder is None or not phrases:
            return phrases
        centre = unit(self._vectors[members].mean(axis=0, keepdims=True))[0]
        fit = self._encoder.encode(phrases) @ centre - _BY_RANK * np.arange(len(phrases))
        fit -= _BY_WORD * np.array([len(phrase.split()) for phrase in phrases])
        return [phrases[number] for number in np.argsort(-fit, kind="stable")]

    def name(self, phrases: Iterable[str]) -> str | None:
        """The first that is still free."""
        for phrase in phrases:
            if (key := self._key(phrase)) not in self._taken:
                self._taken.add(key)
                return _capitalized(phrase)
        return None

    def name_branch(self, members: Ints) -> str | None:
        """One phrase seldom covers several topics, so a branch lists a few that share no word."""
        chosen, said = list[str](), set[str]()
        for phrase in sorted(self.phrases(members), key=lambda each: len(each.split()) > 2):
            if said.isdisjoint(terms := self._key(phrase).split()):
                chosen.append(phrase)
                said.update(terms)
        return self.name(", ".join(chosen[start : start + _IN_A_BRANCH]) for start in range(len(chosen)))

    def _key(self, label: str) -> str:
        return self._vocabulary.gist(label) or fold_label(label)


def _capitalized(phrase: str) -> str:
    """A name such as "iPhone" stays as it is."""
    return phrase[0].upper() + phrase[1:] if phrase.split()[0].islower() else phrase
