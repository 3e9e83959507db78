"""The teacher: words, names and meaning together label the unlabelled documents, for prototypes and centroids."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.documents import Document
from rubricator.core.filing.centroid_fitting import CentroidFitter, PseudoLabels
from rubricator.core.filing.meaning.prototypes import ROWS_AT_ONCE, Candidates, Space, self_train, smooth
from rubricator.core.filing.sources import Scores
from rubricator.core.filing.sources.centroids import CentroidSource
from rubricator.core.filing.sources.meaning import MeaningSource
from rubricator.core.filing.sources.names import Mentions, NameSource
from rubricator.core.filing.stacking import Stacker
from rubricator.core.text import Tokens

_SHORTLIST = 16
_IRRELEVANT_TO_RELEVANT = (0.1, 0.2)
_SPELLING = 0.25
_PSEUDO_WEIGHT = 0.4


@dataclass(frozen=True, slots=True, eq=False)
class _Batch:
    rows: Ints
    tokens: Tokens
    mentions: Mentions
    vectors: Floats


class Pool:
    """Some of the unlabelled documents, by their `rows`, with all that no fit changes."""

    def __init__(
        self, documents: Sequence[Document], tokens: Tokens, vectors: Floats, rows: Ints, names: NameSource
    ) -> None:
        self.rows, self._vectors, self._batches = rows, vectors[rows], []
        for start in range(0, len(rows), ROWS_AT_ONCE):
            part = rows[start : start + ROWS_AT_ONCE]
            read = tokens.take(part)
            self._batches.append(_Batch(part, read, names.score([documents[row] for row in part], read), vectors[part]))
        self._smoothed: Floats | None = None

    def score(self, centroids: CentroidSource, meaning: MeaningSource) -> list[Scores]:
        return [self._score(batch, centroids, meaning) for batch in self._batches]

    def teach(
        self, space: Space, centroids: CentroidSource, meaning: MeaningSource, stacker: Stacker, student: CentroidFitter
    ) -> tuple[MeaningSource, PseudoLabels]:
        """Self-training, from sources that were fitted on examples and names alone."""
        centred = space.centred(self._vectors)
        if self._smoothed is None:
            self._smoothed = smooth(centred)
        weight, classes, logits, relevance = stacker.meaning_weight, [], [], []
        for batch in self._batches:
            scores = self._score(batch, centroids, meaning)
            assert scores.meaning is not None
            spelled, cosines, bare = student.name_cosines(batch.rows), scores.meaning.cosines, scores.examples == 0
            spelled = spelled.with_values(spelled.values * bare[spelled.columns], spelled.rest * bare.mean())
            all_logits = stacker.logits(scores).including([(spelled.rows, spelled.columns)])
            all_logits.add(spelled, _SPELLING * weight)
            likeliest, their_logits = all_logits.top(_SHORTLIST)
            classes.append(likeliest)
            logits.append(their_logits - np.float32(weight) * cosines.at(likeliest))
            nearness = np.interp(cosines.maxima(cosines.values), _IRRELEVANT_TO_RELEVANT, (0, 1))
            relevance.append((nearness * (batch.tokens.lengths > 0)).astype(np.float32))
        candidates = Candidates(*map(np.concatenate, (classes, logits, relevance)))
        meaning, chances = self_train(meaning, centred, self._smoothed, candidates, weight)
        best = np.take_along_axis(candidates.classes, chances.argmax(axis=1)[:, None], axis=1)[:, 0]
        used = candidates.relevance > 0
        return meaning, PseudoLabels(self.rows[used], best[used], _PSEUDO_WEIGHT * chances.max(axis=1)[used])

    def _score(self, batch: _Batch, centroids: CentroidSource, meaning: MeaningSource) -> Scores:
        no_rules = csr_array((len(batch.vectors), 0))
        return Scores(centroids.score(batch.tokens), batch.mentions, no_rules, meaning.score(batch.vectors))
