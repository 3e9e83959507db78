"""Clusters by the notes of the reader, of the reader's teams, and of everyone."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.clustering.agglomeration import agglomerate, cosines
from rubricator.core.clustering.labels import Label
from rubricator.core.clustering.results import AnalyzedResults, Draft
from rubricator.core.dossiers.notes import Note


def reader(results: AnalyzedResults) -> list[Draft]:
    return _by_notes(results, (note for note in results.notes if note.is_by(results.reader)))


def team(results: AnalyzedResults) -> list[Draft]:
    return _by_notes(results, (note for note in results.notes if note.is_for_team_of(results.reader)))


def community(results: AnalyzedResults) -> list[Draft]:
    return _by_notes(results, (note for note in results.notes if note.sharing == "everyone"))


def _by_notes(results: AnalyzedResults, notes: Iterable[Note]) -> list[Draft]:
    """Results are compared by the average score of each keyword, and a cluster is named by its highest total."""
    rows = {document_id: number for number, document_id in enumerate(results.ids)}
    columns: dict[str, int] = {}
    labels: list[Label] = []
    scores: dict[tuple[int, int], list[float]] = defaultdict(list)
    for note in sorted(notes, key=lambda note: (rows[note.document], note.reader)):
        for keyword in note.keywords:
            if label := results.labels.of_keyword(keyword.text):
                column = columns.setdefault(results.keyword_vocabulary.gist(label.text) or label.key, len(labels))
                if column == len(labels):
                    labels.append(label)
                scores[rows[note.document], column].append(keyword.score)
    if not scores:
        return []
    at = np.array(list(scores))
    noted, noted_rows = np.unique(at[:, 0], return_inverse=True)
    matrix = csr_array((np.array([fmean(given) for given in scores.values()]), (noted_rows, at[:, 1])))
    drafts = []
    for members in agglomerate(cosines(matrix), results.profile.note_cut, smallest=1):
        totals = matrix[members].sum(axis=0)
        best = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
        drafts.append(Draft(noted[members], [labels[column] for column in best]))
    return drafts
