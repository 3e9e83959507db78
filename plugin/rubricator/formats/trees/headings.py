"""What a heading says of its column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rubricator.core.text import LANGUAGES
from rubricator.core.text.languages import language_named
from rubricator.formats.grid import column_key, heading_words, level_of

# The likeliest names first.
_NAMES = {
    "id": ("id", "unique id", "concept id", "category id", "term id", "uri", "identifier", "code"),
    "label": ("label", "name", "pref label", "preferred label", "category name", "concept", "term", "title"),
    "parents": tuple(
        f"{word} {kind}"
        for kind in ("id", "category id", "code", "uri", "", "category", "concept", "term", "name", "label")
        for word in ("parents", "parent", "broader")
    ),
    "path": ("path", "full path", "category path", "categories", "breadcrumb", "parent path"),
    "depth": ("level", "tier", "depth"),
    "synonyms": ("synonyms", "synonym", "alt label", "alt labels", "alternative labels", "aliases"),
    "related": ("related",),
    "group": ("group",),
    "replaces": ("replaces",),
    "annotations": ("annotations",),
    "definition": ("definition", "description", "scope note"),
}
_BY_KEY = {column_key(name): (part, rank) for part, names in _NAMES.items() for rank, name in enumerate(names)}
_LAST_WORDS = {
    **dict.fromkeys(("id", "uri", "code", "notation"), "id"),
    **dict.fromkeys(("label", "name", "title", "term", "category", "heading", "child"), "label"),
    **dict.fromkeys(("path", "breadcrumb", "breadcrumbs"), "path"),
    **dict.fromkeys(("description", "definition"), "definition"),
}
_ABOUT_OTHER_THINGS = {"file", "icon", "image", "meta", "seo", "url", "root"}
_LANGUAGE = re.compile(r"(?:^|[\s_.@(\[-])([a-z]{2})(?:[-_][a-z]{2})?[)\]]?$", re.IGNORECASE)
_NUMBERED_LEVEL = re.compile(r"(?:level|lvl|tier)(\d{1,2})|(?:l|category|cat)(\d{1,2})(?:id|code)$")
_WORD = re.compile(r"(?<![^\W\d_])[a-z]{2}[-_][A-Z]{2}\b|[^\W\d_]+")
_NO_LANGUAGES = ("id", "no", "cat")
GUESSED = 100
"""The rank of a heading that only ends in a word that is known."""


@dataclass(frozen=True, slots=True)
class Heading:
    """`stem` is what the heading is about: "segment" in both "Segment Code" and "Segment Name"."""

    part: str | None = None
    rank: int = GUESSED
    language: str | None = None
    stem: str = ""

    @classmethod
    def of(cls, name: str, languages: Sequence[str] = ()) -> "Heading":
        """Any language may be named by a code at the end. A project's `languages` may be named in any way, anywhere."""
        language = None
        named = (each for each in _WORD.finditer(name[:200]) if each[0].lower() not in _NO_LANGUAGES)
        if word := next((each for each in named if languages and language_named(each[0]) in languages), None):
            rest = re.sub(r"\(\)|\[\]", "", name[: word.start()] + name[word.end() :]).strip(" _.@-:")
            name, language = rest or "label", language_named(word[0])
        elif (tag := _LANGUAGE.search(name)) and tag[1].lower() in LANGUAGES and tag[1].lower() not in _NO_LANGUAGES:
            name, language = name[: tag.start()] or "label", tag[1].lower()
        words = heading_words(re.sub(r"\(.*?\)", "", name[:200]))
        key, stem = "".join(words), "".join(word for word in words if word not in _LAST_WORDS)
        if (level := level_of(key)) is not None:
            return cls("level", level, language, stem)
        if key in _BY_KEY:
            return cls(*_BY_KEY[key], language, stem)
        if numbered := _NUMBERED_LEVEL.match(key):
            return cls("level", int(numbered[1] or numbered[2]), language, stem)
        if not 0 < len(words) < 6 or not _ABOUT_OTHER_THINGS.isdisjoint(words):
            return cls(stem=stem)
        part = "parents" if {"parent", "broader"} & set(words) else _LAST_WORDS.get(words[-1])
        return cls(part, GUESSED, language, stem)
