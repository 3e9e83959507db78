"""Writes the reference at the end of docs/commands.md from the commands' own help."""

from collections.abc import Iterator
from pathlib import Path

import click

from rubricator.cli import main

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
HEADING = "## Reference\n"
VALUES = {"text": "TEXT", "path": "FILE", "file": "FILE", "filename": "FILE", "datetime": "DATE"}


def sections(name: str, command: click.Command, described: set[str]) -> Iterator[str]:
    context = click.Context(command, info_name=name)
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from sections(f"{name} {child}".strip(), command.get_command(context, child), described)
        return
    arguments = (argument(each) for each in command.params if isinstance(each, click.Argument))
    summary = " ".join(command.help.partition("\b")[0].split())
    options = (each for each in command.params if isinstance(each, click.Option) and each.opts[0] not in described)
    yield "\n".join([f"### `{' '.join([name, *arguments])}`", summary, *map(option, options)])


def argument(parameter: click.Argument) -> str:
    name = parameter.name.upper() + "..." * (parameter.nargs != 1)
    return name if parameter.required else f"[{name}]"


def option(parameter: click.Option) -> str:
    choices = "|".join(getattr(parameter.type, "choices", ()))
    value = "" if parameter.is_flag else " " + (parameter.metavar or choices or VALUES.get(parameter.type.name, "N"))
    remarks = [
        *["Required."] * parameter.required,
        *["May be repeated."] * parameter.multiple,
        *[f"Default: {parameter.default}."] * bool(parameter.show_default),
    ]
    return " ".join([f"- `{'/'.join(parameter.opts + parameter.secondary_opts)}{value}`:", parameter.help, *remarks])


def page() -> str:
    """Options that the page's opening tables describe are not repeated for each command."""
    opening = PAGE.read_text(encoding="utf-8").partition(HEADING)[0]
    described = {line.split("`")[1].split()[0] for line in opening.splitlines() if line.startswith("| `--")}
    return opening + HEADING + "\n" + "\n\n".join(sections("", main, described)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
