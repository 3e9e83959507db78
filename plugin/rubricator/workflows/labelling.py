"""Reading the labels of documents, with one choice of separators for each file."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from rubricator.core.documents import Fields, Source
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Path
from rubricator.errors import InputError
from rubricator.formats.labels import Labels, category_cells, read_labels
from rubricator.formats.paths import PathSyntax, is_open_to_doubt, uris_in
from rubricator.formats.records import Location, Rejection, located
from rubricator.formats.understanding import Understanding
from rubricator.workflows.reading import Found, Tally

_NO = ("", "false", "no", "n", "0", "0.0", "nan", "none", "null")


def is_model_labelled(source: Source) -> bool:
    """Anything but a plain no says so, such as a spreadsheet's TRUE or a model's name."""
    return str(source.get("model_labelled")).strip().casefold() not in _NO


def says_nowhere(source: Source, field: str) -> bool:
    """Only an empty list does, so that a blank cell or a misnamed field unfiles nothing."""
    return source.get(field) in ([], "[]")


def read_labelled(
    found: Iterable[Found], fields: Fields, taxonomy: Taxonomy, tally: Tally
) -> Iterator[tuple[Found, Labels]]:
    """Each document with its labels. One whose labels cannot be read goes to the tally."""
    for _, of_one_file in groupby(found, lambda each: id(each.understood)):
        understood = Understanding("")
        paths: dict[Path, None] = {}
        placeholders: Counter[str] = Counter()
        for each, syntax in _with_syntax(of_one_file, fields, taxonomy, tally):
            understood = each.understood or understood
            if "model_labelled" in each.document.source and "origin" not in understood.used:
                marks = [name for name in ("chosen", "model_labelled") if name in each.document.source]
                understood.note_columns((), {"origin": marks})
            try:
                labels = read_labels(each.document.source, each.fields or fields, taxonomy, syntax)
            except InputError as error:
                tally.reject(Rejection(each.location, error.plain))
                continue
            paths |= dict.fromkeys(labels.paths)
            placeholders.update(labels.placeholders)
            yield each, labels
        understood.note_paths(paths)
        for name, count in placeholders.most_common(3):
            understood.note(f'"{name}" is taken for no label ({count:,}); a concept of that name would make it one')


def _with_syntax(
    found: Iterator[Found], fields: Fields, taxonomy: Taxonomy, tally: Tally
) -> Iterator[tuple[Found, PathSyntax]]:
    """Documents flow until a cell may be read in two ways. From there on they wait for the file's last cell."""
    syntax = PathSyntax.of((), taxonomy, tally.options)
    cells: dict[str, None] = {}
    waiting: list[Found] = []
    understood = None
    for each in found:
        own = category_cells(each.document.source, each.fields or fields)
        cells |= dict.fromkeys(own)
        understood = each.understood
        if waiting or any(map(is_open_to_doubt, own)):
            waiting.append(each)
        else:
            yield each, syntax
    if waiting:
        with located(Location(understood.file if understood else "records")):
            syntax = PathSyntax.of(cells, taxonomy, tally.options)
    if understood and any(syntax.separator in cell and not uris_in(cell) for cell in cells):
        understood.separator = syntax.separator
    if understood:
        understood.list_separator = syntax.list_separator
    yield from ((each, syntax) for each in waiting)
