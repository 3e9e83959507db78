"""The clauses that carry the understanding of a query into any client's own search."""

from collections.abc import Sequence

from rubricator.core.queries.categorization import GUESS_WEIGHT, Category
from rubricator.core.rubric import rubric_field
from rubricator.store.facets import PublishedTree
from rubricator.store.queries import Query, all_of, any_of, has, none_of, rubric_is, worth

_STRENGTH = 2.0
"""What a certain concept adds to a score, in multiples of the best plain score."""

_BOOSTED = 5
_ABOVE = 0.15
_ATTRIBUTE = 0.25
_MOST_GUESSES = 1000
_UNSURE = ("backed-off", "unfiled")


def concept_boosts(tree: PublishedTree, categories: Sequence[Category], best_score: float) -> list[Query]:
    """Each concept lifts its documents, and less those that stopped short with it as their guess.

    Those that stopped above the likeliest concept gain a little, whatever their guess.
    """
    taxonomy, clauses = tree.taxonomy, []
    for each in categories[:_BOOSTED]:
        lift = _STRENGTH * best_score * each.probability
        concepts = taxonomy.subtree(each.concept)[:_MOST_GUESSES] if each.whole else [each.concept]
        ids = [known for concept in concepts for known in (concept, *taxonomy[concept].replaces)]
        filed = tree.under([each.concept]) if each.whole else rubric_is("concept", ids)
        guessed = all_of(rubric_is("guess", ids), rubric_is("status", _UNSURE), none_of(filed))
        clauses += [(lift, filed), (lift * GUESS_WEIGHT, guessed)]
    if categories and (above := _stopped_above(tree, categories[0].concept)):
        clauses.append((clauses[0][0] * _ABOVE, all_of(above, none_of(clauses[1][1]))))
    return [worth(round(score, 3), query) for score, query in clauses]


def attribute_boost(tree: PublishedTree, attribute: str, best_score: float) -> Query:
    return worth(round(_ATTRIBUTE * best_score, 3), tree.treating([attribute]))


def branch_filter(tree: PublishedTree, concept: str) -> Query:
    """It hides only what is filed elsewhere: a document that stopped above the concept, or has none, may belong."""
    maybe = _stopped_above(tree, concept), none_of(has(rubric_field("concept")))
    return any_of(tree.under([concept]), *filter(None, maybe))


def _stopped_above(tree: PublishedTree, concept: str) -> Query | None:
    ancestors = [step for step in tree.taxonomy.lineage(concept) if step != concept]
    return all_of(rubric_is("status", "backed-off"), rubric_is("concept", ancestors)) if ancestors else None
