import json

import click

from rubricator.cli.options import always_json_option
from rubricator.cli.output import show
from rubricator.store.mappings import for_users_index


@click.command()
@click.option("--template", is_flag=True, help="Print it as the body of a component template.")
@always_json_option
def mapping(template: bool) -> None:
    """Print the mapping of the rubric, for your own indices and templates. It needs no engine.

    An index needs it before its first rubric: otherwise the engine maps the rubric as text, and facets fail.

    \b
    Examples:
      rubricator mapping
      rubricator mapping --template
    """
    show(json.dumps({"template": {"mappings": for_users_index()}} if template else for_users_index(), indent=2))
