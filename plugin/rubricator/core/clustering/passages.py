"""The passages that best stand for a long document."""

import re
from collections.abc import Sequence

import numpy as np

from rubricator.core.arrays import Floats, Ints, places
from rubricator.core.documents import Document
from rubricator.core.text import Analyzer, plain_text
from rubricator.core.text.excerpts import shorten

MAX_PASSAGE_LENGTH = 300
_READ_IN_ALL = 2_000_000
_READ_OF_EACH = 3000
_FULL_SENTENCE = 12
_COPY_OF_TITLE = 0.8
# A line break before a small letter is only a wrapped line.
_SENTENCE_END = re.compile(r"([.!?;](?<!\bNo\.)(?<!\b\w\.))\s+(?![a-z])|([。！？])|\n(?![a-z])")


def best_passages(
    documents: Sequence[Document], analyzer: Analyzer, query: str = "", length: int = 600
) -> list[list[str]]:
    """For each document, sentences of about `length` characters in all, in their own order; a short text stays whole.

    A good sentence has the query's words, the title's, and those that the document dwells on, and lacks those that
    all the documents have. The documents share a reading allowance, so the end of a very long one may go unread.
    """
    texts = [plain_text(document.text).strip() for document in documents]
    passages = [[text] if text else [] for text in texts]
    if not (long := [number for number, text in enumerate(texts) if len(text) > length]):
        return passages
    allowance = max(_READ_OF_EACH, _READ_IN_ALL // len(long))
    sentences = [_sentences(texts[number][:allowance], min(length, MAX_PASSAGE_LENGTH)) for number in long]
    titles = [documents[number].title[:_READ_OF_EACH] for number in long]
    for number, own, scores in zip(long, sentences, _scores(titles, sentences, analyzer, query), strict=True):
        passages[number] = _fill(own, scores, length)
    return passages


def _sentences(text: str, length: int) -> list[str]:
    pieces = _SENTENCE_END.split(text)
    ends = [stop or wide_stop or "" for stop, wide_stop in zip(pieces[1::3], pieces[2::3], strict=True)]
    whole = ((piece + end).strip().replace("\n", " ") for piece, end in zip(pieces[::3], [*ends, ""], strict=True))
    return list(dict.fromkeys(shorten(sentence, length) for sentence in whole if sentence))


def _scores(titles: list[str], sentences: list[list[str]], analyzer: Analyzer, query: str) -> list[Floats]:
    sizes = [len(own) for own in sentences]
    tokens = analyzer.texts([*titles, *(sentence for own in sentences for sentence in own)])
    owners = np.concatenate([np.arange(len(titles)), np.repeat(np.arange(len(titles)), sizes)])
    rows, terms = tokens.counts().nonzero()
    pairs, pair_of = np.unique(owners[rows] * len(tokens.terms) + terms, return_inverse=True)

    def rarity(total: int, holders: Ints) -> Floats:
        found: Floats = np.log1p(total / np.maximum(np.bincount(holders, minlength=len(tokens.terms)), 1))
        return found

    def total(values: Floats) -> Floats:
        return _sums(rows, values, len(tokens))

    weights = (rarity(len(tokens), terms) * rarity(len(titles), pairs % max(len(tokens.terms), 1)))[terms]
    norms = np.sqrt(total(weights**2)) + 1e-9

    def cosines(pair_weights: Floats) -> Floats:
        owner_norms = np.sqrt(np.bincount(pairs // max(len(tokens.terms), 1), pair_weights**2, len(titles))) + 1e-9
        found: Floats = total(weights * pair_weights[pair_of]) / norms / owner_norms[owners]
        return found

    to_title = cosines(_sums(pair_of, weights * (rows < len(titles)), len(pairs)))
    to_text = cosines(_sums(pair_of, weights, len(pairs)))
    wanted = set(analyzer.terms(query))
    asked = np.flatnonzero(tokens.lookup(dict.fromkeys(wanted, 0)) == 0)
    to_query = total((places(asked, terms) >= 0) / max(len(wanted), 1))
    scores = (to_title + to_text + to_query) * np.minimum(tokens.lengths / _FULL_SENTENCE, 1)
    scores[to_title > _COPY_OF_TITLE] = 0
    return np.split(scores[len(titles) :], np.cumsum(sizes)[:-1])


def _sums(bins: Ints, values: Floats, size: int) -> Floats:
    return np.bincount(bins, values, size).astype(float)


def _fill(sentences: list[str], scores: Floats, length: int) -> list[str]:
    chosen = []
    for number in np.argsort(-scores, kind="stable").tolist():
        length -= len(sentences[number])
        if length < 0:
            break
        chosen.append(number)
    return [sentences[number] for number in sorted(chosen)]
