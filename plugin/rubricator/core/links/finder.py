"""Finds the links of a document."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from operator import attrgetter
from typing import get_args

from rubricator.core.documents import Document, values_at
from rubricator.core.links.acts import ENACTING_FORMULA, HEAD_LENGTH, Act, read_act
from rubricator.core.links.eu import KIND, eu_citations, may_cite_eu_acts
from rubricator.core.links.link import CELEX, MAX_CITATIONS, MAX_LINKS, Citation, Link, Relation
from rubricator.core.links.patterns import PatternCitations, clean_target
from rubricator.core.links.sentences import Sentence, citing_sentences, tidy
from rubricator.core.links.settings import LinkSettings
from rubricator.core.links.timing import Timing
from rubricator.core.links.wording import (
    Standing,
    WordedChange,
    changes_in_sentence,
    changes_in_title,
    repeals_in_list_item,
)
from rubricator.core.text import plain_text

_Finding = tuple[Standing, Link]

_CHANGES_NOTHING = re.compile(
    r"\W{0,3}(?:(?:amended|commission|council|joint|special|european\sparliament|legislative|executive)\s){0,2}"
    r"(?:proposal|draft|opinion|report|communication|judgment|written\squestion|staff\sworking|notice|corrigendum"
    r"|resolution|impact\sassessment|press\srelease|summary|recommendation\sfor|(?:common\s)?position\s(?:\(E|of))",
    re.IGNORECASE,
)
_PREPARATORY_OR_CASE_LAW = ("5", "6")
_KIND_OF_ACT = re.compile(rf"\b(?:{KIND}|act)\b", re.IGNORECASE)
_MAY_CHANGE = re.compile("amend|repeal|cease|correct|modified|replaced|deleted|added|inserted|supplemented|renumbered")
_ENDS_AN_ACT = re.compile("repeal|replace|cease|lapse|expire", re.IGNORECASE)
_LIST_OF_REPEALS = re.compile(
    r"(?P<before>[^.:\n]{0,120}following[^.:]{0,120})\s(?:is|are|shall\sbe)\s(?:hereby\s)?repealed"
    r"(?P<after>[^.:]{0,300}):\s{0,9}(?:(?:\(?\w{1,3}[.)]|[-–—])\s{0,9})?$"
)
_LIST_ITEM = re.compile(r"\s{0,9}(?:\(?\w{1,3}\)|[-–—])\s")


class LinkFinder:
    def __init__(self, settings: LinkSettings | None = None) -> None:
        self._settings = settings or LinkSettings()
        self._readers: list[Callable[[str], Iterator[Citation]]] = [*map(PatternCitations, self._settings.patterns)]
        if self._settings.eu_citations:
            self._readers.append(eu_citations)

    def find(self, document: Document) -> tuple[Link, ...]:
        """One link for each relation and target, changes first. A target that is changed is not also cited."""
        text = f"{document.title}\n\n{document.text}"
        settings = self._settings
        if not (settings.patterns or settings.fields or (settings.eu_citations and may_cite_eu_acts(text))):
            return ()
        title = plain_text(document.title)
        text = tidy(f"{title}\n\n{plain_text(document.text)}")
        citations = self._citations(text)
        act = read_act(document) or Act(" ".join(title[:HEAD_LENGTH].split()))
        findings = chain(self._in_fields(document), self._in_words(act, text, citations))
        return _best([finding for finding in findings if finding[1].target not in (document.id, act.celex)])

    def alias(self, document: Document) -> str | None:
        """The CELEX number of an act whose id is something else."""
        act = read_act(document) if self._settings.eu_citations else None
        return act.celex if act and act.celex != document.id else None

    def _citations(self, text: str) -> list[Citation]:
        """In the order of the text. Where two overlap, the one that starts first or was declared first counts."""
        found = [citation for read in self._readers for citation in islice(read(text), MAX_CITATIONS)]
        citations: list[Citation] = []
        for citation in sorted(found, key=attrgetter("start")):
            if not citations or citations[-1].end <= citation.start:
                citations.append(citation)
        return citations

    def _in_fields(self, document: Document) -> Iterator[_Finding]:
        for field in self._settings.fields:
            for value in islice(values_at(document.source, field.path), MAX_CITATIONS):
                if type(value) in (str, int) and (target := clean_target(str(value))):
                    yield Standing.TITLE, Link(field.relation, target)

    def _in_words(self, act: Act, text: str, citations: list[Citation]) -> Iterator[_Finding]:
        timing = Timing(text)
        sentences = list(citing_sentences(text, citations))
        yield from _mentions(sentences)
        if act.celex and act.celex.startswith(_PREPARATORY_OR_CASE_LAW):
            return
        heading = Sentence(act.title, 0, len(act.title), self._citations(act.title))
        for sentence, change in _changes(heading, sentences, text):
            day, deferred = (None, False) if change.relation == "corrects" else timing(change.clause.words)
            # A recital only says that an act should go; if no article is found to do it, nobody knows when.
            if change.relation == "repeals" and (change.clause.is_uncertain or change.standing == Standing.RECITAL):
                day, deferred = None, True
            quote = sentence.quote(change.citation)
            yield change.standing, Link(change.relation, change.citation.target, quote, change.partial, day, deferred)


def _mentions(sentences: list[Sentence]) -> Iterator[_Finding]:
    seen = set()
    for sentence in sentences:
        for citation in sentence.citations:
            if (key := (citation.relation or "cites", citation.target)) not in seen:
                seen.add(key)
                yield Standing.RECITAL, Link(*key, sentence.quote(citation))


def _changes(title: Sentence, sentences: list[Sentence], text: str) -> Iterator[tuple[Sentence, WordedChange]]:
    if _CHANGES_NOTHING.match(title.text):
        # A corrigendum repeats the title, and sometimes all the text, of the one act that it corrects.
        if title.citations and title.text.lower().startswith("corrigendum"):
            yield title, WordedChange(title.citations[0], "corrects", Standing.TITLE)
        return
    formula = ENACTING_FORMULA.search(text)
    articles_start = formula.start() if formula else 0
    yield from ((title, change) for change in changes_in_title(title) if _holds(title, change, text, articles_start))
    introduction, list_end = None, 0
    for sentence in sentences:
        if not (introduction and sentence.start - list_end < 10 and _LIST_ITEM.match(text, list_end)):
            lead_in = text[max(0, sentence.start - 450) : sentence.start]
            introduction = _LIST_OF_REPEALS.search(lead_in) if "repealed" in lead_in else None
        if introduction:
            list_end = sentence.end
            changes = repeals_in_list_item(sentence, *(" ".join(words.split()) for words in introduction.groups()))
        elif _MAY_CHANGE.search(text[sentence.start : sentence.end].lower()):
            changes = changes_in_sentence(sentence)
        else:
            continue
        for change in changes:
            # A recital says what "should be" done here; what "is" done, it reports of other acts.
            in_place = (change.standing == Standing.RECITAL) == (change.citation.start < articles_start)
            if in_place and not change.citation.relation:
                yield sentence, change


def _holds(title: Sentence, change: WordedChange, text: str, articles_start: int) -> bool:
    """A headline repeals no EU act. Nor does an act whose articles repeal nothing: its title quotes another's."""
    citation = change.citation
    if citation.relation or change.relation != "repeals":
        return not citation.relation
    if re.fullmatch(CELEX, citation.target) and not _KIND_OF_ACT.search(title.text, 0, citation.start):
        return False
    articles_end = text.find("Done at", articles_start)
    return not articles_start or articles_end < 0 or bool(_ENDS_AN_ACT.search(text, articles_start, articles_end))


def _best(findings: list[_Finding]) -> tuple[Link, ...]:
    findings.sort(key=lambda finding: (-finding[0], finding[1].partial))
    best: dict[tuple[Relation, str], Link] = {}
    for _, link in findings:
        best.setdefault((link.relation, link.target), link)
    changed = {target for relation, target in best if relation != "cites"}
    links = [link for link in best.values() if link.relation != "cites" or link.target not in changed]
    return tuple(sorted(links, key=lambda link: get_args(Relation).index(link.relation))[:MAX_LINKS])
