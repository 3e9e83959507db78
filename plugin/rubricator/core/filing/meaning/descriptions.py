"""Concepts as an encoder reads them: by label, path, synonyms and definition, in each language."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats
from rubricator.core.arrays.dense import unit
from rubricator.core.encoder import MAX_CHARACTERS, Encoder
from rubricator.core.filing.sources.names import NOTATION
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.localizing import by_language
from rubricator.core.taxonomy.translations import label_in

_LABEL, _PATH, _SYNONYMS, _DEFINITION = 1.0, 0.5, 1.5, 2.0
_JOINS = re.compile(r"_+|(?<=[a-z]{2})(?=[A-Z][a-z])")


def describe(taxonomy: Taxonomy, ids: Sequence[str], encoder: Encoder, languages: Sequence[str]) -> Floats:
    """A unit vector for each of these concepts: the weighted mean of its descriptions' vectors."""
    numbers: dict[str, int] = {}
    entries = [
        (row, numbers.setdefault(text[:MAX_CHARACTERS], len(numbers)), weight)
        for row, concept_id in enumerate(ids)
        for text, weight in _descriptions(taxonomy, concept_id, languages)
    ]
    rows, columns, weights = zip(*entries, strict=True)
    mix = csr_array((np.array(weights, np.float32), (rows, columns)), shape=(len(ids), len(numbers)))
    return unit(mix @ encoder.encode(list(numbers)))


def _descriptions(taxonomy: Taxonomy, concept_id: str, languages: Sequence[str]) -> Iterator[tuple[str, float]]:
    concept = taxonomy[concept_id]
    for number, (language, known) in enumerate(by_language(concept, languages).items()):
        label = _as_words(known.label or concept.label)
        if known.label:
            steps = (taxonomy[step] for step in taxonomy.lineage(concept_id))
            labels = (label_in(step, language, languages) if number else step.label for step in steps)
            path = list(dict.fromkeys(map(_as_words, labels)))
            yield label, _LABEL
            # An encoder makes most of the words that come first, so the path is read in both directions.
            yield ", ".join(path), _PATH
            yield ", ".join(reversed(path)), _PATH
        if known.synonyms:
            yield ", ".join(known.synonyms), _SYNONYMS
        if definition := known.definition if number else concept.explained_in(languages[0]):
            yield f"{label}: {definition}", _DEFINITION


def _as_words(label: str) -> str:
    """Both "12.4 card_declined" and "cardDeclined" are read as two words."""
    return _JOINS.sub(" ", NOTATION.sub("", label)).strip() or label
