"""α-groups: the declared ones, the proposed ones, and the grid of concepts by attributes."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from rubricator.errors import InputError
from rubricator_admin.access import allow, project
from rubricator_admin.replies import Paging, done, is_fragment, listed

blueprint = Blueprint("groups", __name__, url_prefix="/groups")


@blueprint.get("/")
@allow("editor")
def index() -> ResponseReturnValue:
    if not is_fragment():
        return render_template("groups/index.html")
    largest_first = sorted(project().groups.all(), key=lambda group: -len(group.concepts))
    return render_template("groups/declared.html", groups=largest_first, paging=Paging.requested(25))


@blueprint.get("/proposals")
@allow("editor")
def proposals() -> ResponseReturnValue:
    if not is_fragment():
        return render_template("groups/index.html")
    groups = project().groups
    declared = {group.name for group in groups.all()}
    return render_template(
        "groups/proposals.html", proposals=groups.proposals(), declared=declared, paging=Paging.requested(10)
    )


@blueprint.get("/grid")
@allow("editor")
def grid() -> ResponseReturnValue:
    if not is_fragment():
        return render_template("groups/index.html")
    paging, under = Paging.requested(40), request.args.get("under") or None
    page = project().groups.grid(under=under, size=paging.size, offset=paging.offset)
    return render_template("groups/grid.html", page=page, paging=paging)


@blueprint.get("/show")
@allow("editor")
def show() -> ResponseReturnValue:
    groups, paging, under = project().groups, Paging.requested(40), request.args.get("under") or None
    group = groups.get(request.args["name"])
    page = groups.grid(group=group.name, under=under, size=paging.size, offset=paging.offset)
    others = [each.name for each in groups.all() if each.name != group.name]
    return render_template("groups/show.html", group=group, page=page, paging=paging, others=others)


@blueprint.post("/create")
@allow("editor")
def create() -> ResponseReturnValue:
    group = project().groups.create(request.form["name"], _concepts(), attributes=_attributes() or None)
    return _show("The group is made", group.name)


@blueprint.post("/accept")
@allow("editor")
def accept() -> ResponseReturnValue:
    proposal, name = request.form["proposal"], request.form.get("name", "").strip()
    group = project().groups.accept(proposal, name=name, seen=request.form["seen"])
    return done(f'The group "{group.name}" now has {len(group.concepts):,} concepts')


@blueprint.post("/add")
@allow("editor")
def add() -> ResponseReturnValue:
    project().groups.declare(request.form["name"], _concepts(), seen=request.form["seen"])
    return done("The concepts are in the group")


@blueprint.post("/attributes")
@allow("editor")
def attributes() -> ResponseReturnValue:
    project().groups.declare(request.form["name"], attributes=_attributes(), seen=request.form["seen"])
    return done("The attributes are saved")


@blueprint.post("/rename")
@allow("editor")
def rename() -> ResponseReturnValue:
    name, new = request.form["name"], request.form["new"]
    return _show("The group is renamed", project().groups.rename(name, new, seen=request.form["seen"]).name)


@blueprint.post("/merge")
@allow("editor")
def merge() -> ResponseReturnValue:
    groups, form = project().groups, request.form
    group = groups.merge(form["name"], groups.get(form["into"]).name, seen=form["seen"])
    return _show(f'"{form["name"]}" is now part of this group', group.name)


@blueprint.post("/split")
@allow("editor")
def split() -> ResponseReturnValue:
    """The ticked concepts go to a new group, or with `out` to none."""
    groups, form = project().groups, request.form
    if "out" in form:
        groups.remove(form["name"], _concepts(), seen=form["seen"])
        return done("The concepts are taken out of the group")
    group = groups.split(form["name"], form["new"], _concepts(), seen=form["seen"])
    return _show(f'This group is split off "{form["name"]}"', group.name)


@blueprint.post("/dissolve")
@allow("editor")
def dissolve() -> ResponseReturnValue:
    project().groups.remove(request.form["name"], seen=request.form["seen"])
    return done(f'The group "{request.form["name"]}" is dissolved. The history can bring it back', url_for(".index"))


def _concepts() -> list[str]:
    if concepts := listed("concepts"):
        return concepts
    raise InputError("choose at least one concept")


def _attributes() -> list[str]:
    return [line for line in request.form.get("attributes", "").splitlines() if line.strip()]


def _show(message: str, name: str) -> ResponseReturnValue:
    return done(message, url_for(".show", name=name))
