"""What every template can use."""

import secrets
from collections.abc import Iterable
from datetime import UTC, datetime

import msgspec
from flask import Flask, g, request, url_for
from heroicons.jinja import heroicon_outline
from jinja2 import StrictUndefined
from markupsafe import Markup

from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import format_path
from rubricator.core.text.excerpts import Excerpt
from rubricator.core.text.languages import english_name
from rubricator.workflows.figures import counted, percent
from rubricator.workflows.journal import revision
from rubricator_admin import access, charts, failures, projects, reader_language, replies, wording
from rubricator_admin.pages import NAVIGATION
from rubricator_admin.pages.fields import LANGUAGE_OPTIONS

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))


def install(app: Flask) -> None:
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        ago=ago,
        code_spans=wording.code_spans,
        counted=counted,
        json=readable_json,
        number=number,
        percent=percent,
        revision=revision,
        english_name=english_name,
        sentence=wording.sentence,
    )
    app.jinja_env.globals.update(
        Excerpt=Excerpt,
        MAX_UPLOAD_BYTES=access.MAX_UPLOAD_BYTES,
        NAVIGATION=NAVIGATION,
        attached_indices=access.attached_indices,
        enter_form=enter_form,
        field_id=field_id,
        format_path=format_path,
        here=replies.here,
        hinted=wording.hinted,
        icon=icon,
        is_section=is_section,
        label_paths=reader_language.label_paths,
        reader_language=reader_language,
        latest_job=lambda: access.project().jobs.latest(),
        may=access.may,
        may_set_up=access.may_set_up,
        overtaken=overtaken,
        page_url=replies.page_url,
        plot=charts.plot,
        projects=projects,
        project_name=app.config["PROJECT"].name,
        refusal=failures.refusal,
        taxonomy_of=taxonomy_of,
        typed=typed,
        typed_list=typed_list,
        LANGUAGE_OPTIONS=LANGUAGE_OPTIONS,
        visitor=access.visitor,
    )


def icon(name: str, size: int = 18) -> Markup:
    return Markup(heroicon_outline(name, size=size, **{"class": "icon", "aria-hidden": "true"}))


def is_section(endpoint: str) -> bool:
    """Whether the page belongs to a link of the navigation, by its blueprint or its address."""
    if endpoint == "overview.index":
        return request.blueprint in ("overview", "start")
    return endpoint.partition(".")[0] in request.blueprints or replies.here().startswith(url_for(endpoint))


def number(value: float | None) -> str:
    return "–" if value is None else f"{value:,.0f}"


def readable_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value)).decode()


def ago(moment: datetime) -> Markup:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    words = next((f"{counted(int(seconds // size), unit)} ago" for unit, size in _UNITS if seconds >= size), "just now")
    exact = f"{moment.astimezone(UTC):%d %b %Y, %H:%M} UTC"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(moment.isoformat(), exact, words)


def taxonomy_of(published: bool = False) -> Taxonomy:
    """Read once for each request, however many macros ask."""
    known: dict[bool, Taxonomy] = g.setdefault("taxonomies", {})
    if published not in known:
        known[published] = access.project().taxonomy(published=published)
    return known[published]


def enter_form(key: str | None) -> bool:
    """Tell the fields that follow which form they are in. True if that form has just been refused."""
    refused = failures.refusal()
    g.refused = refused if refused and refused.form == key else None
    return g.refused is not None


def typed(name: str, default: object = "") -> object:
    """What was typed into a field if its form has just been refused, and otherwise the default."""
    return g.refused.typed.get(name, "") if g.get("refused") else default


def typed_list(name: str, default: object = ()) -> object:
    return [value for value in g.refused.typed.getlist(name) if value] if g.get("refused") else default


def overtaken(name: str, saved: Iterable[object]) -> bool:
    """Whether someone else has changed the form's item, and sending it again would replace this field's values."""
    refused = g.get("refused")
    if not (refused and refused.conflict and refused.typed.get("seen", revision(None)) != revision(None)):
        return False
    typed_lines = {line for value in refused.typed.getlist(name) for line in value.splitlines()}
    return typed_lines != {line for value in saved for line in str(value).splitlines()}


def field_id(name: str) -> str:
    """An id that no other piece of the page has, whenever it was fetched."""
    return f"{name}-{secrets.token_hex(4)}"
