"""The strategies, by name."""

import re
from collections.abc import Mapping

from rubricator.core.filing.strategies import classic
from rubricator.core.filing.strategies.base import UNFILED, InParts, Ranking, Strategy
from rubricator.core.filing.strategies.climb import climb, flat
from rubricator.errors import InputError

__all__ = ["STRATEGIES", "UNFILED", "Ranking", "Strategy", "strategy_named"]

STRATEGIES: Mapping[str, Strategy] = {
    "climb": climb,
    "flat": flat,
    "per-level": InParts(classic.per_level),
    "top-down": InParts(classic.top_down),
    "sum": InParts(classic.by_sum),
    "multiplication": InParts(classic.by_product),
    "parent-preference": InParts(classic.parent_preference),
    "bottom-up-2": InParts(classic.BottomUp(2)),
    "bottom-up-3": InParts(classic.BottomUp(3)),
    "parent-support": InParts(classic.parent_support),
}


def strategy_named(name: str) -> Strategy:
    """One of the table's, or `bottom-up-N` for any N from 2 to 99."""
    if name in STRATEGIES:
        return STRATEGIES[name]
    if match := re.fullmatch(r"bottom-up-([2-9]|[1-9][0-9])", name):
        return InParts(classic.BottomUp(int(match[1])))
    raise InputError(f'there is no strategy "{name}": choose one of {", ".join(STRATEGIES)}')
