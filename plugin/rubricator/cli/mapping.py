import json

import click

from rubricator.cli.options import always_json_option
from rubricator.cli.output import show
from rubricator.core.documents import RUBRIC
from rubricator.core.rubric import RubricField
from rubricator.store.mappings import for_users_index


@click.command()
@click.option("--template", is_flag=True, help="Print it as the body of a component template.")
@click.option("--rubric-field", default=RUBRIC, metavar="NAME", help="The project's field, if it names its own.")
@click.option("--flat", is_flag=True, help='Name each part by its path, for an index with "subobjects": false.')
@always_json_option
def mapping(template: bool, rubric_field: str, flat: bool) -> None:
    """Print the mapping of the rubric, for your own indices and templates. It needs no engine.

    An index needs it before its first rubric: otherwise the engine maps the rubric as text, and facets fail.

    \b
    Examples:
      rubricator mapping
      rubricator mapping --template
    """
    mappings = for_users_index(RubricField(rubric_field), flat=flat)
    show(json.dumps({"template": {"mappings": mappings}} if template else mappings, indent=2))
