from collections.abc import Sequence

import click

from rubricator.cli.options import json_option, open_project
from rubricator.cli.output import show, show_json, show_table, tell
from rubricator.core.attributes.groups import AlphaGroup
from rubricator.workflows.figures import counted, percent


@click.group()
def groups() -> None:
    """See and edit the α-groups: concepts that share their attributes. Changes go live with the next `train`.

    \b
    Examples:
      rubricator groups propose
      rubricator groups declare cooling Fridges Freezers
      rubricator groups grid --group cooling
    """


@groups.command("list")
@json_option
def list_groups(as_json: bool) -> None:
    """Show the groups that editors declared."""
    _show_groups(open_project().groups.all(), as_json, "No group is declared: `rubricator groups propose` finds some.")


@groups.command()
@json_option
def propose(as_json: bool) -> None:
    """Show groups for the other concepts, from overlapping attributes and shared parents."""
    nothing = "Nothing to propose: `rubricator seeds rank` shows where labels are missing."
    _show_groups(open_project().groups.proposals(), as_json, nothing)


def _show_groups(found: Sequence[AlphaGroup], as_json: bool, nothing: str) -> None:
    if as_json:
        show_json(found)
    elif found:
        rows = ((g.name, ", ".join(g.attributes), len(g.concepts), len(g.seeds), percent(g.overlap)) for g in found)
        show_table(("group", "attributes", "concepts", "seeds", "overlap"), rows, left=2)
    else:
        show(nothing)


def _show_result(group: AlphaGroup) -> None:
    concepts, attributes = counted(len(group.concepts), "concept"), counted(len(group.attributes), "attribute")
    show(f'"{group.name}" has {concepts} and {attributes}.')


@groups.command()
@click.argument("name")
@click.argument("concepts", nargs=-1)
@click.option("--attribute", "attributes", multiple=True, metavar="A", help="List its attributes yourself.")
@click.option("--from-seeds", is_flag=True, help="Drop that list, so that it has its seeds' attributes again.")
def declare(name: str, concepts: tuple[str, ...], attributes: tuple[str, ...], from_seeds: bool) -> None:
    """Make a group, or add concepts to one. Their descendants follow, unless they have a group of their own."""
    if attributes and from_seeds:
        raise click.UsageError("give either --attribute or --from-seeds")
    _show_result(open_project().groups.declare(name, concepts, attributes=() if from_seeds else attributes or None))


@groups.command()
@click.argument("proposal")
@click.option("--name", help="Another name for the group.")
def accept(proposal: str, name: str | None) -> None:
    """Declare a proposed group."""
    _show_result(open_project().groups.accept(proposal, name=name))


@groups.command()
@click.argument("group")
@click.argument("into")
def merge(group: str, into: str) -> None:
    """Merge a group into another. If that one does not exist, this renames it."""
    _show_result(open_project().groups.merge(group, into))


@groups.command()
@click.argument("group")
@click.argument("new_group")
@click.argument("concepts", nargs=-1, required=True)
def split(group: str, new_group: str, concepts: tuple[str, ...]) -> None:
    """Move some of a group's concepts to a new group."""
    _show_result(open_project().groups.split(group, new_group, concepts))


@groups.command()
@click.argument("group")
@click.argument("concepts", nargs=-1)
def remove(group: str, concepts: tuple[str, ...]) -> None:
    """Take concepts out of a group, or with none dissolve it."""
    open_project().groups.remove(group, concepts or None)
    show(f"{'Taken out' if concepts else 'Dissolved'}; `rubricator history` can undo it.")


@groups.command()
@click.option("--group", metavar="NAME", help="Show this group's concepts instead of all seeds.")
@click.option("--concept", metavar="C", help="Show this concept and those under it.")
@click.option("--size", type=click.IntRange(1), default=100, show_default=True, help="How many rows to show.")
@json_option
def grid(group: str | None, concept: str | None, size: int, as_json: bool) -> None:
    """Show how many examples each concept has of each attribute."""
    page = open_project().groups.grid(group=group, under=concept, size=size)
    if as_json:
        show_json(page)
        return
    rows = (
        (
            row.label,
            row.group or (f"({row.proposed_group})" if row.proposed_group else ""),
            *(n or "·" for n in row.counts),
        )
        for row in page.grid.rows
    )
    show_table(("concept", "group (proposed)", *page.grid.attributes), rows, left=2)
    if page.total > size:
        tell(f"{size:,} of {counted(page.total, 'concept')}; --size shows more.")
