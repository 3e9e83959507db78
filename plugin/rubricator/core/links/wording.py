"""What a title or a sentence does to the documents that it cites, by the drafting conventions of legal English."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import chain, takewhile

from rubricator.core.links.dates import DATE
from rubricator.core.links.eu import AUTHORS, ISSUER, KIND
from rubricator.core.links.link import Citation, Relation
from rubricator.core.links.reservations import BULLET, UNIT, Clause
from rubricator.core.links.sentences import Sentence
from rubricator.core.links.timing import FROM

_NO_WORDS = Clause()


class Standing(IntEnum):
    """Where a change is stated. The articles say most exactly what is done; a recital only announces it."""

    RECITAL = 1
    TITLE = 2
    ARTICLE = 3


@dataclass(frozen=True, slots=True)
class WordedChange:
    citation: Citation
    relation: Relation
    standing: Standing
    partial: bool = False
    clause: Clause = _NO_WORDS


@dataclass(frozen=True, slots=True)
class _Lead:
    """The words that lead up to a citation, less any such as "Article 5 of" that name a part of the cited act."""

    citation: Citation
    words: str
    names_part: bool


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_LEAD_LENGTH = 300
_NOISE = _pattern(rf"{AUTHORS}|(?:^|\s)\([0-9*]{{1,3}}\)|(?:\bthe\s)?\b{ISSUER}{{1,4}}$|\bthe\s$")
_ORDINAL = r"(?:the|certain|first|second|third|[a-z]{3,6}th|last|two|three)"
_NUMBERING = r"(?:[0-9(][\w().-]{0,15}|(?-i:[IVXA-H]{1,6}[a-z]?))"
_PART = _pattern(
    rf"\b(?:{_ORDINAL} ){{0,3}}{UNIT}(?:,? (?:{UNIT}|{_ORDINAL}|{_NUMBERING}|and|to|of|in)){{0,40}},? (?:of|to|in),?$"
)
_JOINT = _pattern(r",|,? ?(?:and|as well as)(?: of| to)?")
_OPENS_CLAUSE = _pattern(rf"(?:^{BULLET}{{0,2}}|,|\band|\b(?:accordingly|therefore|consequently|whereas))(?: ?\bin)?$")

_DOING = r"(?:amending|repealing|correcting|modifying|adapting|replacing|rectifying)"
_TITLE_VERBS = _pattern(
    rf"\b(?P<partly>partially |partly )?(?P<verbs>{_DOING}(?:(?:,| and) [a-z]+ing){{0,2}}|^amendments? (?:to|of))"
    r"(?:,[^,]{1,150},| for the \w+ time| to (?:scientific and )?technical progress"
    r"| (?:[\w,]+ ){1,9}(?:language versions? of|(?:laid down|set out) in)){0,2}$"
)
_ADVERBS = r"(?:(?:hereby|therefore|also|thus|accordingly|consequently|further) ){0,2}"
_PASSIVE = _pattern(
    rf"\b(?:is|are|(?:shall|(?P<recital>should|must|needs? to)) {_ADVERBS}be) {_ADVERBS}(?P<partly>part(?:ial)?ly )?"
    r"(?P<verbs>(?:amended|repealed|corrected|modified)(?: and corrected)?"
    r"|(?P<edit>replaced|deleted|added|inserted|supplemented|renumbered))\b".replace(" ", r"\s{1,3}")
)
_CEASING = _pattern(
    rf"\b(?:(?:shall|(?P<recital>should)) {_ADVERBS}cease|{_ADVERBS}ceases) to "
    r"(?:apply|have effect|be (?:applicable|in force|valid))\b".replace(" ", r"\s{1,3}")
)
_TO_SOME = _pattern(rf"[, ]*(?:(?:{FROM}|from|on) {DATE}[, ]*)?(?:to|in|between|within)\b(?! (?:its|their|accordance))")
_ACTIVE = _pattern(
    rf"(?:^{BULLET}?this \w+ {_ADVERBS}(?P<verbs>amends|repeals|corrects)"
    rf"|^{BULLET}?(?P<heading>amendments?|corrections?) (?:to|of)"
    rf"|\b(?:is|are|be) {_ADVERBS}(?P<edit>added|inserted|deleted) (?:to|in|into|from)"
    rf"|\b(?:necessary|appropriate) to (?P<recital>amend|repeal|correct))$"
)
_ANOTHER_CLAUSE = _pattern(r"\b(?:shall|should|may|is|are|has|have|was|were|where|when|if|unless|until|provides?)\b")
_BY_ANOTHER_ACT = _pattern(rf"(?: and replaced)?(?:,[^,]{{0,60}},)?\sby\s{ISSUER}{{0,3}}(?:{KIND})")
_ASIDE = _pattern(r"(?:without prejudice|subject to|notwithstanding|by way of|in accordance with)[^,]*$")
_QUOTED = re.compile(r"\s{0,3}[‘“\"'«]")
_QUOTATION_START = re.compile(r":\s{0,3}[‘“\"'«]")
_QUOTATION_END = re.compile(r"[.;]\s?[’”\"'»`]|[’”\"'»`](?:[.;]|[,\" ]{0,4}\n)|\nArticle [0-9]+\n")
_QUOTATION_LENGTH = 3000
_REPORTED = _pattern(r"\baccording to\b|\b(?:says?|said|claims?|argues?|true|whether)\b")
_NEXT_LENGTH = 250
_RELATIONS: dict[str, Relation] = {"repeal": "repeals", "corr": "corrects", "rectif": "corrects"}


def changes_in_title(title: Sentence) -> Iterator[WordedChange]:
    """As in "… amending A and B as regards C, and repealing D"."""
    relations: list[Relation] = []
    governed = partial = False
    for lead in _leads(title):
        if verbs := _TITLE_VERBS.search(lead.words):
            # In "amending A amending B", the second verb belongs to the title of A.
            nested = lead.citation is not title.citations[0] and not lead.words[: verbs.start()].strip()
            relations = [] if nested else _relations(verbs["verbs"], of_part=lead.names_part)
            governed, partial = True, lead.names_part or bool(verbs["partly"])
        elif _JOINT.fullmatch(lead.words):
            partial = lead.names_part
        else:
            governed, partial = lead.words.endswith((" and", ",")), lead.names_part
        if governed:
            after = _words(title, lead.citation.end, title.end)
            yield from _changes(lead.citation, relations, Standing.TITLE, partial or after.startswith("as regards"))


def changes_in_sentence(sentence: Sentence) -> Iterator[WordedChange]:
    if not _is_reported(sentence):
        leads = _leads(sentence)
        yield from _passive_changes(sentence, leads)
        yield from _active_changes(sentence, leads)


def repeals_in_list_item(item: Sentence, before: str, after: str) -> Iterator[WordedChange]:
    """An item under "The following acts are repealed:", which has these words before and after its verb."""
    for lead in _subjects(_leads(item)):
        own = _words(item, lead.citation.end, item.end)
        clause = Clause(before, own, after)
        yield from _changes(lead.citation, ["repeals"], Standing.ARTICLE, lead.names_part, clause)


def _is_reported(sentence: Sentence) -> bool:
    """Text in quotation marks is being put into another act, so its changes are not this document's."""
    text, start = sentence.text, sentence.start
    openings = list(_QUOTATION_START.finditer(text, max(0, start - _QUOTATION_LENGTH), start))
    still_open = openings and not _QUOTATION_END.search(text, openings[-1].end(), start)
    return bool(still_open or _QUOTED.match(text, start) or _REPORTED.search(text, start, sentence.citations[0].start))


def _passive_changes(sentence: Sentence, leads: list[_Lead]) -> Iterator[WordedChange]:
    """As in "A and Article 2 of B are repealed", "A shall cease to apply", or "In A, the following is added"."""
    found = (form.finditer(sentence.text, sentence.start, sentence.end) for form in (_PASSIVE, _CEASING))
    verbs = sorted(chain(*found), key=re.Match.start)
    starts = [sentence.start, *(verb.end() for verb in verbs)]
    subjects = [
        _subjects([lead for lead in leads if start <= lead.citation.start < verb.start()])
        for start, verb in zip(starts, verbs, strict=False)
    ]
    for number, (verb, own) in enumerate(zip(verbs, subjects, strict=True)):
        if not own or _ANOTHER_CLAUSE.search(sentence.text, own[-1].citation.end, verb.start()):
            continue
        if _BY_ANOTHER_ACT.match(sentence.text, verb.end()):
            continue
        end = next((later[0].citation.start for later in subjects[number + 1 :] if later), sentence.end)
        clause = Clause(
            before=_words(sentence, sentence.start, sentence.citations[0].start),
            between=_words(sentence, own[-1].citation.end, verb.start()),
            after=_words(sentence, verb.end(), end),
            next=sentence.text[sentence.end : sentence.end + _NEXT_LENGTH],
        )
        standing = Standing.RECITAL if verb["recital"] else Standing.ARTICLE
        for lead in own:
            if verb.re is _CEASING:
                partial = lead.names_part or bool(_TO_SOME.match(clause.after))
                yield from _changes(lead.citation, ["repeals"], standing, partial, clause)
            elif lead.names_part or not verb["edit"]:
                relations = _relations(verb["verbs"], of_part=True)
                yield from _changes(lead.citation, relations, standing, lead.names_part or bool(verb["partly"]), clause)


def _subjects(leads: list[_Lead]) -> list[_Lead]:
    """The citations that open a clause, with those listed after them; not those after "by", "under" and the like."""
    subjects = []
    is_subject = inside = False
    for lead in leads:
        # A list ends with "and", so after a last comma a new clause begins: "Without prejudice to A, B is repealed".
        listed = lead is not leads[0] and _JOINT.fullmatch(lead.words) and not (lead is leads[-1] and lead.words == ",")
        if not listed:
            is_subject = bool(_OPENS_CLAUSE.search(lead.words)) and not _ASIDE.search(lead.words)
            inside = lead.words.lower().split()[-1:] == ["in"]
        if is_subject:
            subjects.append(replace(lead, names_part=lead.names_part or inside))
    return subjects


def _active_changes(sentence: Sentence, leads: list[_Lead]) -> Iterator[WordedChange]:
    """As in "This Regulation repeals A", or the heading "Amendments to A and B"."""
    verb = None
    for number, lead in enumerate(leads):
        if not _JOINT.fullmatch(lead.words):
            verb = _ACTIVE.search(lead.words)
        if verb:
            standing = Standing.RECITAL if verb["recital"] else Standing.TITLE if verb["heading"] else Standing.ARTICLE
            relations = _relations(verb["verbs"] or verb["heading"] or verb["edit"] or verb["recital"], of_part=True)
            last = [lead, *takewhile(lambda each: _JOINT.fullmatch(each.words), leads[number + 1 :])][-1]
            clause = Clause(after=_words(sentence, last.citation.end, sentence.end))
            yield from _changes(lead.citation, relations, standing, lead.names_part, clause)


def _words(sentence: Sentence, start: int, end: int) -> str:
    return _NOISE.sub("", " ".join(sentence.text[start:end].split()).join("  ")).strip()


def _leads(sentence: Sentence) -> list[_Lead]:
    leads = []
    start = sentence.start
    for citation in sentence.citations:
        words = _words(sentence, max(start, citation.start - _LEAD_LENGTH), citation.start)
        part = _PART.search(words)
        leads.append(_Lead(citation, words[: part.start()].strip() if part else words, bool(part)))
        start = citation.end
    return leads


def _relations(verbs: str, *, of_part: bool) -> list[Relation]:
    """To replace a part of an act is to amend it; to replace all of it is to repeal it."""
    stems = _RELATIONS if of_part else {**_RELATIONS, "replac": "repeals"}
    named = re.findall(r"[a-z]{4,}", verbs.lower())
    return list(
        dict.fromkeys(next((stems[stem] for stem in stems if word.startswith(stem)), "amends") for word in named)
    )


def _changes(
    citation: Citation, relations: list[Relation], standing: Standing, of_part: bool, clause: Clause = _NO_WORDS
) -> Iterator[WordedChange]:
    for relation in relations:
        yield WordedChange(
            citation, relation, standing, relation == "repeals" and (of_part or clause.is_partial), clause
        )
