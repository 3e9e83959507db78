import click

from rubricator.cli.backup import show_counts
from rubricator.cli.options import json_option, open_project


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
@click.option("--replace", is_flag=True, help="Overwrite all that the project holds now, except its accounts.")
@json_option
def restore(file: str, replace: bool, as_json: bool) -> None:
    """Read a backup into a project, under its old name or another.

    \b
    Examples:
      rubricator restore help-centre.backup --project staging
    """
    show_counts("Restored", open_project().restore(file, replace=replace), as_json)
