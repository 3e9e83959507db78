"""The indices of one project: `rubricator.<project>.<mapping>`, each made when it is first written to."""

import re
import secrets

from elasticsearch import BadRequestError, Elasticsearch

from rubricator.errors import EngineError, InputError
from rubricator.store import mappings
from rubricator.store.connection import engine_errors

PREFIX = "rubricator."


class ProjectIndices:
    def __init__(self, client: Elasticsearch, project: str) -> None:
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,99}", project):
            raise InputError(f'"{project}" cannot name a project: use lower-case letters, digits, "-" and "_"')
        self.client = client
        self.project = project
        self._prefix = f"{PREFIX}{project}."

    def name(self, kind: str) -> str:
        return self._prefix + mappings.homes()[kind]

    def existing(self) -> list[str]:
        """The indices that the project has. One written by a newer release is refused."""
        return sorted(self._formats())

    def outdated(self) -> dict[str, int]:
        """The indices that an earlier release wrote, each with its format."""
        ours = set(map(self.name, mappings.homes()))
        return {name: found for name, found in self._formats().items() if name in ours and 0 < found < mappings.FORMAT}

    def remap(self, name: str, version: int) -> None:
        """Add what an index lacks of this release's mapping, and note the format of its items."""
        properties = mappings.load(name.removeprefix(self._prefix))["properties"]
        with engine_errors(self.client):
            meta = self.client.indices.get_mapping(index=name)[name]["mappings"]["_meta"]
            self.client.indices.put_mapping(index=name, properties=properties, meta=meta | {"format": version})

    def _formats(self) -> dict[str, int]:
        with engine_errors(self.client):
            found = self.client.indices.get_mapping(index=f"{self._prefix}*").body
        formats = {name: index["mappings"].get("_meta", {}).get("format", 0) for name, index in found.items()}
        for name, version in formats.items():
            if version > mappings.FORMAT:
                raise EngineError(
                    f'the index "{name}" has format {version}, and this release reads up to {mappings.FORMAT}: '
                    "upgrade Rubricator"
                )
        return formats

    def writable(self, kind: str) -> str:
        """The name of a kind's index, which is made from its mapping if it does not exist.

        The engine is asked each time, since another process may have deleted the project.
        """
        meta = {"format": mappings.FORMAT, "identity": secrets.token_hex(8)}
        mapping = {**mappings.load(mappings.homes()[kind]), "dynamic": False, "_meta": meta}
        create_index(self.client, self.name(kind), mapping, {"number_of_shards": 1, "auto_expand_replicas": "0-1"})
        return self.name(kind)

    def drop_if_unmapped(self, kind: str, *, only_if_empty: bool = False) -> bool:
        """Delete a kind's index if it has no mapping of ours. Ask after a write that was the first in its index.

        A write that just misses the deletion of a project makes the engine create the index, with a guessed mapping.
        """
        with engine_errors(self.client):
            found = self.client.indices.get_mapping(index=self.name(kind), ignore_unavailable=True).body
            if all("_meta" in index["mappings"] for index in found.values()):
                return False
            self.client.indices.refresh(index=self.name(kind), ignore_unavailable=True)
            if only_if_empty and self.client.count(index=self.name(kind), ignore_unavailable=True)["count"]:
                return False
            self.client.indices.delete(index=self.name(kind), ignore_unavailable=True)
        return True

    def identity(self, kind: str) -> str:
        """Tells a kind's index from an earlier one of its name. Reading the engine's UUID takes another privilege."""
        with engine_errors(self.client):
            found = self.client.indices.get_mapping(
                index=self.name(kind), ignore_unavailable=True, filter_path="*.mappings._meta.identity"
            ).body
        return next((str(index["mappings"]["_meta"]["identity"]) for index in found.values()), "")

    def delete(self) -> None:
        if names := self.existing():
            with engine_errors(self.client):
                self.client.indices.delete(index=names, ignore_unavailable=True)


def create_index(client: Elasticsearch, name: str, mapping: dict[str, object], settings: dict[str, object]) -> None:
    """Make an index unless it exists, or another process has just made it.

    A serverless project shards and replicates by itself and refuses to be told how, so there the settings are left out.
    """
    with engine_errors(client):
        try:
            if not client.indices.exists(index=name):
                client.indices.create(index=name, mappings=mapping, settings=settings)
        except BadRequestError as error:
            if settings and "not available when running in serverless mode" in str(error.body):
                create_index(client, name, mapping, {})
            elif error.error != "resource_already_exists_exception":
                raise
