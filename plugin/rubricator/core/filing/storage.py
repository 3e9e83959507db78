"""Serialisation of the concept classifier."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec
import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.sparse import checked
from rubricator.core.filing.calibration import Calibration
from rubricator.core.filing.filer import ExampleExcerpt, Filer
from rubricator.core.filing.length import Length
from rubricator.core.filing.record import Suspect, TrainingRecord
from rubricator.core.filing.sources.centroids import CentroidSource
from rubricator.core.filing.sources.fields import FieldSource, ValueCounts
from rubricator.core.filing.sources.meaning import MeaningSource
from rubricator.core.filing.sources.multilingual_names import names_for
from rubricator.core.learning.features.ngrams import PAIR, NgramOptions, NgramVectorizer
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.learning.learners import ONE_VS_REST
from rubricator.core.learning.learners.base import Learner
from rubricator.core.learning.packing import Centroid, PackedModel, WeightedTerm, pack_arrays, unpack_arrays
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.text import Analyzer
from rubricator.errors import InputError

_TOP_TERMS = 30
_ENTRY = np.dtype([("feature", "<i4"), ("weight", "<f2")])


class _Header(msgspec.Struct, frozen=True, rename={"options": "reading"}):
    taught: Sequence[str]
    options: NgramOptions
    words: Sequence[str]
    calibration: Calibration
    record: TrainingRecord


def pack_filer(filer: Filer) -> PackedModel:
    source, vectorizer = filer.centroids, filer.centroids.vectorizer
    record = replace(filer.record, suspects=())
    header = _Header(filer.tree.taught, vectorizer.options, vectorizer.words, filer.calibration, record)
    arrays = (vectorizer.pairs, vectorizer.chars, source.idf, source.examples)
    profiles = (source.profiles.indptr, source.profiles.indices, source.profiles.data.astype(np.float16))
    parts = {"filing": msgspec.json.encode(header), "features": pack_arrays(*arrays, *profiles)}
    if filer.record.suspects:
        parts[".suspects"] = msgspec.json.encode(filer.record.suspects)
    if meaning := filer.meaning:
        truth = meaning.truth.indptr, meaning.truth.indices
        by_class = np.array([meaning.prototypes, meaning.corrections], np.float16)
        parts["meaning"] = pack_arrays(meaning.centre, by_class, meaning.examples, *truth)
        parts[".neighbours"] = msgspec.json.encode(filer.neighbours)
    if filer.fields:
        tables = filer.fields.tables
        parts["fields"] = msgspec.json.encode([(each.path, each.reading, each.features) for each in tables])
        parts["field counts"] = pack_arrays(
            *(a for t in tables for a in (t.counts.data, t.counts.indices, t.counts.indptr))
        )
    if filer.calibrations:
        parts["languages"] = msgspec.json.encode(filer.calibrations)
    if filer.length:
        parts["length"] = msgspec.json.encode(filer.length)
    return PackedModel(parts, list(_centroids(source)))


def unpack_filer(packed: PackedModel, taxonomy: Taxonomy, analyzer: Analyzer, learner: Learner) -> Filer:
    header = msgspec.json.decode(packed.parts["filing"], type=_Header)
    pairs, chars, idf, examples, starts, features, weights = unpack_arrays(packed.parts["features"])
    tree, vectorizer = Tree(taxonomy, header.taught), NgramVectorizer(header.options, header.words, pairs, chars)
    profiles = checked(weights.astype(np.float32), features, starts, (len(tree.classes), len(vectorizer)))
    learner = ONE_VS_REST if header.calibration.multilabel.subjects else learner
    source = CentroidSource(
        learner, tree, vectorizer, idf, _matrix(packed.centroids, tree, len(vectorizer)), profiles, examples
    )
    source.prepare()
    meaning = _meaning(packed.parts["meaning"], tree) if "meaning" in packed.parts else None
    excerpts = packed.parts.get(".neighbours") or packed.parts.get("neighbours", b"[]")
    neighbours = msgspec.json.decode(excerpts, type=list[ExampleExcerpt])
    length = msgspec.json.decode(packed.parts.get("length", b"null"), type=Length | None)
    calibrations = msgspec.json.decode(packed.parts.get("languages", b"{}"), type=dict[str, Calibration])
    names, fields = names_for(tree, analyzer), _fields(packed, tree) if "fields" in packed.parts else None
    suspects = msgspec.json.decode(packed.parts.get(".suspects", b"[]"), type=tuple[Suspect, ...])
    record = replace(header.record, suspects=suspects or header.record.suspects)
    return Filer(analyzer, source, names, header.calibration, record, meaning, neighbours, length, fields, calibrations)


def _fields(packed: PackedModel, tree: Tree) -> FieldSource:
    heads = msgspec.json.decode(packed.parts["fields"], type=list[tuple[str, str, list[str]]])
    arrays, tables = iter(unpack_arrays(packed.parts["field counts"])), []
    for path, reading, features in heads:
        counts = checked(next(arrays), next(arrays), next(arrays), (len(features), len(tree.classes)))
        tables.append(ValueCounts(path, reading, features, counts))
    return FieldSource(tree, tables)


def _meaning(part: bytes, tree: Tree) -> MeaningSource:
    centre, by_class, examples, starts, classes = unpack_arrays(part)
    truth = checked(np.ones(len(classes), np.float32), classes, starts, (len(examples), len(tree.classes)))
    prototypes, corrections = by_class.astype(np.float32)
    return MeaningSource(tree, centre, prototypes, corrections, examples, truth)


def _centroids(source: CentroidSource) -> Iterator[Centroid]:
    """One for each concept. That of an inner concept with examples also has the weights for "here, and no deeper"."""
    tree, matrix = source.tree, source.centroids
    entries = np.zeros(matrix.nnz, _ENTRY)
    entries["feature"], entries["weight"] = matrix.indices, matrix.data
    own_leaves = dict(zip(tree.concepts[len(tree.ids) :].tolist(), range(len(tree.ids), len(tree)), strict=True))
    for number, concept in enumerate(tree.taxonomy):
        nodes = [number, own_leaves[number]] if number in own_leaves else [number]
        rows = [entries[matrix.indptr[node] : matrix.indptr[node + 1]] for node in nodes]
        terms = _top_terms(source.vectorizer, rows[0]["feature"], rows[0]["weight"])
        yield Centroid("concept", concept.id, concept.label, terms, pack_arrays(*rows))


def _top_terms(vectorizer: NgramVectorizer, features: Ints, weights: Floats) -> tuple[WeightedTerm, ...]:
    readable = np.flatnonzero(vectorizer.kinds.take(features) <= PAIR)
    readable = readable[weights[readable] > 0]
    best = readable[np.argsort(-weights[readable].astype(np.float32), kind="stable")[:_TOP_TERMS]]
    terms, rounded = map(vectorizer.spell, features[best].tolist()), weights[best].astype(np.float64).round(3).tolist()
    return tuple(map(WeightedTerm, terms, rounded))


def _matrix(centroids: Sequence[Centroid], tree: Tree, features: int) -> csr_array:
    stored = {centroid.target: centroid.weights for centroid in centroids if centroid.kind == "concept"}
    if missing := [concept for concept in tree.ids if concept not in stored]:
        raise InputError(
            f'the stored model lacks the centroid of "{missing[0]}": train again, or restore another model'
        )
    unpacked = [unpack_arrays(stored[concept]) for concept in tree.ids]
    rows = [arrays[0] for arrays in unpacked] + [arrays[1] for arrays in unpacked if len(arrays) > 1]
    entries = np.concatenate([np.zeros(0, _ENTRY), *rows])
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return checked(entries["weight"].astype(np.float32), entries["feature"].copy(), starts, (len(tree), features))
