from collections.abc import Sequence

import click
from rich.padding import Padding
from rich.text import Text

from rubricator.cli.options import index_option, json_option, open_projects
from rubricator.cli.output import console, printable, show, show_json
from rubricator.cli.reading_as import Narrowed, filter_options
from rubricator.core.rubric import Rubric, label_paths
from rubricator.workflows.facets import ConceptCount, FacetCounts
from rubricator.workflows.figures import counted
from rubricator.workflows.search import Results, SearchHit
from rubricator.workflows.translating import Labels


@click.command()
@click.argument("query", nargs=-1)
@index_option
@filter_options
@click.option("--size", default=10, show_default=True, type=click.IntRange(0), help="How many hits to show.")
@click.option("--offset", default=0, type=click.IntRange(0), help="How many hits to pass over.")
@click.option("--no-boost", is_flag=True, help="Rank by words alone, without the boost of the query's concepts.")
@click.option("--language", metavar="CODE", help="The language of the concepts' labels, where they have one in it.")
@json_option
def search(
    query: tuple[str, ...],
    index: str,
    narrowed: Narrowed,
    size: int,
    offset: int,
    no_boost: bool,
    language: str | None,
    as_json: bool,
) -> None:
    """Search by words, concepts and attributes, with facets.

    Several concepts, or several attributes, mean any of them. With several projects, the facets of each are shown,
    and PROJECT:NAME chooses in those of any but the first.

    \b
    Examples:
      rubricator search leak --index articles
      rubricator search --index articles --concept "Kitchen > Dishwashers" --attribute troubleshooting
      rubricator search --index shop --project types,audience --concept Shoes --concept audience:Children
    """
    wanted = narrowed(query)
    project, *others = open_projects()
    results = project.search(
        index,
        wanted.text,
        concepts=wanted.concepts,
        attributes=wanted.attributes,
        size=size,
        offset=offset,
        boost=not no_boost,
        language=language,
        also=others,
    )
    if as_json:
        show_json(results if others else {"total": results.total, "hits": results.hits, "facets": results.facets})
    else:
        _show_results(results, [Labels(each.workspace, language) for each in (project, *others)])


def _show_results(results: Results, labels: Sequence[Labels]) -> None:
    """With the `labels` of each project."""
    show(counted(results.total, "document"))
    for hit in results.hits:
        others = zip(results.also, labels[1:], strict=True)
        show_hit(hit, labels[0], [f"{other.project}: {_filing(other.rubrics[hit.id], its)}" for other, its in others])
    _show_facets(results.facets)
    for other in results.also:
        _show_facets(other.facets, f" of {other.project}")


def _show_facets(facets: FacetCounts, whose: str = "") -> None:
    if facets.concepts:
        show(f"\nConcepts{whose}")
        _show_tree(facets.concepts, 1)
    if facets.attributes:
        show(f"\nAttributes{whose}")
        for attribute in facets.attributes:
            show(f"  {attribute.name} ({attribute.count:,}){' *' * attribute.selected}")


def _filing(rubric: Rubric, labels: Labels | None) -> str:
    paths = labels.paths(rubric) if labels else label_paths(rubric)
    return " · ".join([*(paths or ["unfiled"]), *filter(None, [rubric.get("attribute")])])


def show_hit(hit: SearchHit, labels: Labels | None = None, other_filings: Sequence[str] = ()) -> None:
    out = console()
    out.print()
    out.print(Text.assemble(_highlighted(hit.title, hit.title_marks, "bold"), (printable(f"  [{hit.id}]"), "dim")))
    for filing in (_filing(hit.rubric, labels), *other_filings):
        out.print(Text(printable(f"  {filing}"), "cyan"))
    if hit.snippet:
        out.print(Padding.indent(_highlighted(hit.snippet, hit.snippet_marks), 2))


def _highlighted(text: str, marks: Sequence[tuple[int, int]], style: str = "") -> Text:
    styled = Text(printable(text), style)
    for start, end in marks:
        styled.stylize("bold yellow", start, end)
    return styled


def _show_tree(nodes: Sequence[ConceptCount], depth: int) -> None:
    for node in nodes:
        show(f"{'  ' * depth}{node.label} ({node.count:,}){' *' * node.selected}")
        _show_tree(node.children, depth + 1)
