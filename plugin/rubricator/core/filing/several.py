"""Several concepts a document: the chances that its whole text, its sections and the rules give each."""

from collections.abc import Sequence

import numpy as np

from rubricator.core.arrays import Flags, Floats
from rubricator.core.documents import Document
from rubricator.core.filing.calibration import Calibration, stops
from rubricator.core.filing.chances import Chances, Frontier
from rubricator.core.filing.evidence import Evidence, gather_evidence
from rubricator.core.filing.filer import Filer
from rubricator.core.filing.sections import Sections, score_sections
from rubricator.core.filing.sources import SectionScores
from rubricator.core.rules import Hybrid


def find_sections(filer: Filer, documents: Sequence[Document]) -> Sections | None:
    calibration = filer.calibration
    if calibration.transferred or not calibration.multilabel.sections:
        return None
    scored = score_sections(filer.sources, filer.analyzer, documents, calibration.multilabel.long_from)
    return judge_sections(calibration, filer.hybrid, scored)


def judge_sections(calibration: Calibration, rules: Hybrid, scored: SectionScores | None) -> Sections | None:
    """Each section goes the way of a document, up to the chances of its concepts."""
    if scored is None:
        return None
    evidence = gather_evidence(scored.scores, calibration.stacker.probabilities(scored.scores), rules)
    novel = calibration.novelty.detect(evidence) | calibration.nowhere.detect(evidence, scored.tokens)
    return Sections(scored, evidence, _own(calibration, rules, evidence, calibration.confidence.of(evidence), novel))


def frontier(
    calibration: Calibration,
    rules: Hybrid,
    evidence: Evidence,
    confidence: Floats,
    novel: Flags,
    sections: Sections | None,
) -> Frontier:
    multilabel, tree = calibration.multilabel, evidence.tree
    demanded = rules.demanded(evidence.scores.rules)
    rows, concepts = np.array([(row, tree.numbers[concept]) for row, concept in demanded], np.int64).reshape(-1, 2).T
    parts = [_own(calibration, rules, evidence, confidence, novel), Chances(rows, concepts, np.ones(len(rows)))]
    if not multilabel.subjects:
        runners_up = multilabel.runners_up(evidence)
        parts.append(runners_up.take(~novel[runners_up.rows]))
    slack = np.ones(len(evidence.rows))
    if sections and multilabel.sections:
        several, found = multilabel.sections.of(sections, len(evidence.rows))
        slack += several * multilabel.leeway
        parts.append(found.take(~rules.forbids(evidence.scores.rules, found.rows, tree.members[found.concepts])))
    # Among many subjects the softmax's guess has no claim to come first, unless a rule made it.
    leading = np.where(evidence.forced[:, None] | (not multilabel.subjects), evidence.paths, -1)
    return Frontier.of(Chances.highest(parts, tree), tree, leading, slack)


def _own(calibration: Calibration, rules: Hybrid, evidence: Evidence, confidence: Floats, novel: Flags) -> Chances:
    """Of the text as a whole: the steps to its guess, or else each of its subjects."""
    steps = Chances.of_rows(evidence.paths, stops(evidence, confidence, novel))
    if not (subjects := calibration.multilabel.subjects):
        return steps
    found = subjects.chances(evidence, rules)
    telling = found.take(~novel[found.rows] & (evidence.tree.specificity[found.concepts] > 0))
    return Chances.highest([telling, steps.take(evidence.forced[steps.rows] & (steps.values == 1))], evidence.tree)
