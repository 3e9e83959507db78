"""Frequent phrase mining: the short phrases that several documents of a batch share."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Ints
from rubricator.core.arrays.sparse import incidence
from rubricator.core.text import Tokens

_MOST_WORDS = 3


@dataclass(frozen=True, slots=True, eq=False)
class SharedPhrases:
    """`documents` is phrases by documents. Each phrase first occurs at a token of `starts`, and has `lengths` words."""

    tokens: Tokens
    documents: csr_array
    starts: Ints
    lengths: Ints

    def text(self, phrase: int) -> str:
        words, start = self.tokens.unstemmed, self.starts[phrase]
        return " ".join(words.terms[word] for word in words.ids[start : start + self.lengths[phrase]])

    def holders(self, phrase: int) -> Ints:
        return self.documents.indices[self.documents.indptr[phrase] : self.documents.indptr[phrase + 1]]


def shared_phrases(tokens: Tokens, masked: Flags, least_documents: int) -> SharedPhrases:
    """Phrases without numbers or masked tokens. Only a shared phrase is grown by another word (Apriori)."""
    usable = ~masked & np.array([not term[0].isdigit() for term in tokens.terms], dtype=bool)[tokens.ids]
    starts = np.flatnonzero(usable)
    numbers = np.zeros(len(starts), dtype=np.int64)
    rows, columns, firsts, lengths, count = [], [], [], [], 0
    for length in range(1, _MOST_WORDS + 1):
        keys = numbers * len(tokens.terms) + tokens.ids[starts + length - 1]
        _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
        holders = incidence(numbers, tokens.documents[starts], (len(first), len(tokens)))
        shared = np.diff(holders.indptr) >= least_documents
        firsts.append(starts[first[shared]])
        lengths.append(np.full(shared.sum(), length))
        starts, numbers = starts[shared[numbers]], (np.cumsum(shared) - 1)[numbers[shared[numbers]]]
        rows.append(count + numbers)
        columns.append(tokens.documents[starts])
        count += len(firsts[-1])
        growing = (tokens.continues & np.roll(usable, -1))[starts + length - 1]
        starts, numbers = starts[growing], numbers[growing]
    documents = incidence(np.concatenate(rows), np.concatenate(columns), (count, len(tokens)))
    return SharedPhrases(tokens, documents, np.concatenate(firsts), np.concatenate(lengths))
