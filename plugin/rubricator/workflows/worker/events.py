"""A worker's log: each entry is the name of an event and its facts."""

import logging

LOG = logging.getLogger("rubricator.worker")


def note(event: str, **facts: object) -> None:
    LOG.info("%s %s", event, facts, extra={"event": event, "facts": facts})


def warn(event: str, **facts: object) -> None:
    LOG.warning("%s %s", event, facts, extra={"event": event, "facts": facts})
