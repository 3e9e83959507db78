"""Fits a filer: first without some examples, to calibrate on those, and then with all of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from rubricator.core.arrays import Flags, Ints
from rubricator.core.documents import Example
from rubricator.core.filing.blend import Blend, Clues
from rubricator.core.filing.calibration import Calibration
from rubricator.core.filing.confidence import Confidence
from rubricator.core.filing.evidence import Evidence
from rubricator.core.filing.filer import Filer
from rubricator.core.filing.further import Further
from rubricator.core.filing.gate import Gate
from rubricator.core.filing.holdout import deal, repeat_groups
from rubricator.core.filing.learners import learner_named
from rubricator.core.filing.names import Names
from rubricator.core.filing.quality import HeldOutSource, Record, judge_concepts
from rubricator.core.filing.scorer import Scorer
from rubricator.core.filing.tree import Tree, marks
from rubricator.core.filing.vocabulary import Vocabulary
from rubricator.core.material import Material, Progress
from rubricator.core.rules import Hybrid, RuleSet, concept_reach
from rubricator.core.text import Analyzer, Tokens

_ENOUGH_HELD_OUT = 5000
_ENOUGH_WHEN_COSTLY = 1700
_COSTLY_FIT = 4e9
"""In counted features times nodes."""
_MOST_HELD_OUT_SCORES = 30_000_000
_ENOUGH_SPOT_CHECKS = 300


def teach(material: Material, analyzer: Analyzer, tokens: Tokens, progress: Progress) -> Filer:
    """`tokens` are those of all the material's examples."""
    labelled = np.flatnonzero([bool(example.concepts) for example in material.examples])
    examples = [material.examples[row] for row in labelled.tolist()]
    course = _Course(material, analyzer, examples, tokens if len(labelled) == len(tokens) else tokens.take(labelled))
    progress("Learning the concepts")
    scorer = course.fit(course.fitted)

    held = [(course.supplied, course.clues(scorer, course.supplied))] if len(course.supplied) else []
    for number, fold in enumerate(course.folds(), start=1):
        progress(f"Trying held-out examples, part {number}")
        held.append((fold.tested, course.clues(course.fit(course.fitted & ~fold.withheld), fold.tested)))

    progress("Calibrating")
    truths = [course.truth[rows] for rows, _ in held]
    blend = Blend.fit([(clues, truth) for (_, clues), truth in zip(held, truths, strict=True)])
    rules = RuleSet([rule for rule in material.rules if rule.kind == "concept"], analyzer)
    fired = rules.match([example.document for example in examples], course.tokens)
    hybrid = _weigh_rules(course, rules, fired, blend, held)
    held_out = [
        (Evidence(clues, fired[rows], blend, hybrid), truth) for (rows, clues), truth in zip(held, truths, strict=True)
    ]
    gate = Gate.fit([evidence for evidence, _ in held_out])
    calibration = Calibration(blend, hybrid.weights, Confidence.fit(held_out), gate, Further.fit(held_out))

    source: HeldOutSource = "supplied" if course.supplied_decide else "examples" if held else "none"
    deciding = held_out[:1] if course.supplied_decide else held_out
    counts = Counter(concept for row in np.flatnonzero(course.fitted) for concept in set(examples[row].concepts))
    fitted = int(course.fitted.sum())
    record = Record(fitted, len(examples) - fitted - len(course.supplied), source, *judge_concepts(deciding, counts))
    return Filer(analyzer, scorer, course.names, replace(calibration, curve=calibration.measure(deciding)), record)


class _Fold:
    def __init__(self, withheld: Flags, most: int) -> None:
        self.withheld = withheld
        self.tested = _thin(np.flatnonzero(withheld), most)


class _Course:
    """The examples, counted once for all the fits."""

    def __init__(self, material: Material, analyzer: Analyzer, examples: Sequence[Example], tokens: Tokens) -> None:
        self.examples, self.tokens = examples, tokens
        self._origins = np.array([example.origin for example in examples], dtype=str)
        self.fitted = ~np.isin(self._origins, ("calibration", "spot-check"))
        self.tree = Tree(material.taxonomy, (concept for example in examples for concept in example.concepts))
        self.truth = self.tree.truth(example.concepts for example in examples)
        self.names = Names(self.tree, analyzer)
        self._learner = learner_named(material.settings.learner)
        self._groups = repeat_groups(tokens)
        self._most_held_out = int(np.clip(_MOST_HELD_OUT_SCORES // len(self.tree), 1000, 4 * _ENOUGH_HELD_OUT))

        rows = np.flatnonzero(self.fitted)
        names = self.names.whole() if self._learner.learns_names and len(rows) else rows[:0]
        read = tokens if self.fitted.all() else tokens.take(rows)
        reading = self._learner.reading(len(read.ids) / max(len(read), 1))
        read = read.followed_by(analyzer.texts(self.names.texts[name] for name in names))
        self._vocabulary = Vocabulary.gather(read, reading)
        self._counts = self._vocabulary.count(read)
        named = marks([{end} for end in self.names.ends[names].tolist()], len(self.tree.ends))
        self._targets = csr_array(vstack([self.truth[rows], named], format="csr"))
        self._name_count = len(names)

    def fit(self, chosen: Flags) -> Scorer:
        rows = np.flatnonzero(np.append(chosen[self.fitted], np.ones(self._name_count, dtype=bool)))
        counts = self._counts if len(rows) == self._counts.shape[0] else self._counts[rows]
        return Scorer.fit(self._learner, self.tree, self._vocabulary, counts, self._targets[rows], self._name_count)

    def clues(self, scorer: Scorer, rows: Ints) -> Clues:
        tokens = self.tokens.take(rows)
        mentions = self.names.mentions([self.examples[row].document for row in rows], tokens)
        # The copy lets go of a fold's centroids, which nothing needs once it has scored.
        return Clues(replace(scorer, centroids=scorer.centroids[:0]), scorer.score(tokens), mentions)

    @cached_property
    def supplied(self) -> Ints:
        """The examples given to be held out, but for those that repeat a fitted one."""
        new = ~self.fitted & ~np.isin(self._groups, self._groups[self.fitted])
        return _thin(np.flatnonzero(new), self._most_held_out)

    @cached_property
    def supplied_decide(self) -> bool:
        """Whether they alone set the threshold. A few spot checks only add to the other held-out examples."""
        return len(self.supplied) >= _ENOUGH_SPOT_CHECKS or "calibration" in self._origins[self.supplied]

    def folds(self) -> Iterator[_Fold]:
        """As many parts of the examples as give enough to calibrate on. An editor's hard cases are never among them."""
        free = self.fitted & ~np.isin(self._groups, self._groups[self._origins == "editor"])
        count = 10 if free.sum() < 1000 else 5
        folds = np.full(len(free), -1)
        folds[free] = deal(self._groups[free], self.truth.indices[self.truth.indptr[:-1]][free], count)
        wanted = _ENOUGH_HELD_OUT if self._counts.nnz * len(self.tree) < _COSTLY_FIT else _ENOUGH_WHEN_COSTLY
        tested = len(self.supplied)
        for number in range(count):
            withheld = folds == number
            if tested < 0.9 * min(wanted, self._most_held_out) and 0 < withheld.sum() < self.fitted.sum():
                yield (fold := _Fold(withheld, self._most_held_out - tested))
                tested += len(fold.tested)


def _thin(rows: Ints, most: int) -> Ints:
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


def _weigh_rules(
    course: _Course, rules: RuleSet, fired: csr_array, blend: Blend, held: Sequence[tuple[Ints, Clues]]
) -> Hybrid:
    tree = course.tree
    held = held if rules.rules else []
    rows = np.concatenate([np.zeros(0, np.int64), *(rows for rows, _ in held)])
    chances = np.concatenate([np.zeros((0, len(tree.ends)), np.float32), *(blend.probabilities(c) for _, c in held)])
    reach = concept_reach(rules.rules, tree.taxonomy, tree.end_ids)
    return Hybrid.fit(rules.rules, reach, fired, course.truth, rows, chances)
