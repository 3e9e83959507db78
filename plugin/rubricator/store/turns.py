"""A short lease by which the projects that file one index with external versions take turns to write.

Such a write cannot be made conditional, so two at once would each drop the other's rubric. The leases lie in an index
that belongs to no project. A holder that outlasts its lease does no lasting harm: the other worker writes again.
"""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from elasticsearch import Elasticsearch, TransportError

from rubricator.errors import EngineError, RubricatorError, UnavailableError
from rubricator.store import mappings
from rubricator.store.connection import engine_errors
from rubricator.store.indices import PREFIX, create_index
from rubricator.store.scrolling import Json
from rubricator.store.targets import Target

TURNS = f"{PREFIX}turns"
_WAIT_SECONDS = 5.0


@contextmanager
def turn(client: Elasticsearch, target: Target, seconds: float) -> Iterator[None]:
    """Nobody else has a turn at the index within the block, if that takes less than `seconds`."""
    try:
        held = _acquire(client, target, seconds)
    except UnavailableError:
        raise
    except EngineError as error:
        raise EngineError(
            f'several projects file "{target.name}" with external versions, so they take turns in the index "{TURNS}": '
            f"use a role that may create, read and write it ({error.message})"
        ) from None
    try:
        yield
    except UnavailableError as error:
        # A write whose reply was lost may still be on its way, so the lease is left to run out.
        if isinstance(error.__cause__, TransportError):
            held = {}
        raise
    finally:
        if held:
            with suppress(RubricatorError), engine_errors(client):
                client.delete(index=TURNS, id=target.uuid, **held)


def _acquire(client: Elasticsearch, target: Target, seconds: float) -> Json:
    lenient, give_up = client.options(ignore_status=(404, 409)), time.monotonic() + _WAIT_SECONDS
    while time.monotonic() < give_up:
        with engine_errors(client):
            lease = lenient.get(index=TURNS, id=target.uuid).body
            if "error" in lease:
                mapping = mappings.load("turns") | {"_meta": {"format": mappings.FORMAT}}
                create_index(client, TURNS, mapping, {"number_of_shards": 1, "auto_expand_replicas": "0-1"})
            if not lease.get("found") or lease["_source"]["until"] < time.time():
                condition = _unless_changed(lease) if lease.get("found") else {"op_type": "create"}
                taken = lenient.index(
                    index=TURNS, id=target.uuid, document={"until": time.time() + seconds}, **condition
                )
                if "error" not in taken.body:
                    return _unless_changed(taken.body)
        time.sleep(random.uniform(0.02, 0.1))
    raise UnavailableError(f'another project\'s worker has the turn to write to "{target.name}"')


def _unless_changed(lease: Json) -> Json:
    return {"if_seq_no": lease["_seq_no"], "if_primary_term": lease["_primary_term"]}
