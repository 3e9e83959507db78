"""The command line: parse, call, show."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from rubricator.errors import RubricatorError

COMMANDS = (
    "answers",
    "ask",
    "backup",
    "classify",
    "cluster",
    "concepts",
    "demo",
    "detach",
    "dossiers",
    "engine",
    "evaluate",
    "explore",
    "groups",
    "history",
    "ingest",
    "labels",
    "links",
    "mapping",
    "models",
    "notes",
    "proxy",
    "queries",
    "references",
    "restore",
    "review",
    "rules",
    "search",
    "seeds",
    "serve",
    "status",
    "train",
    "understand",
    "users",
    "worker",
)
"""Each is defined under its own name in the module of that name, which is imported only when it is needed."""

_CONNECTION_OPTIONS = {
    "url": ("URL", "The server. Without one, a private engine runs on this machine."),
    "project": ("NAME", 'The project, "default" unless given.'),
    "api-key": ("KEY", "An API key."),
    "user": ("NAME", "A user name."),
    "password": ("TEXT", "The user's password."),
    "ca-file": ("FILE", "The certificate authority that signed the server's certificate."),
}


def _remember(context: click.Context, option: click.Parameter, value: str | None) -> None:
    if value is not None:
        context.meta.setdefault("connection", {})[option.name] = value


def _with_connection_options(command: click.Command) -> click.Command:
    """They are accepted before and after the name of any command."""
    if not any(parameter.name == "url" for parameter in command.params):
        for name, (metavar, text) in _CONNECTION_OPTIONS.items():
            described = f"{text} [env: RUBRICATOR_{name.upper().replace('-', '_')}]"
            option = click.Option(
                [f"--{name}"], metavar=metavar, help=described, expose_value=False, callback=_remember
            )
            command.params.append(option)
        for subcommand in getattr(command, "commands", {}).values():
            _with_connection_options(subcommand)
    return command


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # A terminal that is not UTF-8 lacks some characters of users' text, and of our help.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*arguments, **options)

    def list_commands(self, context: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        return _with_connection_options(getattr(import_module(f"{__name__}.{name}"), name))

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except RubricatorError as error:
            from rubricator.cli.output import printable

            raise click.ClickException(" ".join(printable(error).splitlines())) from None


@_with_connection_options
@click.version_option(package_name="rubricator")
@click.group("rubricator", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """File Elasticsearch documents into a tree of concepts, only as deep as is sure.

    \b
    Examples:
      rubricator demo
      rubricator train labelled.csv
      rubricator ingest articles.jsonl --index articles
      rubricator search "will not drain" --index articles --concept Dishwashers
    """
