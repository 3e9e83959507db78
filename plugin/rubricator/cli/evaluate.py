from pathlib import Path
from typing import Any

import click

from rubricator.cli.limits import check_limits, limit_options
from rubricator.cli.options import (
    ERROR_RATE,
    FILE,
    FieldOverrides,
    field_options,
    json_option,
    label_options,
    open_project,
    strategy_option,
)
from rubricator.cli.output import show, show_json, show_table, tell
from rubricator.cli.running import finish, reading
from rubricator.formats.evaluation_tables import caveats, tables
from rubricator.formats.report import write_report
from rubricator.workflows.figures import counted


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@strategy_option
@click.option("--error-rate", type=ERROR_RATE, help="The error rate to measure at, for this run.")
@click.option("--model", metavar="ID", help="A kept model to measure instead of the published one.")
@click.option("--compare", is_flag=True, help="Measure every strategy.")
@click.option("--report", type=click.Path(dir_okay=False), help="Also write one HTML page, with the error curve.")
@limit_options
@field_options
@label_options
@json_option
def evaluate(
    files: tuple[str, ...],
    report: str | None,
    limits: dict[str, float],
    fields: FieldOverrides,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure the published model on labelled documents that it was not trained on.

    \b
    Examples:
      rubricator evaluate test.jsonl
      rubricator evaluate test.jsonl --compare --report report.html
      rubricator evaluate test.jsonl --max-wrong 6% --min-filed 80%
    """
    if report and Path(report).is_file() and Path(report).suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter(f"{report} would be overwritten: name an .html file.", param_hint="--report")
    project = open_project()
    wanted = fields(project.fields())
    with reading("Evaluating") as tally:
        evaluation = project.evaluate(files, fields=wanted, tally=tally, **options)
    # Written first, since a reader such as `head` may close the output.
    if report:
        write_report(report, evaluation, tables(evaluation))
        tell(f"Wrote {report}.")
    if unlabelled := tally.read - tally.rejected - evaluation.labelled:
        tell(f"Left out {counted(unlabelled, 'record')} without a label.")
    for caveat in caveats(evaluation):
        tell(caveat)
    if as_json:
        show_json(evaluation)
    else:
        rate = f"{100 * evaluation.error_rate:g}%"
        show(
            f"The model {evaluation.model} on {counted(evaluation.documents, 'document')}, at an error rate of {rate}."
        )
        for table in tables(evaluation):
            show(f"\n{table.title}")
            show_table(table.headers, table.rows, left=table.left)
    check_limits(evaluation, limits)
    finish(tally, wanted)
