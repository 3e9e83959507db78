"""One round over the shards that fall to a worker. A shard in trouble backs off by itself and holds up no other."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from elasticsearch import Elasticsearch

from rubricator.errors import RubricatorError, UnavailableError
from rubricator.store.shards import Head, Heads, Shard, refresh
from rubricator.store.targets import Target
from rubricator.workflows.worker.following import ShardFollower, Tools
from rubricator.workflows.worker.joint import JointReviser
from rubricator.workflows.worker.pace import Backoff

Share = tuple[Target, int]


class Shares:
    def __init__(
        self, client: Elasticsearch, tools: Tools, index: str, on_failure: Callable[[Backoff, RubricatorError], object]
    ) -> None:
        self.followers: list[ShardFollower] = []
        self.may_refresh = True
        self._client = client
        self._tools = tools
        self._index = index
        self._on_failure = on_failure

    def take(self, shares: Sequence[Share]) -> None:
        held = {(each.shard.target.uuid, each.shard.number): each for each in self.followers}
        followers = []
        for target, number in shares:
            follower = held.get((target.uuid, number))
            follower = follower or ShardFollower(self._tools, self._index, Shard(self._client, target, number))
            follower.shard.target = target
            followers.append(follower)
        self.followers = followers

    def advance(self, reviser: JointReviser, heads: Heads | None) -> bool:
        """New writes come first, on every shard; then one shard is swept for a turn. Returns whether work is left."""
        turn = self._tools.pace.turn
        refreshed: dict[str, bool] = {}
        ready = []
        for follower in self.followers:
            if follower.backoff.is_due:
                with self._apart(follower):
                    head = self._searchable(follower, heads, refreshed)
                    follower.aim(head, reviser.bases(follower.shard.target))
                    ready.append(follower)
        behind = [follower for follower in ready if follower.is_behind]
        for follower in behind:
            with self._apart(follower):
                follower.follow(reviser, turn / len(behind))
        if swept := next((each for each in ready if each.is_sweeping and each.backoff.is_due), None):
            with self._apart(swept):
                swept.sweep(reviser, 0 if any(follower.is_behind for follower in behind) else turn)
        for follower in ready:
            if follower.backoff.is_due:
                follower.backoff.succeeded()
            follower.save()
        return any((each.is_behind or each.is_sweeping) and each.backoff.is_due for each in ready)

    def _searchable(self, follower: ShardFollower, heads: Heads | None, refreshed: dict[str, bool]) -> Head:
        target, number = follower.shard.target, follower.shard.number
        if heads is None or not self.may_refresh:
            return follower.shard.visible_head()
        head = heads.get(target.uuid, {}).get(number)
        if head is None:
            raise UnavailableError(f'shard {number} of "{target.name}" is away: check the cluster\'s health')
        if head != follower.searchable and target.uuid not in refreshed:
            self.may_refresh = refreshed[target.uuid] = refresh(self._client, target)
        return head if self.may_refresh else follower.shard.visible_head()

    @contextmanager
    def _apart(self, follower: ShardFollower) -> Iterator[None]:
        try:
            yield
        except RubricatorError as error:
            follower.forget_own_writes()
            self._on_failure(follower.backoff, error)


class Goals:
    """Where a run that is to end may end. It reaches them twice: on its own share, and then on every shard.

    Another project's worker moves the documents that it writes past the goals. So they are set anew once for each.
    """

    def __init__(self) -> None:
        self.reached = 0
        self._goals: dict[tuple[str, int], int] = {}

    def check(self, shares: Shares) -> bool:
        done = True
        for follower in shares.followers:
            if follower.searchable is None or follower.backoff.problem:
                done = False
                continue
            goal = self._goals.setdefault(
                (follower.shard.target.uuid, follower.shard.number), follower.searchable.newest
            )
            done &= follower.position >= goal and not follower.is_sweeping
        self.reached += done
        if done and self.reached > 1:
            self._goals.clear()
        return done
