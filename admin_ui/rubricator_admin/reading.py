"""What the search and dossier pages have in common."""

from dataclasses import dataclass, replace
from io import BytesIO
from typing import Any, cast

from flask import request, url_for
from werkzeug import Response

from rubricator.core.clustering.profile import Profile
from rubricator.core.dossiers.dossier import Dossier, Query
from rubricator.core.dossiers.notes import Sharing
from rubricator.formats.dossiers import FORMATS
from rubricator.workflows.readers.desk import Desk
from rubricator.workflows.readers.queries import settled
from rubricator.workflows.readers.viewpoints import Viewpoint
from rubricator_admin.access import account, attached_index, project, workspace
from rubricator_admin.replies import download, listed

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


@dataclass(frozen=True, slots=True)
class SearchState:
    """A search as its URL holds it. `field` is the one for `metadata`; `read_as` is "words" or "question"."""

    index: str
    query: Query
    view: str | None = None
    field: str | None = None
    read_as: str | None = None

    @classmethod
    def requested(cls) -> "SearchState":
        values, index = request.values, attached_index()
        query = Query(values.get("q", ""), tuple(dict.fromkeys(listed("concept"))), tuple(listed("attribute")))
        view, field, read_as = (values.get(name) or None for name in ("view", "field", "as"))
        return cls(index, settled(workspace(), index, query), view, field, read_as)

    @property
    def arguments(self) -> dict[str, object]:
        return {
            "index": self.index,
            "q": self.query.text or None,
            "concept": list(self.query.concepts),
            "attribute": list(self.query.attributes),
            "view": self.view,
            "field": self.field,
            "as": self.read_as,
        }

    def url(self, endpoint: str = "search.index", **changes: object) -> str:
        arguments: dict[str, Any] = self.arguments | changes
        return url_for(endpoint, **arguments)

    def profile(self) -> Profile:
        saved = desk().viewpoints.profile()
        return replace(saved, algorithm=self.view or saved.algorithm)

    def viewpoint(self) -> Viewpoint:
        return desk().viewpoints.cluster(self.index, self.query, self.profile(), keyword_field=self.field)


def requested_sharing() -> tuple[Sharing, str | None]:
    """From the options of the `sharing` macro: "private", "everyone", or either kind of sharing and a team's name."""
    sharing, _, team = request.form.get("sharing", "private").partition(":")
    return cast(Sharing, sharing), team or None
