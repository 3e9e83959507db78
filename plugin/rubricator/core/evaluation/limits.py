"""Limits on the measures of an evaluation, by which a build accepts a model or turns it down."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rubricator.core.evaluation.judge import Evaluation


@dataclass(frozen=True, slots=True)
class Limit:
    """A floor on a measure, or a ceiling. `read` gives None where there was nothing to measure."""

    measure: str
    read: Callable[["Evaluation"], float | None]
    is_ceiling: bool = False

    def is_kept(self, evaluation: "Evaluation", bound: float) -> bool:
        """What was not measured keeps no limit: a model that files nothing is never wrong."""
        value = self.read(evaluation)
        return value is not None and (value <= bound if self.is_ceiling else value >= bound)


LIMITS = {
    "max_wrong": Limit(
        "the share of the concepts given that are wrong",
        lambda found: found.measures.given_wrong if found.measures.filed else None,
        is_ceiling=True,
    ),
    "min_filed": Limit("the share of documents that are filed", lambda found: found.measures.filed),
    "min_exact": Limit("the share filed at a true concept", lambda found: found.measures.exact),
    "min_specificity": Limit("the specificity", lambda found: found.measures.specificity),
    "min_f1": Limit("the F1 of all the concepts given", lambda found: found.measures.concepts.f1),
    "min_f1_at_5": Limit("the F1 of the five likeliest concepts", lambda found: found.ranking.f1_at_5),
    "min_ndcg": Limit("the nDCG of the ten likeliest concepts", lambda found: found.ranking.ndcg),
    "max_attribute_wrong": Limit(
        "the share of given attributes that are wrong",
        lambda found: found.attributes.wrong if found.attributes and found.attributes.given else None,
        is_ceiling=True,
    ),
    "min_attribute_accuracy": Limit(
        "the share that get their true attribute", lambda found: found.attributes.accuracy if found.attributes else None
    ),
}
