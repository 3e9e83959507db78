"""Trying a model on one text."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace

from rubricator.core.documents import Document
from rubricator.core.model import Explanation
from rubricator.core.rubric import Rubric
from rubricator.core.text import plain_text
from rubricator.core.text.excerpts import Excerpt, marked
from rubricator.errors import NotFoundError
from rubricator.store.queries import (
    shuffled,
)
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.editing.definitions import redefined
from rubricator.workflows.reading import hit_document
from rubricator.workflows.workspace import Workspace

SHOWN_CHARACTERS = 5000
_NOTABLE = 0.15
"""A word is marked if it weighs this share of the heaviest."""


@dataclass(frozen=True, slots=True)
class Tried:
    """`text` is the start of the document, with the words marked that spoke for its concept.

    If new definitions of the `redefined` concepts were applied, `before` is the rubric without them. An `obstacle`
    says why they were not.
    """

    rubric: Rubric
    explanation: Explanation
    text: Excerpt
    redefined: tuple[str, ...] = ()
    before: Rubric | None = None
    obstacle: str | None = None


def try_text(
    workspace: Workspace,
    document: Document,
    *,
    model: str | None = None,
    error_rate: float | None = None,
    definitions: Mapping[str, str] | None = None,
) -> Tried:
    """With `definitions`, even none, the published model also gets those that editors have not yet published."""
    tried = _tried(Annotator(workspace, workspace.model(model), error_rate=error_rate), document)
    if model or definitions is None:
        return tried
    if not (new := redefined(workspace, definitions)).labels:
        return replace(tried, obstacle=new.obstacle)
    after = _tried(Annotator(workspace, new.model, error_rate=error_rate), document)
    return replace(after, redefined=new.labels, before=tried.rubric)


def _tried(annotator: Annotator, document: Document) -> Tried:
    (rubric,), (explanation,) = annotator.rubrics([document]), annotator.explanations([document])
    reasons = explanation.concept
    analyzer = annotator.model.analyzer.of(reasons.language or annotator.model.settings.language)
    least = _NOTABLE * max((each.weight for each in reasons.words), default=0)
    words = [each.word for each in reasons.words if each.weight > max(least, 0)]
    terms = analyzer.terms(" ".join([*words, *reasons.names]))
    whole = f"{document.title}\n{plain_text(document.text)}".strip()
    shown = whole if len(whole) <= SHOWN_CHARACTERS else f"{whole[:SHOWN_CHARACTERS]} …"
    return Tried(rubric, explanation, marked(analyzer, shown, set(terms)))


def any_document(workspace: Workspace, index: str) -> Document:
    fields = workspace.fields(index)
    source = [*fields.text_paths, *workspace.tried_paths()]
    for hit in workspace.index(index).page(shuffled(None, secrets.token_hex()), source, size=1).items:
        return hit_document(hit, fields)
    raise NotFoundError(f'the index "{index}" has no documents yet: paste a text instead')
