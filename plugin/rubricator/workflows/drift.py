"""Drift: how an index is filed against what its model expects, now and over time."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from rubricator.core.documents import Document
from rubricator.core.evaluation.data_drift import FEWEST_DOCUMENTS, Coverage
from rubricator.core.evaluation.live_rate import LiveRate
from rubricator.core.filing.length import Length
from rubricator.core.model import Model
from rubricator.core.text.languages import in_words
from rubricator.errors import RubricatorError
from rubricator.store.attachments import ATTACHMENTS, Attachment
from rubricator.store.queries import Query, all_of, field_is, rubric_is
from rubricator.store.readings import READINGS, DriftReading, draw_hits, tally_filings, tally_newest
from rubricator.store.sampling import sample_hits
from rubricator.workflows.figures import counted, percent
from rubricator.workflows.live_rate import live_rate
from rubricator.workflows.milestones import is_promised
from rubricator.workflows.reading import hit_document
from rubricator.workflows.workspace import Workspace

NEWEST = 1000
KEPT_READINGS = 400
_SAMPLE = 500
_MEASURED = 200
_STRAY_SHARE = 0.02
"""So many documents may seem to be in another language by a slip of the detector."""
_BY_THE_MODEL = ("filed", "backed-off", "unfiled")


@dataclass(frozen=True, slots=True)
class IndexDrift:
    """`live` is of the documents that the published model has filed, and None while it is filing them anew.

    `newest` is of the latest of them by date, in a large index. `expected` is of the held-out examples.
    `measured` is the error rate among the documents that editors judged at random.
    `promised` says whether the model's error rate is claimed for this index.
    """

    live: Coverage | None
    newest: Coverage | None
    expected: Coverage | None
    measured: LiveRate
    drifted: bool
    promised: bool
    problems: tuple[str, ...]


def measure_drift(workspace: Workspace, attachment: Attachment, current: Query | None) -> IndexDrift:
    """`current` finds the documents with the published model's filing, or is None if they are no fair sample."""
    model, index = workspace.model(), attachment.index
    live = newest = None
    if current:
        field = workspace.rubric_field()
        current = all_of(current, rubric_is(field, "status", _BY_THE_MODEL))
        live = Coverage.of(model, *tally_filings(workspace.client, index, field, current))
        if live and live.documents > 2 * NEWEST:
            newest = Coverage.of(
                model, *tally_newest(workspace.client, index, field, current, attachment.fields.date, NEWEST)
            )
    expected, measured = Coverage.expected(model), live_rate(workspace, index)
    gap = _gap(live, expected, "documents") or _gap(newest, expected, "newest documents")
    shorter = foreign = None
    by_length = expected and model.filer.length and not gap
    if current and (by_length or model.quality.languages) and measured.standing != "kept":
        fields = attachment.fields
        hits = draw_hits(workspace.client, index, current, [*fields.text_paths, *model.value_paths], _MEASURED)
        sample = [hit_document(hit, fields) for hit in hits]
        shorter = _shorter(sample, model, "documents") if by_length else None
        foreign = _foreign(sample, model, "documents")
    broken = model.settings.strategy == "climb" and measured.standing == "broken"
    problems = [foreign] if foreign else []
    if gap:
        problems.append(_unlike(gap, model) if measured.standing != "kept" else f"{gap}: they may need new concepts")
    if shorter:
        problems.append(shorter)
    if broken:
        problems.append(
            f"{percent(measured.rate)} of {'the concepts of ' * (measured.given > measured.filed)}"
            f"{counted(measured.filed, 'filed document')} judged at random are wrong, "
            f"which is clearly above the error rate of {percent(measured.promise)}: judge more, and train again"
        )
    promised = is_promised(model) and not (broken or shorter or foreign) and (not gap or measured.standing == "kept")
    return IndexDrift(live, newest, expected, measured, bool(gap or shorter), promised, tuple(problems))


class FilingWatch:
    """Compares documents with the held-out examples as they are filed, where no index counts them."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._documents = self._unfiled = 0
        self._concepts = Counter[str]()

    def add(self, filings: Iterable[tuple[str, ...]]) -> None:
        """Takes each document's concepts."""
        for concepts in filings:
            self._documents += 1
            self._unfiled += not concepts
            for concept in concepts:
                self._concepts[concept] += 1

    def problem(self, noun: str = "documents", sample: Sequence[Document] = ()) -> str | None:
        """The languages and lengths of a `sample` of the documents are compared too."""
        if foreign := _foreign(sample, self._model, noun):
            return foreign
        live = Coverage.of(self._model, self._documents, self._unfiled, self._concepts)
        expected = Coverage.expected(self._model)
        if gap := _gap(live, expected, noun):
            return _unlike(gap, self._model)
        return _shorter(sample, self._model, noun) if expected else None


def sample_drift(workspace: Workspace, model: Model) -> tuple[str, ...]:
    """What a sample of each attached index shows of a new model, before any worker has used it."""
    problems: list[str | None] = []
    for attachment in workspace.collection(ATTACHMENTS).scan() if Coverage.expected(model) else ():
        fields, watch = attachment.fields, FilingWatch(model)
        # An index that cannot be read is the business of `status`.
        with suppress(RubricatorError):
            hits = sample_hits(workspace.index(attachment.index), _SAMPLE, [*fields.text_paths, *model.value_paths])
            documents = [hit_document(hit, fields) for hit in hits]
            watch.add(filing.concepts for filing in model.classify(documents))
            problems.append(watch.problem(f'documents of "{attachment.index}"', documents))
    return tuple(sorted(filter(None, problems)))


class Readings:
    """An index's figures over time."""

    def __init__(self, workspace: Workspace, index: str) -> None:
        self._workspace = workspace
        self._index = index
        self._stored = workspace.collection(READINGS)

    def until_now(self, drift: IndexDrift | None) -> list[DriftReading]:
        """The oldest first. The last is of this `drift`."""
        return self._kept() + self._now(drift)

    def keep(self, drift: IndexDrift | None) -> None:
        """Unless nothing has changed. When there are too many, the older half is thinned out."""
        kept = self._kept()
        for reading in self._now(drift):
            if not kept or replace(reading, at=kept[-1].at) != kept[-1]:
                # Unlike a plain `put`, this does not sit out an outage.
                self._stored.put_if(reading, None)
        if len(kept) >= KEPT_READINGS:
            self._stored.delete(*map(READINGS.key, kept[1 : KEPT_READINGS // 2 : 2]))

    def _kept(self) -> list[DriftReading]:
        return sorted(self._stored.scan(field_is("index", self._index)), key=lambda reading: reading.at)

    def _now(self, drift: IndexDrift | None) -> list[DriftReading]:
        if drift is None or (live := drift.live) is None:
            return []
        figures = live.unfiled, drift.expected.unfiled if drift.expected else None, drift.measured.rate
        model = self._workspace.published_id()
        return [DriftReading(self._index, datetime.now(UTC), model, live.documents, *figures, drift.measured.promise)]


def _gap(live: Coverage | None, expected: Coverage | None, noun: str) -> str | None:
    if live and expected and live.has_more_unfiled_than(expected):
        return (
            f"{percent(live.unfiled)} of {live.documents:,} {noun} are unfiled, "
            f"against {percent(expected.unfiled)} of the held-out examples"
        )
    if live and expected and live.is_shallower_than(expected):
        return (
            f"{live.documents:,} {noun} stop higher in the tree than the held-out examples did "
            f"(specificity {live.specificity:.2f} against {expected.specificity:.2f})"
        )
    return None


def _shorter(sample: Iterable[Document], model: Model, noun: str) -> str | None:
    live, expected = Length.of(sample), model.filer.length
    if not (live and expected and live.documents >= FEWEST_DOCUMENTS and live.is_far_below(expected)):
        return None
    return (
        f"the {noun} are much shorter than the held-out examples (typically {live.characters:,} characters against "
        f"{expected.characters:,}), so the error rate of {percent(model.settings.error_rate)} is not promised for "
        "them: check that all their text fields are read, or judge some at random and train again"
    )


def _foreign(sample: Sequence[Document], model: Model, noun: str) -> str | None:
    if not (model.quality.languages and is_promised(model)):
        return None
    promised = model.quality.promised_languages
    counts = Counter(language for language in map(model.analyzer.language_of, sample) if language not in promised)
    if counts.total() <= _STRAY_SHARE * len(sample):
        return None
    return (
        f"about {counts.total() / len(sample):.0%} of the {noun} are in "
        f"{in_words([language for language, _ in counts.most_common()])}, and the error rate of "
        f"{percent(model.settings.error_rate)} is promised only for {in_words(promised)}: "
        "add examples like them, or judge some at random and train again"
    )


def _unlike(gap: str, model: Model) -> str:
    cause = "they have drifted from the examples" + " or are in another language" * bool(model.quality.languages)
    return (
        f"{gap}, so {cause}, and the error rate of {percent(model.settings.error_rate)} "
        "is not promised for them: look for new topics, or judge some at random and train again"
    )
