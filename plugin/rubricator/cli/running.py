"""What the commands that read records have in common: a progress bar, bad records on standard error, the exit code."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import click

from rubricator.cli.options import reading_options
from rubricator.cli.output import progress_bar, tell
from rubricator.core.documents import Fields
from rubricator.formats.understanding import Understanding
from rubricator.workflows.figures import counted
from rubricator.workflows.reading import Tally

_MOST_FILES_DESCRIBED = 5


@contextmanager
def reading(description: str, *, quiet: bool = False, log: bool = False, imports: bool = False) -> Iterator[Tally]:
    """A command that `imports` says what it made of each file, even if it then fails. Others give only notices."""
    tally = Tally(on_rejection=tell, options=reading_options())
    try:
        with progress_bar(description, quiet=quiet, log=log) as tally.on_progress:
            yield tally
    finally:
        for number, understood in enumerate(tally.understood):
            tell_understood(understood, whole=imports and number < _MOST_FILES_DESCRIBED)


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """For a stream of batches. Each is freed whole, so looking for garbage while one is built up is time lost."""
    before = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*before)


def tell_understood(understood: Understanding, *, whole: bool = True) -> None:
    if whole and understood.layout:
        tell(f"{understood.file} is read as {understood.layout}.")
        for what, said in understood.facts():
            tell(f"  {what}: {said}")
    for notice in understood.notices:
        tell(notice if notice.startswith(understood.file) else f"{understood.file}: {notice}")


def finish(tally: Tally, fields: Fields | None = None) -> None:
    """Call last: exits with 1 if any record was rejected."""
    if fields and tally.without_text:
        names = " or ".join(f'"{name}"' for name in (fields.title, *fields.text))
        tell(f"{counted(tally.without_text, 'record')} had no text in {names}; --fields names other fields.")
    if tally.rejected:
        tell(f"{tally.rejected:,} of {counted(tally.read, 'record')} rejected.")
        click.get_current_context().exit(1)
