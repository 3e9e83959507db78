"""A reader's dossiers: the list, the consolidated view, and arranging one."""

from dataclasses import dataclass, replace
from itertools import chain, repeat

from flask import Blueprint, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue

from rubricator.core.clustering.clusterers import Cluster
from rubricator.core.documents import digest
from rubricator.core.dossiers.dossier import MAX_RANK, TOP, Dossier
from rubricator.core.taxonomy import Taxonomy
from rubricator.errors import NotFoundError
from rubricator.workflows.figures import counted
from rubricator.workflows.readers.dossiers import check_same_index, heading_revision
from rubricator.workflows.readers.queries import describe
from rubricator_admin.access import allow, attached_index, attached_indices, project
from rubricator_admin.reading import desk, dossier_download, find_dossier, requested_sharing
from rubricator_admin.replies import Paging, done, local_url, number
from rubricator_admin.search_state import SearchState

blueprint = Blueprint("dossiers", __name__, url_prefix="/dossiers")

_READ_PER_PAGE = 20
_ARRANGED_PER_PAGE = 100


@dataclass(frozen=True, slots=True)
class Places:
    """Where each document is read: at its place in the dossier if it has one, and else on its own page."""

    dossier: Dossier
    positions: dict[str, int]

    @classmethod
    def of(cls, dossier: Dossier) -> "Places":
        return cls(dossier, {entry.document: position for position, entry in enumerate(dossier.entries())})

    def url(self, document: str) -> str:
        if document not in self.positions:
            return url_for("search.document", index=self.dossier.index, id=document)
        page = self.positions[document] // _READ_PER_PAGE + 1
        return url_for(
            "dossiers.show", dossier=self.dossier.id, page=page if page > 1 else None, _anchor=anchor(document)
        )

    def on(self, paging: Paging) -> list[str]:
        return list(self.positions)[paging.offset : paging.offset + paging.size]


@blueprint.app_template_filter()
def anchor(document: str) -> str:
    return f"d-{digest(document)}"


@blueprint.get("/")
@allow("reader")
def index() -> ResponseReturnValue:
    indices = attached_indices()
    return render_template("dossiers/index.html", dossiers=[d for d in desk().dossiers.all() if d.index in indices])


@blueprint.post("/")
@allow("reader")
def create() -> ResponseReturnValue:
    made = desk().dossiers.create(request.form["title"], attached_index(), request.form.get("description", ""))
    return done(to=url_for(".show", dossier=made.id))


@blueprint.post("/gather")
@allow("reader")
def gather() -> ResponseReturnValue:
    """Add a document, a search or clusters to a dossier, which may be a new one."""
    form, dossiers, state = request.form, desk().dossiers, SearchState.requested()
    chosen = form.get("dossier")
    dossier = find_dossier(chosen) if chosen else dossiers.create(form.get("title", ""), state.index)
    try:
        grown = _fill(dossier, state)
    except Exception:
        if not chosen:
            dossiers.delete(dossier.id)
        raise
    if form["what"] == "document":
        return done(_placed(dossier, grown, form["document"]))
    message = f"Added {counted(grown.size - dossier.size, 'document')}; the dossier now watches this search"
    return done(message, url_for(".show", dossier=dossier.id))


@blueprint.get("/<dossier>")
@allow("reader")
def show(dossier: str) -> ResponseReturnValue:
    opened = desk().dossiers.open(find_dossier(dossier).id)
    context = _context(opened.view.dossier, _READ_PER_PAGE)
    return render_template("dossiers/show.html", view=opened.view, news=opened.news, notes=opened.notes, **context)


@blueprint.get("/<dossier>/news")
@allow("reader")
def news(dossier: str) -> ResponseReturnValue:
    """How much is new, for the list of dossiers, which would be slow if it waited for that."""
    found = find_dossier(dossier)
    return render_template("dossiers/news_count.html", dossier=found, news=desk().dossiers.news(found.id))


@blueprint.get("/<dossier>/arrange")
@allow("reader")
def arrange(dossier: str) -> ResponseReturnValue:
    return render_template("dossiers/arrange.html", **_context(find_dossier(dossier), _ARRANGED_PER_PAGE))


@blueprint.get("/<dossier>/export")
@allow("reader")
def export(dossier: str) -> ResponseReturnValue:
    return dossier_download(dossier, request.args.get("format", "html"))


@blueprint.post("/<dossier>/entry")
@allow("reader")
def entry(dossier: str) -> ResponseReturnValue:
    form, dossiers, key = request.form, desk().dossiers, find_dossier(dossier).id
    document = form["document"]
    if "add" in form:
        wanted = list(zip(form.getlist("document"), chain(form.getlist("folder"), repeat(TOP)), strict=False))
        for folder in dict.fromkeys(folder for _, folder in wanted):
            dossiers.add(key, [each for each, into in wanted if into == folder], folder)
        return done("Added")
    if "remove" in form:
        dossiers.remove(key, document)
        return done("Taken out. Adding it again brings back its rank and comments")
    if "rank" in form:
        dossiers.rank(key, document, int(number("rank", "The rank")))
    elif "position" in form:
        dossiers.move(key, document, position=int(number("position", "The position")))
    elif "comment" in form:
        dossiers.comment(key, document, form["comment"])
    elif "delete_comment" in form:
        dossiers.delete_comment(key, document, form["delete_comment"])
    else:
        dossiers.move(key, document, form["folder"])
    page = local_url(form.get("_page")) or url_for(".show", dossier=key)
    return done(to=f"{page}#{anchor(document)}")


@blueprint.post("/<dossier>/change")
@allow("reader")
def change(dossier: str) -> ResponseReturnValue:
    form, dossiers, key = request.form, desk().dossiers, find_dossier(dossier).id
    actions = {
        "describe": lambda: dossiers.describe(
            key, title=form["title"], description=form["description"], seen=form["seen"]
        ),
        "share": lambda: dossiers.share(key, *requested_sharing()),
        "sort": lambda: dossiers.sort(key, form["order"]),
        "forget-search": lambda: dossiers.forget_search(key, form["key"]),
        "add-folder": lambda: dossiers.add_folder(key, form["name"]),
        "rename-folder": lambda: dossiers.rename_folder(key, form["folder"], form["name"]),
        "move-folder": lambda: dossiers.move_folder(key, form["folder"], int(number("position", "The position"))),
        "remove-folder": lambda: dossiers.remove_folder(key, form["folder"]),
    }
    (actions.get(form["do"]) or abort(400))()
    return done("Saved")


@blueprint.post("/<dossier>/seen")
@allow("reader")
def seen(dossier: str) -> ResponseReturnValue:
    desk().dossiers.mark_seen(find_dossier(dossier).id)
    return done()


@blueprint.post("/<dossier>/delete")
@allow("reader")
def delete(dossier: str) -> ResponseReturnValue:
    desk().dossiers.delete(find_dossier(dossier).id)
    return done("The dossier is deleted", url_for(".index"))


def _fill(dossier: Dossier, state: SearchState) -> Dossier:
    check_same_index(dossier, state.index)
    form, dossiers = request.form, desk().dossiers
    what, folder = form["what"], form.get("folder", TOP)
    if what == "document":
        return dossiers.add(dossier.id, [form["document"]], folder)
    if what == "clusters":
        return dossiers.add_clusters(dossier.id, state.viewpoint())
    members = state.members()
    if members == () or (what == "cluster" and not members):
        raise NotFoundError("that cluster is gone: look at the clusters again")
    if what == "search":
        size = int(number("size", "The number of hits"))
        return dossiers.add_search(dossier.id, state.query, size=size, folder=folder, among=members)
    shown = replace(state, page=1).results(len(members or ()))[1].hits
    cluster = Cluster(form["cluster"], tuple(hit.id for hit in shown))
    return dossiers.add_clusters(dossier.id, replace(state.viewpoint(), clusters=(cluster,)))


def _placed(before: Dossier, after: Dossier, document: str) -> str:
    folder = after.locate(document)[0].name
    where = f"“{folder}” in “{after.title}”" if folder else f"“{after.title}”"
    if not before.holds(document):
        return f"Added to {where}"
    return f"It is in {where} already" if before.locate(document)[0].name == folder else f"Moved to {where}"


def _context(dossier: Dossier, page_size: int) -> dict[str, object]:
    reader, paging = desk().reader, Paging.requested(page_size)
    taxonomy = project().taxonomy(published=True) if dossier.queries else Taxonomy()
    return {
        "dossier": dossier,
        "reader": reader,
        "may_change": dossier.is_open_to(reader),
        "seen": heading_revision(dossier),
        "places": Places.of(dossier),
        "paging": Paging(min(paging.number, paging.last(dossier.size)), page_size),
        "searches": [(each, describe(each, taxonomy), SearchState(dossier.index, each)) for each in dossier.queries],
        "top_rank": MAX_RANK,
    }
