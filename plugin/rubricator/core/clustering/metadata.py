"""One cluster for each concept or keyword that the results carry."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count, takewhile

import numpy as np

from rubricator.core.clustering.results import AnalyzedResults, Draft
from rubricator.core.documents import Source, values_at
from rubricator.core.rubric import deepest, rubric_field
from rubricator.core.taxonomy.concepts import SEPARATOR, fold_label


def keywords_of(source: Source, field: str | None = None) -> list[str]:
    """The values of a field, or else the deepest concepts of the rubric."""
    if field:
        return [str(value) for value in values_at(source, field) if not isinstance(value, Mapping)]
    levels = takewhile(bool, (list(values_at(source, rubric_field(f"lvl{depth}"))) for depth in count()))
    return deepest_labels([str(path) for level in levels for path in level])


def deepest_labels(paths: Sequence[str]) -> list[str]:
    return [path.rpartition(SEPARATOR)[2] for path in deepest(paths)]


def metadata(results: AnalyzedResults) -> list[Draft]:
    spellings: dict[str, str] = {}
    holders: dict[str, list[int]] = defaultdict(list)
    for number, keywords in enumerate(results.keywords):
        for keyword in keywords:
            holders[spellings.setdefault(fold_label(keyword), keyword)].append(number)
    labelled = ((results.labels.of_keyword(keyword), members) for keyword, members in holders.items())
    return [Draft(np.unique(members), [label]) for label, members in labelled if label]
