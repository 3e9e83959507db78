import datetime

import click

from rubricator.cli.links import RELATION, link_field_option, pattern_option
from rubricator.cli.options import index_option, json_option, open_project
from rubricator.cli.output import show, show_json
from rubricator.core.dossiers.consolidation import written
from rubricator.core.links.link import Link, Relation
from rubricator.core.links.settings import LinkField, LinkPattern
from rubricator.workflows.readers.references import Linked


@click.group()
def references() -> None:
    """Show and correct the links between the documents of an index, and say how they are found.

    \b
    Examples:
      rubricator references show 32005R0001 --index acts
      rubricator references add 32017R0625 amends "Regulation (EC) No 1/2005" --index acts
      rubricator references reject 32009R1099 amends 32005R0001 --index acts
      rubricator references settings --no-eu --pattern 'POL-[0-9]+' --link-field repeals supersedes
    """


@references.command("show")
@click.argument("document")
@index_option
@json_option
def show_links(document: str, index: str, as_json: bool) -> None:
    """Show the links from and to a document, each with the sentence that it came from."""
    links = open_project().references.of(index, document)
    if as_json:
        show_json(links)
        return
    for each in links.outgoing:
        _show(f"{each.link.relation} {each.name}  [{each.document or f'{each.link.target}, not in the index'}]", each)
    for each in links.incoming:
        _show(f"{each.name} ({written(each.date)}) {each.link.relation} it  [{each.document}]", each)
    if more := links.citing - sum(each.link.relation == "cites" for each in links.incoming):
        show(f"… and {more:,} more cite it")
    for link in links.rejected:
        show(f"rejected: {link.relation} {link.target}")
    if not (links.outgoing or links.incoming):
        show("It has no links.")


@references.command()
@click.argument("source")
@click.argument("relation", type=RELATION)
@click.argument("target")
@index_option
@click.option("--sentence", default="", metavar="TEXT", help="The words that make the link.")
@click.option("--partial", is_flag=True, help="A repeal leaves some of the target in force.")
@click.option("--effective", type=click.DateTime(["%Y-%m-%d"]), help="The day on which the change takes effect.")
def add(
    source: str,
    relation: Relation,
    target: str,
    index: str,
    sentence: str,
    partial: bool,
    effective: datetime.datetime | None,
) -> None:
    """Add a link, or correct one. The target is an id, or the citation of an EU act."""
    link = Link(relation, target, sentence, partial, effective.date() if effective else None)
    show(f"Added: {source} {relation} {open_project().references.add(index, source, link).target}.")


@references.command()
@click.argument("source")
@click.argument("relation", type=RELATION)
@click.argument("target")
@index_option
def reject(source: str, relation: Relation, target: str, index: str) -> None:
    """Reject a link. It stays rejected when the document is ingested again."""
    open_project().references.reject(index, source, relation, target)
    show("Rejected; `rubricator history` can undo it.")


@references.command()
@pattern_option
@link_field_option
@click.option("--eu/--no-eu", default=None, help="Whether to read the citations of EU acts.")
@click.option("--reset", is_flag=True, help="First forget the patterns and fields given earlier.")
@json_option
def settings(
    patterns: tuple[str, ...],
    link_fields: tuple[tuple[Relation, str], ...],
    eu: bool | None,
    reset: bool,
    as_json: bool,
) -> None:
    """Show or extend how links are found. Changes go live with the next `train`."""
    desk = open_project().references
    old = desk.settings()
    fields = [LinkField(path, relation) for relation, path in link_fields]
    new = desk.extend(map(LinkPattern, patterns), fields, eu_citations=eu, reset=reset)
    if as_json:
        show_json(new)
        return
    show(f"EU citations are {'read' if new.eu_citations else 'not read'}.")
    for pattern in new.patterns:
        show(f"Pattern: {pattern.pattern}")
    for field in new.fields:
        show(f"Field: {field.path} ({field.relation})")
    if new != old:
        show("Run `rubricator train`, then `worker` or `ingest`, to find links this way.")


def _show(line: str, linked: Linked) -> None:
    link = linked.link
    remarks = ["in part"] * link.partial + [f"from {written(link.effective)}"] * bool(link.effective)
    show(", ".join([line, *remarks, *["added by an editor"] * linked.by_editor]))
    if link.sentence:
        show(f"    {link.sentence}")
