"""The attribute paper's α·learned + β·rules, on the logarithms of a learner's probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.arrays.shortlists import Shortlists
from rubricator.core.arrays.sparse import marks
from rubricator.core.documents import Document
from rubricator.core.rules.rule import Effect, Rule
from rubricator.core.rules.ruleset import RuleSet
from rubricator.core.rules.weighing import FLOOR, RuleEvidence, weigh
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.text import Analyzer


@dataclass(frozen=True, slots=True)
class RuleWeight:
    """What a rule earned, and how many examples it matched and was wrong about.

    `beta` is added to the target's log-probability, or taken from it; `always` and `never` need none.
    `alpha` scales that log-probability where one of the target's `for` rules fires.
    """

    rule: Rule
    alpha: float
    beta: float
    matched: int
    wrong: int


def concept_reach(rules: Sequence[Rule], taxonomy: Taxonomy, columns: Sequence[str]) -> csr_array:
    """Rules by columns: a rule for a concept speaks for its descendants too."""
    numbers = {concept: number for number, concept in enumerate(columns)}
    targets = {rule.target for rule in rules}
    below = {target: [numbers[each] for each in taxonomy.subtree(target) if each in numbers] for target in targets}
    return marks([below[rule.target] for rule in rules], len(columns), bool)


def attribute_reach(rules: Sequence[Rule], columns: Sequence[str]) -> csr_array:
    numbers = {attribute: number for number, attribute in enumerate(columns)}
    return marks([[numbers[rule.target]] for rule in rules], len(columns), bool)


class Hybrid:
    """`reach` is rules by columns, `fired` documents by rules, and probabilities are documents by columns."""

    def __init__(self, weights: Sequence[RuleWeight], reach: csr_array) -> None:
        self.weights = tuple(weights)
        self._rules = [weight.rule for weight in weights]
        self._reach = reach
        self._alphas = np.array([weight.alpha for weight in weights])
        self._betas = np.array([weight.beta for weight in weights])
        self._always, self._never = self._with("always"), self._with("never")
        self._supporting = self._always | (self._with("for") & (self._betas > 0))
        self._active = self._always | self._never | (self._betas > 0)
        self._evidence = RuleEvidence(self._rules, reach)
        self._every_rule: RuleSet | None = None

    @classmethod
    def fit(
        cls,
        rules: Sequence[Rule],
        reach: csr_array,
        fired: csr_array,
        truth: csr_array,
        held: Ints,
        probabilities: Shortlists,
    ) -> Self:
        """`fired` and `truth` cover all examples; `probabilities` are those of the rows `held`, held out."""
        if not rules:
            return cls((), reach)
        fired, truth = fired.astype(bool), truth.astype(bool)
        belongs = truth @ reach.T
        matched = np.bincount(fired.indices, minlength=len(rules))
        inside = np.asarray(fired.multiply(belongs).sum(axis=0))
        wrong = np.where([rule.supports for rule in rules], matched - inside, inside)
        taught = np.asarray(belongs.sum(axis=0)) * len(held) > 0
        alphas, betas = weigh(
            RuleEvidence(rules, reach), matched, wrong, taught, fired[held], truth[held], probabilities
        )
        columns = (alphas.round(3).tolist(), betas.round(3).tolist(), matched.tolist(), wrong.tolist())
        return cls([RuleWeight(*fields) for fields in zip(rules, *columns, strict=True)], reach)

    @cached_property
    def widest(self) -> int:
        """The most columns that rules can add to a document's shortlist."""
        return len(np.unique(self._reach[np.flatnonzero(self._active)].indices))

    def combine(self, probabilities: Shortlists, fired: csr_array) -> Shortlists:
        """All that a rule reaches is listed. `never` overrules `always`, and may leave a document only zeros."""
        rows = np.flatnonzero(fired @ self._active)
        if not len(rows):
            return probabilities
        fired, precision = fired[rows], probabilities.values.dtype
        mixed = probabilities.take(rows).including([self._reached(fired, self._active).nonzero()])
        mixed = mixed.with_values(mixed.values.astype(np.float64), mixed.rest.astype(np.float64))
        cells = self._evidence.cells(fired, self._betas > 0)
        alphas = self._evidence.by_target(self._alphas)
        mixed[cells.rows, cells.columns] = cells.masses(cells.learned(mixed), alphas, self._betas)

        forced = self.forced(fired)
        np.maximum(mixed.values, FLOOR, out=mixed.values, where=forced[mixed.rows])
        if self._never.any():
            mixed.values[mixed.marked(self._reached(fired, self._never))] = 0
        if len(bound := np.flatnonzero(forced)):
            mixed = mixed.replacing(bound, self._obey(mixed.take(bound), fired[bound]))
        mixed = mixed.normalized(FLOOR)
        mixed = mixed.with_values(mixed.values.astype(precision), mixed.rest.astype(precision))
        return probabilities.replacing(rows, mixed)

    def combine_dense(self, probabilities: Floats, fired: csr_array) -> Floats:
        """The same where the columns are few, as attributes are."""
        return self.combine(Shortlists.whole(probabilities), fired).values.reshape(probabilities.shape)

    def forced(self, fired: csr_array) -> Flags:
        """The documents for which an `always` rule fired that no `never` rule overrules."""
        if not self._always.any():
            return np.zeros(fired.shape[0], dtype=bool)
        return np.diff((self._reached(fired, self._always) > self._reached(fired, self._never)).indptr) > 0

    def ruled(self, fired: csr_array) -> Flags:
        """The documents for which an `always` or a `never` rule fired."""
        return np.asarray(fired @ (self._always | self._never), dtype=bool)

    @property
    def worst(self) -> RuleWeight | None:
        """The `always` or `never` rule that is wrong on the most examples."""
        erring = (each for each in self.weights if each.wrong and each.rule.effect in ("always", "never"))
        return max(erring, key=lambda each: each.wrong, default=None)

    def demanded(self, fired: csr_array) -> list[tuple[int, str]]:
        """Each document with each target of its `always` rules, unless `never` rules leave nothing of that."""
        rows, rules = fired.multiply(self._always).nonzero()
        left = (self._reach[rules] > self._reached(fired, self._never)[rows]).sum(axis=1) > 0
        return [(row, self._rules[rule].target) for row, rule in zip(rows[left].tolist(), rules[left], strict=True)]

    def shifts(self, fired: csr_array) -> csr_array:
        """Documents by columns, where those do not compete: what rules add to the log-odds. `never` adds -inf."""
        sizes = np.select([self._never, self._with("for"), self._with("against")], [-np.inf, self._betas, -self._betas])
        weighed = csr_array((sizes[fired.indices], fired.indices, fired.indptr), shape=fired.shape)
        return csr_array(weighed @ self._reach.astype(np.float64))

    def forbids(self, fired: csr_array, rows: Ints, columns: csr_array) -> Flags:
        """For some documents, each with a set of columns, whether `never` rules reach all of those."""
        reached = self._reached(fired, self._never)[rows].multiply(columns)
        return np.asarray(reached.sum(axis=1) >= columns.sum(axis=1))

    def backed(self, fired: csr_array) -> Flags:
        """Documents by columns: those that an `always` rule speaks for, or a `for` rule that has some weight."""
        return np.asarray(self._reached(fired, self._supporting).toarray(), dtype=bool)

    def supported(self, fired: csr_array) -> Flags:
        """The documents for which an `always` rule fired, or a `for` rule that has some weight."""
        return np.asarray(fired @ self._supporting, dtype=bool)

    def rule_set(self, analyzer: Analyzer) -> RuleSet:
        """The rules for classifying. Those without weight change nothing, and tend to fire most, so they are idle."""
        return RuleSet(self._rules, analyzer, self._active)

    def fired_on(self, document: Document, analyzer: Analyzer) -> tuple[RuleWeight, ...]:
        """For an explanation: the rules that match a document, with weight or without."""
        self._every_rule = self._every_rule or RuleSet(self._rules, analyzer)
        fired = self._every_rule.match([document], analyzer.documents([document]))
        return tuple(self.weights[number] for number in fired.indices)

    def _obey(self, masses: Shortlists, fired: csr_array) -> Shortlists:
        """Where `always` rules disagree, those stand that reach the column with most votes, and then most mass."""
        always = csr_array(fired.multiply(self._always), dtype=np.int32)

        def votes(rules: csr_array) -> Floats:
            counted, found = (rules @ self._reach).tocoo(), np.zeros(len(masses.values))
            found[masses.places(counted.row, counted.col)] = counted.data
            return found

        given, nothing = votes(always) * (masses.values > 0), np.zeros_like(masses.rest)
        most = masses.spread(masses.maxima(given))
        best = masses.with_values(masses.values * (given == most), nothing).best()
        standing = csr_array(always.multiply(self._reach[:, best].T))
        return masses.with_values(masses.values * (votes(standing) == most), nothing)

    def _with(self, effect: Effect) -> Flags:
        return np.array([rule.effect == effect for rule in self._rules], dtype=bool)

    def _reached(self, fired: csr_array, chosen: Flags) -> csr_array:
        numbers = np.flatnonzero(chosen)
        return csr_array(fired[:, numbers] @ self._reach[numbers])
