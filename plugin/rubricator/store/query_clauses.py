"""The clauses of query time: boosts and filters for any client's own search, and words that are still being typed."""

from collections.abc import Sequence

from rubricator.core.documents import Fields
from rubricator.core.queries.categorization import GUESS_WEIGHT, Category
from rubricator.core.queries.completion import SLIPS_FROM
from rubricator.store.facets import PublishedTree
from rubricator.store.queries import Query, all_of, any_of, any_words, has, none_of, rubric_is, weighted, worth
from rubricator.store.scrolling import Json

_STRENGTH = 2.0
"""What a certain concept adds to a score, in multiples of the best plain score."""

_BOOSTED = 5
_ABOVE = 0.15
_ATTRIBUTE = 0.25
_MOST_GUESSES = 1000
_LONGEST_ENDING = 6
_OUTGROWN = 0.5
_UNSURE = ("backed-off", "unfiled")


def concept_boosts(tree: PublishedTree, categories: Sequence[Category], best_score: float) -> list[Query]:
    """Each concept lifts its documents, and less those that stopped short with it as their guess.

    Those that stopped above the likeliest concept gain a little, whatever their guess.
    """
    taxonomy, clauses = tree.taxonomy, list[Query]()
    for each in categories[:_BOOSTED]:
        concepts = taxonomy.subtree(each.concept)[:_MOST_GUESSES] if each.whole else [each.concept]
        ids = [known for concept in concepts for known in (concept, *taxonomy[concept].replaces)]
        ways = [
            (1, tree.under([each.concept]) if each.whole else rubric_is(tree.rubric, "concept", ids)),
            (GUESS_WEIGHT, all_of(rubric_is(tree.rubric, "guess", ids), rubric_is(tree.rubric, "status", _UNSURE))),
            (_ABOVE, None if clauses else _stopped_above(tree, each.concept)),
        ]
        lift = _STRENGTH * best_score * each.probability
        clauses.append({"dis_max": {"queries": [worth(round(share * lift, 3), way) for share, way in ways if way]}})
    return clauses


def attribute_boost(tree: PublishedTree, attribute: str, best_score: float) -> Query:
    return worth(round(_ATTRIBUTE * best_score, 3), tree.treating([attribute]))


def branch_filter(tree: PublishedTree, concept: str) -> Query:
    """It hides only what is filed elsewhere: a document that stopped above the concept, or has none, may belong."""
    maybe = _stopped_above(tree, concept), none_of(has(tree.rubric.part("concept")))
    return any_of(tree.under([concept]), *filter(None, maybe))


def _stopped_above(tree: PublishedTree, concept: str) -> Query | None:
    ancestors = [step for step in tree.taxonomy.lineage(concept) if step != concept]
    return (
        all_of(rubric_is(tree.rubric, "status", "backed-off"), rubric_is(tree.rubric, "concept", ancestors))
        if ancestors
        else None
    )


def probe(text: str, words: Sequence[str], fields: Fields) -> Query:
    """Plain BM25 over any word of a text. `words_found` tells how many of some `words` a hit has."""
    named = [{"bool": {"filter": any_words([word], fields), "_name": str(at)}} for at, word in enumerate(words)]
    return all_of(ranked_by=any_words(text.split(), fields), lifted_by=named)


def words_found(hit: Json) -> int:
    return len(hit.get("matched_queries", ()))


def begun_word(word: str, fields: Fields, *, slips: bool = False) -> Query:
    """Has a word that begins so, or with `slips` nearly so. `word` holds nothing but lower-case letters and digits.

    What is typed may have outgrown its stem ("installat" against "instal"), so its beginnings count as whole words.
    """
    patterns = [word]
    for at in range(1, len(word)) if slips and len(word) >= SLIPS_FROM and word.isalpha() else ():
        head, tail = word[:at], word[at:]
        patterns += [head + tail[1:], f"{head}?{tail[1:]}", f"{head}?{tail}", head + tail[1:2] + tail[0] + tail[2:]]
    prefixes = " ".join(f"{pattern}*" for pattern in dict.fromkeys(patterns))
    stems = [word[:end] for end in range(max(len(word) - _LONGEST_ENDING, SLIPS_FROM), len(word))]
    stems += [pattern for pattern in patterns[1:] if "?" not in pattern]
    return any_of(
        {"query_string": {"query": prefixes, "fields": weighted(fields), "lenient": True}},
        any_words([word], fields, fuzzy=slips),
        *([worth(_OUTGROWN, any_words(stems, fields))] if stems else []),
    )
