"""Writes the reference at the end of docs/commands.md from the commands' own help."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import click

from rubricator.cli import main

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
HEADING = "## Reference\n"
MANY = 6
VALUES = {"text": "TEXT", "path": "FILE", "file": "FILE", "filename": "FILE", "datetime": "DATE"}


def commands(name: str, command: click.Command) -> Iterator[tuple[str, click.Command]]:
    if not isinstance(command, click.Group):
        yield name, command
        return
    context = click.Context(command, info_name=name)
    for child in command.list_commands(context):
        yield from commands(f"{name} {child}".strip(), command.get_command(context, child))


def section(name: str, command: click.Command, options: list[str], shared: list[str]) -> str:
    arguments = (argument(each) for each in command.params if isinstance(each, click.Argument))
    summary = " ".join(command.help.partition("\b")[0].split())
    own = [each for each in options if each not in shared]
    named = ", ".join(f"`{name_in(each)}`" for each in options if each in shared)
    return "\n".join([f"### `{' '.join([name, *arguments])}`", summary + f" Takes {named}." * bool(named), *own])


def name_in(line: str) -> str:
    return line.split("`")[1].split()[0]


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
    """An option is stated once if the page's opening tables describe it, or if many commands have it."""
    opening = PAGE.read_text(encoding="utf-8").partition(HEADING)[0]
    described = {name_in(line) for line in opening.splitlines() if line.startswith("| `--")}
    found = dict(commands("", main))
    options = {
        name: [
            option(each) for each in command.params if isinstance(each, click.Option) and each.opts[0] not in described
        ]
        for name, command in found.items()
    }
    shared = sorted(line for line, count in Counter(chain(*options.values())).items() if count >= MANY)
    sections = [section(name, command, options[name], shared) for name, command in found.items()]
    legend = "\n".join(['A command that "takes" one of these options has it in this sense.', *shared])
    return opening + HEADING + "\n" + "\n\n".join([legend, *sections]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
