"""What the commands that read records have in common: a progress bar, bad records on standard error, the exit code."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from rubricator.cli.output import progress_bar, tell
from rubricator.core.documents import Fields
from rubricator.workflows.figures import counted
from rubricator.workflows.reading import Tally


@contextmanager
def reading(description: str, *, quiet: bool = False, log: bool = False) -> Iterator[Tally]:
    with progress_bar(description, quiet=quiet, log=log) as update:
        yield Tally(on_rejection=tell, on_progress=update)


def finish(tally: Tally, fields: Fields | None = None) -> None:
    """Call last: exits with 1 if any record was rejected."""
    if fields and tally.without_text:
        names = " or ".join(f'"{name}"' for name in (fields.title, *fields.text))
        tell(f"{counted(tally.without_text, 'record')} had no text in {names}; --fields names other fields.")
    if tally.rejected:
        tell(f"{tally.rejected:,} of {counted(tally.read, 'record')} rejected.")
        click.get_current_context().exit(1)
