"""What the proxy has done since it started. The log tells of each kind of trouble once a minute at most."""

from collections import Counter
from time import monotonic
from typing import get_args

from rubricator.workflows.proxy.splicing import Cause, Splices
from rubricator.workflows.worker.events import warn

_QUIET_SECONDS = 60.0


class ProxyCounts:
    """Documents count when they are sent on, whatever the cluster then says of them."""

    def __init__(self) -> None:
        self.with_rubric = 0
        self.without_rubric = Counter[Cause](dict.fromkeys(get_args(Cause), 0))
        self.unread_requests = 0
        self._quiet_until: dict[tuple[str, str], float] = {}

    def add(self, outcome: Splices) -> None:
        self.with_rubric += outcome.with_rubric
        self.without_rubric.update(outcome.without)
        for cause, (index, reason) in outcome.reasons.items():
            self.warn("no rubric", cause, index=index, reason=reason, documents=self.without_rubric[cause])

    def add_unread(self, reason: str) -> None:
        self.unread_requests += 1
        self.warn("request not read", reason=reason, requests=self.unread_requests)

    def warn(self, event: str, cause: str = "", **facts: object) -> None:
        if monotonic() >= self._quiet_until.get((event, cause), 0):
            self._quiet_until[event, cause] = monotonic() + _QUIET_SECONDS
            warn(event, **({"cause": cause} if cause else {}), **facts)
