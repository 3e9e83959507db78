"""The table of clusterers, and the one call that runs them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rubricator.core.clustering import opinions
from rubricator.core.clustering.ahc import ahc
from rubricator.core.clustering.combined import Combined
from rubricator.core.clustering.labels import OTHER
from rubricator.core.clustering.lingo import lingo
from rubricator.core.clustering.measures import Measures, measure
from rubricator.core.clustering.metadata import metadata
from rubricator.core.clustering.profile import Profile
from rubricator.core.clustering.results import AnalyzedResults, Clusterer, ResultList, name_drafts
from rubricator.core.clustering.stc import stc
from rubricator.errors import InputError

_CLASSIFICATIONS: Mapping[str, Clusterer] = {
    "ahc": ahc,
    "stc": stc,
    "lingo": lingo,
    "metadata": metadata,
    "reader": opinions.reader,
    "team": opinions.team,
    "community": opinions.community,
}
CLUSTERERS: Mapping[str, Clusterer] = {**_CLASSIFICATIONS, "combined": Combined(_CLASSIFICATIONS)}


@dataclass(frozen=True, slots=True)
class Cluster:
    """`ids` keep the order of the result list. `other` marks the leftovers."""

    label: str
    ids: tuple[str, ...]
    other: bool = False


@dataclass(frozen=True, slots=True)
class Clustering:
    """The largest cluster comes first and the leftovers last."""

    query: str
    algorithm: str
    clusters: tuple[Cluster, ...]
    measures: Measures


def clusterer(algorithm: str) -> Clusterer:
    if algorithm not in CLUSTERERS:
        raise InputError(f'there is no algorithm "{algorithm}": choose from {", ".join(CLUSTERERS)}')
    return CLUSTERERS[algorithm]


def cluster(
    listed: ResultList, profile: Profile | None = None, language: str = "en", banned: Sequence[str] = ()
) -> Clustering:
    """Organise a result list. No cluster gets a `banned` label, in any spelling."""
    profile = profile or Profile()
    classify = clusterer(profile.algorithm)
    if not listed.documents:
        return Clustering(listed.query, profile.algorithm, (), Measures())
    results = AnalyzedResults(listed, profile, language, banned)
    named = sorted(name_drafts(classify(results)), key=lambda pair: (-len(pair[1]), pair[1][0]))
    clusters = [Cluster(label.text, tuple(results.ids[number] for number in members)) for label, members in named]
    placed = {document_id for each in clusters for document_id in each.ids}
    if leftovers := tuple(document_id for document_id in results.ids if document_id not in placed):
        clusters.append(Cluster(OTHER, leftovers, other=True))
    measures = measure([members for _, members in named], results.words.counts)
    return Clustering(listed.query, profile.algorithm, tuple(clusters), measures)
