"""Finds the links of a document."""

import re
from collections.abc import Callable, Iterator
from heapq import merge
from itertools import islice
from typing import get_args

from rubricator.core.documents import Document, values_at
from rubricator.core.links.acts import read_act
from rubricator.core.links.eu import eu_citations
from rubricator.core.links.link import MAX_CITATIONS, MAX_LINKS, Citation, Link, Relation
from rubricator.core.links.patterns import PatternCitations, clean_target
from rubricator.core.links.sentences import Sentence, citing_sentences
from rubricator.core.links.settings import LinkSettings
from rubricator.core.links.timing import Timing
from rubricator.core.links.wording import Change, Standing, changes_in_list_item, changes_in_sentence, changes_in_title

_Finding = tuple[Standing, Link]

_CHANGES_NOTHING = re.compile(
    r"\W{0,3}(?:(?:amended|commission|council|joint|special)\s){0,2}"
    r"(?:proposal|draft|opinion|report|communication|judgment|written\squestion|staff\sworking|notice|corrigendum)\b",
    re.IGNORECASE,
)
_MAY_CHANGE = re.compile(
    "amend|repeal|correct|modified|adapted|replaced|deleted|added|inserted|supplemented|renumbered"
)
_ENACTING_FORMULA = re.compile(r"HA(?:S|VE)\s(?:ADOPTED|DECIDED|AGREED)")
_LIST_OF_REPEALS = re.compile(
    r"following[^.:]{0,120}\srepealed[^.:]{0,300}:\s{0,9}(?:(?:\(?\w{1,3}[.)]|[-–—])\s{0,9})?$"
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
        findings = list(self._in_fields(document))
        own_ids = {document.id}
        if citations := self._citations(f"{document.title}\n\n{document.text}"):
            act = read_act(document)
            own_ids.add(act.celex or document.id if act else document.id)
            findings += self._in_words(document, act.title if act else document.title, citations)
        return _best([finding for finding in findings if finding[1].target not in own_ids]) if findings else ()

    def _citations(self, text: str) -> list[Citation]:
        citations: list[Citation] = []
        found = merge(*(read(text) for read in self._readers), key=lambda citation: citation.start)
        for citation in islice(found, MAX_CITATIONS):
            if not citations or citations[-1].end <= citation.start:
                citations.append(citation)
        return citations

    def _in_fields(self, document: Document) -> Iterator[_Finding]:
        for field in self._settings.fields:
            for value in islice(values_at(document.source, field.path), MAX_CITATIONS):
                if type(value) in (str, int) and (target := clean_target(str(value))):
                    yield Standing.TITLE, Link(field.relation, target)

    def _in_words(self, document: Document, title: str, citations: list[Citation]) -> Iterator[_Finding]:
        text = f"{document.title}\n\n{document.text}"
        timing = Timing(text)
        sentences = list(citing_sentences(text, citations))
        yield from _mentions(sentences)
        heading = Sentence(title, 0, len(title), self._citations(title))
        for sentence, change, wording in _changes(heading, sentences, text):
            day, deferred = timing(" ".join(wording.split()))
            quote = sentence.quote(change.citation)
            yield change.standing, Link(change.relation, change.citation.target, quote, change.partial, day, deferred)


def _mentions(sentences: list[Sentence]) -> Iterator[_Finding]:
    seen = set()
    for sentence in sentences:
        for citation in sentence.citations:
            if (key := (citation.relation or "cites", citation.target)) not in seen:
                seen.add(key)
                yield Standing.RECITAL, Link(*key, sentence.quote(citation))


def _changes(title: Sentence, sentences: list[Sentence], text: str) -> Iterator[tuple[Sentence, Change, str]]:
    """Each change, with its sentence and the words that may say when it takes effect."""
    if _CHANGES_NOTHING.match(title.text):
        # A corrigendum repeats the title, and sometimes all the text, of the one act that it corrects.
        if title.citations and title.text.lower().startswith("corrigendum"):
            yield title, Change(title.citations[0], "corrects", Standing.TITLE), ""
        return
    yield from ((title, change, "") for change in changes_in_title(title) if not change.citation.relation)
    formula = _ENACTING_FORMULA.search(text)
    articles_start = formula.start() if formula else 0
    introduction, list_end = None, 0
    for sentence in sentences:
        words = text[sentence.start : sentence.end]
        if not (introduction and sentence.start - list_end < 10 and _LIST_ITEM.match(text, list_end)):
            introduction = _LIST_OF_REPEALS.search(text, max(0, sentence.start - 450), sentence.start)
        if introduction:
            list_end = sentence.end
            changes, words = changes_in_list_item(sentence, "repeals"), f"{words} {introduction[0]}"
        elif _MAY_CHANGE.search(words.lower()):
            changes = changes_in_sentence(sentence)
        else:
            continue
        for change in changes:
            # A recital says what "should be" done here; what "is" done, it reports of other acts.
            in_place = (change.standing == Standing.RECITAL) == (change.citation.start < articles_start)
            if in_place and not change.citation.relation:
                yield sentence, change, words


def _best(findings: list[_Finding]) -> tuple[Link, ...]:
    findings.sort(key=lambda finding: (-finding[0], finding[1].partial, finding[1].effective is None))
    best: dict[tuple[Relation, str], Link] = {}
    for _, link in findings:
        best.setdefault((link.relation, link.target), link)
    changed = {target for relation, target in best if relation != "cites"}
    links = [link for link in best.values() if link.relation != "cites" or link.target not in changed]
    return tuple(sorted(links, key=lambda link: get_args(Relation).index(link.relation))[:MAX_LINKS])
