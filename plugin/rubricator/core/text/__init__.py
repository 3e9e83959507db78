"""Text as terms. Learners, names, rules, questions and clusters all read the same ones."""

from rubricator.core.text.analyzer import Analyzer, Span
from rubricator.core.text.markup import plain_text
from rubricator.core.text.phrases import Matches, PhraseFinder
from rubricator.core.text.tokens import TermTable, Tokens
from rubricator.core.text.words import LANGUAGES, NO_STEMMING, language_code

__all__ = [
    "LANGUAGES",
    "NO_STEMMING",
    "Analyzer",
    "Matches",
    "PhraseFinder",
    "Span",
    "TermTable",
    "Tokens",
    "language_code",
    "plain_text",
]
