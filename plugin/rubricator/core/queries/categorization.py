"""Query categorization: a mixture of the model's probabilities, the names in a query and the votes of its best hits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rubricator.core.documents import Document
from rubricator.core.model import Model
from rubricator.core.questions.reader import Topic
from rubricator.core.taxonomy import Taxonomy

BEST_HITS = 20
"""How many hits of the plain query are looked at. The first ten vote, and a filter must spare the good ones."""

GUESS_WEIGHT = 0.7
"""What a document's guess counts for, beside a concept at which it is filed."""

_MOST_CONCEPTS = 10
_LEAST_PROBABILITY = 0.01
_MODEL, _HITS, _NAME = 0.5, 0.5, 0.5
_SHARPNESS = 6
_CLOSE = 0.35
_OFF_TOPIC = 0.2
_VOTERS = 10
_SURE = 0.95
_AS_GOOD = 0.6


@dataclass(frozen=True, slots=True)
class BestHit:
    """A hit of the plain query: where it is filed, and its guess if it stopped short of that."""

    score: float
    concepts: tuple[str, ...]
    guess: str | None = None
    coverage: float = 1
    """The share of the query's telling words that it has."""


@dataclass(frozen=True, slots=True)
class Category:
    """A concept that a query may be after. A `whole` one was named or pinned, and stands for its subtree too."""

    concept: str
    probability: float
    whole: bool = False


def categorize(model: Model, query: str, topics: Sequence[Topic], hits: Sequence[BestHit]) -> list[Category]:
    """The likeliest first. `topics` are the concepts that the query names. An off-topic query has none."""
    evidence = model.predict([Document("", title=query)], thorough=True).concepts.evidence
    learned: dict[str, float] = {}
    if not evidence.silent[0]:
        listed, ids = evidence.probabilities.row(0), evidence.tree.class_ids
        learned = {ids[at]: chance for at, chance in listed if chance >= _LEAST_PROBABILITY / 10}
    named = _shares((concept, 1) for topic in topics[:1] for concept in topic.concepts)
    # A name says less the less of the query it is: "dishwasher salt" is after the salt.
    covered = sum(len(topic.words) for topic in topics[:1]) / max(len(model.analyzer.terms(query)), 1)
    sources = [(_MODEL, learned), (_HITS, _votes(hits[:_VOTERS])), (_NAME * min(covered, 1) ** 2, named)]
    # The sources only say which concept, so the chance that it is any of them is reckoned apart.
    resemblance = float(max(evidence.closeness[0], evidence.similarity[0])) / _CLOSE
    # An unfiled hit is no sign of that: it may itself be about none of them.
    signs = resemblance, bool(topics or evidence.vouched_for[0]), *(hit.coverage for hit in hits if hit.concepts)
    if (on_topic := min(max(signs), 1) ** 2) < _OFF_TOPIC:
        return []
    total = sum(weight for weight, shares in sources if shares)
    mixed: dict[str, float] = defaultdict(float)
    for weight, shares in sources:
        for concept, share in shares.items():
            mixed[concept] += on_topic * weight * share / total
    ranked = sorted(mixed, key=lambda concept: (-mixed[concept], concept))[:_MOST_CONCEPTS]
    return [
        Category(concept, round(mixed[concept], 3), concept in named)
        for concept in ranked
        if mixed[concept] >= _LEAST_PROBABILITY
    ]


def sure_branch(taxonomy: Taxonomy, categories: Sequence[Category], hits: Sequence[BestHit]) -> str | None:
    """The deepest concept with nearly all of the probability that hides no good hit, unless it holds everything."""
    # Where no hit has the whole query, which is best depends too much on how the client weighs its fields.
    if not (categories and hits) or hits[0].coverage < 1:
        return None
    first = hits[0]
    good = [*hits[:3], *(h for h in hits if h.coverage >= first.coverage or h.score >= _AS_GOOD * first.score)]
    for step in reversed(taxonomy.paths(categories[0].concept)[0]):
        mass = sum(each.probability for each in categories if step in taxonomy.lineage(each.concept))
        if mass >= _SURE and all(_may_lie_in(taxonomy, step, hit) for hit in good):
            return None if taxonomy.children() == (step,) else step
    return None


def _may_lie_in(taxonomy: Taxonomy, branch: str, hit: BestHit) -> bool:
    if not hit.concepts or (hit.guess and set(hit.concepts) & set(taxonomy.lineage(branch))):
        return True
    return any(branch in taxonomy.lineage(concept) for concept in hit.concepts)


def _votes(hits: Sequence[BestHit]) -> dict[str, float]:
    """Pseudo-relevance feedback, in which a hit's vote falls steeply with its score."""
    votes: list[tuple[str, float]] = []
    for hit in hits:
        weight = (hit.score / hits[0].score) ** _SHARPNESS if hits[0].score else 1
        votes += [(hit.guess, GUESS_WEIGHT * weight)] if hit.guess else [(each, weight) for each in hit.concepts[:1]]
    return _shares(votes)


def _shares(weights: Iterable[tuple[str, float]]) -> dict[str, float]:
    summed: dict[str, float] = defaultdict(float)
    for concept, weight in weights:
        summed[concept] += weight
    total = sum(summed.values())
    return {concept: weight / total for concept, weight in summed.items() if weight}
