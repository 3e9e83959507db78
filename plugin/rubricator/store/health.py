"""Whether a server that has just been started can be used."""

from rubricator.errors import UnavailableError
from rubricator.store.connection import Connection, connect, engine_errors


def is_ready(url: str) -> bool:
    """True once every shard that can open has opened: a search before that would fail or miss documents."""
    try:
        with connect(Connection(url)) as client, engine_errors(client):
            health = client.cluster.health()
    except UnavailableError:
        return False
    opening = health["initializing_shards"] or health["number_of_in_flight_fetch"] or health["number_of_pending_tasks"]
    return bool(health["status"] != "red" or (health["unassigned_shards"] and not opening))
