"""Whether a name can take documents with a rubric. In an index that does not map it, the engine would guess text."""

from dataclasses import dataclass
from functools import lru_cache

from rubricator.core.rubric import RubricField
from rubricator.errors import InputError, UnavailableError
from rubricator.store import claims
from rubricator.store.targets import Target, find_targets, retired
from rubricator.store.write_names import mapping_stamp
from rubricator.workflows.worker.events import warn
from rubricator.workflows.workspace import Workspace

_NAMES_KEPT = 1000


@dataclass(frozen=True, slots=True)
class MappingState:
    """Of the indices behind a name: whether all of them map the rubric, and whether we made any, and for ingest."""

    mapped: bool
    made_by_us: bool
    made_for_ingest: bool

    def suits(self, *, external: bool) -> bool:
        """The worker takes an index that we made to have internal versions."""
        return self.mapped and not (external and self.made_by_us)


class Admission:
    """`name` is the one that a write goes to, and `named` the one that the proxy was given."""

    def __init__(self, workspace: Workspace, field: RubricField) -> None:
        self._workspace = workspace
        self._field = field
        self._state = lru_cache(_NAMES_KEPT)(self._examine)
        self._last_stamp = lru_cache(_NAMES_KEPT)(lambda name: [""])

    def state(self, name: str, named: str) -> MappingState:
        """The engine is asked each time, since an index may have been made anew. If it is busy, its last word holds."""
        last = self._last_stamp(name)
        try:
            last[0] = mapping_stamp(self._workspace.client, name)
        except UnavailableError:
            if not last[0]:
                raise
        return self._state(name, named, last[0])

    def admit(self, name: str, named: str, *, external: bool) -> None:
        """Change the mappings. Call it only for a caller whom the cluster lets write to the name."""
        for target in self._targets(name, named):
            if not target.maps(self._field):
                warn_of_rollover(target, self._field)
                claims.stake(self._workspace.client, target, self._field, claims.Claim(self._workspace.indices.project))
            if external:
                claims.disown(self._workspace.client, target)
        self._state.cache_clear()

    def _examine(self, name: str, named: str, stamp: str) -> MappingState:
        targets = self._targets(name, named)
        mapped = bool(targets) and all(each.maps(self._field) for each in targets)
        return MappingState(
            mapped, any(each.made_by_us for each in targets), any(each.made_for_ingest for each in targets)
        )

    def _targets(self, name: str, named: str) -> list[Target]:
        found = find_targets(self._workspace.client, name)
        resting = {each.name for each in retired(found)}
        # A blocked index takes no mapping, but one that has ours may be open again by the time of the write.
        targets = [
            each
            for each in found
            if each.name not in resting and (each.maps(self._field) or not each.closed_to_writes())
        ]
        for target in targets:
            if not target.goes_by(named):
                raise InputError(f'"{name}" also leads to "{target.name}", which the proxy was not told to file')
            claims.check_available(self._workspace.indices, target, self._field)
        return targets


def warn_of_rollover(target: Target, field: RubricField) -> None:
    """An index that rolls over, and came without the mapping, shows that the next one will too."""
    if target.rolls_over and not target.maps(field):
        reason = f'a write during a rollover would map "{field.name}" as text: add `rubricator mapping --template`'
        warn("template lacks the mapping", index=target.name, reason=reason)
