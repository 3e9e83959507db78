"""Editors' patterns: their syntax, matching them, weighing them against a learner, trying and suggesting them."""

from rubricator.core.rules.expressions import RuleError
from rubricator.core.rules.hybrid import Hybrid, RuleWeight, attribute_reach, concept_reach
from rubricator.core.rules.ruleset import Highlight, RuleSet
from rubricator.core.rules.suggestions import Suggestion
from rubricator.core.rules.syntax import check
from rubricator.core.rules.trial import Sighting, Trial, sighting, try_rule

__all__ = [
    "Highlight",
    "Hybrid",
    "RuleError",
    "RuleSet",
    "RuleWeight",
    "Sighting",
    "Suggestion",
    "Trial",
    "attribute_reach",
    "check",
    "concept_reach",
    "sighting",
    "try_rule",
]
