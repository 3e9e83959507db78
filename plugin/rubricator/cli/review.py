from typing import BinaryIO, get_args

import click
import msgspec

from rubricator.cli.options import FILE, always_json_option, index_option, json_option, label_options, open_project
from rubricator.cli.output import show, show_json, tell
from rubricator.cli.running import finish, reading
from rubricator.core.taxonomy.concepts import format_path
from rubricator.workflows.editing.queue import MAX_SIZE, Only
from rubricator.workflows.figures import counted

_NEXT_STEPS = {
    "read-documents": "Next, run `rubricator train`: the model has not learned from your documents yet.",
    "learn": "Next, run `rubricator train`: the model has not learned the latest answers.",
    "answer": "Next, answer the documents that `rubricator review next` gives.",
    "done": "More answers check the promise, and let the next model file deeper.",
}


@click.group()
def review() -> None:
    """Label the documents that teach most, and a random sample, until the error rate is promised.

    \b
    Examples:
      rubricator review next --index articles --size 30 --json > questions.jsonl
      rubricator review answer answers.jsonl --index articles
      rubricator train
    """


@review.command("next")
@index_option
@click.option("--size", type=click.IntRange(1, MAX_SIZE), default=20, show_default=True, help="How many to give.")
@click.option("--only", type=click.Choice(get_args(Only)), help="Keep to one part of the queue.")
@click.option("--concept", metavar="C", help="Keep to the documents that probably belong under this concept.")
@json_option
def next_documents(index: str, size: int, only: Only | None, concept: str | None, as_json: bool) -> None:
    """Print the next documents, each with a shortlist. They stay the same until they are answered."""
    queued = open_project().review(index).next(size, only=only, concept=concept)
    for each in queued:
        if as_json:
            show_json(each)
            continue
        show(f"{each.id} ({each.reason}): {' '.join(f'{each.title} {each.text}'.split())[:200]}")
        for option in each.shortlist[:5]:
            show(f"  {option.probability:4.0%}  {format_path(tuple(option.path))}")
    if not queued:
        tell("No document is waiting.")


@review.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@index_option
@click.option("--model-labelled", is_flag=True, help="A program gave the answers: they teach, and do nothing else.")
@json_option
@label_options
def answer(files: tuple[str, ...], index: str, model_labelled: bool, as_json: bool) -> None:
    """Record answers, an {"id", "categories"} a line. [] means that it belongs nowhere, and null "cannot tell"."""
    with reading("Reading the answers") as tally:
        counts = open_project().review(index).answer(files, model_labelled=model_labelled, tally=tally)
    if as_json:
        show_json(counts)
    else:
        drawn = "model-labelled" if model_labelled else f"{counts.random:,} of them to random draws"
        show(f"Recorded {counted(counts.recorded, 'answer')}, {drawn}.")
    if counts.undecided:
        tell(f"{counts.undecided:,} could not tell.")
    if counts.overruled:
        tell(f"{counts.overruled:,} left out, since an editor has answered for the same document.")
    if counts.delayed:
        tell(f"Not every document has followed yet: {counts.delayed}.")
    finish(tally)


@review.command()
@index_option
@json_option
def status(index: str, as_json: bool) -> None:
    """Show the answers so far, about how many more the promise takes, and what to do next."""
    progress = open_project().review(index).progress()
    if as_json:
        show_json(progress)
        return
    by_model = f", and {progress.model_labelled:,} model-labelled" if progress.model_labelled else ""
    show(f"{counted(progress.answers, 'answer')}, {progress.random:,} of them to random draws{by_model}.")
    live, rate = progress.live, f"An error rate of {100 * progress.live.promise:g}%"
    forecast = f": that takes about {counted(progress.needed, 'more answer')}" if progress.needed else ""
    show(f"{rate} is promised." if progress.promised else f"{rate} is not promised{forecast}.")
    if live.rate is not None:
        likely = f"{live.low:.1%} to {live.high:.1%}"
        show(f"Measured since training: {live.wrong:,} wrong of {live.counted} ({likely}).")
    show(_NEXT_STEPS[progress.step])


@review.command()
@click.option("--index", metavar="NAME", help="Keep to the documents of this index.")
@click.option("--output", type=click.File("wb", atomic=True), default="-", help="A file to write instead of printing.")
@always_json_option
def export(index: str | None, output: BinaryIO) -> None:
    """Print the judgements as examples that `train` reads, a JSON line each."""
    for record in open_project().judgements(index):
        output.write(msgspec.json.encode(record) + b"\n")
