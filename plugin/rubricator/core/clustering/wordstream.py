"""The words of all results in flat arrays, each able to point back at its spelling."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints, ranges
from rubricator.core.text.stop_words import Role, Vocabulary

_JOINERS = frozenset(("", "-", "‑", "'", "’", "'s", "’s", "'S", "&", "/", ".", "+"))
_LONGEST_GAP = 2


@dataclass(frozen=True, eq=False)
class WordStream:
    """Every word but the stop words. `joined` says that a word and the next can stand in one phrase.

    `gaps` counts the stop words and marks between words, and `bound` ties the parts of "2004/18/EC" or "e-mail".
    Both have an entry more than there are words: word `n` stands between entries `n` and `n + 1`.
    """

    text: str
    size: int
    terms: Sequence[str]
    ids: Ints
    roles: Ints
    documents: Ints
    in_title: Flags
    joined: Flags
    gaps: Ints
    bound: Flags
    starts: Ints
    ends: Ints

    @cached_property
    def holders(self) -> Ints:
        """For each term, the number of results that have it."""
        return np.bincount(self.counts.indices, minlength=len(self.terms))

    @cached_property
    def distinction(self) -> Floats:
        """For each term 1, falling towards 0 as it spreads from half of the results to nearly all."""
        distinction: Floats = np.clip((0.85 - self.holders / (self.size + 1)) / 0.4, 0.05, 1)
        return distinction

    @cached_property
    def counts(self) -> csr_array:
        """Results by terms."""
        return csr_array((np.ones(len(self.ids)), (self.documents, self.ids)), shape=(self.size, len(self.terms)))


def read_words(titles: Sequence[str], texts: Sequence[str], vocabulary: Vocabulary) -> WordStream:
    parts = [part.replace("\n", " ¶ ").split() for pair in zip(titles, texts, strict=True) for part in pair]
    chunks = [chunk for part in parts for chunk in (*part, "¶")]
    chunk_numbers: dict[str, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(chunk_numbers.__getitem__, chunks), np.int64, len(chunks))
    term_numbers: dict[str, int] = defaultdict(count().__next__)
    read = [_read_chunk(chunk, vocabulary, term_numbers) for chunk in chunk_numbers]

    sizes = np.fromiter(map(len, read), np.int64, len(read))
    table = np.array([row for rows in read for row in rows], dtype=np.int64).reshape(-1, 5)
    ids, roles, starts, ends, stops = table[ranges((np.cumsum(sizes) - sizes)[numbers], sizes[numbers])].T
    widths = np.fromiter(map(len, chunks), np.int64, len(chunks)) + 1
    offsets = np.repeat(np.cumsum(widths) - widths, sizes[numbers])
    part_sizes = np.array([len(part) + 1 for part in parts], dtype=np.int64)
    part_of = np.repeat(np.repeat(np.arange(len(parts)), part_sizes), sizes[numbers])

    kept = np.flatnonzero(roles != Role.STOP)
    clauses = np.cumsum(stops)[kept]
    joined = np.zeros(len(kept), dtype=bool)
    joined[:-1] = (np.diff(clauses) == 0) & (np.diff(kept) <= _LONGEST_GAP + 1)
    starts, ends = starts + offsets, ends + offsets
    bound = np.zeros(len(ids), dtype=bool)
    bound[:-1] = (offsets[1:] == offsets[:-1]) & (starts[1:] == ends[:-1] + 1) & (roles[1:] != Role.STOP)
    return WordStream(
        text=" ".join(chunks),
        size=len(titles),
        terms=list(term_numbers),
        ids=ids[kept],
        roles=roles[kept],
        documents=part_of[kept] // 2,
        in_title=part_of[kept] % 2 == 0,
        joined=joined,
        gaps=np.diff(kept, prepend=-2, append=len(ids) + 1) - 1,
        bound=np.concatenate([[False], bound[kept]]),
        starts=starts[kept],
        ends=ends[kept],
    )


def _read_chunk(chunk: str, vocabulary: Vocabulary, term_numbers: dict[str, int]) -> list[tuple[int, ...]]:
    """A row for each word between two spaces, and one for each mark that ends a phrase."""
    mark = (0, Role.STOP, 0, 0, 1)
    rows: list[tuple[int, ...]] = []
    end = 0
    for word in vocabulary.words(chunk):
        before = chunk[end : word.start]
        if before and (not rows or before not in _JOINERS):
            rows.append(mark)
        rows.append((term_numbers[word.term], word.role, word.start, word.end, 0))
        end = word.end
    is_initial = end == 1 and chunk[1:] == "." and chunk.isupper()
    if chunk[end:] not in ("", "'s", "’s", "'S", "&") and not is_initial:
        rows.append(mark)
    return rows
