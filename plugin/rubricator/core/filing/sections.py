"""Sections: the runs of a long text that keep to one topic, each scored as if it were a document."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rubricator.core.arrays import Floats, ranges
from rubricator.core.documents import Document
from rubricator.core.filing.chances import Chances
from rubricator.core.filing.evidence import Evidence
from rubricator.core.filing.segmentation import section_starts
from rubricator.core.filing.sources import SectionScores, Sources
from rubricator.core.learning.logistic import log_odds
from rubricator.core.rubric import Section
from rubricator.core.text import Analyzer
from rubricator.core.text.passages import read_passages

_LIKELY = 0.5


def score_sections(
    sources: Sources, analyzer: Analyzer, documents: Sequence[Document], longer_than: int
) -> SectionScores | None:
    """Of the texts with more characters than that, by words and names. One that keeps to one topic has none."""
    rows = np.flatnonzero([len(document.text) > longer_than for document in documents])
    if not len(rows) or not len((passages := read_passages(analyzer, documents, rows)).owners):
        return None
    firsts = section_starts(sources.centroids, passages)
    sizes, owners = np.diff(firsts, append=len(passages.owners)), passages.owners[firsts]
    several = np.bincount(owners)[owners] > 1
    if not several.any():
        return None
    firsts, sizes, owners = firsts[several], sizes[several], owners[several]
    tokens = passages.tokens.take(ranges(firsts, sizes)).joined(np.cumsum(sizes) - sizes)
    runs = zip(owners.tolist(), firsts.tolist(), (firsts + sizes).tolist(), strict=True)
    texts = [passages.document(documents[owner], first, last) for owner, first, last in runs]
    places = passages.starts[firsts], passages.ends[firsts + sizes - 1]
    return SectionScores(owners, *places, tokens, sources.score_words(texts, tokens))


@dataclass(frozen=True, eq=False)
class Sections:
    """The sections of a batch. The rows of `evidence` and `chances` are sections, and not documents."""

    scored: SectionScores
    evidence: Evidence
    chances: Chances

    @cached_property
    def sure(self) -> Floats:
        """The chance of each section's guess."""
        at_guess = self.chances.take(self.chances.concepts == self.evidence.paths[self.chances.rows, 0])
        return np.asarray(np.bincount(at_guess.rows, at_guess.values, len(self.scored.owners)), float)

    def located(self, given: Sequence[tuple[str, ...]]) -> dict[int, tuple[Section, ...]]:
        """By document: for each concept that it was given, the section that speaks most for it, if any does."""
        scored, cells, ids = self.scored, self.chances, self.evidence.tree.ids
        cells = cells.take(cells.values >= _LIKELY)
        cells = cells.take(
            np.argsort(log_odds(cells.values) + np.log1p(scored.tokens.lengths[cells.rows]), kind="stable")
        )
        columns = scored.owners[cells.rows], cells.concepts, scored.starts[cells.rows], scored.ends[cells.rows]
        best = {
            (row, ids[concept]): Section(ids[concept], start, end)
            for row, concept, start, end in zip(*(column.tolist() for column in columns), strict=True)
            if end > start
        }
        return {
            row: tuple(best[row, concept] for concept in given[row] if (row, concept) in best)
            for row in np.unique(scored.owners).tolist()
        }
