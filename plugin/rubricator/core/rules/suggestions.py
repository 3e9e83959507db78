"""Rules mined from the examples, for an editor to accept."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints, ranges
from rubricator.core.arrays.masses import Masses
from rubricator.core.arrays.shortlists import entries
from rubricator.core.rules.mining import SharedPhrases, shared_phrases
from rubricator.core.rules.rule import Rule, TargetKind
from rubricator.core.rules.weighing import TOLERATED_WRONG
from rubricator.core.text import Tokens

# A phrase that a handful of a large target's examples share is precise by chance.
_LEAST_EXAMPLES, _LEAST_SHARE, _ENOUGH_EXAMPLES = 4, 0.2, 25
_LEAST_GAIN = 0.1
_BETAS = (1.0, 2.0, 3.0, 4.0)
_SAME_EXAMPLES = 0.7


@dataclass(frozen=True, slots=True)
class Suggestion:
    """`gain` is the log-likelihood, in nats, that the rule adds on held-out examples."""

    rule: Rule
    gain: float
    matched: int
    precision: float


@dataclass(frozen=True, slots=True, eq=False)
class Mine:
    """Examples to mine. `belongs` is examples by targets, `probabilities` the held-out `rows` by targets.

    `halves` parts the examples in two; a weight chosen on either half is judged on the other.
    """

    kind: TargetKind
    targets: Sequence[str]
    tokens: Tokens
    masked: Flags
    belongs: csr_array
    halves: Flags
    rows: Ints
    probabilities: Floats | Masses


def suggest(mine: Mine, existing: Collection[Rule], limit: int) -> list[Suggestion]:
    """The most gainful first. Of the phrases that match much the same examples, only the best is given."""
    phrases = shared_phrases(mine.tokens, mine.masked, _LEAST_EXAMPLES)
    together = (phrases.documents.astype(np.int32) @ mine.belongs).tocoo()
    matched = np.diff(phrases.documents.indptr)[together.row]
    needed = np.clip(_LEAST_SHARE * mine.belongs.sum(axis=0), _LEAST_EXAMPLES, _ENOUGH_EXAMPLES)[together.col]
    precise = (together.data >= needed) & (matched - together.data <= TOLERATED_WRONG * matched)
    numbers, targets, right, matched = (each[precise] for each in (together.row, together.col, together.data, matched))
    gains = _gains(mine, phrases, numbers, targets).round(2)

    taken = {rule.id for rule in existing}
    covered: dict[int, set[int]] = defaultdict(set)
    suggestions: list[Suggestion] = []
    for at in np.lexsort((targets, numbers, -gains)).tolist():
        if len(suggestions) >= limit or gains[at] < _LEAST_GAIN:
            break
        holders = set(phrases.holders(numbers[at]).tolist())
        if len(holders & covered[targets[at]]) >= _SAME_EXAMPLES * len(holders):
            continue
        covered[targets[at]] |= holders
        rule = Rule(mine.kind, mine.targets[targets[at]], f'"{phrases.text(numbers[at])}"')
        if rule.id not in taken:
            suggestions.append(
                Suggestion(rule, float(gains[at]), len(holders), round(float(right[at] / matched[at]), 3))
            )
    return suggestions


def _gains(mine: Mine, phrases: SharedPhrases, numbers: Ints, targets: Ints) -> Floats:
    if not len(numbers) or not len(mine.rows):
        return np.zeros(len(numbers))
    holders = phrases.documents[:, mine.rows]
    counts = np.diff(holders.indptr)[numbers]
    held = holders.indices[ranges(holders.indptr[numbers], counts)]
    candidates = np.repeat(np.arange(len(numbers)), counts)
    probabilities = mine.probabilities[held, targets[candidates]]
    right = entries(mine.belongs, mine.rows[held], targets[candidates])
    cells = 2 * candidates + mine.halves[mine.rows[held]]
    by_beta = np.array(
        [
            np.bincount(cells, beta * right - np.log1p(probabilities * np.expm1(beta)), 2 * len(numbers))
            for beta in (0.0, *_BETAS)
        ]
    ).reshape(len(_BETAS) + 1, -1, 2)
    chosen_on_the_other_half = by_beta.argmax(axis=0)[None, :, ::-1]
    # Among thousands of phrases many gain on one half by luck, so the worse half speaks for both.
    return np.asarray(2 * np.take_along_axis(by_beta, chosen_on_the_other_half, axis=0)[0].min(axis=1), dtype=float)
