import sys
from itertools import chain, islice
from typing import get_args

import click
import msgspec

from rubricator.cli.options import FILE, FieldOverrides, encoding_option, field_options, json_option
from rubricator.cli.output import printable, show_json
from rubricator.cli.running import finish, reading
from rubricator.core.documents import Fields
from rubricator.core.links.link import Link, Relation
from rubricator.core.links.settings import LinkField, LinkPattern, LinkSettings
from rubricator.formats.tables import write_table
from rubricator.workflows.readers.linking import find_links

RELATION = click.Choice(get_args(Relation))
_COLUMNS = ("source", "relation", "target", "sentence")

pattern_option = click.option(
    "--pattern", "patterns", multiple=True, metavar="RE2", help="A citation; its first group is the id."
)
link_field_option = click.option(
    "--link-field",
    "link_fields",
    multiple=True,
    type=(RELATION, str),
    metavar="RELATION PATH",
    help="A field that lists the ids of documents in this relation.",
)


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@pattern_option
@link_field_option
@click.option("--eu/--no-eu", default=True, help="Whether to read the citations of EU acts.")
@click.option("--sentences", is_flag=True, help="Add a column with the sentence that each link came from.")
@json_option
@field_options
@encoding_option
def links(
    files: tuple[str, ...],
    patterns: tuple[str, ...],
    link_fields: tuple[tuple[Relation, str], ...],
    eu: bool,
    sentences: bool,
    as_json: bool,
    fields: FieldOverrides,
) -> None:
    """Print what each document cites, amends, repeals or corrects, as TSV. It needs no engine.

    The table lists a partial repeal as "amends". --json tells them apart, and gives the day of effect.

    \b
    Examples:
      rubricator links acts.jsonl
      rubricator links official-journal/ --sentences
      rubricator links policies.csv --no-eu --pattern 'POL-[0-9]+' --link-field repeals supersedes
    """
    in_fields = tuple(LinkField(path, relation) for relation, path in link_fields)
    settings = LinkSettings(eu, tuple(map(LinkPattern, patterns)), in_fields)
    wanted = fields(Fields())
    with reading("Reading", quiet=sys.stdout.isatty()) as tally:
        documents = find_links(files, settings, fields=wanted, tally=tally)
        # A file that cannot be read fails here, before the header is out.
        first = list(islice(documents, 1))
        found = ((each.source, link) for each in chain(first, documents) for link in each.links)
        if as_json:
            for source, link in found:
                show_json({"source": source, **msgspec.to_builtins(link)})
        else:
            width = len(_COLUMNS) if sentences else len(_COLUMNS) - 1
            write_table(sys.stdout.buffer, _COLUMNS[:width], (_row(*pair)[:width] for pair in found), "tsv")
    finish(tally, wanted)


def _row(source: str, link: Link) -> list[str]:
    return [printable(cell) for cell in (source, link.overall_relation, link.target, link.sentence)]
