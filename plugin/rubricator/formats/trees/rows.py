"""The concepts in a table's rows, once it is known what each column holds."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec

from rubricator.core.limits import MAX_DEFINITION_LENGTH, MAX_DEPTH
from rubricator.core.taxonomy.concepts import Annotation, ConceptRecord, Path, clean_label, fold_label
from rubricator.core.taxonomy.translations import Translation
from rubricator.errors import InputError
from rubricator.formats.grid import column_key
from rubricator.formats.paths import PathSyntax, decode_entities, plain_label
from rubricator.formats.records import ConceptReading, Location, located
from rubricator.formats.trees.columns import Roles, find_roles
from rubricator.formats.trees.cycles import DROPPED, links_to_drop
from rubricator.formats.trees.parents import ParentFinder, split_values
from rubricator.formats.trees.sheet import Column, Sheet, is_code

_FOOTNOTE_MARK = re.compile(r"(?<=[a-z)])[A-Z]$")
_NO_LEVEL = ("", "-", "n/a", "null")


def read_sheet(sheet: Sheet, reading: ConceptReading) -> tuple[ConceptRecord, ...]:
    if not sheet.locations:
        return ()
    shown = (column.name for column in sheet.columns if column.filled or not column.name.startswith("column "))
    reading.understood.note_columns(shown, {})
    with located(Location(reading.understood.file)):
        roles = find_roles(sheet, reading.fields, reading.language, reading.other_languages)
    used = {part: [column.name for column in columns] for part, columns in roles.columns().items()}
    reading.understood.note_columns((), used)
    rows = _Rows(sheet, roles, reading)
    records = tuple(rows.records())
    reading.understood.layout = _layout(roles, records)
    return records


def _layout(roles: Roles, records: Sequence[ConceptRecord]) -> str:
    if not any(record.parents or len(record.path) > 1 for record in records):
        return "a flat list"
    kinds = {
        "parents": roles.parents,
        "codes": roles.codes,
        "depths": roles.depth,
        "nesting": roles.above,
        "level columns": roles.level_codes or len(roles.levels) > 1,
    }
    return next((f"a tree of {kind}" for kind, holds in kinds.items() if holds), "a tree of paths")


class _Rows:
    """Reads each row's labels first, then its parents, and last makes records of both."""

    def __init__(self, sheet: Sheet, roles: Roles, reading: ConceptReading) -> None:
        self._sheet, self._roles, self._reading = sheet, roles, reading
        self._note = reading.understood.note
        self._rows = range(len(sheet.locations))
        self._verbatim = sheet.is_export
        self._linked = bool(roles.parents or roles.above or (roles.level_codes and not roles.levels))
        self._ids = [_id(cell) for cell in self._cells(roles.id)]
        self._paths = self._read_paths()
        self._translated = {language: self._translated_paths(language) for language, _ in roles.translated}
        self._above: dict[int, Path] = {}
        self._parents = self._read_parents() if self._linked else []

    def records(self) -> Iterator[ConceptRecord]:
        level_ids = self._level_ids() if self._roles.level_codes and not self._linked else {}
        for codes, (concept_id, label) in level_ids.items():
            yield ConceptRecord((label,), concept_id, (level_ids[codes[:-1]][0],) if codes[:-1] else ())
        if not (self._linked or level_ids):
            yield from self._translated_ancestors()
        deepest = self._outline(self._roles.level_codes) if level_ids else []
        for row in self._rows:
            if not self._paths[row]:
                continue
            with located(self._sheet.locations[row]):
                record = self._record(row)
                if not level_ids:
                    yield self._placed(row, record) if self._linked else record
                elif record != ConceptRecord(record.path):
                    parents = (level_ids[deepest[row][:-1]][0],) if deepest[row][:-1] else ()
                    yield replace(record, path=record.path[-1:], id=level_ids[deepest[row]][0], parents=parents)

    def _translated_paths(self, language: str) -> list[Path]:
        """Each row's labels in another language: its own alone, or with those above it."""
        label, path, levels = (self._roles.translated.get((language, part), []) for part in ("label", "path", "level"))
        if len(levels) > 1 and len(levels) == len(self._roles.levels):
            rows = zip(*(column.cells for column in levels), strict=True)
            return [cells[: len(own)] for cells, own in zip(rows, self._paths, strict=True)]
        cells = self._cells(next(iter([*label, *path, *levels]), None))
        if label and (self._linked or self._roles.path or self._roles.levels):
            return [(cell,) for cell in cells]
        syntax = self._syntax(cells)
        return [syntax.path(cell) if cell else () for cell in cells]

    def _translated_ancestors(self) -> Iterator[ConceptRecord]:
        """The concepts that have no row, and are named only in the paths of others."""
        labels: dict[Path, dict[str, str]] = defaultdict(dict)
        for language, paths in self._translated.items():
            for own, translated in zip(self._paths, paths, strict=True):
                for depth, label in enumerate(translated if len(translated) == len(own) else (), 1):
                    if label:
                        labels[own[:depth]].setdefault(language, self._label(label))
        with_rows = set(self._paths)
        for path, found in labels.items():
            if path not in with_rows:
                notes = (note for language in found for note in Translation(found[language]).annotations(language))
                yield ConceptRecord(path, annotations=tuple(notes))

    def _translation(self, row: int, language: str) -> Translation:
        label = "".join(self._translated[language][row][-1:])
        synonyms, definitions = (
            self._texts(row, self._roles.translated.get((language, part), ())) for part in ("synonyms", "definition")
        )
        names = tuple(name for cell in synonyms for name in split_values(cell))
        return Translation(
            label and self._label(label), names, "\n".join(definitions)[:MAX_DEFINITION_LENGTH]
        ).cleaned()

    def _texts(self, row: int, columns: Sequence[Column]) -> list[str]:
        return [cell if self._verbatim else decode_entities(cell) for each in columns if (cell := each.cells[row])]

    def _cells(self, column: Column | None) -> Sequence[str]:
        return column.cells if column else [""] * len(self._rows)

    def _label(self, text: str) -> str:
        return clean_label(text) if self._verbatim else plain_label(text, self._reading.taxonomy)

    def _syntax(self, cells: Sequence[str]) -> PathSyntax:
        reading = self._reading
        with located(Location(reading.understood.file)):
            syntax = PathSyntax.of(filter(None, cells), reading.taxonomy, reading.options, lists=False)
        if any(syntax.separator in cell for cell in cells):
            reading.understood.separator = syntax.separator
        return syntax

    def _read_paths(self) -> list[Path]:
        roles = self._roles
        labels = self._without_footnote_marks(self._cells(roles.label))
        written = None if roles.label and self._linked else roles.path
        if not written and len(roles.levels) == 1:
            written = roles.levels[0]
        if self._linked and written and written is not roles.path and not roles.label:
            labels, written = written.cells, None
        if not (written or roles.levels or self._linked):
            cells, labels = labels, self._cells(None)
        else:
            cells = self._cells(written)
        syntax = self._syntax(cells)
        paths: list[Path] = self._outline(roles.levels) if len(roles.levels) > 1 else [()] * len(self._rows)
        spelt: dict[Path, str] = {}
        for row, (cell, label) in enumerate(zip(cells, labels, strict=True)):
            with located(self._sheet.locations[row]):
                path = syntax.path(cell) if cell else tuple(map(self._label, paths[row]))
                if label := label and self._label(label):
                    # A path may end in the row's own label, perhaps as a slug, or stop at its parent.
                    if not path or (column_key(label) or label) != (column_key(path[-1]) or path[-1]):
                        path = (*path, label)
                    spelt[path] = label
                paths[row] = self._checked(row, path)
        return [tuple(spelt.get(path[:end], step) for end, step in enumerate(path, 1)) for path in paths]

    def _checked(self, row: int, path: Path) -> Path:
        if len(path) > MAX_DEPTH:
            raise InputError(f"the path is deeper than the limit of {MAX_DEPTH} levels")
        if not path and self._ids[row] and " " not in self._ids[row]:
            raise InputError("the row names no concept: give it a label, or remove it")
        if not path:
            self._note(f"{self._sheet.locations[row]}: the row names no concept, and is taken for a note")
        return path

    def _without_footnote_marks(self, labels: Sequence[str]) -> Sequence[str]:
        """A raised letter after a label loses its raising in a plain cell, as in "Crop ProductionT"."""
        marks = [label[-1] for label in labels if _FOOTNOTE_MARK.search(label)]
        if self._verbatim or len(set(marks)) != 1 or len(marks) < max(3, len(labels) / 5):
            return labels
        self._note(f'the "{marks[0]}" at the end of {len(marks):,} labels is taken for a footnote mark, and dropped')
        return [_FOOTNOTE_MARK.sub("", label) for label in labels]

    def _outline(self, levels: Sequence[Column]) -> list[Path]:
        """Empty cells on the left repeat the row above, as in an outline or under a merged cell."""
        paths: list[Path] = []
        previous: Path = ()
        for row, cells in enumerate(zip(*(column.cells for column in levels), strict=True)):
            filled = [at for at, cell in enumerate(cells) if cell.casefold() not in _NO_LEVEL]
            if filled and (filled[0] > len(previous) or len(filled) <= filled[-1] - filled[0]):
                problem = f'a level above "{cells[filled[-1]]}" is empty: fill it in, or move the label left'
                if not (self._roles.parents and levels is self._roles.levels):
                    raise InputError(problem).at(self._sheet.locations[row])
            paths.append((*previous[: filled[0]], *(cells[at] for at in filled)) if filled else ())
            previous = paths[-1] or previous
        return paths

    def _level_ids(self) -> dict[Path, tuple[str, str]]:
        """The id and label at each path of codes. Codes that start anew under each parent are joined to make ids."""
        labels: dict[Path, str] = {}
        for codes, path in zip(self._outline(self._roles.level_codes), self._paths, strict=True):
            for depth, label in enumerate(path[: len(codes)], 1):
                labels.setdefault(codes[:depth], label)
        distinct = len({codes[-1] for codes in labels}) == len(labels)
        return {codes: (codes[-1] if distinct else ".".join(codes), label) for codes, label in labels.items()}

    def _read_parents(self) -> list[list[int]]:
        roles = self._roles
        if roles.parents:
            parents = self._named_parents()
        elif roles.above:
            parents = [[] if above is None or not self._paths[above] else [above] for above in roles.above]
        else:
            codes = self._outline(roles.level_codes)
            rows = {path: row for row, path in enumerate(codes) if path}
            parents = [[rows[path[:-1]]] if path[:-1] in rows else [] for path in codes]
            self._ids = [given or "".join(path[-1:]) for given, path in zip(self._ids, codes, strict=True)]
        return self._without_cycles(parents)

    def _named_parents(self) -> list[list[int]]:
        roles, labels = self._roles, ["".join(path[-1:]) for path in self._paths]
        others = (
            each for each in self._sheet.columns if len(each.values) == len(self._rows) and each not in roles.parents
        )
        keys = [Column("id", self._ids), *(each for each in others if each is not roles.label and not self._verbatim)]
        finder = ParentFinder(roles.parents, keys, labels, self._ids)
        parents = []
        missing: dict[int, str] = {}
        for row in self._rows:
            with located(self._sheet.locations[row]):
                found = finder.of(row)
            parents.append([each for each in found if isinstance(each, int)])
            missing.update((row, each) for each in found if isinstance(each, str))
        syntax = self._syntax(roles.parents[0].cells if missing and not finder.by_id else ())
        taxonomy, known = self._reading.taxonomy, set(map(fold_label, labels))
        for row, name in missing.items():
            if meant := taxonomy.current(name) or (len(taxonomy.named(name)) == 1 and taxonomy.named(name)[0]):
                self._above[row] = taxonomy.labels(meant)
            elif finder.by_id or is_code(name):
                self._note(f'the parent "{name}" has no row, so what lies under it is put at the top')
            else:
                self._above[row] = path = syntax.path(name)
                if fold_label(path[-1]) not in known:
                    self._note(f'the parent "{name}" has no row, so it is made')
        return parents

    def _without_cycles(self, parents: list[list[int]]) -> list[list[int]]:
        """The rows that share an id are one concept."""
        first: dict[object, int] = {}
        same = [first.setdefault(self._ids[row] or row, row) for row in self._rows]
        links: dict[int, list[int]] = defaultdict(list)
        for row, found in enumerate(parents):
            links[same[row]] += [same[parent] for parent in found if same[parent] != same[row]]
        dropped = links_to_drop(links)
        for child, parent in dropped:
            self._note(DROPPED.format(self._paths[child][-1], self._paths[parent][-1]))
        gone = {*dropped, *((row, row) for row in same)}
        return [[up for up in found if (same[row], same[up]) not in gone] for row, found in enumerate(parents)]

    def _placed(self, row: int, record: ConceptRecord) -> ConceptRecord:
        *levels, label = record.path
        parents = self._parents[row]
        names = [self._paths[parent][-1] for parent in parents]
        if levels and names and fold_label(levels[-1]) not in map(fold_label, names):
            place = self._sheet.locations[row]
            self._note(f'{place}: "{label}" is put under its parent "{names[0]}"; its levels say "{levels[-1]}"')
        if all(self._ids[each] for each in (row, *parents)):
            ids = tuple(dict.fromkeys(self._ids[parent] for parent in parents))
            return replace(record, path=(*self._above.get(row, ()), label), parents=ids)
        path: Path = (label,)
        while parents := self._parents[row]:
            if len(parents) > 1:
                raise InputError("a concept with several parents needs an id, and so do they")
            if len(path) >= MAX_DEPTH:
                raise InputError(f'"{label}" lies deeper than the limit of {MAX_DEPTH} levels')
            row = parents[0]
            path = (self._paths[row][-1], *path)
        return replace(record, path=(*self._above.get(row, ()), *path))

    def _record(self, row: int) -> ConceptRecord:
        cells = {part: self._texts(row, columns) for part, columns in self._roles.facts.items()}
        values = {part: tuple(value for cell in cells[part] for value in split_values(cell)) for part in cells}
        note = "".join(cells["annotations"])
        try:
            annotations = msgspec.json.decode(note or "[]", type=tuple[Annotation, ...])
        except msgspec.DecodeError:
            annotations = (Annotation("note", note),)
        for language in self._translated:
            annotations += self._translation(row, language).annotations(language)
        return ConceptRecord(
            self._paths[row],
            id=self._ids[row] or None,
            synonyms=values["synonyms"],
            related=values["related"],
            group=next(iter(cells["group"]), None),
            replaces=values["replaces"],
            annotations=annotations,
            definition="\n".join(cells["definition"])[:MAX_DEFINITION_LENGTH],
        )


def _id(cell: str) -> str:
    return cell[1:-1] if re.fullmatch(r"<(\w+://|urn:)\S+>", cell) else cell
