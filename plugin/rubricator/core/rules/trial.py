"""A rule tried before it is saved."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rubricator.core.documents import Document, Example
from rubricator.core.rules.hybrid import RuleWeight
from rubricator.core.rules.ruleset import RuleSet
from rubricator.core.rules.weighing import prior_weights
from rubricator.core.steering import Rule
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.text import Analyzer, Tokens, plain_text

_CONTEXT = 80


@dataclass(frozen=True, slots=True)
class Excerpt:
    """The text around a document's first match. `marks` are the starts and ends of the matches in `text`.

    `right` says whether the rule agrees with the document's label, if it has one.
    """

    id: str
    title: str
    text: str
    marks: tuple[tuple[int, int], ...]
    right: bool | None = None


@dataclass(frozen=True, slots=True)
class Trial:
    """How a rule does on the examples that have a label of its kind.

    `recall` is the share that it matches of the examples that it should. `weight` is an estimate: training fits it.
    """

    examples: int
    matched: int
    precision: float | None
    recall: float | None
    weight: RuleWeight
    excerpts: tuple[Excerpt, ...]


def try_rule(
    rule: Rule, examples: Sequence[Example], tokens: Tokens, taxonomy: Taxonomy, analyzer: Analyzer, shown: int = 10
) -> Trial:
    """Up to half of the excerpts are of its errors, which come first."""
    rules = RuleSet([rule], analyzer)
    documents = [example.document for example in examples]
    if rule.kind == "concept":
        subtree = set(taxonomy.subtree(rule.target))
        labels = [(bool(each.concepts), not subtree.isdisjoint(each.concepts)) for each in examples]
    else:
        labels = [(bool(each.attribute), each.attribute == rule.target) for each in examples]
    labelled, belongs = np.array(labels, dtype=bool).reshape(-1, 2).T
    meant = labelled & (belongs == rule.supports)
    fired = labelled & rules.match(documents, tokens).toarray()[:, 0]
    hits, errors = np.flatnonzero(fired & meant).tolist(), np.flatnonzero(fired & ~meant).tolist()
    matched = len(hits) + len(errors)

    (alpha,), (beta,) = prior_weights(np.array([matched]), np.array([len(errors)]), belongs.any(keepdims=True))
    beta = round(float(beta), 3) if rule.effect in ("for", "against") else 0.0
    chosen = (errors[: max(shown // 2, shown - len(hits))] + hits)[:shown]
    return Trial(
        examples=int(labelled.sum()),
        matched=matched,
        precision=len(hits) / matched if matched else None,
        recall=len(hits) / int(meant.sum()) if meant.any() else None,
        weight=RuleWeight(rule, float(alpha), beta, matched, len(errors)),
        excerpts=tuple(excerpt(rules, documents[row], bool(meant[row])) for row in chosen),
    )


def excerpt(rules: RuleSet, document: Document, right: bool | None = None) -> Excerpt:
    highlights = rules.highlight(document)
    field = highlights[-1].field if highlights else "text"
    text = plain_text(getattr(document, field))
    spans = [(each.start, each.end) for each in highlights if each.field == field]
    first = spans[0][0] if spans else 0
    start = text.find(" ", first - _CONTEXT, first) + 1 or first - _CONTEXT if first > _CONTEXT else 0
    end = min(first + 2 * _CONTEXT, len(text))
    marks: list[tuple[int, int]] = []
    for begins, ends in ((begins - start, min(ends, end) - start) for begins, ends in spans if begins < end):
        if marks and begins <= marks[-1][1]:
            marks[-1] = (marks[-1][0], max(marks[-1][1], ends))
        else:
            marks.append((begins, ends))
    return Excerpt(document.id, plain_text(document.title), text[start:end], tuple(marks), right)
