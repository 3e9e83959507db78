"""A labelled text a line, without a header: fastText's training files, and Annif's corpora of short texts."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from rubricator.core.documents import Fields
from rubricator.formats.files import UNDECODABLE, Input, is_undecodable
from rubricator.formats.json_lines import numbered_lines
from rubricator.formats.records import Location, Record, Rejection, Values
from rubricator.formats.understanding import Understanding

FASTTEXT_LINE = re.compile(r"(?!\{)([^\r\n]*[ \t])?__label__\S")
ANNIF_LINE = re.compile(r"[^\t\r\n]*\t(<\w+:[^\s>]+> *)+(\r|\n|$)")
_LABEL = re.compile(r"(?<!\S)__label__(\S+?),?(?:\s+,)?(?=\s|$)")


def _fasttext(line: str) -> tuple[str, list[str]]:
    return _LABEL.sub("", line), _LABEL.findall(line)


def _annif(line: str) -> tuple[str, list[str]]:
    text, _, subjects = line.partition("\t")
    return text, subjects.split()


def _read(
    layout: str, split: Callable[[str], tuple[str, list[str]]], file: Input, fields: Fields, understood: Understanding
) -> Iterator[Record | Rejection]:
    understood.layout = layout
    understood.note_encoding(file)
    for line in numbered_lines(file, file.encoding):
        if isinstance(line, Rejection):
            yield line
            continue
        location = Location(file.name, line[0])
        text, labels = split(line[1])
        source = {fields.text[0]: text.strip(), **({fields.categories: Values(labels)} if labels else {})}
        yield Rejection(location, UNDECODABLE) if is_undecodable(line[1]) else Record(source, location)


read_fasttext = partial(_read, "fastText lines", _fasttext)
read_annif = partial(_read, "an Annif corpus", _annif)
