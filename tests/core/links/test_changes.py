from datetime import date

import pytest

from rubricator.core.documents import Document
from rubricator.core.links.acts import read_act
from rubricator.core.links.finder import LinkFinder
from rubricator.core.links.link import Link

A, B, C = "Directive 91/628/EEC", "Regulation (EC) No 1255/97", "Decision 2001/298/EC"
NAMES = {"31991L0628": "A", "31997R1255": "B", "32001D0298": "C"}
HEADING = "Council Regulation (EC) No 1/2005 of 22 December 2004"


def find(text="", title=""):
    return LinkFinder().find(Document("act.html", title, text))


def changes(text="", title=""):
    found = (link for link in find(text, title) if link.relation != "cites")
    return ", ".join(f"{'partly ' * link.partial}{link.relation} {NAMES[link.target]}" for link in found)


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        (f"on transport and amending {A} and {B}, and repealing {C}", "repeals C, amends A, amends B"),
        (f"amending {A} as regards rest periods and Council {B} as regards stalls", "amends A, amends B"),
        (f"amending {A} as regards the animals listed in {B} and {C}", "amends A"),
        (f"amending {A} amending {B}", "amends A"),
        (f"amending Annexes I and II to {A}", "amends A"),
        (f"amending, for the third time, {A}", "amends A"),
        (f"amending and correcting {B}", "amends B, corrects B"),
        (f"correcting the Polish language version of {B}", "corrects B"),
        (f"repealing Article 4 of {A}", "partly repeals A"),
        (f"supplementing {B}", ""),
    ],
)
def test_a_title_says_what_the_act_changes(subject, expected):
    assert changes(title=f"{HEADING} {subject}") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{A} is hereby amended as follows:", "amends A"),
        (f"In Article 3(2) of {A}, the second subparagraph is deleted.", "amends A"),
        (f"In {B}, the following Article is inserted:", "amends B"),
        (f"The following point is added to Annex I to {B}:", "amends B"),
        (f"Article 9\nAmendments to {A} and {B}\nThey read as follows.", "amends A, amends B"),
        (f"This Regulation repeals {A}.", "repeals A"),
        (f"1. {A} and Article 5 of {B} are repealed.", "repeals A, partly repeals B"),
        (f"{A} is repealed, with the exception of Article 5.", "partly repeals A"),
        (f"{A} is repealed, without prejudice to duties as regards transposition.", "repeals A"),
        (f"{A}, as amended by {B} and {C}, is repealed.", "repeals A"),
        (f"Without prejudice to Article 2 and Article 7 of {B}, {A} is repealed.", "repeals A"),
        (f"Council\n{A} is\nrepealed.", "repeals A"),
        (f"The following acts are repealed:\n(a) {A};\n(b) {B}.\nArticle 5\n{C} applies.", "repeals A, repeals B"),
        (f"The following acts are repealed:\r\n— {A},\r\n— {B}.", "repeals A, repeals B"),
        (f"It is reviewed.Article 12RepealCouncil {A} is repealed.Article 13", "repeals A"),
        (f"Where {A} is amended, the list is reviewed.", ""),
        (f"{A} is not repealed.", ""),
        (f"{A} is repealed by {B}.", ""),
        (f"{A} is repealed and replaced, with effect from 1 May 2018, by {B}.", ""),
        (f"References to {A} are replaced by references to this Regulation.", ""),
        (f"{A} applies until the permits are repealed.", ""),
        (f"(4) {B} of 25 June 1997 amending {A} (OJ L 174, 2.7.1997, p. 1).", ""),
        (f"Article 7 of {B} is replaced by the following:\n‘Article 7\n{A} is repealed.’", "amends B"),
        (f"Whereas:\n(1) {A} is repealed.\n(2) {B} should therefore be amended,\nHAS ADOPTED THIS ACT:", "amends B"),
        (f"Campaigners say that, in their view, {A} should be repealed.", ""),
    ],
)
def test_a_sentence_changes_only_the_acts_that_its_verb_governs(text, expected):
    assert changes(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"{A} is repealed for pigs.",
        f"{A} is repealed as from 1 May 2001 with regard to pigs.",
        f"{A} is repealed, apart from Article 5.",
        f"{A} is partially repealed.",
        f"With the exception of Article 5, {A} is repealed.",
        f"{A}, Article 5, is repealed.",
        f"Articles 3 to 5 of, and Annex II to, {A} are repealed.",
        f"This Regulation repeals {A} as regards pigs.",
        f"The following acts are repealed as regards pigs:\n(a) {A}.",
        f"The following acts are repealed:\n(a) {A}, with the exception of Article 5.",
        f"{A} is repealed. However, Article 5 shall remain in force.",
    ],
)
def test_a_repeal_with_a_limit_is_partial(text):
    assert changes(text) == "partly repeals A"


@pytest.mark.parametrize(
    "text",
    [
        f"If no agreement is reached, {A} is repealed.",
        f"{A} is repealed from 1 May 2001, provided that the levy is paid.",
        f"{A} shall be repealed once all States have ratified.",
        f"{A} shall be repealed at the end of the transitional period.",
        f"{A} is repealed effective May 1, 2031.",
        f"{A} is repealed with effect from the entry into force of the rules adopted under Article 45.",
        f"{A} is repealed.\nThis Regulation shall apply from the day on which the system starts.",
        f"Whereas {A} should be repealed,\nHAS ADOPTED THIS DECISION:",
    ],
)
def test_a_repeal_that_waits_for_something_is_deferred(text):
    assert [(link.relation, link.partial, link.deferred) for link in find(text)] == [("repeals", False, True)]


@pytest.mark.parametrize(
    "text",
    [
        f"The following acts are not repealed:\n(a) {A}.",
        f"The following acts were repealed in 1999:\n(a) {A}.",
        f"According to the minister, {A} is repealed.",
        f'The rule says: "Fees end. {A} is repealed."',
        f"It is replaced by the following:\n“Article 7\n{A} is repealed.”",
        f"It is replaced by the following: ‘1. Fees end. {A} is repealed.’",
    ],
)
def test_a_denied_reported_or_quoted_repeal_is_a_citation(text):
    assert [link.relation for link in find(text)] == ["cites"]


def test_only_a_partial_repeal_counts_as_an_amendment():
    assert [Link(each, "a", partial=True).overall_relation for each in ("repeals", "cites")] == ["amends", "cites"]


def test_each_clause_has_its_own_day():
    links = find(f"{A} is repealed as from 1 May 2005 and {B} is repealed as from 1 May 2031.")
    assert [link.effective.year for link in links] == [2005, 2031]


@pytest.mark.parametrize(
    "title",
    [
        "Proposal for a Regulation",
        "European Parliament legislative resolution on the proposal for a regulation",
        "Position (EU) No 6/2016 of the Council with a view to the adoption of a Regulation",
        "Impact assessment accompanying the Regulation",
    ],
)
def test_what_only_prepares_an_act_changes_nothing(title):
    assert changes(f"{A} is repealed.", f"{title} repealing {A}") == ""


def test_a_headline_repeals_nothing():
    assert changes(title=f"Parliament votes against repealing {A}") == ""


def test_a_repeal_in_the_title_of_the_amended_act_is_not_the_amending_acts():
    articles = f"HAS ADOPTED THIS REGULATION:\nArticle 1\n{B} is amended as follows:\nDone at Brussels."
    assert changes(articles, f"{HEADING} amending {B} on stalls and repealing {A}") == "amends B"


def test_a_corrigendum_corrects_its_act_and_does_not_repeat_that_acts_changes():
    assert changes(f"{A} is repealed.", f"Corrigendum to {B} of 25 June 1997 repealing {A}") == "corrects B"


def test_the_article_is_quoted_rather_than_the_title_and_the_act_is_not_also_cited():
    (link,) = find(
        f"Having regard to {A},\nArticle 33\n{A} is repealed as from 5 January 2007.", f"{HEADING} repealing {A}"
    )
    assert link.sentence == f"{A} is repealed as from 5 January 2007."


@pytest.mark.parametrize(
    ("text", "effective", "repealed_in_2007"),
    [
        (f"{A} is repealed.", None, True),
        (f"{A} of 19 November 1991 is repealed with effect from 5 January 2007.", date(2007, 1, 5), True),
        (f"With effect from 1 May 2031, {A} is repealed.", date(2031, 5, 1), False),
        (f"The following are repealed with effect from 1 May 2031:\n— {A}.", date(2031, 5, 1), False),
        (f"{A} is repealed from the date of entry into force of this Regulation.", None, True),
        (f"{A} is repealed from the date referred to in Article 9.", None, False),
        (f"{A} is repealed two years after this Regulation enters into force.", None, False),
        (f"{A} is repealed with effect from 31 February 2006.", None, False),
        (f"Article 2 of {A} is repealed.", None, False),
        (f"On 1 May 2031, {A} is repealed.", date(2031, 5, 1), False),
        (f"{A} is repealed.\nThis Regulation shall enter into force on 1 May 2031.", date(2031, 5, 1), False),
        (f"{A} is repealed, without prejudice to duties if any.", None, True),
        (f"{A} is repealed.\nThis Regulation shall apply from 1 May 2031.", date(2031, 5, 1), False),
        (
            f"{A} is repealed from the date of application of this Regulation.\nIt shall apply from 1 May 2031.",
            date(2031, 5, 1),
            False,
        ),
    ],
)
def test_only_a_whole_repeal_whose_day_has_come_puts_an_act_out_of_force(text, effective, repealed_in_2007):
    (link,) = find(text)
    assert (link.relation, link.effective) == ("repeals", effective)
    assert link.has_repealed(date(2007, 6, 1)) is repealed_in_2007


@pytest.mark.parametrize(
    ("title", "text", "celex", "day"),
    [
        (f"{HEADING} on transport", "", "32005R0001", date(2004, 12, 22)),
        ("1999/468/EC: Council Decision of 28 June 1999 on powers", "", "31999D0468", date(1999, 6, 28)),
        ("Council Decision of 28 June 1999 on powers (1999/468/EC)", "", "31999D0468", date(1999, 6, 28)),
        (
            "L_2016217EN.xml",
            "L 217/1\nCOMMISSION REGULATION (EU) 2016/9\nof 1 May 2016\non",
            "32016R0009",
            date(2016, 5, 1),
        ),
        ("EUR-Lex - 31993L0013 - EN", "", "31993L0013", None),
        (f"Corrigendum to {HEADING}", "", None, None),
    ],
)
def test_an_act_is_known_by_its_title_or_head(title, text, celex, day):
    act = read_act(Document("download.pdf", title, text))
    assert (act.celex, act.date) == (celex, day)


def test_an_article_about_an_act_is_not_the_act():
    assert read_act(Document("news", f"{A} explained", f"{HEADING} is hard to read.")) is None


def test_a_title_in_the_head_is_read_when_the_document_has_none():
    head = f"COUNCIL REGULATION (EC) No 1/2005\nof 22 December 2004\namending {A}\nHaving regard to {B} repealing {C},"
    assert changes(head) == "amends A"
    assert "32005R0001" not in [link.target for link in find(head)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{A} shall cease to apply.", "repeals A"),
        (f"{A} and {B} shall cease to have effect on 1 May 2004.", "repeals A, repeals B"),
        (f"{A} hereby ceases to be in force.", "repeals A"),
        (f"Article 4 of {A} shall cease to apply.", "partly repeals A"),
        (f"{A} shall cease to apply to poultry.", "partly repeals A"),
        (f"{A} shall cease to apply from 1 May 2004 in Malta.", "partly repeals A"),
        (f"Aid granted under {A} shall cease to apply.", ""),
        (f"This Decision shall cease to apply when {A} is transposed.", ""),
        (f"Where {A} ceases to apply, Member States shall say so.", ""),
    ],
)
def test_an_act_that_shall_cease_to_apply_is_repealed(text, expected):
    assert changes(text) == expected


def test_an_act_ceases_to_apply_on_the_day_that_is_named():
    (link,) = find(f"{A} shall cease to apply on 1 May 2004.")
    assert (link.effective, link.deferred) == (date(2004, 5, 1), False)
