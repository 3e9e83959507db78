"""Which fields the documents of an index really use."""

from collections.abc import Sequence
from functools import cached_property

from elasticsearch import Elasticsearch

from rubricator.core.documents import Source, values_at
from rubricator.store.hits import HitReader, window
from rubricator.store.queries import any_of, has
from rubricator.store.targets import find_targets, page_of_open

_SAMPLE = 100


class Contents:
    """The searchable documents behind a name. An index that is closed or missing has none."""

    def __init__(self, client: Elasticsearch, name: str) -> None:
        self._client = client
        self._name = name
        self.targets = [target for target in find_targets(client, name) if not target.is_closed]

    @cached_property
    def sample(self) -> list[Source]:
        if not self.targets:
            return []
        body = {"size": min(_SAMPLE, *map(window, self.targets))}
        hits = HitReader(self._client).search(self._name, self.targets, body, ignore_unavailable="true")
        return [hit.body.source or {} for hit in hits]

    def use(self, paths: Sequence[str]) -> bool:
        """Whether any has a value at one of these paths. The engine knows that only of the fields that it maps."""
        if not (paths and self.targets):
            return False
        if page_of_open(self._client, self._name, any_of(*map(has, paths)), size=0).total:
            return True
        return any(value != "" for source in self.sample for path in paths for value in values_at(source, path))

    def mapped_as_text(self) -> list[str]:
        fields = (each for target in self.targets for each in target.fields.items())
        found = (path for path, field in fields if field.get("type") in ("text", "match_only_text", "semantic_text"))
        return list(dict.fromkeys(found))
