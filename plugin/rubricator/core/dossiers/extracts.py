"""What a dossier shows of a document: its title, date, summary, and the passages that change other documents."""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from rubricator.core.clustering.passages import best_passages
from rubricator.core.documents import Document
from rubricator.core.links.acts import ENACTING_FORMULA, read_act
from rubricator.core.links.dates import DATE, read_date
from rubricator.core.links.eu import eu_citations
from rubricator.core.links.link import Link
from rubricator.core.text import Analyzer, plain_text
from rubricator.core.text.excerpts import shorten

MAX_PASSAGE_LENGTH = 2000
MAX_PASSAGES = 5
SUMMARY_LENGTH = 500
_TITLE_LENGTH = 1000
_OPENING = 400
_READ_FOR_SUMMARY = 20_000

# A heading has a line to itself, or in text that lost its line breaks it is glued to its neighbours.
_ARTICLE = re.compile(r"Article\s([0-9]{1,3}?)(?=[^\S\n]*\n|\s{0,3}[A-Z]|\s{0,3}1\s?\.\s)")
_BEFORE_ARTICLE = re.compile(r"(?:\n\s?|[.:;][’'\"”]?\s?|[A-Za-z)])\Z")
_END_OF_ARTICLES = re.compile(r"Done at \w+|\nANNEX\b")
_CHANGE = re.compile(
    r"\b(?:is|are|shall\sbe)\s(?:hereby\s)?(?:amended|repealed|corrected|replaced|deleted|added|inserted)"
    r"|\AArticle\s[0-9]+\n(?:Amendments?\s(?:to|of)|Repeal|Correction)"
)
_JOURNAL_DATE = re.compile(r"\s*([0-9]{1,2})\.([0-9]{1,2})\.([0-9]{4})\s")
_FIRST_CORRECTION = re.compile(r"^(?:\(?[0-9]\W{1,3})?(?:(?:On\s)?pages?\s[0-9]|for:)", re.IGNORECASE | re.MULTILINE)
_ARTICLE_TITLE = re.compile(r"[A-Z][^.:;\n]{2,80}?[a-z](?:\n|(?=[A-Z][a-z]|1\.\s))")


@dataclass(frozen=True, slots=True)
class Extract:
    """`name` is what links call the document: its CELEX number, or else its id. `passages` are by their target."""

    id: str
    name: str
    title: str = ""
    date: datetime.date | None = None
    fingerprint: str = ""
    summary: str = ""
    links: tuple[Link, ...] = ()
    passages: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


def extract(document: Document, date: str | None, links: Sequence[Link], analyzer: Analyzer) -> Extract:
    act = read_act(document)
    text = plain_text(document.text)
    articles = _articles(text) if act else []
    title = " ".join((act.title if act and act.title else plain_text(document.title)).split())
    changes = [link for link in links if link.relation != "cites"]
    day = _day(date) or (act.date if act else None)
    if act and title.lower().startswith("corrigendum"):
        day = _corrigendum_day(title, text, day)
        first = _FIRST_CORRECTION.search(text)
        corrections = [shorten(text[first.start() :], MAX_PASSAGE_LENGTH)] if first else []
        passages = {link.target: tuple(corrections) for link in changes}
    else:
        passages = _passages(text, articles, changes)
    return Extract(
        id=document.id,
        name=(act and act.celex) or document.id,
        title=shorten(title, _TITLE_LENGTH) or document.id,
        date=day,
        fingerprint=document.fingerprint,
        summary=_summary(Document(document.id, title, text[:_READ_FOR_SUMMARY]), articles, analyzer),
        links=tuple(links),
        passages=passages,
    )


def _day(written: str | None) -> datetime.date | None:
    """The engine's two default forms: ISO 8601, and milliseconds since 1970."""
    try:
        if written and written.isdecimal() and len(written) > len("YYYYMMDD"):
            return datetime.datetime.fromtimestamp(int(written) / 1000, datetime.UTC).date()
        return datetime.date.fromisoformat((written or "")[:10].replace("/", "-"))
    except (ValueError, OverflowError, OSError):
        return None


def _corrigendum_day(title: str, text: str, recorded: datetime.date | None) -> datetime.date | None:
    """Records often give a corrigendum the date of the corrected act. Its own is that of its Official Journal."""
    if published := _JOURNAL_DATE.match(text):
        return _day(f"{published[3]}-{published[2]:0>2}-{published[1]:0>2}") or recorded
    corrected = re.search(DATE, title)
    return None if corrected and read_date(corrected[0]) == recorded else recorded


def _summary(document: Document, articles: Sequence[str], analyzer: Analyzer) -> str:
    """An act states its subject in its first article, unless that only changes another act."""
    if articles and articles[0].startswith("Article 1\n") and not _CHANGE.search(articles[0], 0, _OPENING):
        body = articles[0].partition("\n")[2]
        heading = _ARTICLE_TITLE.match(body)
        return shorten(" ".join(body[heading.end() if heading else 0 :].split()), SUMMARY_LENGTH)
    # The opening of an act only repeats its title and names its legal basis.
    reasons = ENACTING_FORMULA.split(document.text)[0].partition("Whereas")[2].lstrip(":, \n") if articles else ""
    (passages,) = best_passages([replace(document, text=reasons or document.text)], analyzer, length=SUMMARY_LENGTH)
    return " ".join(" ".join(passages).split())


def _articles(text: str) -> list[str]:
    formula = ENACTING_FORMULA.search(text)
    headings = list(_headings(text, formula.end() if formula else 0))
    if not headings:
        return []
    end = _END_OF_ARTICLES.search(text, headings[-1].end())
    ends = [following.start() for _, following in pairwise(headings)] + [end.start() if end else len(text)]
    return [f"Article {each[1]}\n{text[each.end() : end].strip()}" for each, end in zip(headings, ends, strict=True)]


def _headings(text: str, start: int) -> Iterator[re.Match[str]]:
    """An act's own articles count up; those that it quotes, to insert them elsewhere, fall out of step."""
    found = _ARTICLE.finditer(text, start)
    candidates = [each for each in found if _BEFORE_ARTICLE.search(text, max(0, each.start() - 3), each.start())]
    last_place = {int(each[1]): each.start() for each in candidates}
    number = 0
    for each in candidates:
        next_is_missing = last_place.get(number + 1, -1) < each.start()
        if int(each[1]) == number + 1 or (int(each[1]) > number and next_is_missing):
            number = int(each[1])
            yield each


def _passages(text: str, articles: Sequence[str], changes: Sequence[Link]) -> dict[str, tuple[str, ...]]:
    if not changes:
        return {}
    changing = [article for article in articles if _CHANGE.search(article, 0, _OPENING)]
    named = [{citation.target for citation in eu_citations(article[:_OPENING])} for article in changing]
    is_only_target = len({link.target for link in changes}) == 1
    passages = {}
    for link in changes:
        found = [article for article, targets in zip(changing, named, strict=True) if link.target in targets]
        if not found and is_only_target:
            found = [article for article, targets in zip(changing, named, strict=True) if not targets]
        found = found or _announced(text, link.sentence)
        passages[link.target] = tuple(shorten(passage, MAX_PASSAGE_LENGTH) for passage in found[:MAX_PASSAGES])
    return passages


def _announced(text: str, sentence: str) -> list[str]:
    """A sentence such as "Policy 7 is amended as follows:", with the paragraph that follows."""
    if not sentence.endswith(":") or (start := text.find(sentence)) < 0:
        return []
    following = text[start + len(sentence) : start + 2 * MAX_PASSAGE_LENGTH].strip().partition("\n\n")[0]
    return [f"{sentence}\n{following}"]
