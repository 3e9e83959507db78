"""The aspect of its concept that a document treats, learned from a few seeds and shared through α-groups."""

from rubricator.core.attributes.experiments import PaperTables, paper_tables
from rubricator.core.attributes.measures import AttributeQuality, Score
from rubricator.core.attributes.model import AttributeExplanation, AttributeModel
from rubricator.core.learning.learners import ATTRIBUTE_LEARNERS as LEARNERS

__all__ = [
    "LEARNERS",
    "AttributeExplanation",
    "AttributeModel",
    "AttributeQuality",
    "PaperTables",
    "Score",
    "paper_tables",
]
