"""Which concepts to label, labelling their documents, and naming the attributes."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from rubricator.errors import InputError
from rubricator.workflows.figures import counted
from rubricator_admin.access import allow, chosen_index, project
from rubricator_admin.replies import Paging, done, is_fragment, listed

blueprint = Blueprint("seeds", __name__, url_prefix="/seeds")


@blueprint.get("/")
@allow("editor")
def index() -> ResponseReturnValue:
    if request.args.get("concept"):
        return _seed(request.args["concept"])
    current, name = project(), _source()
    if not is_fragment():
        return render_template("seeds/index.html", name=name, attributes=current.attributes.names())
    return render_template(
        "seeds/overview.html",
        name=name,
        candidates=current.seeds.rank(index=name, limit=12),
        uses=current.attributes.all(),
        seeds=current.attributes.seeds(),
    )


@blueprint.post("/label")
@allow("editor")
def label() -> ResponseReturnValue:
    form, ids = request.form, listed("ids")
    attribute = None if "clear" in form else form["attribute"].strip()
    if not ids:
        raise InputError("tick the documents first")
    if attribute == "":
        raise InputError("name the attribute")
    seen = {each: form.get(f"seen-{each}") or None for each in ids}
    concept = form["concept"] if attribute and "belong" in form else None
    count = project().seeds.label(attribute, ids, index=_source(), concept=concept, seen=seen)
    documents = counted(count, "document")
    return done(f'Labelled {documents} as "{attribute}"' if attribute else f"Took the label off {documents}")


@blueprint.post("/rename")
@allow("editor")
def rename() -> ResponseReturnValue:
    new = project().attributes.rename(request.form["name"], request.form["new"])
    return done(f'"{request.form["name"]}" is now "{new}". Documents follow with the next model')


def _seed(wanted: str) -> ResponseReturnValue:
    current, name = project(), _source()
    concept, discovering = current.concepts.taxonomy().find(wanted), request.args.get("view") == "discovered"
    shared = {"name": name, "concept": concept, "discovering": discovering}
    if not is_fragment():
        return render_template("seeds/seed.html", attributes=current.attributes.names(), **shared)
    documents = current.seeds.documents(concept.id, index=name)
    if not discovering or len(documents) < 2:
        return render_template("seeds/documents.html", documents=documents, paging=Paging.requested(25), **shared)
    count = min(max(request.args.get("count", 0, type=int), 0), 30) or None
    found = current.seeds.discover(concept.id, index=name, count=count)
    return render_template("seeds/discovered.html", candidates=found, **shared)


def _source() -> str | None:
    """The index whose documents are labelled, or None for the examples."""
    return None if request.values.get("source") == "examples" else chosen_index()
