"""Bounding what a project's regular expressions cost together, at the moment that one is saved."""

from collections.abc import Iterable, Mapping

import msgspec

from rubricator.core.rules.expressions import Regex, leaves
from rubricator.core.rules.regex_cost import check_regex_cost, regex_cost
from rubricator.core.rules.syntax import parse
from rubricator.core.settings import Settings
from rubricator.store.kinds import RULES, SETTINGS, SETTINGS_KEY
from rubricator.store.scrolling import Json
from rubricator.workflows.workspace import Workspace


def check_regex_budget(workspace: Workspace, writes: Mapping[tuple[str, str], Json | None]) -> None:
    """`writes` are the items that are about to be stored, by kind and key. None deletes."""
    written = {key: rule["pattern"] if rule else "" for (kind, key), rule in writes.items() if kind == RULES.name}
    if any(map(regex_cost, _regexes(written.values()))):
        stored = {rule.id: rule.pattern for rule in workspace.collection(RULES).scan()}
        check_regex_cost(_regexes(stored.values()), _regexes({**stored, **written}.values()), "rules")
    if settings := writes.get((SETTINGS.name, SETTINGS_KEY)):
        before, after = workspace.settings().links.patterns, msgspec.convert(settings, Settings).links.patterns
        check_regex_cost((each.pattern for each in before), (each.pattern for each in after), "link patterns")


def _regexes(patterns: Iterable[str]) -> list[str]:
    found = (leaf.sought for pattern in patterns if "/" in pattern for leaf in leaves(parse(pattern)))
    return [each.text for each in found if isinstance(each, Regex)]
