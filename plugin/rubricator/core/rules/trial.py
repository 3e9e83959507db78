"""A rule tried before it is saved."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rubricator.core.documents import Document, Example
from rubricator.core.rules.hybrid import RuleWeight
from rubricator.core.rules.rule import Rule
from rubricator.core.rules.ruleset import RuleSet
from rubricator.core.rules.syntax import fields_named
from rubricator.core.rules.weighing import prior_weights
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.text import Analyzer, Tokens, plain_text
from rubricator.core.text.excerpts import Excerpt
from rubricator.core.values import as_text

_CONTEXT = 80


@dataclass(frozen=True, slots=True)
class Sighting:
    """A document that a rule matches. `right` says whether the rule agrees with its label, if it has one."""

    id: str
    title: str
    excerpt: Excerpt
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
    sightings: tuple[Sighting, ...]


def try_rule(
    rule: Rule, examples: Sequence[Example], tokens: Tokens, taxonomy: Taxonomy, analyzer: Analyzer, shown: int = 10
) -> Trial:
    """Up to half of the sightings are of its errors, which come first."""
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
        sightings=tuple(sighting(rules, documents[row], bool(meant[row])) for row in chosen),
    )


def sighting(rules: RuleSet, document: Document, right: bool | None = None) -> Sighting:
    highlights = rules.highlight(document)
    if not highlights and (values := document.values(fields_named(rules.rules))):
        shown = "; ".join(f"{path}: {', '.join(map(as_text, found))}" for path, found in values)
        shown = " ".join(shown.split())[: 3 * _CONTEXT]
        return Sighting(document.id, plain_text(document.title), Excerpt(shown, ((0, len(shown)),)), right)
    field = highlights[-1].field if highlights else "text"
    text = plain_text(getattr(document, field))
    spans = [(each.start, each.end) for each in highlights if each.field == field]
    first = spans[0][0] if spans else 0
    start = max(text.find(" ", first - _CONTEXT, first) + 1, first - _CONTEXT) if first > _CONTEXT else 0
    end = min(first + 2 * _CONTEXT, len(text))
    marks: list[tuple[int, int]] = []
    for begins, ends in ((begins - start, min(ends, end) - start) for begins, ends in spans if begins < end):
        if marks and begins <= marks[-1][1]:
            marks[-1] = (marks[-1][0], max(marks[-1][1], ends))
        else:
            marks.append((begins, ends))
    # Line breaks become spaces one for one, which keeps the marks in place.
    excerpt = Excerpt(re.sub(r"\s", " ", text[start:end]), tuple(marks))
    return Sighting(document.id, plain_text(document.title), excerpt, right)
