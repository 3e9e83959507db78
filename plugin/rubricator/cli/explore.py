from dataclasses import asdict

import click

from rubricator.cli.cluster import ProfileOverrides, keyword_field_option, profile_options
from rubricator.cli.options import index_option, json_option
from rubricator.cli.output import show, show_json, tell
from rubricator.cli.reading_as import Narrowed, desk_options, filter_options
from rubricator.core.clustering.profile import Profile
from rubricator.core.clustering.results import MAX_HITS
from rubricator.core.text.excerpts import shorten
from rubricator.workflows.figures import counted
from rubricator.workflows.readers.desk import Desk
from rubricator.workflows.readers.viewpoints import DEFAULT_HITS, Viewpoint

_TITLES_SHOWN = 3


@click.command()
@click.argument("query", nargs=-1)
@index_option
@filter_options
@profile_options
@keyword_field_option
@click.option(
    "--size",
    default=DEFAULT_HITS,
    show_default=True,
    type=click.IntRange(1, MAX_HITS),
    help="How many hits to cluster.",
)
@click.option("--defaults", is_flag=True, help="Start from the default settings instead of your saved profile.")
@click.option("--save", is_flag=True, help="Keep these settings as your profile.")
@click.option("--dossier", metavar="DOSSIER", help="Add the clusters to this dossier, each as a folder.")
@click.option("--cluster", "labels", multiple=True, metavar="LABEL", help="Add only the clusters with these labels.")
@json_option
@desk_options
def explore(
    desk: Desk,
    query: tuple[str, ...],
    index: str,
    narrowed: Narrowed,
    profile: ProfileOverrides,
    keyword_field: str | None,
    size: int,
    defaults: bool,
    save: bool,
    dossier: str | None,
    labels: tuple[str, ...],
    as_json: bool,
) -> None:
    """Search an index, and cluster the best hits from one point of view or from all combined.

    \b
    Examples:
      rubricator explore animal transport --index acts
      rubricator explore animal transport --index acts --algorithm combined --weight team=4 --save
      rubricator explore animal transport --index acts --dossier "Animal welfare" --cluster "Control posts"
    """
    if labels and not dossier:
        raise click.UsageError("--cluster chooses what goes into a dossier: name one with --dossier")
    chosen = profile(Profile() if defaults else desk.viewpoints.profile())
    viewpoint = desk.viewpoints.cluster(index, narrowed(query), chosen, size=size, keyword_field=keyword_field)
    if save:
        desk.viewpoints.save_profile(chosen)
        tell("Saved as your profile.")
    if dossier:
        filled = desk.dossiers.add_clusters(dossier, viewpoint, labels)
        tell(f'"{filled.title}" now holds {counted(filled.size, "document")}.')
    (show_json if as_json else _show)(viewpoint)


def _show(viewpoint: Viewpoint) -> None:
    show(f"{len(viewpoint.titles):,} of {counted(viewpoint.total, 'document')}, by {viewpoint.algorithm}")
    for cluster in viewpoint.clusters:
        show(f"\n{cluster.label} ({len(cluster.ids):,})")
        for document in cluster.ids[:_TITLES_SHOWN]:
            show(f"  {shorten(viewpoint.titles[document], 100)}  [{document}]")
    show("\n" + ", ".join(f"{name} {figure:.2f}" for name, figure in asdict(viewpoint.measures).items()))
