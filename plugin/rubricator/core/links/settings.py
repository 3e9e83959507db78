"""How the documents of a collection refer to each other."""

from dataclasses import dataclass

from rubricator.core.links.link import Relation


@dataclass(frozen=True, slots=True)
class LinkPattern:
    r"""An RE2 pattern that matches a citation.

    `target` spells the cited id, with `\1` to `\9` for the groups; without it, the id is the first group or else the
    whole match. Without a `relation`, the sentence around the citation decides.
    """

    pattern: str
    target: str | None = None
    relation: Relation | None = None


@dataclass(frozen=True, slots=True)
class LinkField:
    """A dotted path at which a record lists the ids of other documents."""

    path: str
    relation: Relation = "cites"


@dataclass(frozen=True, slots=True)
class LinkSettings:
    eu_citations: bool = True
    patterns: tuple[LinkPattern, ...] = ()
    fields: tuple[LinkField, ...] = ()
