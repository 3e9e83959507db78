"""Label noise: the held-out examples whose labels look wrong, and an estimate of how many are."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Ints
from rubricator.core.arrays.shortlists import Shortlists, blocks
from rubricator.core.documents import Example
from rubricator.core.filing.confidence import Confidence
from rubricator.core.filing.evidence import Evidence, HeldOut
from rubricator.core.filing.record import Suspect
from rubricator.core.filing.sources.centroids import CentroidScores
from rubricator.core.learning.risk_coverage import upper_bound

MOST_SUSPECTS = 500
_UNCHECKED = ("data", "seed", "calibration")
_SURE = 0.9
_SUREST_PART = 3
_FEWEST_EXAMPLES = 3
_FEWEST_FAR, _FAR_SHARE = 5, 0.3


def estimate_noise(examples: Sequence[Example], held_out: HeldOut, confidence: Confidence) -> float:
    """A lower bound on the share of labels that have nothing to do with their texts.

    It is the error rate of the surest third, if those errors are scattered: a model that errs has the true concept
    among its runners-up, while a stray label is as often in the far half of its ranking as in the near half.
    The `examples` are those held out. An error on one that an editor has checked is the model's.
    """
    facts = [np.zeros((4, 0))]
    for evidence, truth in held_out:
        labelled = _likeliest(evidence.probabilities, truth)
        usable = ~evidence.silent & (evidence.scores.examples[labelled] >= _FEWEST_EXAMPLES)
        wrong = ~evidence.right(truth, evidence.paths[:, :1])[:, 0]
        facts.append(np.stack([confidence.of(evidence)[:, 0], wrong, _is_far(evidence, labelled), usable]))
    sureness, wrong, far, known = np.concatenate(facts, axis=1)
    wrong *= [example.origin in _UNCHECKED for example in examples]
    surest = np.argsort(-sureness * known, kind="stable")[: int(known.sum()) // _SUREST_PART]
    errors, scattered = int(wrong[surest].sum()), int((wrong * far)[surest].sum())
    if scattered < max(_FEWEST_FAR, _FAR_SHARE * errors):
        return 0.0
    return round(1 - upper_bound(len(surest) - min(errors, 2 * scattered), len(surest)), 4)


def _is_far(evidence: Evidence, labelled: Ints) -> Flags:
    """Whether most of the other classes, counted by their examples, are likelier than the labelled one."""
    examples, probabilities = evidence.scores.examples, evidence.probabilities
    own = probabilities[evidence.rows, labelled]
    counted = examples[probabilities.columns].astype(np.float64)
    likelier = probabilities.sums(counted * (probabilities.values > probabilities.spread(own)))
    likelier += (probabilities.rest > own) * (examples.sum() - probabilities.sums(counted))
    guessed = examples[evidence.guesses]
    far = 2 * (likelier - guessed) + examples[labelled] > examples.sum() - guessed
    assert evidence.scores.far is not None
    return np.where(probabilities.places(evidence.rows, labelled) >= 0, far, evidence.scores.far)


def far_off_the_list(scores: CentroidScores, truth: csr_array) -> Flags:
    """The same by the centroids alone, for the examples with no true class on their shortlist, which cannot tell."""
    source, listed = scores.source, scores.classes
    far = np.zeros(len(listed), dtype=bool)
    unlisted = np.flatnonzero(listed.sums(listed.marked(truth).astype(np.float32)) == 0)
    for rows in blocks(unlisted, len(source.tree)) if len(unlisted) else ():
        by_class = scores.nodes(rows) @ source.shares.T
        own = np.where(truth[rows].toarray() > 0, by_class, -np.inf).max(axis=1, keepdims=True)
        far[rows] = (by_class > own) @ source.examples > (by_class < own) @ source.examples
    return far


def _likeliest(probabilities: Shortlists, truth: csr_array) -> Ints:
    """Of each example's true classes."""
    truth = truth.sorted_indices()
    chances = probabilities[truth.nonzero()]
    return Shortlists(truth.indptr, truth.indices, chances, probabilities.rest, probabilities.width).best()


def find_suspects(
    examples: Sequence[Example], held_out: HeldOut, confidence: Confidence, noise: float
) -> tuple[Suspect, ...]:
    """Of the `examples`, which are those held out, the ones that a model was sure belong elsewhere, surest first.

    What an editor has already looked at is not suspected.
    """
    found, start = [], 0
    for evidence, truth in held_out:
        wrong = (evidence.paths >= 0) & ~evidence.right(truth, evidence.paths)
        # Wrong labels hold every confidence down by their share.
        chances = np.minimum(np.where(wrong, confidence.of(evidence), 0).max(axis=1) / (1 - noise), 1)
        known = truth @ evidence.scores.examples >= _FEWEST_EXAMPLES
        for row in np.flatnonzero((chances >= _SURE) & known & ~evidence.silent & ~evidence.forced).tolist():
            if (example := examples[start + row]).origin in _UNCHECKED:
                guess = evidence.tree.class_ids[evidence.guesses[row]]
                found.append(Suspect(example.key, example.id, guess, round(float(chances[row]), 4)))
        start += len(evidence.rows)
    return tuple(sorted(found, key=lambda each: (-each.confidence, each.key)))
