"""Taxonomy drift: where rubrics that earlier models wrote may disagree with the published model."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rubricator.core.taxonomy import Taxonomy


@dataclass(frozen=True, slots=True)
class Drift:
    """A `regrouped` concept has gained or lost descendants, or has gone, so a rubric's `path` may be wrong about it.

    `attributes` has the published model's name for each name that only earlier ones gave.
    """

    regrouped: tuple[str, ...] = ()
    attributes: Mapping[str, str] = field(default_factory=dict)

    def after(self, old: Taxonomy, new: Taxonomy, renamed: Mapping[str, str]) -> "Drift":
        """The drift once `new` is published over `old`.

        `renamed` has the new model's name for each attribute of the old one, and for each of its own.
        """
        regrouped = set(self.regrouped)
        for concept in {*self.regrouped, *(name for each in old for name in (each.id, *each.replaces))}:
            regrouped |= _lineage(old, concept) ^ _lineage(new, concept)
        names = {former: renamed.get(name, name) for former, name in self.attributes.items()} | dict(renamed)
        return Drift(tuple(sorted(regrouped)), {former: name for former, name in names.items() if former != name})


def _lineage(taxonomy: Taxonomy, concept: str) -> set[str]:
    heir = taxonomy.current(concept)
    return set(taxonomy.lineage(heir)) if heir else set()
