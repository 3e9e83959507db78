"""The sections of held-out examples, and of documents that are joined from those, on which sections are calibrated."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays.sparse import marks
from rubricator.core.documents import Document, Example
from rubricator.core.filing.sections import score_sections
from rubricator.core.filing.sources import Scores, SectionScores, Sources
from rubricator.core.text import Analyzer, plain_text

_TWO_PARAGRAPHS = 300
_TIMES_THE_USUAL = 3
_EXAMPLES_A_JOINED = 4
_MOST_JOINED_CHARACTERS = 2_000_000


def long_from(examples: Sequence[Example], *, many_subjects: bool) -> int:
    """Where documents may get several concepts, the characters past which a text is read by section.

    Examples with many subjects teach how to find those in a whole text of their own length.
    """
    usual = int(np.median([len(example.text) for example in examples])) if many_subjects else 0
    return max(_TWO_PARAGRAPHS, _TIMES_THE_USUAL * usual)


def with_sections(
    scores: Scores,
    sources: Sources,
    analyzer: Analyzer,
    documents: Sequence[Document],
    truth: csr_array,
    longer_than: int,
) -> Scores:
    def sections(texts: Sequence[Document]) -> SectionScores | None:
        return score_sections(sources, analyzer, texts, longer_than)

    random, groups, room = np.random.default_rng(0), list[list[int]](), _MOST_JOINED_CHARACTERS
    while room > 0 and len(groups) < len(documents) // _EXAMPLES_A_JOINED:
        groups.append(random.choice(len(documents), 2 + len(groups) % 2, replace=False).tolist())
        room -= sum(len(documents[row].text) for row in groups[-1])
    joined = [Document("", text="\n\n".join(_as_section(documents[row]) for row in group)) for group in groups]
    classes = csr_array(marks(groups, len(documents)) @ truth)
    return replace(scores, sections=sections(documents), joined=(sections(joined), classes))


def _as_section(document: Document) -> str:
    return f"{plain_text(document.title)}\n{plain_text(document.text)}".strip()


def without_centroids(scores: Scores) -> Scores:
    """A copy that lets go of a fold's centroids, which nothing needs once it has scored."""
    source = replace(scores.centroids.source, centroids=scores.centroids.source.centroids[:0])

    def lighter(each: Scores) -> Scores:
        return replace(each, centroids=replace(each.centroids, source=source))

    def of_sections(each: SectionScores | None) -> SectionScores | None:
        return each and replace(each, scores=lighter(each.scores))

    joined = scores.joined and (of_sections(scores.joined[0]), scores.joined[1])
    return replace(lighter(scores), sections=of_sections(scores.sections), joined=joined)
