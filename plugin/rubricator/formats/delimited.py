"""CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO

from rubricator.core.limits import MAX_RECORD_BYTES
from rubricator.errors import InputError
from rubricator.formats.files import TOO_LARGE, UNDECODABLE, Input, is_undecodable
from rubricator.formats.grid import HEADER_ROWS, Cell, Known, Row, Table, find_table, header_position
from rubricator.formats.records import Location, Rejection

# A spreadsheet runs a cell that starts with one of these; an apostrophe before it makes it text (OWASP, CSV Injection).
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]")
_SEPARATORS = "\t;,|"


@dataclass(frozen=True, slots=True)
class Delimited:
    """Writes with `separator`; reads with whichever the file's header has."""

    separator: str
    encoding: str = "utf-8"

    def read(self, file: Input, known: Known) -> list[Table]:
        csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD_BYTES))
        lines = iter(partial(file.text().readline, MAX_RECORD_BYTES + 1), "")
        first = re.split(r"[\r\n]+", file.opening())[:HEADER_ROWS]
        cells = [re.split(f"[{_SEPARATORS}]", line[:5000]) for line in first]
        at = header_position(cells, known)
        is_header = sum(map(known, cells[at])) >= min(2, len(cells[at]))
        separator = self._sniff(first[at]) if is_header else _steadiest(first) or self._sniff(first[at])
        table = find_table(_rows(file.name, lines, separator), known)
        return [table] if table else []

    def write(self, stream: BinaryIO, rows: Iterable[Sequence[Cell]]) -> None:
        text = io.TextIOWrapper(stream, self.encoding, newline="")
        # A spreadsheet set to semicolons would split an unquoted `a;=b` into two cells, the second a formula.
        quoting: Any = csv.QUOTE_MINIMAL if self.separator == "\t" else csv.QUOTE_NONNUMERIC
        writer = csv.writer(text, delimiter=self.separator, quoting=quoting, lineterminator="\n")
        try:
            writer.writerows([_guard(cell) for cell in row] for row in rows)
        finally:
            text.detach()

    def _sniff(self, heading: str) -> str:
        """Only the header is asked: the cells under it are prose, full of commas and quotation marks."""
        sniffer = csv.Sniffer()
        sniffer.preferred = list(_SEPARATORS)
        try:
            return sniffer.sniff(re.sub('"[^"]*"|[\'"]', "", heading[:5000]), _SEPARATORS).delimiter
        except csv.Error:
            return self.separator


def _steadiest(lines: Sequence[str]) -> str | None:
    """Without a known header, the separator is the one that nearly every line has."""
    bare = [re.sub('"[^"]*"', "", line[:5000]) for line in lines if line.strip()]
    shares = {mark: sum(mark in line for line in bare) / max(len(bare), 1) for mark in _SEPARATORS}
    return next((mark for least in (0.75, 0.5) for mark in _SEPARATORS if shares[mark] > least), None)


def _guard(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    text = re.sub("\r\n?", "\n", cell)
    return f"'{text}" if _FORMULA.match(text) else text


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _rows(name: str, lines: Iterator[str], separator: str) -> Iterator[Row | Rejection]:
    taken: list[str] = []
    start = 1

    def feed() -> Iterator[str]:
        size = 0
        for line in lines:
            size = len(line) + (size if taken else 0)
            if size > MAX_RECORD_BYTES:
                raise InputError(f"{name}:{start}: {TOO_LARGE}, or close its quotation mark")
            taken.append(line)
            yield line

    reader = csv.reader(feed(), delimiter=separator, skipinitialspace=separator != "\t", strict=True)
    while True:
        try:
            yield _row(next(reader), Location(name, start))
        except StopIteration:
            return
        except csv.Error:
            yield from _misquoted(taken, separator, name, start)
        start += len(taken)
        taken.clear()


def _row(cells: Sequence[str], location: Location) -> Row | Rejection:
    if any(map(is_undecodable, cells)):
        return Rejection(location, UNDECODABLE)
    return Row([_unguard(cell.strip()).strip() for cell in cells], location)


def _misquoted(lines: Sequence[str], separator: str, name: str, start: int) -> Iterator[Row | Rejection]:
    if separator == "\t":
        # Many programs write TSV without quoting, so there a stray quotation mark is plain text.
        yield from (_row(line.split("\t"), Location(name, number)) for number, line in enumerate(lines, start))
        return
    lost = f", so lines {start} to {start + len(lines) - 1} were not read" if len(lines) > 1 else ""
    reason = f'a quoted cell is not closed where it ends{lost}: close it, and write a " inside it as ""'
    yield Rejection(Location(name, start), reason)
