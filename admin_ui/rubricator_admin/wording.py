"""Messages as the pages word them: a hint's options are boxes in a form here, and its commands are pages."""

import re

from markupsafe import Markup, escape

from rubricator.errors import Hint

_BOXES = {
    "category-field": "“Concepts” under “Field names”",
    "encoder": "“Encoder” under Settings",
    "field": "“Field of the codes”",
    "fields": "“Text” under “Field names”",
    "label-field": "“Labels”",
    "list-separator": "“Between concepts”",
    "rubric-field": "“Rubric field” under Settings",
    "separator": "“Between levels”",
    "title-field": "“Title”",
    "unlabelled": "“Unlabelled documents” under Settings",
}
_PAGES = {
    "concepts export": "under Concepts",
    "concepts import": "under Concepts",
    "groups list": "under α-groups",
    "ingest": "on the Overview",
    "models list": "under Publish",
    "rules list": "under Rules",
    "status": "on the Overview",
    "train": "under Publish",
    "train --rubric-field NAME": "under Settings",
    "users list": "under Settings",
    "worker": "under Settings",
}


def hinted(message: str, hint: Hint | None) -> str:
    """A message with its hint. Means that the pages lack are left out."""
    if hint is None:
        return message
    boxes = " and ".join(_BOXES[option] for option in hint.options if option in _BOXES)
    means = f"in {boxes}" if boxes else _PAGES.get(hint.command or "", "")
    return f"{message}: {hint.advice} {means}".rstrip()


def sentence(message: object) -> str:
    """One of our one-line messages, with a capital and a full stop."""
    text = str(message)
    if len(text) > 1000:
        text = f"{text[:300]}…{text[-300:]}"
    if re.match(r"[^\W\d_]+[ ,:] ?(?!\d)", text):
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "?", "!", "…")) else f"{text}."


def code_spans(docstring: str) -> Markup:
    """A docstring of ours, with its names set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(docstring))))
