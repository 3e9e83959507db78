"""Definitions that are not published yet, as Try it applies them to the published model."""

from collections.abc import Mapping
from dataclasses import dataclass

from rubricator.core.editing.redefining import with_definitions
from rubricator.core.model import Model
from rubricator.core.taxonomy.concepts import clean_definition
from rubricator.workflows.workspace import Workspace

MAX_TRIED = 200


@dataclass(frozen=True, slots=True)
class Redefined:
    """`labels` name the concepts whose definitions are new. With an `obstacle`, the model is the published one."""

    model: Model
    labels: tuple[str, ...] = ()
    obstacle: str | None = None


def redefined(workspace: Workspace, typed: Mapping[str, str]) -> Redefined:
    """The published model with the draft's definitions, and over those the `typed` ones, by concept id."""
    model, draft = workspace.model(), workspace.taxonomy()
    live = model.taxonomy
    wanted = {concept.id: concept.definition for concept in draft}
    wanted |= {draft.find(name).id: clean_definition(text) for name, text in typed.items()}
    if unknown := [draft.find(name).label for name in typed if draft.find(name).id not in live]:
        return Redefined(model, obstacle=f'the published model lacks "{unknown[0]}": train one that has it')
    new = {each: text for each, text in wanted.items() if each in live and text != live[each].definition}
    if not new:
        return Redefined(model)
    if model.encoder is None:
        return Redefined(model, obstacle="the published model has no encoder, so definitions change nothing")
    if len(new) > MAX_TRIED:
        return Redefined(model, obstacle=f"{len(new):,} definitions are new, too many to try: train a model with them")
    version = model.id, frozenset(new.items())
    labels = tuple(draft[each].label for each in new)
    return Redefined(workspace.cached("redefined model", version, lambda: with_definitions(model, new)), labels)
