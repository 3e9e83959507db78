import click

from rubricator.cli.options import index_option, json_option, open_project
from rubricator.cli.output import progress_bar, show, show_json, tell
from rubricator.cli.worker import asking_for_versioning, logging_events, max_rate_option, versioning_option
from rubricator.store.attachments import Versioning
from rubricator.store.progress import Counts
from rubricator.workflows.figures import counted


@click.command()
@index_option
@versioning_option
@click.option("--keep-rubrics", is_flag=True, help="Only forget the index, so that another project may file it.")
@max_rate_option
@json_option
def detach(
    index: str, versioning: Versioning | None, keep_rubrics: bool, max_rate: float | None, as_json: bool
) -> None:
    """Take the rubrics out of an index, and forget it. Editors' corrections are kept.

    \b
    Examples:
      rubricator detach --index articles
      rubricator detach --index articles --keep-rubrics
    """
    indices = open_project().indices

    def strip(chosen: Versioning | None) -> Counts:
        with logging_events(), progress_bar("Taking the rubrics out"):
            return indices.detach(index, chosen, max_rate=max_rate)

    counts = Counts()
    if keep_rubrics:
        indices.forget(index)
    else:
        counts = asking_for_versioning(strip, versioning)
    if as_json:
        show_json(counts)
    elif keep_rubrics:
        show(f'Forgot "{index}". Its rubrics stay.')
    else:
        show(f'Took the rubric out of {counted(counts.written, "document")} in "{index}".')
    if remaining := counts.overtaken + counts.left_alone:
        tell(f"A rubric remains in {counted(remaining, 'document')}, which kept changing or cannot be rewritten.")
        click.get_current_context().exit(1)
