"""What regular expressions cost for each character of text, estimated from their form alone.

RE2 takes one step a character as long as it can remember the states that it meets. A run of wildcards that may begin
almost anywhere, as in `[a-m].{80}x`, has too many, and then each character costs a step for each wildcard of the run.
So the cost counts wildcards, with repeats spelt out. A run that stays within a word, or opens only after a literal
word, seldom overlaps with itself, and counts a tenth.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from string import ascii_letters

import re2

from rubricator.core.rules.regexes import regex_size
from rubricator.errors import InputError

MAX_WILDCARDS = 200

_SHORT_RUN, _LEAST_FOR_A_LONG_RUN = 10, 50
"""Making a new state for every character has a price of its own, however few wildcards there are."""

_SOME_LETTERS = f"{ascii_letters}éαяאاक中"
_WORD = r"[^\W\d_]{4,}(?:s\?)?"
_CLASS = r"\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]|\\[pP](?:\{[^}]*\}|.)|\\[wWSDC]|\."
_PIECE = re.compile(
    rf"\\Q.*?(?:\\E|$)|(?P<word>{_WORD}|\((?:\?:)?{_WORD}(?:\|{_WORD})*\))?(?P<wildcard>{_CLASS})|\\.", re.DOTALL
)


def check_regex_cost(before: Iterable[str], after: Iterable[str], owners: str) -> None:
    """Refuse a change that takes the `owners`' expressions past the limit. One that adds no cost always passes."""
    if (cost := sum(map(regex_cost, set(after)))) > max(MAX_WILDCARDS, sum(map(regex_cost, set(before)))):
        raise InputError(
            f"the regular expressions of all {owners} would count as {cost:,.0f} wildcards, and more than "
            f"{MAX_WILDCARDS} slow down every document: "
            "shorten repeats such as .{0,80}, or put a word just before them"
        )


@lru_cache(maxsize=20_000)
def regex_cost(regex: str) -> float:
    """In wildcards. The first is free, so that any number of plain expressions may be used."""
    repeats_a_group = "){" in regex

    def tenths(piece: re.Match[str]) -> int:
        wildcard = re2.compile(piece["wildcard"])
        if not wildcard.search(_SOME_LETTERS):
            return 0
        return 10 if repeats_a_group or (wildcard.search(" ") and not piece["word"]) else 1

    def size(*, weighted: bool) -> int:
        """A digit is one instruction, so RE2 spells out the repeats for us."""

        def as_digits(piece: re.Match[str]) -> str:
            if not piece["wildcard"]:
                return piece[0]
            return f"{piece['word'] or ''}(?:{'0' * (1 + weighted * tenths(piece))})"

        return regex_size(_PIECE.sub(as_digits, regex))

    try:
        wildcards = max((size(weighted=True) - size(weighted=False)) / 10 - 1, 0)
    except re2.error:  # Too large to compile.
        return MAX_WILDCARDS + 1
    return max(wildcards, _LEAST_FOR_A_LONG_RUN) if wildcards > _SHORT_RUN else wildcards
