"""The strategies, by name."""

import re
from collections.abc import Mapping

from rubricator.core.filing.strategies.base import UNFILED, Ranking, Strategy
from rubricator.core.filing.strategies.bottom_up import BottomUp, parent_support
from rubricator.core.filing.strategies.climb import climb, flat
from rubricator.core.filing.strategies.combined import by_product, by_sum, per_level
from rubricator.core.filing.strategies.top_down import parent_preference, top_down
from rubricator.errors import InputError

__all__ = ["STRATEGIES", "UNFILED", "Ranking", "Strategy", "strategy_named"]

STRATEGIES: Mapping[str, Strategy] = {
    "climb": climb,
    "flat": flat,
    "per-level": per_level,
    "top-down": top_down,
    "sum": by_sum,
    "multiplication": by_product,
    "parent-preference": parent_preference,
    "bottom-up-2": BottomUp(2),
    "bottom-up-3": BottomUp(3),
    "parent-support": parent_support,
}


def strategy_named(name: str) -> Strategy:
    """One of the table's, or `bottom-up-N` for any N from 2 to 99."""
    if name in STRATEGIES:
        return STRATEGIES[name]
    if match := re.fullmatch(r"bottom-up-([2-9]|[1-9][0-9])", name):
        return BottomUp(int(match[1]))
    raise InputError(f'there is no strategy "{name}": choose one of {", ".join(STRATEGIES)}')
