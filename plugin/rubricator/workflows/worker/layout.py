"""The indices behind a name come and go while a worker runs. This keeps track of those that it may write to."""

import time
from collections.abc import Sequence

from elasticsearch import Elasticsearch

from rubricator.errors import RubricatorError, UnavailableError
from rubricator.store.shards import Heads
from rubricator.store.targets import Target, find_targets, retired
from rubricator.workflows.worker import admission
from rubricator.workflows.worker.admission import Attached
from rubricator.workflows.worker.events import note, warn
from rubricator.workflows.worker.pace import Pace


class Layout:
    """`problems` says, by name, why an index is skipped. That holds up none of the others.

    A retired index is passed over too, but is no problem.
    """

    def __init__(self, client: Elasticsearch, pace: Pace) -> None:
        self.targets: list[Target] = []
        self.usable: list[Target] = []
        self.problems: dict[str, str] = {}
        self._client = client
        self._pace = pace
        self._seen: object = None
        self._resting: set[str] = set()
        self._skipped_since: dict[str, float] = {}
        self._due = 0.0

    def expire(self) -> None:
        self._due = 0.0

    def update(self, attached: Sequence[Attached], heads: Heads | None) -> None:
        """Costs nothing unless an index has come or gone, or it is time to look at the settings again."""
        seen = [attachment for _, attachment in attached], set(heads or ())
        if seen == self._seen and time.monotonic() < self._due:
            return
        index = attached[0][1].index
        targets = find_targets(self._client, index)
        problems = {} if targets else {index: f'there is no index "{index}" at present'}
        admitted = {target.uuid for target in self.usable}
        pause = self._pace.inspect
        resting = {target.name for target in retired(targets)}
        active = [target for target in targets if target.name not in resting]
        for target in active:
            try:
                self._admit(attached, target, known=target.uuid in admitted)
            except RubricatorError as error:
                problems[target.name] = error.plain
                if isinstance(error, UnavailableError):
                    pause = min(pause, 4 * self._pace.poll)
                else:
                    # A block is often brief, so an index that has just been skipped is soon looked at again.
                    skipped_for = time.monotonic() - self._skipped_since.setdefault(target.name, time.monotonic())
                    pause = min(pause, max(self._pace.poll, skipped_for))
        for name, problem in problems.items() - self.problems.items():
            warn("index skipped", index=name, reason=problem)
        for name in sorted(resting - self._resting):
            note("index retired", index=name)
        self.targets, self.problems, self._resting = targets, problems, resting
        self._skipped_since = {name: since for name, since in self._skipped_since.items() if name in problems}
        self.usable = [target for target in active if target.name not in problems]
        self._seen, self._due = seen, time.monotonic() + pause

    def _admit(self, attached: Sequence[Attached], target: Target, *, known: bool) -> None:
        for workspace, attachment in attached:
            if known:
                admission.check_usable(workspace, attachment, target)
                admission.stake(workspace, attachment, target)
            else:
                admission.admit(workspace, attachment, target)
        if not known:
            note("index followed", index=target.name, shards=target.shards)
