import datetime
from dataclasses import replace

import pytest

from rubricator.core.documents import Document, Fields
from rubricator.core.dossiers import news
from rubricator.core.dossiers.consolidation import Histories, consolidate
from rubricator.core.dossiers.dossier import Dossier, DossierEntry, Folder
from rubricator.core.dossiers.extracts import Extract, extract
from rubricator.core.links.eu import eu_citations
from rubricator.core.links.finder import LinkFinder
from rubricator.core.links.link import Link
from rubricator.core.links.names import act_name
from rubricator.core.links.settings import LinkPattern, LinkSettings
from rubricator.core.text import Analyzer
from support.acts import CORRIGENDUM, JOURNEYS, TRANSPORT

NOW = datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC)
TODAY = NOW.date()
LATER = datetime.date(2030, 1, 1)
BASE = Extract("base", "base", "Base", fingerprint="1")
DOSSIER = Dossier("d", "Welfare", "acts", "ann", NOW, folders=(Folder("", (DossierEntry("base", added_by="ann"),)),))


def read(record, settings=None):
    document = Fields().document(record)
    return extract(document, record.get("date"), LinkFinder(settings).find(document), Analyzer())


def source(name, link, date=None):
    return Extract(name, name, name, date, "1", links=(link,))


def view(*others, day=TODAY):
    return consolidate(DOSSIER, Histories([BASE, *others], day), {})


def test_an_act_is_summed_up_by_its_first_article():
    assert (
        read(TRANSPORT).summary
        == "This Regulation protects live animals during road transport by limiting journey times."
    )


@pytest.mark.parametrize("line_break", ["\n", ""])
def test_the_amending_passage_is_the_whole_article_with_the_articles_that_it_inserts(line_break):
    (passage,) = read({**JOURNEYS, "text": JOURNEYS["text"].replace("\n", line_break)}).passages["32005R9001"]
    assert passage.startswith("Article 1\nRegulation (EC) No 9001/2005 is amended as follows:")
    assert passage.endswith("watered every four hours.’")


def test_outside_eu_law_the_passage_is_the_paragraph_that_the_sentence_announces():
    record = {"id": "POL-2", "text": "POL-1 is amended as follows:\nLeave is 30 days.\n\nAsk your manager."}
    passages = read(record, LinkSettings(False, (LinkPattern("POL-[0-9]+"),))).passages
    assert passages == {"POL-1": ("POL-1 is amended as follows:\nLeave is 30 days.",)}


@pytest.mark.parametrize(
    ("date", "day"),
    [
        ("2010-02-03T10:00:00Z", (2010, 2, 3)),
        ("1265155200000", (2010, 2, 3)),
        ("soon", (2005, 3, 3)),
        (None, (2005, 3, 3)),
    ],
)
def test_the_date_is_the_record_s_or_else_the_one_in_the_title(date, day):
    assert read({**TRANSPORT, "date": date}).date == datetime.date(*day)


def test_a_corrigendum_shows_its_corrections_and_never_takes_the_date_of_the_act_that_it_corrects():
    record = {**CORRIGENDUM, "date": "2005-03-03"}
    published = read({**record, "text": f"7.11.2006\nOfficial Journal\n{record['title']}\n{record['text']}"})
    assert (read(record).date, published.date) == (None, datetime.date(2006, 11, 7))
    assert published.passages == {TRANSPORT["id"]: (record["text"],)}


def test_changes_come_in_date_order_with_the_undated_last():
    amends = Link("amends", "base")
    others = (
        source("a", amends),
        source("b", amends, datetime.date(2012, 1, 1)),
        source("c", amends, datetime.date(2001, 1, 1)),
    )
    assert [change.document for change in view(*others, source("d", Link("cites", "base"))).items[0].changes] == list(
        "cba"
    )


@pytest.mark.parametrize(
    ("link", "date", "effect", "repealed"),
    [
        (Link("repeals", "base"), None, "Repealed", True),
        (Link("repeals", "base", effective=TODAY), None, "Repealed from 1 January 2024", True),
        (Link("repeals", "base", partial=True), None, "Repealed in part", False),
        (Link("repeals", "base", effective=LATER), None, "To be repealed from 1 January 2030", False),
        (Link("repeals", "base", deferred=True), None, "To be repealed from a day not named", False),
        (Link("repeals", "base"), LATER, "To be repealed", False),
    ],
)
def test_only_a_whole_repeal_that_has_taken_effect_marks_an_act_repealed(link, date, effect, repealed):
    (item,) = view(source("a", link, date)).items
    assert (item.changes[0].effect, item.repealed) == (effect, repealed)


def test_the_corrigendum_of_an_amending_act_goes_with_it():
    (change,) = view(source("a", Link("amends", "base")), source("b", Link("corrects", "a"))).items[0].changes
    assert [each.document for each in change.corrigenda] == ["b"]


def test_a_repeal_is_news_again_on_the_day_that_it_takes_effect():
    repealing = source("a", Link("repeals", "base", effective=LATER))
    before = news.Sight(news.states(view(repealing)))
    assert list(news.developments(view(repealing), before, "ann")) == []
    assert [each.event for each in news.developments(view(repealing, day=LATER), before, "ann")] == ["repealed"]


def test_news_last_for_a_visit_and_go_after_a_pause():
    old, new = news.Sight(news.states(view())), news.Sight(news.states(view(replace(BASE, fingerprint="2"))))
    visit = news.Visit("d", "ann", NOW, old, NOW, old).continued(new, arrival := NOW + datetime.timedelta(days=1))
    assert visit.continued(new, arrival + news.PAUSE / 2).before == old
    assert visit.continued(new, arrival + news.PAUSE * 2).before == new


@pytest.mark.parametrize(
    ("celex", "name"),
    [
        ("32005R0001", "Regulation 1/2005"),
        ("31971R1408", "Regulation 1408/71"),
        ("32016R0679", "Regulation 2016/679"),
        ("32006R2023", "Regulation No 2023/2006"),
        ("31993L0013", "Directive 93/13"),
        ("POL-7", "POL-7"),
    ],
)
def test_acts_are_named_as_lawyers_cite_them(celex, name):
    assert act_name(celex) == name


@pytest.mark.parametrize("year", [1962, 1991, 1999, 2005, 2014, 2015, 2026])
def test_the_name_of_a_regulation_reads_back_as_that_regulation(year):
    for celex in (f"3{year}R{number:04}" for number in (1, 60, 96, 679, *range(1990, 2110))):
        assert [citation.target for citation in eu_citations(act_name(celex))] == [celex]


def test_an_act_in_html_is_known_by_its_heading():
    text = "<p>COUNCIL REGULATION (EC) No 1/2005 of 22 December 2004</p><p>on transport</p><p>Having regard to it</p>"
    assert LinkFinder().alias(Document("doc1", text=text)) == "32005R0001"
    found = read({"id": "doc1", "text": text})
    assert (found.name, found.date) == ("32005R0001", datetime.date(2004, 12, 22))
