"""The blueprint, and what its templates share with those of the dossiers."""

from flask import Blueprint

from rubricator.core.dossiers.consolidation import written
from rubricator.core.links.names import act_name, official_page
from rubricator.core.text.excerpts import shorten
from rubricator.workflows.readers.notes import written_keywords

blueprint = Blueprint("search", __name__, url_prefix="/search")

for helper in (act_name, official_page, shorten, written, written_keywords):
    blueprint.add_app_template_filter(helper)
