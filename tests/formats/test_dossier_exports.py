import datetime
from io import BytesIO

import docx
import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from rubricator.core.dossiers.consolidation import NOTICE, Histories, consolidate
from rubricator.core.dossiers.dossier import Comment, Dossier, DossierEntry, Folder
from rubricator.core.dossiers.extracts import Extract
from rubricator.core.links.link import Link
from rubricator.formats.dossiers import FORMATS, write_dossier

NOW = datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC)
AWKWARD = [
    "<script>alert(1)</script> &amp; <b>",
    "[click](https://example.org) ![x](y) *a* _b_ `c` ~~d~~ \\",
    "# not a heading #",
    "1. not a list\n- nor this\n===\n    nor code\n> nor a quote",
    "{title} {0} é 漢",
]


def exported(form, text="Plain words"):
    entries = DossierEntry("base", comments=(Comment("1", "bob", text, NOW),), rank=4), DossierEntry("repealer")
    dossier = Dossier("d", text, "acts", "ann", NOW, text, folders=(Folder(""), Folder(text, entries)))
    amends = Link("amends", "base"), Link("amends", "repealer")
    extracts = [
        Extract("base", "base", text, fingerprint="1", summary=text, links=(Link("cites", "32005R0001"),)),
        Extract("amender", "amender", "Amender", NOW.date(), "1", links=amends, passages={"base": (text,)}),
        Extract("repealer", "repealer", "Repealer", None, "1", links=(Link("repeals", "base", "It is repealed."),)),
    ]
    write_dossier(consolidate(dossier, Histories(extracts, NOW.date()), {"base": "base"}), form, stream := BytesIO())
    return stream.getvalue()


def read(form, data):
    """The text, the anchors and the links that a reader of the format finds."""
    if form == "docx":
        document = docx.Document(BytesIO(data))
        links = [link for paragraph in document.paragraphs for link in paragraph.hyperlinks]
        return (
            " ".join(paragraph.text for paragraph in document.paragraphs),
            document.element.xpath("//w:bookmarkStart/@w:name"),
            [link.address or f"#{link.fragment}" for link in links],
        )
    page = LexborHTMLParser(MarkdownIt().enable("strikethrough").render(data.decode()) if form == "markdown" else data)
    assert not page.css("script, img, b, em, code, s, ol")
    return page.body.text(), [node.id for node in page.css("[id]")], [node.attrs["href"] for node in page.css("[href]")]


@pytest.mark.parametrize("form", FORMATS)
def test_an_export_has_contents_changes_and_the_notice(form):
    text, _, _ = read(form, exported(form))
    for wanted in (NOTICE, "Contents", "(repealed)", "Extract: Plain words", "ranked 4 of 5", "Regulation 1/2005"):
        assert wanted in text
    assert (
        text.index("Amended (act of 1 January 2024)") < text.index("Repealed (undated)") < text.index("It is repealed.")
    )


@pytest.mark.parametrize("form", FORMATS)
def test_every_cross_reference_leads_to_one_anchor(form):
    _, anchors, links = read(form, exported(form))
    assert sorted(anchors) == ["change_1", "document_1", "document_2", "folder_1", "lacking"]
    official = "https://eur-lex.europa.eu/legal-content/EN/TXT/?uri=CELEX:32005R0001"
    assert set(links) == {official, *(f"#{anchor}" for anchor in anchors)}


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("awkward", AWKWARD)
def test_users_text_stays_text(form, awkward):
    plain, _, plain_links = read(form, exported(form))
    text, _, links = read(form, exported(form, awkward))
    assert text.split() == plain.replace("Plain words", awkward).split()
    assert links == plain_links


def test_a_control_character_does_not_hide_the_start_of_a_list():
    assert "- item" in read("markdown", exported("markdown", "\x01- item"))[0].split("\n")


@pytest.mark.parametrize("form", FORMATS)
def test_control_characters_become_spaces(form):
    assert "a b c d" in read(form, exported(form, "a\x00b\x0cc\ud800d"))[0]
