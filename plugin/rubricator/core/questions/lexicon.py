"""What the examples teach about questions: the cue words of each attribute, and which words are spelt right."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats
from rubricator.core.languages import analyzer_for
from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.text import Tokens
from rubricator.core.text.stop_words import Role, Vocabulary

_CUES_EACH = 200
_EXAMPLES_READ = 20_000
_CHARACTERS_READ = 2000
_OPENING_WORDS = 40
_LATER_WORDS_WEIGHT = 0.5
_FEWEST_CONCEPTS = 2
_FAR_COMMONER = 1.5
_WORTH = {Role.TELLING: 1.0, Role.COMMON: 0.5}


@dataclass(frozen=True, slots=True)
class Cue:
    """A word as people write it, and how strongly it asks for an attribute: up to 1 if learned, more if an editor's."""

    word: str
    weight: float


@dataclass(frozen=True, slots=True)
class Lexicon:
    """`usage` is the share of concepts whose examples use a term. `usual` is by far the commonest attribute."""

    cues: dict[str, tuple[Cue, ...]] = field(default_factory=dict)
    usage: dict[str, float] = field(default_factory=dict)
    usual: str | None = None


def learn_lexicon(material: TrainingSet) -> Lexicon:
    examples = material.examples[:: len(material.examples) // _EXAMPLES_READ + 1]
    if not examples:
        return Lexicon()
    analyzer = analyzer_for(material.settings, material.taxonomy)
    tokens = analyzer.documents(replace(e.document, text=e.text[:_CHARACTERS_READ]) for e in examples)
    present = tokens.counts().sign()
    by_concept = _membership([example.concepts[0] if example.concepts else example.key for example in examples])[1]
    concepts_using = (by_concept @ present).sign().sum(axis=0)
    widespread = np.flatnonzero(concepts_using >= min(_FEWEST_CONCEPTS, by_concept.shape[0]))
    usage = {
        tokens.terms[term]: round(float(concepts_using[term]) / by_concept.shape[0], 4) for term in widespread.tolist()
    }

    attributes, by_attribute = _membership([example.attribute for example in examples])
    strength = _strength(tokens, by_attribute)[:, widespread]
    spellings = tokens.spellings()
    vocabulary = Vocabulary(material.settings.language, "")
    cues = {}
    for attribute, weights in zip(attributes, strength, strict=True):
        best = np.argsort(-weights, kind="stable")[: 3 * _CUES_EACH]
        found = (_cue(vocabulary, spellings[widespread[at]], float(weights[at])) for at in best)
        cues[attribute] = tuple(sorted((cue for cue in found if cue.weight), key=lambda cue: -cue.weight))[:_CUES_EACH]
    first, second, *_ = *by_attribute.sum(axis=1), 0, 0
    return Lexicon(cues, usage, attributes[0] if first > _FAR_COMMONER * second else None)


def _membership(labels: list[str | None]) -> tuple[list[str], csr_array]:
    """The labels, the commonest first, and a matrix of them by examples."""
    rows = {label: row for row, (label, _) in enumerate(Counter(filter(None, labels)).most_common())}
    cells = np.array([(rows[label], column) for column, label in enumerate(labels) if label], int).reshape(-1, 2)
    return list(rows), csr_array((np.ones(len(cells)), tuple(cells.T)), shape=(len(rows), len(labels)))


def _strength(tokens: Tokens, by_attribute: csr_array) -> Floats:
    """A cue is a word that an attribute's answers open with, and that the other attributes' answers lack."""
    opening = np.arange(len(tokens.ids)) - tokens.title_ends[tokens.documents] < _OPENING_WORDS
    present = tokens.counts().sign() * _LATER_WORDS_WEIGHT + tokens.counts(opening * 1.0).sign() * (
        1 - _LATER_WORDS_WEIGHT
    )
    sizes = by_attribute.sum(axis=1)[:, None]
    # An attribute with few examples gets less credit for each word, and one sighting gets none.
    frequency = np.maximum((by_attribute @ present).toarray() - 1, 0) / (sizes + 3)
    exclusive = frequency / (frequency.sum(axis=0) + 1e-9)
    # What is seldom written about is seldom asked about.
    prior = np.minimum(sizes * len(sizes) / max(sizes.sum(), 1), 1) ** 0.25
    strength: Floats = prior * np.sqrt(frequency) * np.maximum(exclusive - 1 / max(len(sizes), 2), 0)
    return strength


def _cue(vocabulary: Vocabulary, word: str, strength: float) -> Cue:
    """Any question may hold an everyday word, so it counts for less; stop words and numbers count for nothing."""
    worth = min((_WORTH.get(each.role, 0) for each in vocabulary.words(word)), default=0) * (len(word) > 1)
    return Cue(word, round(strength * worth, 3))
