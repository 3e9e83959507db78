import io
import shutil
import sys

import docx
import pypdfium2 as pdfium
import pytest

from rubricator.core.documents import Fields
from rubricator.errors import InputError
from rubricator.formats.documents import read_records, total_bytes
from support.needs import missing

TEXT = "Descaling\nRun the programme once a month.\nAfterwards\nRinse twice."


def word_file():
    document = docx.Document()
    document.core_properties.title = "Company template"
    document.add_heading("Descaling", 1)
    document.add_paragraph("Run the programme ").add_run("once a month.").bold = True
    document.add_heading("Afterwards", 2)
    document.add_table(1, 1).cell(0, 0).text = "Rinse twice."
    document.save(data := io.BytesIO())
    return data.getvalue()


def pdf_file(*pages):
    """Each page is a list of (size, height, text). PDFium rebuilds the missing cross-reference table."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 400 400]/Resources<</Font<</F 3 0 R>>>>>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        content = "\n".join(f"BT /F {size} Tf 30 {height} Td ({text}) Tj ET" for size, height, text in lines)
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, start=1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


PDF = pdf_file(
    [(22, 330, "Descaling"), (11, 300, "Run the pro-"), (11, 287, "gramme once a"), (8, 15, "Acme, page 1")],
    [(11, 340, "month."), (16, 300, "Afterwards"), (11, 275, "Rinse twice."), (8, 15, "Acme, page 2")],
)
PAGES = {
    "a.md": "---\na: b\n---\n# Descaling\nRun the *programme*\nonce a [month](a.md).\n## Afterwards\n- Rinse twice.",
    "a.html": """<title>Descaling | Acme</title><nav><p>Home<script>x()</script></nav><h1>Descaling</h1>
        <p>Run the pro&shy;<b>gramme</b>\n once&nbsp;a month.<h2><div>Afterwards</div></h2>Rinse twice.<!-- no -->""",
    "a.docx": word_file(),
    "a.pdf": PDF,
}


@pytest.fixture
def scan(save):
    """A PDF whose second page is only a picture."""
    document = pdfium.PdfDocument(pdf_file([(12, 300, "Typed words.")], [(14, 300, "Rinse the filter twice.")]))
    image = pdfium.PdfImage.new(document)
    image.set_bitmap(document[1].render(scale=3))
    image.set_matrix(pdfium.PdfMatrix().scale(400, 400))
    document.del_page(1)
    page = document.new_page(400, 400)
    page.insert_obj(image)
    page.gen_content()
    document.save(data := io.BytesIO())
    return save("scan.pdf", data.getvalue())


@pytest.mark.parametrize("name", PAGES)
def test_every_format_gives_the_same_title_text_and_outline(save, read, name):
    assert read(save(f"help/{name}", PAGES[name])) == [
        {
            "id": f"help/{name}",
            "title": "Descaling",
            "text": TEXT,
            "file": f"help/{name}",
            "outline": [
                {"heading": "Descaling", "level": 1, "paragraph": 0},
                {"heading": "Afterwards", "level": 2, "paragraph": 2},
            ],
        }
    ]


def test_wrapped_text_is_joined_into_paragraphs(save, read):
    wrapped = "Fill the tank with water and vinegar in equal parts, then run the\nprogramme."
    (source,) = read(save("a.txt", f"Café care\r\n\r\n{wrapped}\nRinse.".encode("cp1252")))
    assert source["text"].split("\n") == ["Café care", wrapped.replace("\n", " "), "Rinse."]
    assert source["title"] == "Café care"


@pytest.mark.parametrize(
    ("name", "content", "title"),
    [
        ("door_seal-care.txt", "Wipe it weekly.", "door seal care"),
        ("a.md", '---\ntitle: "Seals: care"\n---\nWipe it.', "Seals: care"),
        ("a.html", "<title>page_17.xml</title><h1>Seals</h1>", "Seals"),
        ("a.html", "<title>Seals and doors</title><h1>Acme</h1>", "Seals and doors"),
        ("a.html", '<meta charset="windows-1251"><h1>Стиральная машина</h1>'.encode("cp1251"), "Стиральная машина"),
    ],
)
def test_the_best_title_is_chosen(save, read, name, content, title):
    assert read(save(name, content))[0]["title"] == title


def test_an_act_keeps_its_title_articles_and_numbered_points(save, read):
    act = """<title>Consolidated text</title><p>►B REGULATION No 1/2030<p>of 2 May 2030<p>on kettles<p>Article 1
        <table><tr><td><p>(a)<td><p>kettles shall whistle.</table>"""
    (source,) = read(save("a.html", act))
    assert source["title"] == "REGULATION No 1/2030 of 2 May 2030 on kettles"
    assert source["outline"] == [{"heading": "Article 1", "level": 4, "paragraph": 3}]
    assert source["text"].endswith("Article 1\n(a) kettles shall whistle.")


def test_a_page_fills_the_projects_own_fields(save, read):
    (source,) = read(save("a.txt", TEXT), title="meta.name", text=("body", "notes"))
    assert (source["meta.name"], source["body"]) == ("Descaling", TEXT)


def test_sub_folders_are_categories_and_a_bad_file_costs_only_itself(save, tmp_path):
    for name in (
        "top.txt",
        "Kitchen/Ovens/1001",
        "Node.js/a.md",
        ".git/a.txt",
        "Kitchen/~$a.docx",
        "logo.png",
        "a.doc",
    ):
        save(f"help/{name}", "Some words.")
    save("help/Kitchen/broken.pdf", "%PDF-1.4")
    (tmp_path / "help/link.txt").symlink_to(save("private.txt", "Secret."))
    told = []
    found = list(read_records(tmp_path / "help", Fields(), lambda *figures: told.append(figures)))
    assert {item.source["id"]: item.source.get("categories") for item in found if hasattr(item, "source")} == {
        "help/Kitchen/Ovens/1001": [["Kitchen", "Ovens"]],
        "help/Node.js/a.md": [["Node.js"]],
        "help/top.txt": None,
    }
    rejected = [item.location.name.rpartition("/")[2] for item in found if hasattr(item, "reason")]
    assert rejected == ["broken.pdf", "a.doc", "link.txt"]
    assert told[-1] == (total_bytes(tmp_path / "help"),) * 2


def test_a_scanned_page_goes_through_tesseract(scan, read):
    if not shutil.which("tesseract"):
        missing("Tesseract on the PATH")
    assert [source["text"] for source in read(scan)] == ["Typed words.\nRinse the filter twice."]


def test_a_scanned_page_is_named_as_unread_without_tesseract(scan, read, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    source, (_, reason) = read(scan)
    assert source["text"] == "Typed words."
    assert "not read (2): install Tesseract" in reason


@pytest.mark.parametrize(("extra", "module"), [("pdf", "pypdfium2"), ("docx", "docx")])
def test_a_missing_reader_is_named_with_its_install_command(save, read, monkeypatch, extra, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf'pip install "\.\[{extra}\]"'):
        read(save(f"a.{extra}", PAGES[f"a.{extra}"]))


def test_endless_nesting_is_refused(save, read):
    with pytest.raises(InputError, match="nested deeper than the limit"):
        read(save("a.html", "<div>" * 200_000))


@pytest.mark.parametrize(
    ("name", "title", "articles"),
    [
        ("31993L0013.html", "of 5 April 1993 on unfair terms in consumer contracts", 11),
        ("32016R0679.consolidated.pdf", "repealing Directive 95/46/EC (General Data Protection Regulation)", 99),
        ("32022R0868.pdf", "amending Regulation (EU) 2018/1724 (Data Governance Act)", 38),
    ],
)
def test_published_acts_keep_their_titles_and_articles(corpora, read, name, title, articles):
    (source,) = read(corpora / "eurlex/samples" / name)
    assert source["title"].endswith(title)
    assert sum(entry["heading"].startswith("Article") for entry in source["outline"]) == articles
