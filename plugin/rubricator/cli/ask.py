import sys
from collections.abc import Iterator

import click

from rubricator.cli.options import FILE, index_option, json_option, open_project
from rubricator.cli.output import show, show_json
from rubricator.cli.running import finish, reading
from rubricator.cli.search import show_hit
from rubricator.workflows.questions.asking import MAX_ANSWERS, Answer

_WIDENED = {
    "concept": "The best answer is about the concept, but lacks that attribute.",
    "parent": "The best answer is filed elsewhere in the concept's branch.",
    "text": "These are found by their words alone.",
    None: "Nothing was found.",
}


@click.command()
@click.argument("question", nargs=-1)
@click.option("--file", type=FILE, help='Answer a file with a {"question": ...} a line, as JSON lines.')
@index_option
@click.option("--size", default=5, show_default=True, type=click.IntRange(1, MAX_ANSWERS), help="How many answers.")
@json_option
def ask(question: tuple[str, ...], file: str | None, index: str, size: int, as_json: bool) -> None:
    """Answer a question with the documents that fit its concept, attribute, words and meaning.

    \b
    Examples:
      rubricator ask "How do I descale my espresso machine?" --index articles
      rubricator ask --file questions.jsonl --index articles
    """
    if bool(question) == bool(file):
        raise click.UsageError("Give either a question or --file.")
    project = open_project()
    if file is None:
        (show_json if as_json else show_answer)(project.ask(index, " ".join(question), size=size))
        return
    with reading("Answering", quiet=sys.stdout.isatty()) as tally:
        for answer in project.ask_all(index, file, size=size, tally=tally):
            show_json(answer)
    finish(tally)


def show_answer(answer: Answer) -> None:
    for line in _how_it_was_read(answer):
        show(line)
    if answer.scope in _WIDENED and (answer.attribute or answer.scope != "concept"):
        show(_WIDENED[answer.scope])
    for hit in answer.hits:
        show_hit(hit)


def _how_it_was_read(answer: Answer) -> Iterator[str]:
    if answer.concept_path:
        why = f'from "{" ".join(answer.concept_words)}"' if answer.concept_words else "from the question as a whole"
        yield f"Concept:   {answer.concept_path} ({why})"
    if answer.attribute:
        why = (
            "from " + ", ".join(f'"{word}"' for word in answer.attribute_words)
            if answer.attribute_words
            else "not asked for"
        )
        yield f"Attribute: {answer.attribute} ({why})"
    for written, meant in answer.corrections.items():
        yield f'Spelling:  "{written}" was read as "{meant}"'
