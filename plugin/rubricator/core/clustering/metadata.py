"""One cluster for each concept or keyword that the results carry."""

from collections import defaultdict

import numpy as np

from rubricator.core.clustering.results import Draft, Results
from rubricator.core.concepts import fold_label


def metadata(results: Results) -> list[Draft]:
    spellings: dict[str, str] = {}
    holders: dict[str, list[int]] = defaultdict(list)
    for number, keywords in enumerate(results.keywords):
        for keyword in keywords:
            holders[spellings.setdefault(fold_label(keyword), keyword)].append(number)
    labelled = ((results.labels.of_keyword(keyword), members) for keyword, members in holders.items())
    return [Draft(np.unique(members), [label]) for label, members in labelled if label]
