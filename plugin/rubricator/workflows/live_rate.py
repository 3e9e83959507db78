"""The live error rate: how a model files the documents that were drawn at random and judged."""

from collections.abc import Iterable, Sequence

from rubricator.core.documents import Example
from rubricator.core.editing.judgements import Judgement
from rubricator.core.evaluation.live_rate import LiveRate
from rubricator.core.model import Model
from rubricator.core.taxonomy import Taxonomy
from rubricator.workflows.examples import Examples
from rubricator.workflows.judgements import Judgements
from rubricator.workflows.workspace import Workspace

LATEST_VERDICTS = 1000
"""How many count towards the rate, so that it follows the documents as they change."""


def live_rate(workspace: Workspace, index: str, model_id: str | None = None) -> LiveRate:
    """How the published model, or another, files the checked documents that it has never met."""
    model = workspace.model(model_id)
    version = model.id, Examples(workspace).stamp()
    return workspace.cached(f"live rate {index} {bool(model_id)}", version, lambda: _measure(workspace, index, model))


def _measure(workspace: Workspace, index: str, model: Model) -> LiveRate:
    draft = workspace.taxonomy()
    judged = [
        (each.document, each.verdict)
        for each in _unmet(workspace, index, model)
        if each.verdict is not None and all(map(draft.current, each.verdict))
    ]
    filings = model.classify([document for document, _ in judged])
    right = [
        [_is_right(concept, verdict, (model.taxonomy, draft)) for concept in filing.concepts]
        for (_, verdict), filing in zip(judged, filings, strict=True)
    ]
    return LiveRate.of(right, model.settings.error_rate)


def _unmet(workspace: Workspace, index: str, model: Model) -> list[Judgement]:
    """The latest verdicts, but for those that the model has learned or was calibrated on."""
    if not (sample := Judgements(workspace).sample(index, latest=LATEST_VERDICTS)):
        return []
    examples = workspace.models.snapshot(model.id).examples
    given = Examples(workspace).given_for([each.document for each in sample])
    # A model of format 1 has no examples that belong nowhere, and such verdicts alone would mislead.
    return [
        each
        for each, own in zip(sample, given, strict=True)
        if Example(each.id, each.title, each.text).key not in examples
        and not (own and own.key in examples)
        and not (each.verdict == () and each.draw and each.draw.held_out)
    ]


def _is_right(filed: str, truth: Sequence[str], taxonomies: Iterable[Taxonomy]) -> bool:
    """At or above a true concept, in the model's tree or in the editors', which may have grown since."""
    return any(
        taxonomy.current(filed) in taxonomy.lineage(concept)
        for taxonomy in taxonomies
        for concept in filter(None, map(taxonomy.current, truth))
    )
