"""What would be made of some files, before anything is stored."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice

from rubricator.core.documents import Document, Fields
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Path
from rubricator.errors import InputError
from rubricator.formats.labels import Labels
from rubricator.formats.records import ReadingOptions, Rejection
from rubricator.formats.understanding import Understanding
from rubricator.workflows.labelling import read_labelled
from rubricator.workflows.reading import Input, Tally, read

MOST_RECORDS = 20_000
_SHOWN = 3


@dataclass(slots=True)
class Preview:
    """`usable` records have text, and labels if they are to be examples. `error` is what would stop the import."""

    understood: list[Understanding]
    read: int = 0
    usable: int = 0
    rejected: int = 0
    first: list[tuple[Document, tuple[Path, ...]]] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    error: InputError | None = None

    @property
    def is_partial(self) -> bool:
        return self.read >= MOST_RECORDS


def preview(
    inputs: Input,
    fields: Fields,
    options: ReadingOptions,
    taxonomy: Taxonomy | None = None,
    named: Collection[str] = (),
) -> Preview:
    """Reads the first records as documents, or with a `taxonomy` as examples. `named` fields are used beside text."""

    def keep(rejection: Rejection) -> None:
        shown.rejections = [*shown.rejections, rejection][:_SHOWN]

    tally = Tally(keep, options=options)
    shown = Preview(tally.understood)
    found = islice(read(inputs, fields, tally), MOST_RECORDS)
    pairs = ((each, Labels()) for each in found) if taxonomy is None else read_labelled(found, fields, taxonomy, tally)
    try:
        for each, labels in pairs:
            if (each.document.title or each.document.text) and (taxonomy is None or labels.paths or labels.attribute):
                shown.usable += 1
                shown.first = [*shown.first, (each.document, labels.paths)][:_SHOWN]
    except InputError as error:
        shown.error = error
    tally.note_fields(named)
    shown.read, shown.rejected = tally.read, tally.rejected
    return shown
