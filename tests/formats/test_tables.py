import csv
import io
import zipfile
from datetime import datetime

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rubricator.errors import InputError
from rubricator.formats import files
from rubricator.formats.rule_tables import read_rules
from rubricator.formats.tables import TABLE_FORMATS, write_table

CLEAN = 'id,title,text\n007,Café – 5 €,"Descale; rinse, dry"\n8,Oven,"Two\nlines"\n'
SOURCES = [
    {"id": "007", "title": "Café – 5 €", "text": "Descale; rinse, dry"},
    {"id": "8", "title": "Oven", "text": "Two\nlines"},
]
SEMICOLONS = 'id;title;text\n007;Café – 5 €;"Descale; rinse, dry"\n8;Oven;"Two\nlines"\n'
SAVED = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": 'id\ttitle\ttext\n007\tCafé – 5 €\tDescale; rinse, dry\n8\tOven\t"Two\nlines"\n',
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252 and crlf": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title above": "Articles, March, all\nDate;2024\n;;\n" + SEMICOLONS,
    "separator hint": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("\n8", "\n\n,,\n8") + ",,\n",
    "header case and spaces": CLEAN.replace("id,title,text", " ID , Title,TEXT "),
    "everyday names": CLEAN.replace("id,title,text", "Article ID,Headline,Body"),
    "repeated header": CLEAN.replace("\n8", "\nid,title,text\n8"),
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(save, read, form):
    assert read(save("a.csv", SAVED[form])) == SOURCES


def test_excels_unicode_text_is_a_table(save, read):
    assert read(save("a.txt", SAVED["tabs"].encode("utf-16"))) == SOURCES


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Стиральная машина не сливает воду", "cp1251"),
        ("Żółta lampka świeci się, gdy pralka się nagrzewa", "cp1250"),
        ("Die Tür lässt sich nicht öffnen", "cp1252"),
        ("It’s cold", "cp1252"),
        ("洗濯機が動かない", "shift_jis"),
    ],
)
def test_a_legacy_encoding_is_found(save, read, text, encoding):
    assert read(save("a.csv", f"id;text\n1;{text}\n".encode(encoding))) == [{"id": "1", "text": text}]


def test_an_accent_after_a_megabyte_of_ascii_is_read_rightly_or_rejected(save, read):
    head = f"text\n{'x' * 2**20}\n"
    assert read(save("a.csv", f"{head}Café\n"))[1] == {"text": "Café"}
    assert read(save("a.csv", f"{head}Café\n".encode("cp1252")))[1] == (3, files.UNDECODABLE)


@pytest.mark.parametrize("separator", ",;\t|")
def test_a_separator_inside_a_quoted_heading_is_text(save, read, separator):
    content = f'text{separator}"Size (cm|in; w,h)"\nOven{separator}60\n'
    assert read(save("a.csv", content)) == [{"text": "Oven", "Size (cm|in; w,h)": "60"}]


def test_other_columns_are_kept_and_empty_cells_left_out(save, read):
    path = save("a.csv", "Summary,Price (€),Note,,Note\nHot,5,w,x,y\n")
    assert read(path, text=("summary",)) == [{"summary": "Hot", "Price (€)": "5", "column_4": "x", "Note": ["w", "y"]}]


@pytest.mark.parametrize(
    ("columns", "cells", "categories"),
    [
        ("Categories", "A > B", "A > B"),
        ("Category", "A > B", "A > B"),
        ("Sub-category,Category", "B,A", [["A", "B"]]),
        ("Level 1,Level 2,Level 3", "A,B,", [["A", "B"]]),
        ("lvl0,lvl1", ",", None),
    ],
)
def test_category_columns_become_categories(save, read, columns, cells, categories):
    (source,) = read(save("a.csv", f"text,{columns}\nx,{cells}\n"))
    assert source.get("categories") == categories


@pytest.mark.parametrize(
    ("typed", "date"),
    [
        ("2024-03-04", "2024-03-04"),
        ("2024-03-04 09:30:00", "2024-03-04T09:30:00"),
        ("4.3.2024", "2024-03-04"),
        ("2024/03/04", "2024-03-04"),
        ("4 Mar 2024", "2024-03-04"),
        ("March 4, 2024", "2024-03-04"),
        ("04/03/2024", "04/03/2024"),
    ],
)
def test_a_date_is_respelled_only_where_it_has_one_meaning(save, read, typed, date):
    assert read(save("a.csv", f"text;date\nx;{typed}\n"))[0]["date"] == date


def test_a_very_long_cell_is_read(save, read):
    assert read(save("a.csv", f"id,text\n1,{'word ' * 200_000}end\n"))[0]["text"].endswith("word end")


@pytest.mark.parametrize(
    ("row", "reason"), [("2,a,b", "3 cells and the header 2"), ('2,"a" b', "not closed"), ("2", "ends before its text")]
)
def test_a_bad_row_costs_only_itself(save, read, row, reason):
    first, (line, message), last = read(save("a.csv", f'id,text\n1,"x\ny"\n{row}\n3,z\n'))
    assert (first["id"], line, last["id"]) == ("1", 4, "3")
    assert reason in message


def test_an_open_quotation_mark_names_the_lines_that_it_swallowed(save, read):
    assert "lines 2 to 3 were not read" in read(save("a.csv", 'id,text\n1,"a\n2,b\n'))[0][1]


def test_quotation_marks_in_unquoted_tsv_are_text(save, read):
    found = read(save("a.tsv", 'id\ttext\n1\t"Hot" ovens\n2\t"Open\n3\tlast\n'))
    assert [source["text"] for source in found] == ['"Hot" ovens', '"Open', "last"]


def test_a_header_that_cannot_be_used_is_explained(save, read):
    with pytest.raises(InputError, match=r'its columns are "Nr", "Inhalt".*--fields'):
        read(save("a.csv", "Nr;Inhalt\n1;x\n"))


def test_workbook_cells_read_as_they_are_shown(save, read, workbook):
    def pad_id(book):
        book["Data"]["A2"].number_format = "000"

    rows = [["ID", "Text", "Date", "Price"], [7, "a", datetime(2024, 3, 14), 0.1 + 0.2]]
    found = read(save("a.xlsx", workbook(pad_id, Data=rows)))
    assert found == [{"id": "007", "text": "a", "date": "2024-03-14", "Price": "0.3"}]


def test_every_visible_sheet_of_documents_is_read(save, read, workbook):
    def hide(book):
        book["Drafts"].sheet_state = "hidden"

    sheets = {name: [["id", "text"], [name, "x"]] for name in ("March", "Drafts", "April")}
    data = workbook(hide, Notes=[["Description"], ["Exported in May"]], **sheets)
    assert [source["id"] for source in read(save("a.xlsx", data))] == ["March", "April"]


def test_a_damaged_workbook_is_refused(save, read, workbook):
    with zipfile.ZipFile(other := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", "a")
    for content in (workbook(Data=[["text"], ["a"]])[:-200], other.getvalue()):
        with pytest.raises(InputError, match="damaged"):
            read(save("a.xlsx", content))


def test_a_workbook_that_unpacks_past_the_limit_is_refused(save, read, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 2**20)
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2**21))
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read(save("a.xlsx", data.getvalue()))


def test_named_columns_are_found_and_missing_ones_named(save):
    (row,) = read_rules(save("a.csv", "Rules\nPattern ; Concept;Other\ngrill;ovens;x\n"))
    assert (row.concept, row.pattern, row.effect, row.location.line) == ("ovens", "grill", "", 3)
    with pytest.raises(InputError, match='needs a "pattern" column'):
        list(read_rules(save("b.csv", "concept,one,other\novens,a,b\n")))


@pytest.mark.parametrize(
    ("table", "field"),
    [
        ("supplier.code,concept\n007,ovens\n", None),
        ("Our codes\n\nConcept;Name;Code\novens;Ovens;007\n", "supplier.code"),
        ("Nr\tconcept\n007\tovens\n", "supplier.code"),
    ],
)
def test_a_table_of_codes_gives_rules_on_the_whole_value(save, table, field):
    (row,) = read_rules(save("a.csv", table), field)
    assert (row.concept, row.effect, row.pattern) == ("ovens", "always", 'supplier.code.keyword:"007"')


def test_no_exported_cell_is_a_formula():
    cells = ["=1+1", "+1", "-x", "@a", "\t=1"]
    write_table(text := io.BytesIO(), ["a"], [[cell] for cell in [*cells, -1]])
    written = [row[0] for row in csv.reader(io.StringIO(text.getvalue().decode("utf-8-sig")))]
    assert written == ["a", *(f"'{cell}" for cell in cells), "-1"]
    write_table(book := io.BytesIO(), ["a"], [cells], "xlsx")
    assert {cell.data_type for cell in openpyxl.load_workbook(book).active[2]} == {"s"}


cells = (
    st.text("ab é'\"=+-@,;|\t\n\\\x01", max_size=8) | st.text(st.characters(codec="utf-8", exclude_characters="\r"))
).map(str.strip)


@pytest.mark.parametrize("format", TABLE_FORMATS)
@given(rows=st.lists(st.tuples(cells, cells).filter(any), max_size=4))
@example(rows=[("a_x000D_b", "_x005F_x0001\x01")])
def test_an_exported_table_reads_back_as_it_was(tmp_path_factory, format, rows):
    path = tmp_path_factory.getbasetemp() / f"any.{format}"
    with path.open("wb") as stream:
        write_table(stream, ["concept", "pattern"], rows, format)
    assert [(row.concept, row.pattern) for row in read_rules(path)] == rows
