"""One cluster for each concept or keyword that the results carry."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count, takewhile

import numpy as np

from rubricator.core.clustering.results import AnalyzedResults, Draft
from rubricator.core.documents import Source, values_at
from rubricator.core.rubric import RubricField, deepest
from rubricator.core.taxonomy.concepts import SEPARATOR, fold_label


def keywords_of(source: Source, field: str | None, rubric: RubricField) -> list[str]:
    """The values of a field, or else the paths of the deepest concepts of the rubric."""
    if field:
        return [str(value) for value in values_at(source, field) if not isinstance(value, Mapping)]
    levels = takewhile(bool, (list(values_at(source, rubric.part(f"lvl{depth}"))) for depth in count()))
    return deepest([str(path) for level in levels for path in level])


def concept_labels(paths: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """The labels for each document's paths. Namesakes keep as many of their parents as tell them apart.

    Paths that end alike and hold the very same documents are those of one concept with several parents.
    """
    holders: dict[str, set[str]] = defaultdict(set)
    for document, own in paths.items():
        for path in own:
            holders[path].add(document)
    ending_in: dict[str, set[frozenset[str]]] = defaultdict(set)
    for path, documents in holders.items():
        for ending in _endings(path):
            ending_in[fold_label(ending)].add(frozenset(documents))

    def label(path: str) -> str:
        return next((ending for ending in _endings(path) if len(ending_in[fold_label(ending)]) == 1), path)

    return {document: list(map(label, own)) for document, own in paths.items()}


def _endings(path: str) -> list[str]:
    """The shortest first."""
    labels = path.split(SEPARATOR)
    return [SEPARATOR.join(labels[start:]) for start in reversed(range(len(labels)))]


def metadata(results: AnalyzedResults) -> list[Draft]:
    spellings: dict[str, str] = {}
    holders: dict[str, list[int]] = defaultdict(list)
    for number, keywords in enumerate(results.keywords):
        for keyword in keywords:
            holders[spellings.setdefault(fold_label(keyword), keyword)].append(number)
    labelled = ((results.labels.of_keyword(keyword), members) for keyword, members in holders.items())
    return [Draft(np.unique(members), [label]) for label, members in labelled if label]
