"""Whether a server that has just been started can be used."""

from rubricator.errors import UnavailableError
from rubricator.store.connection import Connection, connect, engine_errors

_STATE_NOT_RECOVERED = "1"
_GIVEN_UP = ("no_valid_shard_copy", "deciders_no")


def is_ready(url: str) -> bool:
    """True once every shard that can open has opened: a search before that would fail or miss documents."""
    try:
        with connect(Connection(url)) as client, engine_errors(client):
            state = client.cluster.state(metric=["blocks", "routing_table"])
    except UnavailableError:
        return False
    if _STATE_NOT_RECOVERED in state["blocks"].get("global", {}):
        return False
    indices = state["routing_table"]["indices"].values()
    copies = (copy for index in indices for shard in index["shards"].values() for copy in shard if copy["primary"])
    # The cluster's health will not do: between two steps of opening a shard, it looks as if that shard were lost.
    return all(
        copy["state"] == "STARTED"
        or (copy["state"] == "UNASSIGNED" and copy["unassigned_info"]["allocation_status"] in _GIVEN_UP)
        for copy in copies
    )
