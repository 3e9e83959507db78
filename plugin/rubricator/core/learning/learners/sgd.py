"""Stochastic gradient descent on sparse weights: the compiled inner loop of softmax regression.

Among many classes a step is a sampled softmax with hard negatives. An example's rare and heavy features give rough
scores, which choose its closest rivals, and the weights of its other features are read only at those.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.compiled import F32, I32, U32, kernel, prefetch
from rubricator.core.arrays.selection import Candidates, take_best
from rubricator.core.arrays.sparse import Rows
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.learning.learners.base import sharing

_ALL_UP_TO, _RIVALS = 256, 32
_RARE = 8
"""The most nodes at which a rare feature has weights."""
_SMALLEST_GRADIENT = 0.01
_NEGLIGIBLE_LOG_ODDS = -11
_STEPS_AT_ONCE = 5000


class _Hierarchy(NamedTuple):
    """`shares` is classes by nodes. Rough scores follow only each node's first parent; a top node's is an extra one."""

    shares: Rows
    leaves: U32
    classes: I32
    parents: U32
    inherited: float


class _Light(NamedTuple):
    """The features that rough scores leave out: where their full rows begin, and their values."""

    starts: U32
    values: F32


class _Scratch(NamedTuple):
    """`scores` and `gradient` are by node, and zero between steps. `listed` are the nodes of the `options`."""

    scores: F32
    gradient: F32
    from_above: F32
    seen: U32
    listed: U32
    options: I32
    logits: F32
    light: _Light
    candidates: Candidates


def descend(
    weights: csr_array,
    vectors: csr_array,
    truth: csr_array,
    tree: Tree,
    inherited: float,
    order: Ints,
    rates: Floats,
    margin: float,
) -> None:
    """Change `weights` (features by nodes) in place, by one step for each example in `order`."""
    nodes, classes = len(tree), len(tree.classes)
    of_node, parents = np.full(nodes, -1, np.int32), (tree.parents[:, 0] % (nodes + 1)).astype(np.uint32)
    of_node[tree.leaves] = np.arange(classes)
    hierarchy = _Hierarchy(
        Rows.of(sharing(tree, inherited)), tree.leaves.astype(np.uint32), of_node, parents, inherited
    )
    longest, rivals = int(np.diff(vectors.indptr).max()), classes if classes <= _ALL_UP_TO else _RIVALS
    scores, gradient, from_above, logits = np.zeros((4, nodes + 1), np.float32)
    seen, listed = np.zeros((2, nodes + 1), np.uint32)
    light = _Light(np.zeros(longest + 3, np.uint32), np.zeros(longest + 3, np.float32))
    options, candidates = np.arange(classes + 1, dtype=np.int32), Candidates.empty(classes + rivals, rivals)
    scratch = _Scratch(scores, gradient, from_above, seen, listed, options, logits, light, candidates)
    matrices, steps = (Rows.of(weights), Rows.of(vectors), Rows.of(truth)), order.astype(np.uint32)
    # In pieces, so that Ctrl-C is heard.
    for start in range(0, len(order), _STEPS_AT_ONCE):
        piece = slice(start, start + _STEPS_AT_ONCE)
        _steps(*matrices, hierarchy, scratch, rivals, steps[piece], rates[piece].astype(np.float32), margin)


@kernel
def _steps(
    weights: Rows,
    vectors: Rows,
    truth: Rows,
    tree: _Hierarchy,
    scratch: _Scratch,
    rivals: int,
    order: U32,
    rates: F32,
    margin: float,
) -> int:
    nodes, sampled = len(tree.parents), rivals < len(tree.leaves)
    for step in range(len(order)):
        row = order[step]
        features = vectors.columns[vectors.starts[row] : vectors.starts[row + 1]]
        values = vectors.values[vectors.starts[row] : vectors.starts[row + 1]]
        true = truth.columns[truth.starts[row] : truth.starts[row + 1]]
        heavy = _mean_square(values) if sampled else 0.0
        light, read = _score(weights, features, values, heavy, scratch.scores[:nodes], scratch.light)
        # The true classes start `margin` behind (Gimpel and Smith, 2010).
        for column in true:
            scratch.scores[tree.leaves[column]] -= margin
        few, count = 2 * read < nodes, rivals
        if sampled:
            found = _list_met(weights, features, values, heavy, tree, scratch) if few else _list_all(tree, scratch)
            take_best(scratch.candidates, found, scratch.options[:rivals], scratch.logits[:rivals])
            count = _with_true(scratch.options, rivals, true)
        options = scratch.options[:count]
        listed = scratch.listed[: _list_nodes(tree.shares, options, scratch)]
        _add_light(weights.values, scratch.light, light, listed, scratch.scores)
        _softmax(tree.shares, options, scratch.scores, scratch.logits)
        _clear(weights, features, listed, few, scratch.scores)
        moving = listed[: _gradient(tree.shares, options, true, listed, scratch)]
        if len(moving):
            _update(weights, features, values, rates[step], scratch.gradient[:nodes], moving)
        for node in moving:
            scratch.gradient[node] = 0
    return 0


def _mean_square(values: F32) -> float:
    """A feature is heavy if its square reaches this."""
    total = 0.0
    for at in range(len(values)):
        total += values[at] * values[at]
    return total / max(len(values), 1)


def _score(weights: Rows, features: U32, values: F32, heavy: float, scores: F32, light: _Light) -> tuple[int, int]:
    """Gives how many light features it left out, and how many weights there are."""
    left_out, read = 0, 0
    for feature in features:
        prefetch(weights.columns, weights.starts[feature])
        prefetch(weights.values, weights.starts[feature])
    for at in range(len(features)):
        start, end, value = weights.starts[features[at]], weights.starts[features[at] + 1], values[at]
        if end - start < len(scores):
            for entry in range(start, end):
                scores[weights.columns[entry]] += value * weights.values[entry]
        elif value * value >= heavy:
            row = weights.values[start:end]
            for node in range(len(scores)):
                scores[node] += value * row[node]
        else:
            light.starts[left_out], light.values[left_out] = start, value
            left_out += 1
        read += np.int64(end - start)  # type: ignore[assignment]
    return left_out, read


def _list_all(tree: _Hierarchy, scratch: _Scratch) -> int:
    """Make every class a candidate. A node is numbered after its parents."""
    above, candidates = scratch.from_above, scratch.candidates
    for node in range(len(tree.parents)):
        above[node] = above[tree.parents[node]] + np.float32(tree.inherited) * scratch.scores[node]
    for column in range(len(tree.leaves)):
        leaf = tree.leaves[column]
        candidates.columns[column], candidates.scores[column] = column, scratch.scores[leaf] + above[tree.parents[leaf]]
    return len(tree.leaves)


def _list_met(weights: Rows, features: U32, values: F32, heavy: float, tree: _Hierarchy, scratch: _Scratch) -> int:
    """The same for the classes that rare or heavy features have weights for, and the first few, so there are enough."""
    candidates, seen, count = scratch.candidates, scratch.seen, _RIVALS
    for column in range(_RIVALS):
        candidates.columns[column], seen[tree.leaves[column]] = column, 1
    for at in range(len(features)):
        nodes = weights.columns[weights.starts[features[at]] : weights.starts[features[at] + 1]]
        if len(nodes) > _RARE and values[at] * values[at] < heavy:
            continue
        for node in nodes:
            candidates.columns[count], is_class = tree.classes[node], tree.classes[node] >= 0
            count += is_class & (seen[node] == 0)
            seen[node] = is_class
    for at in range(count):
        leaf = tree.leaves[candidates.columns[at]]
        score, parent, seen[leaf] = scratch.scores[leaf], tree.parents[leaf], 0
        while parent < len(tree.parents):
            score += np.float32(tree.inherited) * scratch.scores[parent]
            parent = tree.parents[parent]
        candidates.scores[at] = score
    return count


def _with_true(options: I32, rivals: int, true: U32) -> int:
    count = rivals
    for column in true:
        options[count], missing = column, True
        for at in range(rivals):
            missing &= options[at] != column
        count += missing
    return count


def _list_nodes(shares: Rows, options: I32, scratch: _Scratch) -> int:
    count = 0
    for column in options:
        for entry in range(shares.starts[column], shares.starts[column + 1]):
            node = scratch.listed[count] = shares.columns[entry]
            count += scratch.seen[node] == 0
            scratch.seen[node] = 1
    for at in range(count):
        scratch.seen[scratch.listed[at]] = 0
    return count


def _add_light(weights: F32, light: _Light, count: int, listed: U32, scores: F32) -> None:
    """Four rows at a time, since the time goes into waiting for memory. Zeros fill up the last four."""
    for at in range(count, count + 3):
        light.starts[at], light.values[at] = light.starts[0], 0
    for four in range((count + 3) // 4):
        starts, values = light.starts[4 * four :], light.values[4 * four :]
        a, b, c, d = weights[starts[0] :], weights[starts[1] :], weights[starts[2] :], weights[starts[3] :]
        w, x, y, z = values[0], values[1], values[2], values[3]
        for node in listed:
            scores[node] += (w * a[node] + x * b[node]) + (y * c[node] + z * d[node])


def _logit(shares: Rows, column: int, scores: F32) -> np.float32:
    logit = np.float32(0)
    for entry in range(shares.starts[column], shares.starts[column + 1]):
        logit += shares.values[entry] * scores[shares.columns[entry]]
    return logit


def _softmax(shares: Rows, options: I32, scores: F32, chances: F32) -> None:
    best, total = np.float32(-np.inf), np.float32(0)
    for at in range(len(options)):
        chances[at] = _logit(shares, options[at], scores)
        best = max(best, chances[at])
    for at in range(len(options)):
        chances[at] = np.exp(chances[at] - best) if chances[at] - best > _NEGLIGIBLE_LOG_ODDS else 0
        total += chances[at]
    for at in range(len(options)):
        chances[at] /= total


def _clear(weights: Rows, features: U32, listed: U32, few: bool, scores: F32) -> None:
    if few:
        for feature in features:
            for entry in range(weights.starts[feature], weights.starts[feature + 1]):
                scores[weights.columns[entry]] = 0
        for node in listed:
            scores[node] = 0
    else:
        for at in range(len(scores)):
            scores[at] = 0


def _gradient(shares: Rows, options: I32, true: U32, listed: U32, scratch: _Scratch) -> int:
    """Each option's probability less its target, passed up to the nodes. Those worth moving come first in `listed`."""
    gradient, moving = scratch.gradient, 0
    for at in range(len(options)):
        if scratch.logits[at]:
            _pass_up(shares, options[at], scratch.logits[at], gradient)
    for column in true:
        _pass_up(shares, column, np.float32(-1 / len(true)), gradient)
    for at in range(len(listed)):
        node = listed[moving] = listed[at]
        moves = abs(gradient[node]) >= _SMALLEST_GRADIENT
        gradient[node] *= np.float32(moves)
        moving += moves
    return moving


def _pass_up(shares: Rows, column: int, error: np.float32, gradient: F32) -> None:
    for entry in range(shares.starts[column], shares.starts[column + 1]):
        gradient[shares.columns[entry]] += shares.values[entry] * error


def _update(weights: Rows, features: U32, values: F32, rate: np.float32, gradient: F32, moving: U32) -> None:
    for at in range(len(features)):
        start, end, size = weights.starts[features[at]], weights.starts[features[at] + 1], rate * values[at]
        row = weights.values[start:end]
        if len(row) < len(gradient):
            for entry in range(start, end):
                weights.values[entry] -= size * gradient[weights.columns[entry]]
        elif len(moving) * 12 < len(gradient):
            for node in moving:
                row[node] -= size * gradient[node]
        else:
            for node in range(len(gradient)):
                row[node] -= size * gradient[node]
