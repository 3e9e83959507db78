"""The clusters of a search. They take longer than the page, which fetches them afterwards."""

import re

from flask import render_template, request
from flask.typing import ResponseReturnValue

from rubricator.core.clustering.profile import DEFAULT_WEIGHTS, Profile
from rubricator_admin.access import account, allow, project
from rubricator_admin.pages.search.routes import blueprint
from rubricator_admin.reading import desk
from rubricator_admin.replies import done, is_fragment, number
from rubricator_admin.search_state import SearchState

VIEWS = {
    "ahc": ("Similar words", "Results that use the same words (AHC)."),
    "stc": ("Shared phrases", "Results that share a phrase (STC). One result may be in several clusters."),
    "lingo": ("Topics", "The main topics, each with the results that treat it (Lingo)."),
    "metadata": ("Metadata", "Results by their concept, or by another keyword field."),
    "reader": ("My notes", "Results by the keywords of your own notes."),
    "team": ("Team notes", "Results by the notes that are shared with your teams."),
    "community": ("All notes", "Results by the notes that are shared with everyone."),
    "combined": ("Combined", "All seven points of view, each with its weight."),
}


def cluster_settings(state: SearchState) -> dict[str, object]:
    profile, banned = state.profile(), project().banned_labels.all() if account().can("editor") else []
    fields = desk().viewpoints.keyword_fields(state.index) if profile.algorithm in ("metadata", "combined") else []
    return {"views": VIEWS, "profile": profile, "keyword_fields": fields, "banned": banned}


@blueprint.get("/clusters")
@allow("reader")
def clusters() -> ResponseReturnValue:
    state = SearchState.requested()
    return render_template("search/clusters.html", state=state, viewpoint=state.viewpoint(), views=VIEWS)


@blueprint.post("/profile")
@allow("reader")
def profile() -> ResponseReturnValue:
    """Our script sends every change, and shows the clusters that come back."""
    if request.form.get("do") == "reset":
        desk().viewpoints.reset_profile()
        return done("Your profile is back to the defaults")
    chosen = Profile(
        algorithm=request.form["algorithm"],
        weights={name: number(f"weight-{name}", "A weight") for name in DEFAULT_WEIGHTS},
        cut=number("cut", "The cut"),
        note_cut=number("note_cut", "The cut for notes"),
        stemming="stemming" in request.form,
        stop_words=tuple(re.findall(r"[^\s,;]+", request.form.get("stop_words", ""))),
    )
    desk().viewpoints.save_profile(chosen)
    return clusters() if is_fragment() else done("Your profile is saved")


@blueprint.post("/ban")
@allow("editor")
def ban() -> ResponseReturnValue:
    state = SearchState.requested()
    project().banned_labels.ban(request.form["label"])
    return done(f"No cluster is called “{request.form['label']}” any more", state.whole.url())


@blueprint.post("/allow")
@allow("editor")
def allow_label() -> ResponseReturnValue:
    project().banned_labels.allow(request.form["label"])
    return done("The label is allowed again")
