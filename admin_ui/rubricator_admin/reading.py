"""What the search and dossier pages have in common."""

from io import BytesIO
from typing import cast

from flask import request
from werkzeug import Response

from rubricator.core.dossiers.dossier import Dossier
from rubricator.core.dossiers.notes import Sharing
from rubricator.formats.dossiers import FORMATS
from rubricator.workflows.readers.desk import Desk
from rubricator_admin.access import account, attached_index, project
from rubricator_admin.replies import download

_LONGEST_FILE_NAME = 80


def desk() -> Desk:
    return project().reader(account().name, account().teams)


def find_dossier(name: str) -> Dossier:
    """A dossier is a way into its index, so that must still be attached."""
    dossier = desk().dossiers.get(name)
    attached_index(dossier.index)
    return dossier


def dossier_download(name: str, form: str) -> Response:
    found, stream = find_dossier(name), BytesIO()
    desk().dossiers.export(found.id, stream, form)
    response = download(stream.getvalue(), found.title[:_LONGEST_FILE_NAME] + FORMATS[form].suffix)
    response.mimetype = FORMATS[form].media_type
    return response


def requested_sharing() -> tuple[Sharing, str | None]:
    """From the options of the `sharing` macro: "private", "everyone", or either kind of sharing and a team's name."""
    sharing, _, team = request.form.get("sharing", "private").partition(":")
    return cast(Sharing, sharing), team or None
