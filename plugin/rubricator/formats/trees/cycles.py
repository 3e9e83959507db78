"""Cycles in a hierarchy."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)

DROPPED = '"{}" lies in a cycle, so its link to the parent "{}" is dropped'


def links_to_drop(parents: Mapping[Node, Iterable[Node]]) -> list[tuple[Node, Node]]:
    """The links, as child and parent, without which no cycle is left: the back edges of a depth-first search.

    It starts at the top, so a concept keeps the parent that joins it to the rest.
    """
    children = defaultdict(list)
    for node, above in parents.items():
        for parent in above:
            children[parent].append(node)
    dropped: list[tuple[Node, Node]] = []
    seen: set[Node] = set()
    for start in sorted(parents, key=lambda node: any(True for _ in parents[node])):
        if start in seen:
            continue
        seen.add(start)
        trail = {start: iter(children[start])}
        while trail:
            node = next(reversed(trail))
            if (child := next(trail[node], None)) is None:
                del trail[node]
            elif child in trail:
                dropped.append((child, node))
            elif child not in seen:
                seen.add(child)
                trail[child] = iter(children[child])
    return dropped
