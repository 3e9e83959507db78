"""The hits of a live search, clustered from any point of view."""

from collections.abc import Iterator
from dataclasses import dataclass

from rubricator.core.clustering.clusterers import Cluster, cluster, clusterer
from rubricator.core.clustering.measures import Measures
from rubricator.core.clustering.metadata import concept_labels, keywords_of
from rubricator.core.clustering.passages import best_passages
from rubricator.core.clustering.profile import Profile
from rubricator.core.clustering.results import MAX_HITS, ResultList
from rubricator.core.documents import Document, digest
from rubricator.core.dossiers.dossier import Query
from rubricator.core.dossiers.notes import Reader
from rubricator.core.taxonomy.concepts import clean_label, fold_label
from rubricator.errors import InputError, NotFoundError
from rubricator.store import mappings
from rubricator.store.documents import stamp
from rubricator.store.queries import MAX_WINDOW
from rubricator.store.readers import BANS, PROFILES, Ban, StoredProfile, ban_key, profile_key
from rubricator.store.scrolling import Json
from rubricator.workflows.journal import Journal
from rubricator.workflows.readers.extracts import Shelf
from rubricator.workflows.readers.notes import Notes
from rubricator.workflows.readers.queries import ranked_query, settled
from rubricator.workflows.workspace import Workspace

DEFAULT_HITS = 100
MAX_STOP_WORDS = 500
_KEPT_LISTS = 32
_BATCH = 200
_DIGITS = 9


@dataclass(frozen=True, slots=True)
class Viewpoint:
    """The clusters of the best of `total` hits. `titles` has each of those by its id, the best first."""

    index: str
    query: Query
    algorithm: str
    total: int
    clusters: tuple[Cluster, ...]
    measures: Measures
    titles: dict[str, str]

    def named(self, label: str) -> Cluster:
        for each in self.clusters:
            if fold_label(each.label) == fold_label(label):
                return each
        raise NotFoundError(f'the search has no cluster "{label}" now: look at its clusters again')


def members_of(cluster: Cluster) -> str:
    """A cluster's documents in a form that fits into a URL, however long their ids are."""
    return "".join(digest(each)[:_DIGITS] for each in cluster.ids)


class Viewpoints:
    def __init__(self, workspace: Workspace, reader: Reader) -> None:
        self._workspace = workspace
        self._reader = reader
        self._profiles = workspace.collection(PROFILES)

    def profile(self) -> Profile:
        kept = self._profiles.get(profile_key(self._reader.name))
        return kept.profile if kept else Profile()

    def save_profile(self, profile: Profile) -> None:
        clusterer(profile.algorithm)
        if len(profile.stop_words) > MAX_STOP_WORDS:
            raise InputError(f"a profile may have {MAX_STOP_WORDS} stop words, not {len(profile.stop_words):,}")
        self._profiles.put(StoredProfile(self._reader.name, profile), refresh=False)

    def reset_profile(self) -> None:
        self._profiles.delete(profile_key(self._reader.name), refresh=False)

    def cluster(
        self,
        index: str,
        query: Query | str = "",
        profile: Profile | None = None,
        *,
        size: int = DEFAULT_HITS,
        keyword_field: str | None = None,
    ) -> Viewpoint:
        """Without a `profile`, the reader's saved one counts. `metadata` goes by `keyword_field`, or by concepts."""
        if not 0 < size <= MAX_HITS:
            raise InputError(f"cluster 1 to {MAX_HITS:,} hits, not {size:,}")
        if keyword_field and keyword_field not in (known := self.keyword_fields(index)):
            raise InputError(f'"{keyword_field}" is no keyword field: "{index}" has {", ".join(known[:20]) or "none"}')
        workspace, shelf = self._workspace, Shelf(self._workspace, index)
        query = settled(workspace, index, query)
        matches = ranked_query(workspace, index, query)
        found = workspace.index(index).stamped(matches, size=size)
        ids = list(dict.fromkeys(hit["_id"] for hit in found.items))

        # Reading long documents costs far more than clustering them, and readers try one view after another.
        wanted = index, query.key, size, keyword_field
        version = wanted, shelf.fields, tuple(map(stamp, found.items))
        slot = f"result list {hash(wanted) % _KEPT_LISTS}"
        read = workspace.cached(slot, version, lambda: list(self._read(shelf, ids, query.text, keyword_field)))
        documents = [document for document, _ in read]
        notes = Notes(workspace, self._reader).visible(index, ids)
        keywords = {each.id: words for each, words in read}
        keywords = keywords if keyword_field else concept_labels(keywords)
        listed = ResultList(query.text, documents, keywords, notes, self._reader)
        made = cluster(
            listed, profile or self.profile(), workspace.settings().language_list, BannedLabels(workspace).all()
        )
        titles = {document.id: " ".join(document.title.split()) for document in documents}
        return Viewpoint(index, query, made.algorithm, found.total, made.clusters, made.measures, titles)

    def recall(self, index: str, query: Query, members: str) -> tuple[str, ...]:
        """The hits of a search that `members_of` a cluster stand for, whoever clustered them and however."""
        wanted = {members[at : at + _DIGITS] for at in range(0, len(members), _DIGITS)}
        matches = ranked_query(self._workspace, index, query)
        ids = (hit["_id"] for hit in self._workspace.index(index).page(matches, size=MAX_HITS).items)
        return tuple(dict.fromkeys(each for each in ids if digest(each)[:_DIGITS] in wanted))

    def keyword_fields(self, index: str) -> list[str]:
        """The fields by which `metadata` can cluster, besides the concepts."""
        fields = self._workspace.fields(index)
        found = {path for mapping in self._workspace.index(index).mappings().values() for path in _keywords_in(mapping)}
        rubrics = [path.removesuffix("fingerprint") for path in found if path.endswith(".fingerprint")]
        rubrics = [each for each in rubrics if f"{each}guess" in found]
        parts = {path for path in found if path.startswith(tuple(rubrics))}
        parts.discard(self._workspace.rubric_field().part("attribute"))
        return sorted(found - parts - {fields.id, fields.title, *fields.text})

    def _read(
        self, shelf: Shelf, ids: list[str], query: str, keyword_field: str | None
    ) -> Iterator[tuple[Document, list[str]]]:
        for start in range(0, len(ids), _BATCH):
            whole = shelf.documents(ids[start : start + _BATCH], *filter(None, [keyword_field]))
            for document, passages in zip(whole, best_passages(whole, self._workspace.analyzer(), query), strict=True):
                keywords = keywords_of(document.source, keyword_field, shelf.rubric)
                yield Document(document.id, document.title, "\n".join(passages)), keywords


class BannedLabels:
    """Labels that no cluster may have, for any reader. A ban counts at once."""

    def __init__(self, workspace: Workspace) -> None:
        self._stored = workspace.collection(BANS)
        self._journal = Journal(workspace)

    def all(self) -> list[str]:
        return sorted((ban.label for ban in self._stored.page(size=MAX_WINDOW).items), key=fold_label)

    def ban(self, label: str) -> None:
        with self._journal.change(f'Banned the cluster label "{(label := clean_label(label))}"') as change:
            change.put(BANS, Ban(label))

    def allow(self, label: str) -> None:
        with self._journal.change(f'Allowed the cluster label "{label}" again') as change:
            if self._stored.get(ban_key(label)) is None:
                raise NotFoundError(f'the label "{label}" is not banned')
            change.delete(BANS, ban_key(label))


def _keywords_in(mapping: Json) -> Iterator[str]:
    for path, field in mappings.fields_in(mapping):
        if any(each.get("type") == "keyword" for each in (field, *field.get("fields", {}).values())):
            yield path
