"""Results go to standard output, progress and messages to standard error. Users' text is never read as markup."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click
import msgspec

# Rich is imported where it is used, since a command in a pipe mostly does without it.
if TYPE_CHECKING:
    from rich.console import Console

    from rubricator.core.editing.changes import Difference

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_encode = msgspec.json.Encoder(decimal_format="number").encode

_SECONDS_A_LINE = 10
_BYTES_A_WRITE = 2**15


def printable(text: object) -> str:
    """Text without the control characters that would steer a terminal."""
    return _CONTROL.sub("\ufffd", str(text))


def console(*, stderr: bool = False) -> "Console":
    """Piped output is never wrapped or cut."""
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 1000
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def show(text: object = "") -> None:
    click.echo(printable(text))


def tell(message: object) -> None:
    click.echo(printable(message), file=sys.stderr)


def show_json(value: object) -> None:
    """One JSON value on one line; dataclasses are fine."""
    sys.stdout.buffer.write(_encode(value) + b"\n")


def show_json_lines(values: Iterable[object]) -> None:
    """A line each, in few writes even where Python is told not to buffer. Lines that precede an error still come."""
    lines = bytearray()
    try:
        for value in values:
            lines += _encode(value)
            lines += b"\n"
            if len(lines) > _BYTES_A_WRITE:
                full, lines = lines, bytearray()
                sys.stdout.buffer.write(full)
    finally:
        sys.stdout.buffer.write(lines)


def show_table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, left: int = 1) -> None:
    """The first `left` columns are text, the rest figures."""
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for position, header in enumerate(headers):
        table.add_column(Text(printable(header)), justify="left" if position < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console().print(table)


def show_differences(differences: Iterable["Difference"], *, most: int = 5) -> None:
    for difference in differences:
        show(f"  {difference.what}: {difference.count:,}")
        for item in difference.items[:most]:
            show(f"    {item}")
        if len(difference.items) > most:
            show(f"    … and {len(difference.items) - most:,} more")


@contextmanager
def progress_bar(
    description: str, *, quiet: bool = False, log: bool = False
) -> Iterator[Callable[[str, float | None], None]]:
    """Call what it gives with a status and the share done, if known.

    It draws a bar on a terminal. Elsewhere it is silent, or with `log` writes a line now and then.
    """
    logged = time.monotonic()
    with ExitStack() as stack:
        draw = stack.enter_context(_bar(description)) if sys.stderr.isatty() and not quiet else None

        def update(status: str, share: float | None) -> None:
            nonlocal logged
            text = f"{description}: {printable(status)}"
            if draw:
                draw(text, share)
            elif log and time.monotonic() - logged > _SECONDS_A_LINE:
                logged = time.monotonic()
                tell(text if share is None else f"{text}, {share:.0%}")

        yield update


@contextmanager
def _bar(description: str) -> Iterator[Callable[[str, float | None], None]]:
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    with Progress(*columns, console=console(stderr=True), transient=True, redirect_stdout=False) as bar:
        # A task cannot go back to having no total, so one stands for each state.
        open_ended, measured = bar.add_task(description, total=None), bar.add_task(description, total=1, visible=False)

        def draw(text: str, share: float | None) -> None:
            bar.update(open_ended, description=text, visible=share is None)
            bar.update(measured, description=text, visible=share is not None, completed=share or 0)

        yield draw
