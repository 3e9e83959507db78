"""From text to the centroids' scores with dictionaries and loops: what the kernels must agree with."""

import math
from collections import Counter
from itertools import pairwise

from rubricator.core.learning.features.ngrams import CHARS, CONSTANT, PAIR, WORD
from rubricator.core.text import plain_text
from rubricator.core.text.words import Words

KIND_WEIGHTS = {WORD: 1, PAIR: 0.5, CHARS: 1, CONSTANT: 0.05}


def letter_runs(word):
    """The 64-bit hash of each run of three to five letters."""
    letters = f" {word} "
    for length in (3, 4, 5):
        for start in range(len(letters) - length + 1):
            code = 0
            for letter in letters[start : start + length]:
                code = code * 0x100000001B3 + ord(letter)
            yield (code + 2**63) % 2**64 - 2**63


class PlainScorer:
    def __init__(self, source, language):
        self.source, vectorizer = source, source.vectorizer
        self.stemmed, self.whole = Words(language, stemming=True), Words(language, stemming=False)
        names = [(WORD, word) for word in vectorizer.words]
        names += [(PAIR, tuple(vectorizer.words[n] for n in divmod(pair, 2**32))) for pair in vectorizer.pairs.tolist()]
        names += [*((CHARS, code) for code in vectorizer.chars.tolist()), (CONSTANT, None)]
        self.numbers = {name: number for number, name in enumerate(names)}
        self.idf = dict(zip(names, source.idf.tolist(), strict=True))
        self.centroids = source.centroids.toarray()

    def counts(self, document):
        """Of all its features, known or not."""
        options, counts, before = self.source.vectorizer.options, Counter({(CONSTANT, None): 1}), 0
        for text, weight in ((plain_text(document.title), options.title_weight), (plain_text(document.text), 1)):
            terms = [term for term, _, _ in self.stemmed.find(text)]
            features = [(WORD, term) for term in terms]
            features += [(PAIR, pair) for at, pair in enumerate(pairwise(terms), before) if at < options.pairs_within]
            features += [(CHARS, code) for word, _, _ in self.whole.find(text) for code in letter_runs(word)]
            for feature in features:
                counts[feature] += weight
            before += len(terms)
        return counts

    def vector(self, document):
        """Sublinear TF-IDF by feature number, shortened for the unknown words."""
        counts, idf = self.counts(document), self.idf
        weights = {name: math.log1p(count) * idf[name] for name, count in counts.items() if idf.get(name)}
        squares = Counter()
        for (kind, _), weight in weights.items():
            squares[kind] += weight**2
        whole = math.hypot(*(KIND_WEIGHTS[kind] for kind in {kind for kind, _ in idf}))
        words = [(count, idf.get(name, 0)) for name, count in counts.items() if name[0] == WORD]
        known, unknown = sum(n * rarity**2 for n, rarity in words), sum(n for n, rarity in words if not rarity)
        dilution = math.sqrt(1 + (unknown + 0.5) * max(idf.values()) ** 2 / max(known, 1))
        return {
            self.numbers[name]: weight / math.sqrt(squares[name[0]]) * KIND_WEIGHTS[name[0]] / whole / dilution
            for name, weight in weights.items()
        }

    def scores(self, document):
        """For each class: the score of its own leaf, and that with its share of its ancestors'."""
        tree, vector = self.source.tree, self.vector(document)
        nodes = self.centroids[:, list(vector)] @ list(vector.values())
        for concept, leaf in zip(tree.class_ids, tree.leaves.tolist(), strict=True):
            above = {tree.numbers[step] for step in tree.taxonomy.lineage(concept)} - {leaf}
            yield nodes[leaf], nodes[leaf] + self.source.learner.inherited * sum(nodes[node] for node in above)
