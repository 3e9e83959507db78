from collections.abc import Callable

import click

from rubricator.cli.options import Command, index_option, json_option, open_project
from rubricator.cli.output import show, show_json, show_table


@click.group()
def answers() -> None:
    """Steer `ask`: pin or remove answers, and edit cue words. Changes apply at once.

    \b
    Examples:
      rubricator answers pin Dishwashers troubleshooting help-042 --index articles
      rubricator answers cues troubleshooting --add broken --add "stopped working"
    """


def _answer_arguments(command: Command) -> Command:
    decorators: list[Callable[[Command], Command]] = [
        index_option,
        *map(click.argument, ("document", "attribute", "concept")),
    ]
    for decorate in decorators:
        command = decorate(command)
    return command


@answers.command()
@_answer_arguments
def pin(concept: str, attribute: str, document: str, index: str) -> None:
    """Put a document first among the answers of a concept and an attribute."""
    open_project().answers.pin(index, concept, attribute, document)
    show("Pinned.")


@answers.command()
@_answer_arguments
def remove(concept: str, attribute: str, document: str, index: str) -> None:
    """Never give a document as an answer of a concept and an attribute."""
    open_project().answers.pin(index, concept, attribute, document, removed=True)
    show("Removed from those answers.")


@answers.command()
@_answer_arguments
def unpin(concept: str, attribute: str, document: str, index: str) -> None:
    """Take back a pin or a removal."""
    open_project().answers.unpin(index, concept, attribute, document)
    show("Taken back.")


@answers.command("list")
@click.argument("concept", required=False)
@json_option
def list_pins(concept: str | None, as_json: bool) -> None:
    """List the pinned and removed answers."""
    pins = open_project().answers.pins(concept)
    if as_json:
        show_json(pins)
        return
    rows = ((p.concept, p.attribute, p.index, p.document, "removed" if p.removed else "pinned") for p in pins)
    show_table(("concept", "attribute", "index", "document", ""), rows, left=5)


@answers.command()
@click.argument("attribute", required=False)
@click.option("--add", multiple=True, metavar="WORDS", help="A word or phrase that asks for the attribute.")
@click.option("--remove", multiple=True, metavar="WORDS", help="A cue that should not count.")
@json_option
def cues(attribute: str | None, add: tuple[str, ...], remove: tuple[str, ...], as_json: bool) -> None:
    """Show or edit the words by which a question asks for an attribute."""
    desk = open_project().answers
    if add or remove:
        if attribute is None:
            raise click.UsageError("Name the attribute whose cue words are to change.")
        desk.edit_cues(attribute, add=add, remove=remove)
    table = desk.cues()
    if attribute:
        table = {(name := desk.attribute(attribute)): table[name]}
    if as_json:
        show_json(table)
        return
    for name, own in table.items():
        show(f"{name}: {', '.join(cue.word for cue in (own if attribute else own[:12]))}")
