"""Making judgements of answers, with how each document was chosen."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

from rubricator.core.editing.judgements import Chosen, Draw, Judgement
from rubricator.store.kinds import JUDGEMENTS
from rubricator.workflows.editing.drawing import Subject, find_subjects
from rubricator.workflows.editing.offers import Offers
from rubricator.workflows.journal import Change
from rubricator.workflows.judgements import Judgements
from rubricator.workflows.workspace import Workspace


@dataclass(frozen=True, slots=True)
class ReviewAnswer:
    """`concepts` is None for "cannot tell". An empty `attribute` also withdraws one that came from Seeds."""

    subject: Subject
    concepts: tuple[str, ...] | None
    attribute: str | None = None
    chosen: Chosen = "hand"
    model_labelled: bool = False


class Recorder:
    def __init__(self, workspace: Workspace, index: str) -> None:
        self._workspace = workspace
        self._index = index
        self._judgements = Judgements(workspace)
        self._offers = Offers(workspace, index)

    def record(self, change: Change, answers: Sequence[ReviewAnswer]) -> list[ReviewAnswer]:
        """Returns the answers that count, as they were `chosen`. A model's do not where a person has spoken."""
        offers, kept, passed = self._offers.latest(), [], list[str]()
        judgements = self._judgements.of([each.subject.document for each in answers], self._index)
        for answer, old in zip(answers, judgements, strict=True):
            if answer.model_labelled and old and not old.model_labelled:
                continue
            if not ((offer := offers.get(answer.subject.id)) and offer.is_open(old)):
                kept.append(answer)
            elif offer.reason == "random" and not answer.model_labelled:
                kept.append(replace(answer, chosen="random"))
                passed += offer.passed
            else:
                kept.append(replace(answer, chosen="queue"))
        draw = Draw(self._index, self._workspace.author, datetime.now(UTC))
        self._join_sample(change, passed, draw)
        groups, skipped = defaultdict[tuple[str, Chosen, bool], dict[str, ReviewAnswer]](dict), []
        for each in kept:
            if each.concepts is None and each.chosen != "random":
                skipped.append(each.subject.id)
            else:
                groups[each.subject.index, each.chosen, each.model_labelled][each.subject.document.id] = each
        for (index, chosen, by_model), group in groups.items():
            documents, say = [each.subject.document for each in group.values()], partial(_said, group, draw)
            self._judgements.record(change, documents, index, chosen, say, model_labelled=by_model)
        if skipped:
            self._offers.skip(skipped)
        return kept

    def _join_sample(self, change: Change, ids: Sequence[str], draw: Draw) -> None:
        documents = [found[0].document for found in find_subjects(self._workspace, self._index, ids).values()]
        for judgement in self._judgements.of(documents, self._index):
            if judgement and judgement.filed_under is not None and not judgement.draw:
                change.put(JUDGEMENTS, replace(judgement, draw=draw))


def _said(answers: dict[str, ReviewAnswer], draw: Draw, old: Judgement) -> Judgement:
    answer = answers[old.id]
    if answer.chosen == "random":
        old = replace(old, draw=replace(draw, undecided=old.filed_under is None))
    if answer.concepts is None:
        return old
    withdraws = old.attribute and (answer.attribute == "" or not old.attribute_from_seeds)
    said = old.with_attribute(answer.attribute or None) if answer.attribute or withdraws else old
    return said.placed(answer.concepts, answer.chosen)
