"""Outlier exposure: documents that belong nowhere teach a model to leave the like of them unfiled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.filing.evidence import Evidence
from rubricator.core.learning.folds import repeat_groups
from rubricator.core.learning.logistic import Weights, fit_logistic, log_odds, logistic
from rubricator.core.text import Tokens

MOST_OUTLIERS = 1000
_TERMS = 30
_TURNED_AWAY = 0.05
"""The most that the held-out examples which do belong somewhere may lose."""
_SAME = 0.9
_PRIORS = {
    "constant": (-3.0, 3.0),
    "resemblance": (6.0, 3.0),
    "log-odds": (0.0, 0.3),
    "best score": (0.0, 0.3),
    "similarity": (-2.0, 3.0),
    "known words": (0.0, 2.0),
    "consulted": (0.0, 1.0),
    "closeness": (0.0, 5.0),
}
Outlier = tuple[tuple[str, float], ...]
"""A document's rarest terms, with weights that add up to 1."""


@dataclass(frozen=True, slots=True)
class NowhereDetector:
    """A logistic regression on the share of the nearest outlier's terms that a text has, and on how familiar it is."""

    outliers: tuple[Outlier, ...] = ()
    weights: Weights = ()
    limit: float = 0.5

    @classmethod
    def fit(
        cls, outliers: tuple[Evidence, Tokens], held_out: Sequence[tuple[Evidence, Tokens]], examples: Tokens
    ) -> tuple["NowhereDetector", Flags]:
        """Also gives which of the outliers it would turn away if it had not seen them or their repeats."""
        evidence, tokens = outliers
        detector = cls(_rarest_terms(tokens, examples))
        own = _signals(evidence, detector._resemblance(tokens, repeat_groups(tokens)))
        others = np.concatenate([own[:0], *(_signals(each, detector._resemblance(read)) for each, read in held_out)])
        if not len(others):
            return detector, own[:, 1] >= _SAME
        signals = np.concatenate([own, others])
        weights = fit_logistic(signals, np.arange(len(signals)) < len(own), _PRIORS)
        limit = round(max(float(np.quantile(logistic(others, weights), 1 - _TURNED_AWAY)), 0.5), 4)
        detector = replace(detector, weights=weights, limit=limit)
        return detector, detector._decide(own)

    def detect(self, evidence: Evidence, tokens: Tokens) -> Flags:
        if not self.outliers:
            return np.zeros(len(tokens), dtype=bool)
        return np.asarray(self._decide(_signals(evidence, self._resemblance(tokens))) & ~evidence.forced)

    def _decide(self, signals: Floats) -> Flags:
        return np.asarray(logistic(signals, self.weights) > self.limit if self.weights else signals[:, 1] >= _SAME)

    def _resemblance(self, tokens: Tokens, groups: Ints | None = None) -> Floats:
        """With `groups` the tokens are the outliers' own, and none is compared with its group."""
        columns, weights, sizes = _matrix(self.outliers)
        places = tokens.lookup(columns)[tokens.ids]
        cells = tokens.documents[places >= 0], places[places >= 0]
        has = csr_array((np.ones(len(cells[0])), cells), shape=(len(tokens), len(columns))) > 0
        # A long text holds a short one's terms by chance.
        shares = (has @ weights).toarray() * np.sqrt(np.minimum(2 * sizes / np.maximum(tokens.lengths, 1)[:, None], 1))
        return np.asarray((shares if groups is None else shares * (groups[:, None] != groups)).max(axis=1))


def _rarest_terms(tokens: Tokens, examples: Tokens) -> tuple[Outlier, ...]:
    frequencies = np.append(np.bincount(examples.counts().indices, minlength=len(examples.terms)), 0)
    places = tokens.lookup({term: place for place, term in enumerate(examples.terms)})
    weights = dict(zip(tokens.terms, np.log((len(examples) + 2) / (frequencies[places] + 1)).tolist(), strict=True))

    def outlier(terms: list[str]) -> Outlier:
        rarest = sorted(dict.fromkeys(terms), key=weights.__getitem__, reverse=True)[:_TERMS]
        total = sum(weights[term] for term in rarest)
        return tuple((term, round(weights[term] / total, 4)) for term in rarest)

    return tuple(outlier(tokens.of(row)) for row in range(len(tokens)))


@lru_cache(maxsize=4)
def _matrix(outliers: tuple[Outlier, ...]) -> tuple[dict[str, int], csr_array, Floats]:
    """Each term's row, terms by outliers, and the length of text that each outlier stands for."""
    rows: dict[str, int] = {}
    cells = [
        (rows.setdefault(term, len(rows)), at, weight) for at, each in enumerate(outliers) for term, weight in each
    ]
    terms, columns, weights = np.array(cells).reshape(-1, 3).T
    matrix = csr_array((weights, (terms.astype(np.int32), columns.astype(np.int32))), shape=(len(rows), len(outliers)))
    return rows, matrix, np.array([len(each) if len(each) < _TERMS else np.inf for each in outliers])


def _signals(evidence: Evidence, resemblance: Floats) -> Floats:
    signals = {
        "constant": np.ones(len(resemblance)),
        "resemblance": resemblance,
        "log-odds": log_odds(evidence.path_masses[:, 0]),
        "best score": evidence.best_scores - 5,
        "similarity": np.sqrt(evidence.similarity) - 0.4,
        "known words": evidence.scores.centroids.known - 0.9,
        "consulted": evidence.consulted,
        "closeness": (evidence.closeness - 0.5) * evidence.consulted,
    }
    return np.stack([signals[name] for name in _PRIORS], axis=1)
