"""Cheap questions about the names under which other programs write."""

from collections.abc import Sequence

from elasticsearch import Elasticsearch

from rubricator.store.connection import engine_errors

_STAMPED = (
    "*.settings.index.uuid",
    "*.settings.index.creation_date",
    "*.settings.index.blocks",
    "*.settings.index.verified_before_close",
    "*.mappings._meta.rubricator",
    "*.mappings.properties.*.properties.model",
    "*.mappings.properties.*model",
    "*.mappings.dynamic",
)


def mapping_stamp(client: Elasticsearch, name: str) -> str:
    """It changes when an index behind the name comes or goes, is blocked, gains a rubric, or changes hands."""
    with engine_errors(client):
        return repr(client.indices.get(index=name, ignore_unavailable=True, filter_path=_STAMPED).body)


def other_names(client: Elasticsearch, name: str) -> Sequence[str]:
    """The indices behind a name, with all their aliases. A filtered alias stands for no whole index."""
    with engine_errors(client):
        found = client.indices.get_alias(index=name, ignore_unavailable=True).body
    aliases = {index: about["aliases"] for index, about in found.items()}
    return [each for index, own in aliases.items() if "filter" not in own.get(name, ()) for each in (index, *own)]
