"""A model file may come from anywhere, and its digest proves nothing of its sense. Compiled loops check no index."""

import json
from dataclasses import replace

import numpy as np
import pytest

from rubricator.core.learning.packing import PackedModel, pack_arrays, unpack_arrays
from rubricator.core.model import Model
from rubricator.errors import DamagedModelError
from support.topics import TOPICS, examples, fit

EXAMPLES = [replace(each, attribute=("care", "prices")[n % 2]) for n, each in enumerate(examples(36))]
PAIRS, CHARS, IDF, COUNTS, STARTS, FEATURES, WEIGHTS = range(7)


@pytest.fixture(scope="module")
def packed():
    return fit(TOPICS, EXAMPLES).pack()


def changed(data, number, change):
    arrays = unpack_arrays(data)
    arrays[number] = change(arrays[number])
    return pack_arrays(*arrays)


def assert_refused(parts, centroids):
    with pytest.raises(DamagedModelError, match="is damaged"):
        Model.unpack(PackedModel(parts, centroids))


ARRAYS = {
    "keys in two dimensions": (PAIRS, lambda keys: keys[None]),
    "fewer features than weights": (CHARS, lambda keys: keys[:1]),
    "a short idf": (IDF, lambda idf: idf[:-1]),
    "an idf without columns": (IDF, lambda idf: idf[:, None][:, :0]),
    "an idf that is no number": (IDF, lambda idf: idf * np.nan),
    "fewer classes": (COUNTS, lambda counts: counts[:-1]),
    "rows that end at their start": (STARTS, lambda starts: np.append(starts[:-1] * 10**6, 0)),
    "rows past the end": (STARTS, lambda starts: starts * 2),
    "a negative feature": (FEATURES, lambda features: features - 10**6),
    "a feature past 32 bits": (FEATURES, lambda features: features.astype(np.int64) + 2**32),
    "infinite weights": (WEIGHTS, lambda weights: weights * np.inf),
}


@pytest.mark.parametrize("damage", ARRAYS)
def test_arrays_that_do_not_fit_are_refused(packed, damage):
    assert_refused({**packed.parts, "features": changed(packed.parts["features"], *ARRAYS[damage])}, packed.centroids)


@pytest.mark.parametrize("kind", ["concept", "attribute"])
@pytest.mark.parametrize("shift", [-(10**6), 10**6])
def test_a_centroid_with_features_that_do_not_exist_is_refused(packed, kind, shift):
    def shifted(entries):
        (entries["feature"] if kind == "concept" else entries)[:] += shift
        return entries

    centroids = [replace(c, weights=changed(c.weights, 0, shifted)) if c.kind == kind else c for c in packed.centroids]
    assert_refused(packed.parts, centroids)


@pytest.mark.parametrize(("option", "value"), [("title_weight", -1), ("pairs_within", -9), ("pairs_within", 2**63 - 1)])
def test_options_out_of_range_are_refused(packed, option, value):
    header = json.loads(packed.parts["filing"])
    header["reading"][option] = value
    assert_refused({**packed.parts, "filing": json.dumps(header).encode()}, packed.centroids)


@pytest.mark.parametrize("part", ["filing", "features", "taxonomy", "attribute-features"])
def test_a_part_that_is_missing_or_cut_short_is_refused(packed, part):
    assert_refused({**packed.parts, part: packed.parts[part][:-9]}, packed.centroids)
    assert_refused({name: data for name, data in packed.parts.items() if name != part}, packed.centroids)
