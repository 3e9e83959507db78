import click

from rubricator.cli.options import json_option, open_project
from rubricator.cli.output import show, show_json, show_table, tell
from rubricator.workflows.figures import counted

index_option = click.option("--index", metavar="NAME", help="Use the documents of this index, not the examples.")


@click.group()
def seeds() -> None:
    """Choose the concepts to label with attributes, and label them. Labels go live with the next `train`.

    \b
    Examples:
      rubricator seeds rank --index articles
      rubricator seeds discover Ovens --index articles
      rubricator seeds label installation help-012 help-240 --concept Ovens --index articles
    """


@seeds.command()
@index_option
@click.option("--size", type=click.IntRange(1), default=20, show_default=True, help="How many to show.")
@json_option
def rank(index: str | None, size: int, as_json: bool) -> None:
    """Show the concepts that would cover the most others as seeds."""
    ranked = open_project().seeds.rank(index=index, limit=size)
    if as_json:
        show_json(ranked)
    elif ranked:
        rows = ((each.label, each.concept, each.group or "", each.covers, each.documents) for each in ranked)
        show_table(("concept", "id", "group", "covers", "documents"), rows, left=3)
    else:
        show("No further seed would cover more concepts.")


@seeds.command()
@click.argument("concept")
@index_option
@click.option("--count", type=click.IntRange(2, 100), help="How many clusters to make.")
@json_option
def discover(concept: str, index: str | None, count: int | None, as_json: bool) -> None:
    """Cluster a concept's documents into candidate attributes. --json lists every document."""
    candidates = open_project().seeds.discover(concept, index=index, count=count)
    if as_json:
        show_json(candidates)
        return
    for candidate in candidates:
        show(f"{candidate.name} ({counted(len(candidate.documents), 'document')}): {', '.join(candidate.phrases)}")
        for document in candidate.documents[:5]:
            show(f"  {document.id}  {document.title}: {document.opening.text[:80]}")


@seeds.command()
@click.argument("attribute")
@click.argument("ids", nargs=-1, required=True)
@index_option
@click.option("--concept", metavar="C", help="The concept of those that are not examples yet; it becomes a seed.")
def label(attribute: str, ids: tuple[str, ...], index: str | None, concept: str | None) -> None:
    """Give documents an attribute, which makes them examples of it."""
    show(f"Labelled {counted(open_project().seeds.label(attribute, ids, index=index, concept=concept), 'document')}.")
    if index and not concept:
        tell("Without --concept they teach the attribute, but make no concept a seed.")


@seeds.command()
@click.argument("ids", nargs=-1, required=True)
@index_option
def unlabel(ids: tuple[str, ...], index: str | None) -> None:
    """Take the attribute away from examples. They keep their concepts."""
    show(f"Unlabelled {counted(open_project().seeds.label(None, ids, index=index), 'document')}.")


@seeds.command()
@json_option
def attributes(as_json: bool) -> None:
    """Show the project's attributes."""
    found = open_project().attributes.all()
    if as_json:
        show_json(found)
    elif found:
        show_table(("attribute", "examples", "seeds", "rules"), ((a.name, a.examples, a.seeds, a.rules) for a in found))
    else:
        show("There are no attributes: `rubricator seeds discover` finds candidates.")


@seeds.command()
@click.argument("attribute")
@click.argument("name")
def rename(attribute: str, name: str) -> None:
    """Rename an attribute everywhere. If the name is taken, the two become one."""
    show(f'Renamed to "{open_project().attributes.rename(attribute, name)}".')
