import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricator.core.documents import Document
from rubricator.core.links.finder import LinkFinder
from rubricator.core.links.link import MAX_LINKS, MAX_SENTENCE_LENGTH
from rubricator.core.links.settings import LinkField, LinkPattern, LinkSettings
from rubricator.errors import InputError


def targets(text, settings=None):
    return [link.target for link in LinkFinder(settings).find(Document("here", "", text))]


@pytest.mark.parametrize(
    ("written", "celex"),
    [
        ("Council Regulation (EEC) No 2092/91", "31991R2092"),
        ("Regulation (EEC) N° 729/70", "31970R0729"),
        ("Regulation (EC) No 1/2005", "32005R0001"),
        ("Regulation (EC) No 2015/96", "31996R2015"),
        ("Regulation (EU) 2015/96", "32015R0096"),
        ("Regulation (EU) 2015/2012", "32015R2012"),
        ("Regulation (EU) No 2016/679", "32016R0679"),
        ("Regulation (EU) 575/2013", "32013R0575"),
        ("Regulation (EU, Euratom) 2018/1046", "32018R1046"),
        ("REGULATION (EC) NO 396/2005", "32005R0396"),
        ("Regulation\xa0(EU)\xa0No\xa0575/2013", "32013R0575"),
        ("Regulation\n(EU) No 575/2013", "32013R0575"),
        ("Regulation 2073/2005", "32005R2073"),
        ("Regulation 2092/91", "31991R2092"),
        ("Regulation (EU) No 2073/2005", "32005R2073"),
        ("Regulation 2019/2010", "32019R2010"),
        ("Regulation (EU) 2035/96", "32035R0096"),
        ("Regulation No 19/65/EEC", "31965R0019"),
        ("Regulation No 17 of 6 February 1962", "31962R0017"),
        ("Directive 95/46/EC", "31995L0046"),
        ("Directive 95/46", "31995L0046"),
        ("Directive (EU) 2019/790", "32019L0790"),
        ("Decision No 716/2009/EC", "32009D0716"),
        ("Decision 2009/77/EC", "32009D0077"),
        ("Decision No 2009/77/EC", "32009D0077"),
        ("Framework Decision 2002/584/JHA", "32002F0584"),
        ("Recommendation 2003/361/EC", "32003H0361"),
        ("CELEX:32016R0679", "32016R0679"),
        ("02016R0679-20160504", "32016R0679"),
        ("32004L0048R(01)", "32004L0048R(01)"),
        ("<p>Regulation&nbsp;<b>(EU)</b> 2016/679</p>", "32016R0679"),
    ],
)
def test_a_citation_is_read_as_its_celex_number(written, celex):
    assert targets(f"See {written} for more.") == [celex]


@pytest.mark.parametrize(
    "text",
    [
        "The decision 12/2020 of the board",
        "Decision No 1/2008 of the Joint Committee",
        "UNECE Regulation No 13 of 5 May 2010",
        "the directive 12/05/2020",
        "part X32016R0679 and 32016R06790",
        "deregulation 1/2005",
    ],
)
def test_other_numbers_are_no_citations(text):
    assert targets(text) == []


@st.composite
def acts(draw, kind):
    """The number of an act as it was written in its day, and its CELEX number."""
    year, number = draw(st.integers(1963, 2030)), draw(st.integers(1, 3999))
    treaty = "EEC" if year < 1994 else "EC" if year < 2010 else "EU"
    digits = str(year)[-2:] if year < 1999 else str(year)
    if year >= 2015:
        written = f"(EU) {year}/{number}"
    elif kind == "Regulation":
        written = f"({treaty}) No {number}/{digits}"
    elif kind == "Decision" and draw(st.booleans()):
        written = f"No {number}/{digits}/{treaty}"
    else:
        written = f"{digits}/{number}/{treaty}"
    return written, f"3{year}{'L' if kind == 'Directive' else kind[0]}{number:04}"


@given(st.data(), st.sampled_from(["Regulation", "Directive", "Decision"]))
def test_every_act_of_a_list_is_found_with_the_relation_of_the_list(data, kind):
    listed = data.draw(st.lists(acts(kind), min_size=2, max_size=12, unique_by=lambda act: act[1]))
    written = ", ".join(number for number, _ in listed[:-1]) + f" and {listed[-1][0]}"
    links = LinkFinder().find(Document("here", "", f"{kind}s {written} are repealed."))
    assert [(link.relation, link.target) for link in links] == [("repeals", celex) for _, celex in listed]


PIECES = ["Directive ", "Regulations (EC) No ", "95/46", "1/2005", "/EC", ", ", " and ", " is repealed", "\n", "‘", "İ"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=60).map("".join))
def test_any_text_gives_distinct_links_with_short_sentences(text):
    links = LinkFinder().find(Document("here", text[:80], text * 5))
    assert len({(link.relation, link.target) for link in links}) == len(links)
    assert all(0 < len(link.sentence) <= MAX_SENTENCE_LENGTH for link in links)


def test_a_long_sentence_is_cut_around_its_citation():
    (link,) = LinkFinder().find(Document("here", "", "word " * 900 + "Directive 95/46/EC " + "word " * 900))
    assert link.sentence.startswith("… word") and link.sentence.endswith("word …")
    assert "Directive 95/46/EC" in link.sentence


def test_the_limit_on_links_drops_citations_before_changes():
    text = "".join(f"See Regulation (EC) No {number}/2005.\n" for number in range(1, MAX_LINKS + 50))
    links = LinkFinder().find(Document("here", "", text + "Directive 95/46/EC is repealed."))
    assert len(links) == MAX_LINKS
    assert (links[0].relation, links[0].target) == ("repeals", "31995L0046")


def test_a_collections_own_pattern_is_read_with_the_same_wording():
    settings = LinkSettings(eu_citations=False, patterns=(LinkPattern(r"[Pp]olicy (\d+)-(\d+)", r"POL-\1.\2"),))
    text = "Überblick \ud800. Policy 4-2 is repealed. See policy 7-1 and Directive 95/46/EC."
    links = LinkFinder(settings).find(Document("here", "", text))
    assert [(link.relation, link.target) for link in links] == [("repeals", "POL-4.2"), ("cites", "POL-7.1")]
    assert links[0].sentence == "Policy 4-2 is repealed."


def test_a_pattern_may_fix_its_relation():
    settings = LinkSettings(patterns=(LinkPattern(r"ersetzt (DIN \d+)", relation="repeals"),))
    (link,) = LinkFinder(settings).find(Document("here", "", "Diese Norm ersetzt DIN 476."))
    assert (link.relation, link.target) == ("repeals", "DIN 476")


def test_a_field_lists_links_and_unusable_values_are_passed_over():
    source = {"meta": {"replaces": ["a", 7, "", None, True, {"id": "b"}, "here", "x" * 600]}}
    links = LinkFinder(LinkSettings(fields=(LinkField("meta.replaces", "repeals"),))).find(
        Document("here", source=source)
    )
    assert [(link.relation, link.target) for link in links] == [("repeals", "a"), ("repeals", "7")]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [(LinkPattern("(a"), "not valid RE2"), (LinkPattern("a*"), "empty text"), (LinkPattern("(a)", r"\2"), "group 2")],
)
def test_a_bad_pattern_is_refused_with_the_reason(pattern, message):
    with pytest.raises(InputError, match=message):
        LinkFinder(LinkSettings(patterns=(pattern,)))
