"""A dossier as lines for the terminal."""

from collections.abc import Iterator
from textwrap import indent

from rubricator.core.dossiers.consolidation import ConsolidatedAct, Consolidation, written
from rubricator.core.dossiers.dossier import Dossier
from rubricator.core.dossiers.news import News
from rubricator.core.text.excerpts import shorten
from rubricator.workflows.figures import counted

_TITLE_LENGTH = 150


def audience(dossier: Dossier) -> str:
    if dossier.sharing == "private":
        return f"Private to {dossier.owner}."
    editors = f"{dossier.owner} and the team {dossier.team}" if dossier.team else dossier.owner
    return f"{editors} may change it{'; everyone may read it' * (dossier.sharing == 'everyone')}."


def view_lines(view: Consolidation, *, passages: bool) -> Iterator[str]:
    dossier = view.dossier
    yield from filter(None, [f"{dossier.title}  [{dossier.id}]", dossier.description, audience(dossier), view.notice])
    for section in view.sections:
        if section.folder:
            yield f"\n== {section.folder}"
        for item in section.items:
            yield from _item_lines(item, passages)
    if view.lacking:
        yield "\nCited, but not in the index: " + ", ".join(each.name for each in view.lacking)
    if dossier.queries:
        yield "\nRemembered searches"
    for number, query in enumerate(dossier.queries, 1):
        yield f"  {number}. " + (" · ".join(filter(None, [query.text, *query.concepts, *query.attributes])) or "all")


def news_lines(view: Consolidation, news: News) -> Iterator[str]:
    since = f"{news.since.astimezone():%Y-%m-%d %H:%M}"
    yield f"Since {since}:" if news.developments or news.matches else f"Nothing is new since {since}."
    names = {item.entry.document: item.name for item in view.items}
    for each in news.developments:
        yield f"  {names[each.document]}: {shorten(each.description, _TITLE_LENGTH)}" + f"  [{each.by}]" * bool(each.by)
    if news.matches:
        yield f"Its searches find {counted(news.match_count, 'new document')}:"
    for match in news.matches:
        yield f"  {shorten(match.title, _TITLE_LENGTH)}  [{match.document}]"
    if news.broad:
        yield "A remembered search finds so much that only its best hits are watched: narrow it."


def _item_lines(item: ConsolidatedAct, passages: bool) -> Iterator[str]:
    entry = item.entry
    marks = ["REPEALED"] * item.repealed + ["NO LONGER IN THE INDEX"] * (item.fingerprint is None)
    yield f"\n{shorten(item.title, _TITLE_LENGTH)}  [{entry.document}]"
    yield "  " + " · ".join(filter(None, [*marks, written(item.date), "★" * entry.rank]))
    for comment in entry.comments:
        yield indent(f"{comment.author}: {comment.text}  [{comment.id}]", "  ")
    for change in item.changes:
        yield f"  - {change.effect} by {shorten(change.title, 80)} ({written(change.date)})  [{change.document}]"
        for passage in filter(None, change.passages or [change.link.sentence]) if passages else ():
            yield indent(passage, "      ")
        for corrigendum in change.corrigenda:
            yield f"    That act was itself corrected ({written(corrigendum.date)})  [{corrigendum.document}]"
