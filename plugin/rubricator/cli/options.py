"""The options that commands share."""

import os
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import wraps
from pathlib import PurePath
from typing import Any, BinaryIO, TypeVar

import click

from rubricator.cli.output import tell
from rubricator.core.documents import Fields
from rubricator.core.filing.strategies import STRATEGIES, strategy_named
from rubricator.errors import InputError
from rubricator.formats.records import ReadingOptions
from rubricator.project import Project
from rubricator.store.connection import Connection
from rubricator.workflows.figures import read_error_rate

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(allow_dash=True)
"""A file to read. The readers say what is wrong with it; this only tells the shell what to complete."""


def rate(text: str) -> float:
    """An option's type; the help shows its name."""
    try:
        return read_error_rate(text)
    except InputError as error:
        raise click.BadParameter(str(error)) from None


ERROR_RATE = rate

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
always_json_option = click.option("--json", is_flag=True, expose_value=False, help="The output is always JSON.")
force_option = click.option("--force", is_flag=True, help="Publish even a model that is much worse than the live one.")
index_option = click.option("--index", required=True, metavar="NAME", help="The index of your documents.")


def _check_strategy(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    try:
        if name is not None:
            strategy_named(name)
    except InputError as error:
        raise click.BadParameter(str(error)) from None
    return name


strategy_option = click.option(
    "--strategy",
    metavar="NAME",
    callback=_check_strategy,
    shell_complete=lambda context, option, begun: [name for name in STRATEGIES if name.startswith(begun)],
    help=f"Where to stop in the tree: {', '.join(STRATEGIES)}.",
)


def export_format(given: str | None, output: BinaryIO, formats: Collection[str], default: str) -> str:
    """The format that was named, or else the one that the output file's ending stands for."""
    ending = PurePath(getattr(output, "name", "")).suffix[1:].lower()
    ending = {"md": "markdown", "ttl": "turtle", "rdf": "rdfxml", "xml": "rdfxml"}.get(ending, ending)
    return given or (ending if ending in formats else default)


def connection() -> Connection:
    """The engine named on the command line or in the environment."""
    given = click.get_current_context().meta.get("connection", {})
    return Connection.from_environment(**{name: value for name, value in given.items() if name != "project"})


def open_projects(*, start_engine: bool = True, default: str | None = None, most: int | None = None) -> list[Project]:
    """Those named, with commas between them. A `default` project yields to --project, but not to the environment."""
    given = click.get_current_context().meta.get("connection", {}).get("project", default)
    named = given or os.environ.get("RUBRICATOR_PROJECT") or "default"
    names = list(dict.fromkeys(name.strip() for name in named.split(",") if name.strip())) or [named]
    if most and len(names) > most:
        raise click.UsageError(f"This command works on one project, and {len(names)} are named: {', '.join(names)}.")
    first = Project.open(names[0], connection=connection(), start_engine=start_engine, say=tell)
    return [each.acting_as("command line") for each in (first, *(Project(first.client, name) for name in names[1:]))]


def open_project(*, start_engine: bool = True, default: str | None = None) -> Project:
    return open_projects(start_engine=start_engine, default=default, most=1)[0]


def field_options(command: Command) -> Command:
    """Gives the command `fields`, a function that lays the named fields over those that are remembered."""

    @click.option("--id-field", metavar="PATH", help="The field that holds a record's id.")
    @click.option("--title-field", metavar="PATH", help="The field that holds the title.")
    @click.option("--fields", multiple=True, metavar="PATH,...", help="The fields that hold the text.")
    @click.option("--category-field", metavar="PATH", help="The field that holds an example's concepts.")
    @click.option("--attribute-field", metavar="PATH", help="The field that holds an example's attribute.")
    @click.option("--date-field", metavar="PATH", help="The field that holds the date.")
    @wraps(command)
    def with_fields(*args: Any, fields: tuple[str, ...], **options: Any) -> Any:
        named = {
            "id": options.pop("id_field"),
            "title": options.pop("title_field"),
            "text": tuple(path.strip() for paths in fields for path in paths.split(",") if path.strip()),
            "categories": options.pop("category_field"),
            "attribute": options.pop("attribute_field"),
            "date": options.pop("date_field"),
        }
        given = {name: path for name, path in named.items() if path}
        return command(*args, fields=lambda remembered: replace(remembered, **given), **options)

    return with_fields  # type: ignore[return-value]


FieldOverrides = Callable[[Fields], Fields]


def _keep_reading_option(context: click.Context, option: click.Parameter, value: str | None) -> None:
    context.meta.setdefault("reading", {})[option.name] = value


def _reading_option(name: str, metavar: str, text: str) -> Callable[[Command], Command]:
    return click.option(name, metavar=metavar, help=text, expose_value=False, callback=_keep_reading_option)


encoding_option = _reading_option("--encoding", "NAME", "The files' encoding, such as windows-1250; else it is found.")
separator_option = _reading_option("--separator", "MARK", 'What parts the levels of a path, such as "/", or "none".')
list_separator_option = _reading_option("--list-separator", "MARK", 'What parts the paths of a cell, or "none".')


def label_options(command: Command) -> Command:
    """For a command that reads labelled files."""
    return encoding_option(separator_option(list_separator_option(command)))


def reading_options() -> ReadingOptions:
    return ReadingOptions(**click.get_current_context().meta.get("reading", {}))
