"""How far the labelling loop has come in an index, and what it needs next."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from rubricator.core.editing.queue import RANDOM_EVERY
from rubricator.core.evaluation.live_rate import LiveRate
from rubricator.core.model import Model
from rubricator.errors import NotFoundError
from rubricator.workflows.judgements import Judgements
from rubricator.workflows.live_rate import live_rate
from rubricator.workflows.milestones import Milestone, is_promised, milestones
from rubricator.workflows.worker import Indices
from rubricator.workflows.workspace import Workspace

NextStep = Literal["read-documents", "learn", "answer", "done"]

_WORTH_LEARNING = 50
_WORTH_READING = 100


@dataclass(frozen=True, slots=True)
class LoopProgress:
    """Of the editors' `answers` in the project, `random` are in a random sample. `model_labelled` ones count apart.

    The rate is `promised` if the model claims it, and nothing speaks against that in this index.
    `unlearned` answers came after the published model was trained. `needed` is about how many more from the queue its
    promise takes, and None where answers alone would not bring it.
    The next `step` is to train, so that the model will `read-documents` or `learn` the answers, or else to `answer`.
    """

    answers: int
    random: int
    model_labelled: int
    unlearned: int
    promised: bool
    needed: int | None
    step: NextStep
    live: LiveRate
    milestones: tuple[Milestone, ...]


def progress(workspace: Workspace, index: str) -> LoopProgress:
    model, curve, live = workspace.model(), milestones(workspace), live_rate(workspace, index)
    trained = workspace.models.info(model.id).trained
    said = [each for each in Judgements(workspace).without_texts() if each.concepts is not None]
    new = [each for each in said if each.at > trained]
    by_model, promised = sum(each.model_labelled for each in said), is_promised(model)
    needed = _needed(model, sum(each.verdict is not None for each in new))
    own = next((each for each in curve if each.model == model.id), None)
    has_not_read = model.encoder and model.settings.unlabelled == "indices" and own and not own.indices
    is_kept = promised and _holds(workspace, index) and live.standing != "broken"
    step: NextStep = "done" if is_kept else "answer"
    if len(new) >= _WORTH_LEARNING or (new and not promised and needed == 0):
        step = "learn"
    elif has_not_read and not promised and workspace.index(index).count() >= _WORTH_READING:
        step = "read-documents"
    random = sum(each.verdict is not None for each in said)
    return LoopProgress(len(said) - by_model, random, by_model, len(new), is_kept, needed, step, live, curve)


def _holds(workspace: Workspace, index: str) -> bool:
    """Whether the documents are like the held-out ones. Only of an attached index is that known."""
    with suppress(NotFoundError):
        return (drift := Indices(workspace).drift(index)) is None or drift.promised
    return True


def _needed(model: Model, drawn_since: int) -> int | None:
    """Rounded up to tens, since it is a forecast."""
    if model.settings.strategy != "climb" or (draws := model.quality.answers_needed) is None:
        return None
    return -(-RANDOM_EVERY * max(draws - drawn_since, 0) // 10) * 10
