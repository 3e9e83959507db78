import sys
from dataclasses import replace
from typing import BinaryIO

import click

from rubricator.cli.options import (
    FILE,
    FieldOverrides,
    encoding_option,
    export_format,
    field_options,
    index_option,
    json_option,
    open_project,
    reading_options,
    separator_option,
)
from rubricator.cli.output import show, show_differences, show_json, tell
from rubricator.cli.running import reading, tell_understood
from rubricator.core.taxonomy.concepts import SEPARATOR, format_path
from rubricator.core.text.excerpts import shorten
from rubricator.formats.records import ConceptFields
from rubricator.formats.taxonomies import WRITERS
from rubricator.workflows.editing.concepts import ImportReport
from rubricator.workflows.figures import counted


@click.group()
def concepts() -> None:
    """Import, export and edit the taxonomy. Changes go live with the next `train`.

    \b
    Examples:
      rubricator concepts import thesaurus.ttl
      rubricator concepts export --format csv > concepts.csv
      rubricator concepts merge Hobs Cooktops
    """


@concepts.command("import")
@click.argument("file", type=FILE)
@click.option(
    "--language",
    metavar="CODE,...",
    help="The languages of the labels to take, such as en,de, which the project remembers. "
    "One of a project's further languages takes the file as a translation.",
)
@click.option("--id-field", metavar="COLUMN", help='The column of ids, by heading or number, or "none".')
@click.option("--label-field", multiple=True, metavar="COLUMN", help="The column of labels; repeat it for each level.")
@click.option("--parent-field", metavar="COLUMN", help='The column of parents, or "none" where there is no tree.')
@separator_option
@encoding_option
@click.option("--remove-missing", is_flag=True, help="Remove the concepts that the file lacks, after showing them.")
@click.option("--overwrite", is_flag=True, help="Take all that the file says, also where editors have changed it.")
@click.option("--yes", is_flag=True, help="Remove without asking.")
@click.option("--dry-run", is_flag=True, help="Show the changes and make none.")
@json_option
def import_concepts(
    file: str,
    language: str | None,
    remove_missing: bool,
    overwrite: bool,
    yes: bool,
    dry_run: bool,
    as_json: bool,
    id_field: str | None,
    label_field: tuple[str, ...],
    parent_field: str | None,
) -> None:
    """Read a taxonomy, or a new release of it: SKOS, a table, a path a line, or JSON.

    Only what has changed since the last import is applied. Ids, examples, rules and editors' changes are kept.
    """
    desk = open_project().concepts
    fields = ConceptFields(id_field, label_field, parent_field)
    source = desk.read(file, language, fields=fields, options=reading_options())
    tell_understood(source.understood)
    if remove_missing and not (yes or dry_run):
        _confirm_removal(desk.import_records(source.records, overwrite=overwrite, dry_run=True))
    report = desk.import_records(
        source.records, language=language, remove_missing=remove_missing, overwrite=overwrite, dry_run=dry_run
    )
    if as_json:
        show_json(replace(report, notices=source.notices, understood=source.understood))
        return
    show(f"The project {'would have' if dry_run else 'has'} {counted(report.concepts, 'concept')}.")
    show_differences(report.changes)
    if report.kept:
        show(f"Kept {counted(len(report.kept), 'change')} of the editors', where the file is as before.")
    if report.conflicts:
        show(
            f"{counted(len(report.conflicts), 'conflict')}, left as the editors have it; --overwrite takes the file's:"
        )
        for conflict in report.conflicts:
            show(f"  {conflict}")
    if report.missing:
        show(f"Kept {counted(len(report.missing), 'concept')} that the file lacks; --remove-missing removes them.")


def _confirm_removal(preview: ImportReport) -> None:
    if not preview.missing:
        return
    for path in preview.missing:
        tell(f"  {path}")
    question = f"Remove {counted(len(preview.missing), 'concept')} that the file lacks, and any rules for them?"
    if not sys.stdin.isatty():
        raise click.ClickException(f"{question} Nothing was changed: add --yes to go ahead.")
    click.confirm(question, abort=True, err=True)


@concepts.command()
@click.option("--format", "form", type=click.Choice(list(WRITERS)), help="By the file's ending, or else jsonl.")
@click.option("--output", type=click.File("wb", atomic=True), default="-", help="A file to write instead of printing.")
@click.option("--json", is_flag=True, expose_value=False, help="The default format is JSON Lines.")
def export(form: str | None, output: BinaryIO) -> None:
    """Print the taxonomy, by default as a concept record a line."""
    project = open_project()
    if not len(project.concepts.taxonomy()):
        tell(f'The project "{project.name}" has no concepts.')
    project.concepts.export(output, export_format(form, output, WRITERS, "jsonl"))


@concepts.command()
@index_option
@field_options
@json_option
def propose(index: str, fields: FieldOverrides, as_json: bool) -> None:
    """Propose concepts for the documents that are unfiled or stop at a parent; without a model, draft a taxonomy.

    It changes nothing. Its output is a file for `concepts import`: a path a line, or with --json a concept record a
    line, with the ids of its documents. Without --json, the sizes and a document of each go to standard error.

    \b
    Examples:
      rubricator concepts propose --index articles > proposed.txt
      rubricator concepts import proposed.txt
    """
    project = open_project()
    with reading("Proposing", log=True) as tally:
        found = project.proposals(index).find(fields=fields(project.indices.suggest_fields(index)), tally=tally)
    among = counted(found.unplaced, "document") + ("" if found.draft else " without a place")
    tell(f"{counted(len(found.proposals), 'proposal')} among {among}, by {'meaning' if found.encoder else 'words'}.")
    for each in found.proposals:
        if as_json:
            show_json(each)
        else:
            show(format_path(each.path))
            typical = " ".join((each.samples[0].title or each.samples[0].text).split())
            tell(f'    {counted(each.size, "document")}, such as "{shorten(typical, 80)}"')


@concepts.command()
@click.argument("label")
@click.option("--parent", metavar="C", help="The concept to put it under; without one it goes at the top.")
@click.option("--synonym", "synonyms", multiple=True, metavar="NAME", help="Another name for it.")
@click.option("--definition", default="", metavar="TEXT", help="What belongs under it, in a sentence or two.")
def add(label: str, parent: str | None, synonyms: tuple[str, ...], definition: str) -> None:
    """Add a concept. Its label may be given as a path, as in "Kitchen > Kettles"."""
    if parent is None and SEPARATOR in label:
        parent, _, label = label.rpartition(SEPARATOR)
    show(f"Added with the id {open_project().concepts.add(label, parent, synonyms, definition).id}.")


@concepts.command()
@click.argument("concept")
@click.argument("label")
def rename(concept: str, label: str) -> None:
    """Give a concept another label. Its id stays."""
    show(f'Renamed to "{open_project().concepts.edit(concept, label=label).label}".')


@concepts.command()
@click.argument("concept")
@click.argument("text")
def define(concept: str, text: str) -> None:
    """Say what belongs under a concept, in a sentence or two. The encoder reads it; "" removes it."""
    defined = open_project().concepts.edit(concept, definition=text)
    show(f'Defined "{defined.label}".' if defined.definition else f'"{defined.label}" has no definition now.')


@concepts.command()
@click.argument("concept")
@click.argument("parents", nargs=-1)
def move(concept: str, parents: tuple[str, ...]) -> None:
    """Put a concept under other parents, or with none at the top."""
    show(f'Moved "{open_project().concepts.edit(concept, parents=parents).label}".')


@concepts.command()
@click.argument("concept")
@click.argument("into")
def merge(concept: str, into: str) -> None:
    """Merge a concept into another, which takes its children, examples, rules and names."""
    show(f'Merged into "{open_project().concepts.merge(concept, into).label}".')


@concepts.command()
@click.argument("concept")
def delete(concept: str) -> None:
    """Delete a concept. Its children and examples move up to its parent; at the top, its examples are left out."""
    open_project().concepts.delete(concept)
    show("Deleted; `rubricator history` can undo it.")
