"""Reads the form fields that fields.html and importing.html draw."""

import re
from dataclasses import replace
from typing import get_args

from flask import request

from rubricator.core.documents import Fields
from rubricator.core.links.link import Relation
from rubricator.core.links.settings import LinkField, LinkPattern, LinkSettings
from rubricator.core.text import LANGUAGES, NO_STEMMING
from rubricator.core.text.languages import english_name
from rubricator.formats.records import ConceptFields, ReadingOptions
from rubricator.workflows.figures import read_error_rate

LANGUAGE_OPTIONS = [
    *sorted(((code, english_name(code)) for code in LANGUAGES if code != NO_STEMMING), key=lambda option: option[1]),
    (NO_STEMMING, "Other"),
]

RELATIONS: dict[str, Relation] = {relation: relation for relation in get_args(Relation)}


def named_fields(remembered: Fields) -> Fields:
    """An empty box keeps what is remembered."""
    single = ("id", "title", "categories", "attribute", "date")
    named = {name: path for name in single if (path := request.form.get(f"field_{name}", "").strip())}
    text = tuple(filter(None, map(str.strip, request.form.get("field_text", "").split(","))))
    return replace(remembered, text=chosen_text() or text or remembered.text, **named)


def chosen_text() -> tuple[str, ...]:
    """The ticked columns, unless they are only those that were found."""
    ticked = request.form.getlist("text_column")
    return () if set(ticked) == set(request.form.getlist("text_found")) else tuple(ticked)


def concept_fields() -> ConceptFields:
    id, label, parent = (request.form.get(f"concept_{name}") or None for name in ("id", "label", "parent"))
    return ConceptFields(id, (label,) if label else (), parent)


def reading_options() -> ReadingOptions:
    return ReadingOptions(*(request.form.get(name) or None for name in ("encoding", "separator", "list_separator")))


def link_settings() -> LinkSettings:
    """An emptied row is dropped. Spaces in a pattern are part of it."""
    form = request.form
    patterns = (
        LinkPattern(form[row], form.get(f"{row}_target", "").strip() or None, _relation(row))
        for row in _filled_rows("link_pattern")
    )
    fields = (LinkField(form[row].strip(), _relation(row) or "cites") for row in _filled_rows("link_field"))
    return LinkSettings("eu_citations" in form, tuple(patterns), tuple(fields))


def _filled_rows(prefix: str) -> list[str]:
    return [name for name, value in request.form.items() if re.fullmatch(rf"{prefix}_\d+", name) and value.strip()]


def _relation(row: str) -> Relation | None:
    return RELATIONS.get(request.form.get(f"{row}_relation", ""))


def error_rate() -> float:
    """Editors give it in per cent."""
    return read_error_rate(request.form.get("error_rate", ""), per_cent=True)
