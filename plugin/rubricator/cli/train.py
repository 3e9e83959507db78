from collections.abc import Sequence
from typing import Any

import click

from rubricator.cli.options import (
    ERROR_RATE,
    FILE,
    FieldOverrides,
    field_options,
    force_option,
    json_option,
    label_options,
    open_project,
    strategy_option,
)
from rubricator.cli.output import show, show_differences, show_json, show_table, tell
from rubricator.cli.running import finish, reading
from rubricator.core import attributes
from rubricator.core.filing.record import MeaningRecord
from rubricator.core.model import LEARNERS
from rubricator.core.quality import LanguageQuality
from rubricator.core.text.languages import english_name, in_words
from rubricator.workflows.figures import attribute_caveat, counted, percent
from rubricator.workflows.teachers import Teaching
from rubricator.workflows.training import TrainingReport


@click.command()
@click.argument("files", nargs=-1, type=FILE)
@click.option("--index", metavar="NAME", help="Also take the labelled documents of this index.")
@click.option(
    "--calibrate", multiple=True, type=FILE, help="Labelled documents like the live ones, to set the threshold on."
)
@click.option(
    "--encoder",
    metavar="NAME|FOLDER|none",
    help='The pretrained sentence encoder; at first "auto", which chooses one by the language.',
)
@click.option(
    "--unlabelled",
    multiple=True,
    type=FILE,
    metavar="FILE",
    help='Documents to learn from without labels, which the project keeps; or "none"; at first "indices", a sample '
    "of the attached ones.",
)
@click.option("--error-rate", type=ERROR_RATE, help="The share of filed documents that may be wrong; 0.05 at first.")
@click.option(
    "--language", metavar="CODE,...", help='The documents\' languages, such as fi or en,de, or "none"; en at first.'
)
@click.option(
    "--language-field",
    metavar="PATH",
    help='The field that says which of several languages a document is in; at first "none", and its text tells.',
)
@click.option("--learner", type=click.Choice(list(LEARNERS)), help="How concepts' centroids are learned.")
@click.option("--attribute-learner", type=click.Choice(list(attributes.LEARNERS)), help="How attributes are learned.")
@strategy_option
@click.option(
    "--max-concepts",
    type=click.IntRange(1),
    help="How many concepts a document may get; 1 at first, unless most examples have several.",
)
@click.option(
    "--rubric-field",
    metavar="NAME",
    help='The field that holds the rubric; "rubric" at first. Projects that share an index each need their own.',
)
@click.option(
    "--evidence-fields", metavar="PATH,...", help='Fields whose values are evidence, such as a brand; or "none".'
)
@click.option("--replace", "replace_examples", is_flag=True, help="Drop earlier examples, except editors' own.")
@click.option("--publish/--no-publish", default=True, help="Whether the model goes live at once.")
@force_option
@field_options
@label_options
@json_option
def train(files: tuple[str, ...], fields: FieldOverrides, as_json: bool, **options: Any) -> None:
    """Add examples and the concepts that they name, train on all there are, and publish.

    The project remembers the options.

    \b
    Examples:
      rubricator train labelled.csv
      rubricator train --index shop --category-field shelf --fields description
      rubricator train --error-rate 0.02
      rubricator train --unlabelled articles.jsonl
    """
    project = open_project()
    remembered = project.workspace.example_fields(None if files else options["index"])
    if len(options["unlabelled"]) == 1:
        (options["unlabelled"],) = options["unlabelled"]
    with reading("Training", log=True, imports=True) as tally:
        report = project.train(files, fields=fields(remembered), tally=tally, **options)
    if as_json:
        _tell_notices(report)
    (show_json if as_json else show_training)(report)
    finish(tally)


def show_training(report: TrainingReport) -> None:
    _tell_notices(report)
    if (records := report.records).read:
        parts = {
            "new": records.added,
            "changed": records.updated,
            "known already": records.known,
            "without a label or text": records.skipped,
            "rejected": records.rejected,
        }
        show(
            f"Read {counted(records.read, 'record')}: "
            + ", ".join(f"{n:,} {what}" for what, n in parts.items() if n)
            + "."
        )
    if records.dropped:
        show(f"Dropped {counted(records.dropped, 'earlier example')}; `rubricator history` can undo that.")
    show(f"Trained on {counted(report.examples, 'example')} under {counted(report.concepts, 'concept')}.")
    _show_teaching(report.teaching)
    if meaning := report.quality.meaning:
        _show_meaning(meaning, [each.language for each in report.quality.languages if each.transferred])
    if report.changes:
        show("Changes that go live:" if report.published else "Changes that would go live:")
        show_differences(report.changes, most=3)
    if report.published:
        show(f"Published the model {report.model}.")
        for index in report.indices_behind:
            show(f'The documents of "{index}" keep their rubrics until `rubricator worker --index {index} --once`.')
    else:
        show(f"Stored the model {report.model}; `rubricator models publish {report.model}` makes it live.")
    if most := report.proposed_max_concepts:
        show(f"Most examples have several concepts: `rubricator train --max-concepts {most}` files documents that way.")
    if (most := report.settings.max_concepts) > 1:
        show(f"A document may get up to {most} concepts (--max-concepts), and the error rate counts each one given.")
    _show_quality(report)


def _tell_notices(report: TrainingReport) -> None:
    for notice in report.teaching.notices:
        tell(notice)


def _show_teaching(teaching: Teaching) -> None:
    if teaching.texts:
        cached = f", and found {teaching.texts - teaching.encoded:,} in the cache" * (teaching.encoded < teaching.texts)
        show(f"The encoder {teaching.encoder} encoded {counted(teaching.encoded, 'new text')}{cached}.")


def _show_meaning(meaning: MeaningRecord, transferred: Sequence[str]) -> None:
    if meaning.unlabelled:
        show(f"Also learned from {counted(meaning.unlabelled, 'unlabelled document')}.")
    if meaning.share is None:
        show("Nearly every document will need the encoder, at 100 to 1,000 a second on one core.")
    elif transferred:
        others = f"{percent(meaning.share)} of the others" if meaning.share else "no other"
        show(f"Every document in {in_words(transferred)} will need the encoder, and {others}.")
    elif meaning.share:
        show(f"{percent(meaning.share)} of documents will need the encoder: about {meaning.rate:,} a second a core.")
    else:
        show("No document is expected to need the encoder at index time: words do nearly as well.")


def _show_quality(report: TrainingReport) -> None:
    quality = report.quality
    if quality.left_out:
        show(f"{counted(quality.left_out, 'example')} left out, as repeats or as more than one training takes.")
    if quality.caveat:
        show(quality.caveat)
    if quality.caveat and quality.wrong_labels and quality.suspects:
        worst = ", ".join(each.id for each in quality.suspects[:5])
        show(f"The most suspect: {worst}. `rubricator review next` offers them, and --json lists them.")
    for note in filter(None, (quality.scope, quality.basis)):
        show(note)
    if report.settings.strategy != "climb":
        show(f"The strategy {report.settings.strategy} keeps no error rate; the table is for climb.")
    if (found := quality.attributes) and found.held_out:
        given = f"{percent(found.given)} get an attribute, {percent(found.wrong)} of them a wrong one"
        show(f"Of {counted(found.held_out, 'held-out example')}, {given}.")
        if caveat := attribute_caveat(found):
            show(caveat)
    if quality.held_out:
        _show_outcomes(report)


def _show_outcomes(report: TrainingReport) -> None:
    quality = report.quality
    language = "".join(f" in {english_name(each.language)}" for each in quality.languages[:1])
    show(f"\nOn {counted(quality.held_out, 'held-out example')}{language}:")
    rows = (
        (
            f"{100 * each.error_rate:g}%" + " (yours)" * (each == quality.outcome),
            percent(each.filed),
            percent(each.wrong),
            f"{each.depth:.1f}",
            f"{each.specificity:.2f}",
            ("not for every index" if report.drift else "yes") if each.supported else "no",
        )
        for each in quality.outcomes
    )
    show_table(("error rate", "filed", "wrong", "mean depth", "specificity", "promised"), rows)
    if quality.languages:
        show("\nBy language, at your error rate:")
        headers = ("language", "examples", "held out", "filed", "wrong", "promised")
        show_table(headers, map(_language_row, quality.languages))
    for problem in report.drift:
        show(f"{problem}.")


def _language_row(each: LanguageQuality) -> tuple[str, ...]:
    shares = (percent(share if each.held_out else None) for share in (each.outcome.filed, each.outcome.wrong))
    counts = f"{each.fitted:,}", f"{each.held_out:,}"
    return english_name(each.language), *counts, *shares, "yes" if each.outcome.supported else "no"
