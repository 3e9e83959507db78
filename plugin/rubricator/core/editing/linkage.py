"""Record linkage: which stored example, if any, each record of an upload is a new version of.

Neither a file's name nor an id proves anything: a corrected file is saved under another name, and the next batch is
numbered from 1 again. So content decides, and in doubt a record is new, which loses nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence

from rubricator.core.documents import Example, digest
from rubricator.core.text.likeness import ALIKE, folded, likeness, shingles

_SAMPLED_IDS = 100
_CONTROLS = 3
_ALIKE_WITHOUT_ID = 0.8
_MOST_COMPARISONS = 100_000

Keyed = Mapping[str, Example]
"""Examples by their keys."""


def text_key(example: Example) -> str:
    return digest(folded(example.document))


class Linkage:
    """A batch is the examples with one `read_from`. Of the `records`, that names the file, or one of the `indices`.

    `earlier` has the stored example for a record's key, and `continued` the batches that each file is a version of.
    """

    def __init__(self, records: Keyed, stored: Keyed, indices: Container[str] = ()) -> None:
        self._records, self._stored, self._indices = records, stored, indices
        self.earlier = {key: stored[key] for key in records if key in stored}
        self.continued: dict[str, list[str]] = {}
        self._free = {key: old for key, old in stored.items() if key not in records}
        self._sizes = Counter(old.read_from for old in stored.values())
        self._by_id = _grouped((old.id, key) for key, old in stored.items())
        self._files = _grouped((record.read_from, key) for key, record in records.items())
        self._link_by_text()
        for file, keys in self._files.items():
            self.continued[file] = self._link_by_id(file, keys)
            if file not in indices:
                self._link_by_likeness(file, keys)

    def batch(self, file: str) -> str:
        """The name under which a file's examples are stored."""
        return next(iter(self.continued[file]), None) or digest(*self._files[file])

    def _link(self, key: str, old: str) -> None:
        self.earlier[key] = self._free.pop(old)

    def _link_by_text(self) -> None:
        """The same text under another id. Where a text is repeated, those with the same labels pair off first."""
        waiting = [key for key in self._records if key not in self.earlier]
        by_text = _grouped((text_key(old) + old.origin, key) for key, old in self._free.items()) if waiting else {}
        for same_labels in (True, False) if by_text else ():
            for key in (key for key in waiting if key not in self.earlier):
                record = self._records[key]
                for old in by_text.get(text_key(record) + record.origin, ()):
                    if old in self._free and not (same_labels and self._free[old].concepts != record.concepts):
                        self._link(key, old)
                        break

    def _link_by_id(self, file: str, keys: Sequence[str]) -> list[str]:
        """Another text under the same id, in the batches whose ids the file has kept. An index always keeps its own."""
        shared: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for key in keys:
            for old in self._by_id.get(self._records[key].id, ()):
                shared[self._stored[old].read_from].append((key, old))
        largest_first = sorted(shared, key=lambda batch: (-len(shared[batch]), batch))
        batches = [file] if file in self._indices else [each for each in largest_first if self._keeps_ids(shared[each])]
        for batch in batches:
            for key, old in shared[batch]:
                if key not in self.earlier and old in self._free:
                    self._link(key, old)
        return batches

    def _keeps_ids(self, pairs: Sequence[tuple[str, str]]) -> bool:
        """Whether at least half of the shared ids still name their text. Texts from one template are all alike, so a
        pair must also be more alike than the record is to its neighbours.
        """
        sample = pairs[:: len(pairs) // _SAMPLED_IDS + 1]
        if 2 * sum(key == old for key, old in sample) >= len(sample):
            return True
        olds, kept = [shingles(self._stored[old].document) for _, old in sample], 0
        for at, (key, _) in enumerate(sample):
            new = shingles(self._records[key].document)
            others = (olds[at - back] for back in range(1, min(_CONTROLS + 1, len(olds))))
            usual = max((likeness(new, other) for other in others), default=0)
            kept += likeness(new, olds[at]) >= max(ALIKE, (1 + usual) / 2)
        return 2 * kept >= len(sample)

    def _link_by_likeness(self, file: str, keys: Sequence[str]) -> None:
        """Another text and another id, or none: the few examples that a file lacks of a batch that it otherwise has."""
        found = Counter(self.earlier[key].read_from for key in keys if key in self.earlier)
        for batch, count in found.most_common():
            if self._sizes[batch] - count > max(self._sizes[batch] // 5, min(count, 2)):
                continue
            if batch not in self.continued[file]:
                self.continued[file].append(batch)
            waiting = [key for key in keys if key not in self.earlier]
            lacking = [key for key, old in self._free.items() if old.read_from == batch] if waiting else []
            if 0 < len(waiting) * len(lacking) <= _MOST_COMPARISONS:
                self._link_nearest(waiting, lacking)

    def _link_nearest(self, waiting: Sequence[str], lacking: Sequence[str]) -> None:
        olds = {old: shingles(self._stored[old].document) for old in lacking}
        near = []
        for key in waiting:
            new = shingles(self._records[key].document)
            near += [(score, key, old) for old in olds if (score := likeness(new, olds[old])) >= _ALIKE_WITHOUT_ID]
        for _, key, old in sorted(near, reverse=True):
            if key not in self.earlier and old in self._free:
                self._link(key, old)


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name, key in pairs:
        groups[name].append(key)
    return dict(groups)
