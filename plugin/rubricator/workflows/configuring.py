"""Changing a project's settings, and giving it examples, without training. Both go live with the next model."""

from dataclasses import replace
from typing import Any

from rubricator.core.documents import Fields
from rubricator.core.fitting import check_settings
from rubricator.core.links.finder import LinkFinder
from rubricator.errors import ConflictError, InputError
from rubricator.store.kinds import SETTINGS
from rubricator.workflows.examples import ExampleCounts, Examples
from rubricator.workflows.journal import Journal, revision
from rubricator.workflows.reading import Input, Tally
from rubricator.workflows.training import read_examples
from rubricator.workflows.workspace import Workspace


def change_settings(workspace: Workspace, *, seen: str | None = None, **values: Any) -> None:
    """`seen` is the `journal.revision` of the settings that were edited."""
    with Journal(workspace).change("Changed the settings") as change:
        old = workspace.settings()
        if seen is not None and seen != revision(old):
            raise ConflictError("someone else changed the settings while you were editing: look again, then repeat")
        check_settings(new := replace(old, **values))
        LinkFinder(new.links)
        if new != old:
            change.put(SETTINGS, new)


def add_examples(
    workspace: Workspace,
    fields: Fields,
    tally: Tally,
    *,
    inputs: Input = (),
    index: str | None = None,
    replace_all: bool = False,
) -> ExampleCounts:
    """Store the labelled documents of some input or an index, and remember the fields that they were read from."""
    items = read_examples(workspace, fields, tally, inputs, index, ())
    if replace_all and (tally.rejected or not items):
        raise InputError("examples are replaced only from input without a bad record, so nothing was changed")
    tally.step("storing the examples")
    counts = Examples(workspace).add(items, tally, replace_all=replace_all)
    change_settings(workspace, fields=fields)
    return counts
