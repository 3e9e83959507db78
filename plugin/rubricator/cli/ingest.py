from collections import Counter

import click

from rubricator.cli.options import (
    FILE,
    FieldOverrides,
    encoding_option,
    field_options,
    index_option,
    json_option,
    open_projects,
)
from rubricator.cli.output import show, show_json, tell
from rubricator.cli.running import finish, reading, seldom_collecting
from rubricator.workflows.figures import counted
from rubricator.workflows.ingest import IngestReport


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@index_option
@click.option("--overwrite", is_flag=True, help="Also replace documents that another program wrote.")
@field_options
@encoding_option
@json_option
def ingest(files: tuple[str, ...], index: str, overwrite: bool, fields: FieldOverrides, as_json: bool) -> None:
    """Index documents with their rubric. It is safe to repeat.

    \b
    Examples:
      rubricator ingest articles.jsonl.gz --index articles
      rubricator ingest products.csv --index shop --title-field name --fields description
      rubricator ingest ./manuals --index manuals
      rubricator ingest products.csv --index shop --project types,audience
    """
    project, *others = open_projects()
    wanted = fields(project.indices.fields(index))
    try:
        with seldom_collecting(), reading("Ingesting", imports=True) as tally:
            report = project.ingest(files, index, fields=wanted, overwrite=overwrite, also=others, tally=tally)
    except KeyboardInterrupt as stop:
        raise click.ClickException(f"interrupted ({str(stop) or 'no count was taken'}): it is safe to repeat") from None
    (show_json if as_json else show_ingest)(report)
    if tally.without_id:
        tell(
            f'{counted(tally.without_id, "record")} had no "{wanted.id}", so an edited one would be indexed beside '
            "its old self; --id-field names another field."
        )
    if report.not_ours:
        tell(f"{counted(report.not_ours, 'id')} belonged to another program; --overwrite replaces its documents.")
    finish(tally, wanted)


def show_ingest(report: IngestReport) -> None:
    outcome = f'{report.indexed:,} indexed in "{report.index}", {report.rejected:,} rejected'
    show(f"Read {counted(report.read, 'record')}: {outcome}.")
    for whose, statuses in {"": report.statuses, **{f"{name}: ": each for name, each in report.also.items()}}.items():
        if statuses:
            show(f"  {whose}" + ", ".join(f"{count:,} {status}" for status, count in Counter(statuses).most_common()))
    if report.replaced:
        show(f"  {report.replaced:,} replaced a document with the same id")
    for problem in report.drift:
        show(f"In the index, {problem}.")
