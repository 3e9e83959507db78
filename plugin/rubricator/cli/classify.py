import sys
from collections.abc import Iterable, Iterator

import click

import rubricator
from rubricator.cli.options import (
    ERROR_RATE,
    FILE,
    FieldOverrides,
    always_json_option,
    encoding_option,
    field_options,
    open_project,
    strategy_option,
)
from rubricator.cli.output import show_json_lines, tell
from rubricator.cli.running import finish, reading, seldom_collecting
from rubricator.core.rubric import concepts_of
from rubricator.workflows.classifying import Classified
from rubricator.workflows.drift import FilingWatch


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--model-file", type=click.Path(dir_okay=False), help="Use this exported model, and no engine.")
@strategy_option
@click.option("--error-rate", type=ERROR_RATE, help="The share of filed documents that may be wrong, for this run.")
@click.option("--explain", is_flag=True, help="Add the probabilities, the deciding words and why it stopped.")
@always_json_option
@field_options
@encoding_option
def classify(
    files: tuple[str, ...],
    model_file: str | None,
    strategy: str | None,
    error_rate: float | None,
    explain: bool,
    fields: FieldOverrides,
) -> None:
    """Print each document's rubric, a JSON line each. Nothing is written.

    \b
    Examples:
      rubricator classify articles.jsonl
      rubricator classify articles.jsonl --model-file help.model
      echo '{"text": "It will not drain"}' | rubricator classify - --explain
    """
    project = rubricator.Classifier(model_file) if model_file else open_project()
    wanted = fields(project.fields())
    watch = FilingWatch(project.model())
    with seldom_collecting(), reading("Classifying", quiet=sys.stdout.isatty()) as tally:
        classified = project.classify(
            files, fields=wanted, strategy=strategy, error_rate=error_rate, explain=explain, tally=tally
        )
        show_json_lines(_lines(classified, watch))
    if not (strategy or error_rate) and (problem := watch.problem()):
        tell(f"{problem}.")
    finish(tally, wanted)


def _lines(classified: Iterable[Classified], watch: FilingWatch) -> Iterator[object]:
    for each in classified:
        watch.add([concepts_of(each.rubric)])
        yield each if each.explanation else {"id": each.id, "rubric": each.rubric}
