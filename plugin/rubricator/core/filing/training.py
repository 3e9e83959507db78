"""Fits a filer: first without some examples, to calibrate on those, and then with all of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Ints
from rubricator.core.filing.calibration import Calibration
from rubricator.core.filing.confidence import Confidence
from rubricator.core.filing.cross_validation import Course
from rubricator.core.filing.evidence import Evidence
from rubricator.core.filing.filer import Filer
from rubricator.core.filing.multilabel import Further
from rubricator.core.filing.novelty import Gate
from rubricator.core.filing.quality import HeldOutSource, Record, judge_concepts
from rubricator.core.filing.stacking import Blend, Clues
from rubricator.core.learning.training_set import Progress, TrainingSet
from rubricator.core.rules import Hybrid, RuleSet, concept_reach
from rubricator.core.text import Analyzer, Tokens


def teach(material: TrainingSet, analyzer: Analyzer, tokens: Tokens, progress: Progress) -> Filer:
    """`tokens` are those of all the material's examples."""
    labelled = np.flatnonzero([bool(example.concepts) for example in material.examples])
    examples = [material.examples[row] for row in labelled.tolist()]
    course = Course(material, analyzer, examples, tokens if len(labelled) == len(tokens) else tokens.take(labelled))
    held = []
    for number, fold in enumerate(course.folds(), start=1):
        progress(f"Trying held-out examples, part {number}")
        held.append((fold.tested, course.clues(course.fit(course.fitted & ~fold.withheld, fold.tested), fold.tested)))

    progress("Learning the concepts")
    scorer = course.fit(course.fitted, course.supplied)
    if len(course.supplied):
        held.insert(0, (course.supplied, course.clues(scorer, course.supplied)))

    progress("Calibrating")
    truths = [course.truth[rows] for rows, _ in held]
    blend = Blend.fit([(clues, truth) for (_, clues), truth in zip(held, truths, strict=True)])
    rules = RuleSet([rule for rule in material.rules if rule.kind == "concept"], analyzer)
    fired = rules.match([example.document for example in examples], course.tokens)
    hybrid = _weigh_rules(course, rules, fired, blend, held)
    held_out = [
        (Evidence(clues, fired[rows], blend, hybrid), truth) for (rows, clues), truth in zip(held, truths, strict=True)
    ]
    gate = Gate.fit([evidence for evidence, _ in held_out], scorer.vocabulary.words_in(analyzer.function_words()))
    calibration = Calibration(blend, hybrid.weights, Confidence.fit(held_out), gate, Further.fit(held_out))

    source: HeldOutSource = "supplied" if course.supplied_decide else "examples" if held else "none"
    deciding = held_out[:1] if course.supplied_decide else held_out
    counts = Counter(concept for row in np.flatnonzero(course.fitted) for concept in set(examples[row].concepts))
    fitted = int(course.fitted.sum())
    record = Record(fitted, len(examples) - fitted - len(course.supplied), source, *judge_concepts(deciding, counts))
    return Filer(analyzer, scorer, course.names, replace(calibration, curve=calibration.measure(deciding)), record)


def _weigh_rules(
    course: Course, rules: RuleSet, fired: csr_array, blend: Blend, held: Sequence[tuple[Ints, Clues]]
) -> Hybrid:
    tree = course.tree
    held = held if rules.rules else []
    rows = np.concatenate([np.zeros(0, np.int64), *(rows for rows, _ in held)])
    chances = np.concatenate([np.zeros((0, len(tree.ends)), np.float32), *(blend.probabilities(c) for _, c in held)])
    reach = concept_reach(rules.rules, tree.taxonomy, tree.end_ids)
    return Hybrid.fit(rules.rules, reach, fired, course.truth, rows, chances)
