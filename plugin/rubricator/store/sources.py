"""A document's source as the bytes that its owner wrote, so that all but the rubric can stay as it is."""

import json
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import msgspec

from rubricator.core.documents import Source
from rubricator.core.rubric import Rubric

_TOKEN = re.compile(r"[^\s,:]")
_scan = json.JSONDecoder().raw_decode


@dataclass(frozen=True, slots=True)
class Verbatim:
    """`source` is None if the bytes are not standard JSON; the engine accepts comments, for one.

    `respelt` holds the numbers that a partial update would write differently, such as 1.10.
    """

    raw: bytes = field(repr=False)
    source: Source | None
    respelt: tuple[str, ...] = ()

    @classmethod
    def read(cls, raw: bytes) -> "Verbatim":
        respelt = []

        def number(text: str) -> float:
            value = float(text)
            # The engine spells a double as Java does, with an exponent outside this range.
            if repr(value) != text or not (value == 0 or 1e-3 <= abs(value) < 1e7):
                respelt.append(text)
            return value

        source: Any
        try:
            source = msgspec.json.Decoder(float_hook=number).decode(raw)
        except (ValueError, RecursionError):
            try:
                # Half a surrogate pair, as left by cutting an emoji in two, is read as a question mark.
                lenient = json.dumps(json.loads(raw, parse_float=number), ensure_ascii=False)
                source = json.loads(lenient.encode(errors="replace"))
            except (ValueError, RecursionError):
                source = None
        return cls(raw, source, tuple(respelt))

    def long_decimal(self) -> str | None:
        """A number that a partial update would round."""
        return next((text for text in self.respelt if Decimal(repr(float(text))) != Decimal(text)), None)

    def with_rubrics(self, rubrics: Mapping[str, Rubric | None]) -> bytes:
        """The source on one line, with these rubrics by their fields' names. None takes one out."""
        # In JSON, a line break can only be white space.
        text = self.raw.decode("utf-8-sig").replace("\n", " ").replace("\r", " ").strip()
        is_new = rubrics.keys().isdisjoint(self.source or ())
        members = [text[1:-1].strip()] if is_new else _members_but(text, rubrics)
        members.append(msgspec.json.encode({name: each for name, each in rubrics.items() if each}).decode()[1:-1])
        return ("{" + ",".join(filter(None, members)) + "}").encode()


def _members_but(text: str, names: Container[str]) -> list[str]:
    members, end = [], 1
    while (start := _next_token(text, end)) < len(text) - 1:
        name, end = _scan(text, start)
        _, end = _scan(text, _next_token(text, end))
        if name not in names:
            members.append(text[start:end])
    return members


def _next_token(text: str, position: int) -> int:
    found = _TOKEN.search(text, position)
    return found.start() if found else len(text)
