"""Suggestions while typing: concepts, whole words, and words in a concept, each with its number of results."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from rubricator.core.queries.completion import complete, is_stop_word, plain_words
from rubricator.core.rubric import concepts_of
from rubricator.core.taxonomy.localizing import by_language
from rubricator.errors import InputError
from rubricator.store.documents import shown_fields
from rubricator.store.queries import Query, all_of, all_words, any_of, check_query
from rubricator.store.query_clauses import begun_word
from rubricator.workflows.queries.context import SearchContext, context_and_pin
from rubricator.workflows.reading import hit_document
from rubricator.workflows.translating import Labels
from rubricator.workflows.workspace import Workspace

MAX_SUGGESTIONS = 20
_MOST_WORDS = 8
_MOST_WORDS_WITH_SLIPS = 4
_MOST_LETTERS_WITH_SLIPS = 30
_CONCEPTS_COUNTED = 30
_DOCUMENTS_READ = 12
_PLACES = 3

_Search = tuple[str, str | None]
"""Words, and the id of a concept."""


@dataclass(frozen=True, slots=True)
class QuerySuggestion:
    """A search for `words`, for a `concept` (its id), or for both, which gives `count` results.

    `text` is what to show, and `path` holds the concept's labels from the top down.
    """

    text: str
    words: str
    concept: str | None
    path: tuple[str, ...]
    count: int


def suggest(
    workspace: Workspace, index: str, text: str, size: int, language: str | None = None
) -> list[QuerySuggestion]:
    """Concepts come first, and leave half of the places to words if there are that many."""
    check_query(text)
    if not 0 < size <= MAX_SUGGESTIONS:
        raise InputError(f"ask for 1 to {MAX_SUGGESTIONS} suggestions, not {size}")
    context, pinned = context_and_pin(workspace, index, text)
    typed = plain_words(text)
    if not 0 < len(typed) <= _MOST_WORDS:
        return []
    telling = [word for word in typed[:-1] if not is_stop_word(context.vocabulary, word)] + typed[-1:]
    ranks = dict(islice(context.names.concepts(telling).items(), _CONCEPTS_COUNTED)) | ({pinned: -1} if pinned else {})
    worded = list(_worded(context, typed, telling)) if len(typed) > 1 or len(typed[0]) > 1 else []
    # Where the words are a concept's name, "kettles in Kettles" would add nothing.
    worded = [(words, concept) for words, concept in worded if not concept or not _is_name(context, words, concept)]
    counts = _counts(context, [*(("", concept) for concept in ranks), *worded])
    order = list(dict.fromkeys(words for words, _ in worded))
    worded = sorted(filter(counts.get, worded), key=lambda each: (order.index(each[0]), -counts[each]))
    named = sorted((each for each in ranks if counts["", each]), key=lambda each: (ranks[each], -counts["", each]))
    chosen = [*(("", concept) for concept in named[: max(size - len(worded), (size + 1) // 2)]), *worded][:size]
    labels = Labels(workspace, language)
    return [_suggestion(context, each, counts[each], labels) for each in chosen]


def _worded(context: SearchContext, typed: Sequence[str], telling: Sequence[str]) -> Iterator[_Search]:
    """Each completion, and after the first the concepts where it is found. Slips are tried only as a last resort."""
    fields, field = context.fields, context.tree.rubric
    attempts = [([all_words(" ".join(telling[:-1]), fields), begun_word(telling[-1], fields)], set(typed))]
    if len(telling) <= _MOST_WORDS_WITH_SLIPS and len("".join(telling)) <= _MOST_LETTERS_WITH_SLIPS:
        attempts.append(([begun_word(word, fields, slips=True) for word in telling], set(typed) - set(telling)))
    for clauses, kept in attempts:
        hits = context.index.best(
            all_of(*clauses, lifted_by=clauses), shown_fields(fields, field), size=_DOCUMENTS_READ
        )
        completions = complete(context.vocabulary, typed, kept, [hit_document(hit, fields) for hit in hits])
        for number, (words, holders) in enumerate(completions.items()):
            filed = (concept for at in holders for concept in concepts_of(field.read(hits[at]["_source"])))
            places = Counter(filter(None, map(context.tree.taxonomy.current, filed)))
            yield words, None
            yield from ((words, concept) for concept, _ in places.most_common(1 if number else _PLACES))
        if completions:
            return


def _is_name(context: SearchContext, words: str, concept: str) -> bool:
    terms, known = context.analyzer.terms, by_language(context.tree.taxonomy[concept], context.analyzer.languages)
    return any(set(terms(words)) == set(terms(each.label)) for each in known.values())


def _counts(context: SearchContext, searches: Sequence[_Search]) -> dict[_Search, int]:
    """By the very queries that a search sends, so that a click gives as many."""
    if not searches:
        return {}
    parts: dict[str, Query] = {}
    for number, (words, concept) in enumerate(searches):
        under = context.tree.under([concept]) if concept else None
        parts[str(number)] = all_of(all_words(words, context.fields) if words else None, under)
    found = context.index.counts(all_of(any_of(*parts.values())), parts)
    return {each: found[str(number)] for number, each in enumerate(searches)}


def _suggestion(context: SearchContext, search: _Search, count: int, labels: Labels) -> QuerySuggestion:
    words, concept = search
    path = labels.along(context.tree.taxonomy.labels(concept)) if concept else ()
    return QuerySuggestion(" in ".join(filter(None, (words, *path[-1:]))), words, concept, path, count)
