"""The options that say who is reading, and what they search for."""

import getpass
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from rubricator.cli.options import Command, open_project
from rubricator.core.dossiers.dossier import Query
from rubricator.workflows.readers.notes import SHARINGS

SHARING = click.Choice(SHARINGS)

team_option = click.option("--with-team", metavar="NAME", help="The team to share with, if you are in several.")


def desk_options(command: Command) -> Command:
    """Gives the command `desk`, the project as one reader uses it."""

    @click.option(
        "--reader",
        metavar="NAME",
        envvar="RUBRICATOR_READER",
        help="Who is reading; your login name unless given. [env: RUBRICATOR_READER]",
    )
    @click.option(
        "--team",
        "teams",
        multiple=True,
        metavar="NAME,...",
        envvar="RUBRICATOR_TEAM",
        type=_Names(),
        help="The reader's teams. [env: RUBRICATOR_TEAM]",
    )
    @wraps(command)
    def with_desk(*args: Any, reader: str | None, teams: tuple[str, ...], **options: Any) -> Any:
        named = [team.strip() for team in ",".join(teams).split(",") if team.strip()]
        return command(*args, desk=open_project().reader(reader or getpass.getuser(), named), **options)

    return with_desk  # type: ignore[return-value]


def filter_options(command: Command) -> Command:
    """Gives the command `narrowed`, a function that makes a query of some words and these options."""

    @click.option("--concept", "concepts", multiple=True, metavar="C", help="Keep to a subtree: an id, path or label.")
    @click.option("--attribute", "attributes", multiple=True, metavar="A", help="Keep to an attribute.")
    @wraps(command)
    def with_filters(*args: Any, concepts: tuple[str, ...], attributes: tuple[str, ...], **options: Any) -> Any:
        return command(*args, narrowed=lambda words: Query(" ".join(words), concepts, attributes), **options)

    return with_filters  # type: ignore[return-value]


Narrowed = Callable[[tuple[str, ...]], Query]


class _Names(click.types.StringParamType):
    """A team's name may hold spaces, at which click would split the variable."""

    envvar_list_splitter = ","
