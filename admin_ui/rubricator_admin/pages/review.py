"""The queue of documents that the model was not sure of, and the random spot check."""

from typing import Any

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from rubricator.core.editing.judgements import Chosen
from rubricator.errors import InputError
from rubricator.store.queries import MAX_WINDOW
from rubricator.workflows.editing.review import Decision
from rubricator.workflows.jobs import Outcome
from rubricator.workflows.reading import Tally
from rubricator_admin.access import allow, attached_index, chosen_index, project
from rubricator_admin.pages.jobs import trained
from rubricator_admin.replies import done, listed

blueprint = Blueprint("review", __name__, url_prefix="/review")

_UP_NEXT = 4


@blueprint.get("/")
@allow("editor")
def index() -> ResponseReturnValue:
    current, name = project(), chosen_index()
    if name is None or not current.is_published():
        return render_template("review/unready.html")
    review, place = current.review(name), min(max(request.args.get("at", 0, type=int), 0), MAX_WINDOW - _UP_NEXT - 1)
    status, concept = request.args.get("status") or None, request.args.get("concept") or None
    queue = review.queue(status=status, concept=concept, size=_UP_NEXT + 1, offset=place)
    if place and not queue.items:
        place, queue = 0, review.queue(status=status, concept=concept, size=_UP_NEXT + 1)
    documents = [review.document(request.args["id"])] if "id" in request.args else queue.items
    case = review.case(documents[0], request.args.get("under")) if documents else None
    return render_template(
        "review/index.html",
        name=name,
        case=case,
        filters={"status": status, "concept": concept},
        total=queue.total,
        place=place,
        up_next=documents[1:],
        last=current.history.get(request.args.get("last", "")),
    )


@blueprint.post("/decide")
@allow("editor")
def decide() -> ResponseReturnValue:
    name, form = attached_index(), request.form
    review = project().review(name)
    chosen: Chosen = "queue" if form.get("queued") else "hand"
    decision = review.decide(form["id"], _chosen(), attribute=form.get("attribute"), seen=form["seen"], chosen=chosen)
    # A document that has followed leaves the queue, and the next takes its place.
    place = form.get("at", 0, type=int) + bool(decision.delayed)
    if form.get("then") == "spot-check":
        return _decided(decision, ".spot_check")
    return _decided(decision, ".index", status=form.get("status"), concept=form.get("concept"), at=place or None)


@blueprint.get("/spot-check")
@allow("editor")
def spot_check() -> ResponseReturnValue:
    current, name = project(), chosen_index()
    if name is None or not current.is_published():
        return render_template("review/unready.html")
    document = current.spot_checks(name).draw()
    case = current.review(name).case(document, request.args.get("under")) if document else None
    last = current.history.get(request.args.get("last", ""))
    return render_template("review/spot_check.html", name=name, case=case, last=last)


@blueprint.post("/spot-check")
@allow("editor")
def judge() -> ResponseReturnValue:
    name, form = attached_index(), request.form
    concepts = None if "undecided" in form else _chosen()
    decision = project().spot_checks(name).judge(form["id"], concepts, seen=form["seen"])
    return _decided(decision, ".spot_check")


@blueprint.get("/measure")
@allow("editor")
def measure() -> ResponseReturnValue:
    checks, brief = project().spot_checks(name := attached_index()), "brief" in request.args
    verdicts = None if brief else checks.verdicts()
    return render_template("review/measure.html", name=name, live=checks.measure(), verdicts=verdicts)


@blueprint.post("/recalibrate")
@allow("editor")
def recalibrate() -> ResponseReturnValue:
    current, name = project(), attached_index()

    def work(tally: Tally) -> Outcome:
        current.spot_checks(name).recalibrate()
        return trained(current.train(publish=False, tally=tally))

    current.jobs.start("Recalibrating", work)
    return done(to=url_for("publish.index", index=name))


def _chosen() -> list[str]:
    """The concepts that the pressed button stands for."""
    if "nowhere" in request.form:
        return []
    if concepts := listed("kept") if "keep" in request.form else listed("choice") or listed("concepts"):
        return concepts
    raise InputError("choose a concept first")


def _decided(decision: Decision, endpoint: str, **arguments: Any) -> ResponseReturnValue:
    onward = url_for(endpoint, index=attached_index(), last=decision.entry, of=request.form["id"], **arguments)
    waiting = f"Your choice is saved, but the document has not followed yet: {decision.delayed}"
    return done(waiting if decision.delayed else None, onward, tone="warn")
