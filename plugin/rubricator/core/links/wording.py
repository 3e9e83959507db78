"""What a title or a sentence does to the documents that it cites, by the drafting conventions of legal English."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

from rubricator.core.links.eu import AUTHORS, ISSUER, KIND
from rubricator.core.links.link import Citation, Relation
from rubricator.core.links.sentences import Sentence


class Standing(IntEnum):
    """Where a change is stated. The articles say most exactly what is done; a recital only announces it."""

    RECITAL = 1
    TITLE = 2
    ARTICLE = 3


@dataclass(frozen=True, slots=True)
class Change:
    citation: Citation
    relation: Relation
    standing: Standing
    partial: bool = False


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
_UNIT = (
    r"(?:annex(?:es)?|appendix|appendices"
    r"|(?:article|chapter|title|section|part|point|(?:sub)?paragraph|indent|sentence|table|provision|recital)s?)"
)
_ORDINAL = r"(?:the|certain|first|second|third|[a-z]{3,6}th|last)"
_NUMBERING = r"(?:[0-9(][\w().-]{0,15}|(?-i:[IVXA-H]{1,6}[a-z]?))"
_PART = _pattern(
    rf"\b(?:{_ORDINAL} ){{0,2}}{_UNIT}(?:,? (?:{_UNIT}|{_ORDINAL}|{_NUMBERING}|and|to|of|in)){{0,40}},? (?:of|to|in)$"
)
_BULLET = r"(?:\(?\w{1,3}[.)] ?|[-–—] ?|Article \w{1,4} ?)"
_JOINT = _pattern(r",|,? ?(?:and|as well as)(?: of| to)?")
_OPENS_CLAUSE = _pattern(rf"(?:^{_BULLET}{{0,2}}|,|\band|\b(?:accordingly|therefore|consequently|whereas))(?: ?\bin)?$")

_DOING = r"(?:amending|repealing|correcting|modifying|adapting|replacing|rectifying)"
_TITLE_VERBS = _pattern(
    rf"\b(?P<partly>partially )?(?P<verbs>{_DOING}(?:(?:,| and) [a-z]+ing){{0,2}}|^amendments? (?:to|of))"
    r"(?:,[^,]{1,150},| for the \w+ time| to (?:scientific and )?technical progress"
    r"| (?:[\w,]+ ){1,9}(?:language versions? of|(?:laid down|set out) in)){0,2}$"
)
_ADVERBS = r"(?:(?:hereby|therefore|also|thus|accordingly|consequently|further) ){0,2}"
_PASSIVE = _pattern(
    rf"\b(?:is|are|(?:shall|(?P<recital>should|must|needs? to)) {_ADVERBS}be) {_ADVERBS}"
    r"(?P<verbs>(?:amended|repealed|corrected|modified)(?: and corrected)?"
    r"|(?P<edit>replaced|deleted|added|inserted|supplemented|renumbered))\b".replace(" ", r"\s{1,3}")
)
_ACTIVE = _pattern(
    rf"(?:^{_BULLET}?this \w+ {_ADVERBS}(?P<verbs>amends|repeals|corrects)"
    rf"|^{_BULLET}?(?P<heading>amendments?|corrections?) (?:to|of)"
    rf"|\b(?:is|are|be) {_ADVERBS}(?P<edit>added|inserted|deleted) (?:to|in|into|from)"
    rf"|\b(?:necessary|appropriate) to (?P<recital>amend|repeal|correct))$"
)
_ANOTHER_CLAUSE = _pattern(r"\b(?:shall|should|may|is|are|has|have|was|were|where|when|if|unless|until|provides?)\b")
_BY_ANOTHER_ACT = _pattern(rf"(?: and replaced)?(?:,[^,]{{0,60}},)?\sby\s{ISSUER}{{0,3}}(?:{KIND})")
_ASIDE = _pattern(r"(?:without prejudice|subject to|notwithstanding|by way of|in accordance with)[^,]*$")
_QUOTED = re.compile(r"\s{0,3}[‘“\"'«]")
_QUOTATION_END = re.compile(r"[’'][.;,\" ]{0,4}\n|\nArticle [0-9]+\n")
_QUOTATION_LENGTH = 3000
_EXCEPTION = _pattern(
    r"\b(?:with the exception|except|save for|in ?so ?far as|to the extent|in part|partially"
    r"|as regards|in respect of)\b"
)
_PROVISO = _pattern(r"without prejudice|subject to|references to")
_RELATIONS: dict[str, Relation] = {"repeal": "repeals", "corr": "corrects", "rectif": "corrects"}


def changes_in_title(title: Sentence) -> Iterator[Change]:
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
            yield from _changes(lead.citation, relations, Standing.TITLE, partial)


def changes_in_sentence(sentence: Sentence) -> Iterator[Change]:
    """Text in quotation marks is being put into another act, so its changes are not this document's."""
    opened = sentence.text.rfind(":\n‘", max(0, sentence.start - _QUOTATION_LENGTH), sentence.start)
    still_open = opened >= 0 and not _QUOTATION_END.search(sentence.text, opened, sentence.start)
    if not still_open and not _QUOTED.match(sentence.text, sentence.start):
        leads = _leads(sentence)
        yield from _passive_changes(sentence, leads)
        yield from _active_changes(leads)


def changes_in_list_item(item: Sentence, relation: Relation) -> Iterator[Change]:
    """An item under "The following acts are repealed:"."""
    for lead in _subjects(_leads(item)):
        yield from _changes(lead.citation, [relation], Standing.ARTICLE, lead.names_part)


def _passive_changes(sentence: Sentence, leads: list[_Lead]) -> Iterator[Change]:
    """As in "A and Article 2 of B are repealed", or "In A, the following is added"."""
    start = sentence.start
    for verb in _PASSIVE.finditer(sentence.text, sentence.start, sentence.end):
        before = [lead for lead in leads if start <= lead.citation.start < verb.start()]
        start = verb.end()
        subjects = _subjects(before)
        if not subjects or _ANOTHER_CLAUSE.search(sentence.text, subjects[-1].citation.end, verb.start()):
            continue
        if _BY_ANOTHER_ACT.match(sentence.text, verb.end()):
            continue
        proviso = _PROVISO.search(sentence.text, verb.end(), sentence.end)
        end = proviso.start() if proviso else sentence.end
        excepted = bool(_EXCEPTION.search(sentence.text, verb.end(), end)) or bool(
            _EXCEPTION.match(sentence.text[subjects[-1].citation.end : verb.start()].lstrip(", "))
        )
        standing = Standing.RECITAL if verb["recital"] else Standing.ARTICLE
        for lead in subjects:
            if lead.names_part or not verb["edit"]:
                relations = _relations(verb["verbs"], of_part=True)
                yield from _changes(lead.citation, relations, standing, lead.names_part or excepted)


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


def _active_changes(leads: list[_Lead]) -> Iterator[Change]:
    """As in "This Regulation repeals A", or the heading "Amendments to A and B"."""
    verb = None
    for lead in leads:
        if not _JOINT.fullmatch(lead.words):
            verb = _ACTIVE.search(lead.words)
        if verb:
            standing = Standing.RECITAL if verb["recital"] else Standing.TITLE if verb["heading"] else Standing.ARTICLE
            relations = _relations(verb["verbs"] or verb["heading"] or verb["edit"] or verb["recital"], of_part=True)
            yield from _changes(lead.citation, relations, standing, lead.names_part)


def _leads(sentence: Sentence) -> list[_Lead]:
    leads = []
    start = sentence.start
    for citation in sentence.citations:
        words = sentence.text[max(start, citation.start - _LEAD_LENGTH) : citation.start]
        words = _NOISE.sub("", " ".join(words.split()).join("  ")).strip()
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


def _changes(citation: Citation, relations: list[Relation], standing: Standing, partial: bool) -> Iterator[Change]:
    return (Change(citation, relation, standing, partial and relation == "repeals") for relation in relations)
