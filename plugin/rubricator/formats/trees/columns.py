"""Which column holds what: as the user says, else as the headings say, else as the values show."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from rubricator.core.taxonomy.concepts import fold_label
from rubricator.errors import Hint, InputError
from rubricator.formats.grid import column_key
from rubricator.formats.records import NONE, ConceptFields
from rubricator.formats.trees.codes import parents_by_code, parents_by_depth
from rubricator.formats.trees.headings import GUESSED, Heading
from rubricator.formats.trees.sheet import Column, Sheet

NO_PARENT = {"", "0", "-1", "-", "null", "none", "root", "n/a"}
_DEPTH = re.compile(r"(?:(tier|level) ?)?(\d{1,2})", re.IGNORECASE)
_FACTS = ("synonyms", "related", "group", "replaces", "annotations", "definition")


@dataclass(slots=True)
class Roles:
    """`levels` hold a label for each level, and `level_codes` a code. `above` is each row's parent row, where the
    codes, depths or nesting show it."""

    id: Column | None = None
    label: Column | None = None
    path: Column | None = None
    parents: list[Column] = field(default_factory=list)
    levels: list[Column] = field(default_factory=list)
    level_codes: list[Column] = field(default_factory=list)
    codes: Column | None = None
    depth: Column | None = None
    above: Sequence[int | None] = ()
    facts: dict[str, list[Column]] = field(default_factory=dict)
    translated: dict[tuple[str, str], list[Column]] = field(default_factory=dict)
    """By language and part."""

    def columns(self) -> dict[str, list[Column]]:
        single = {"id": self.id, "label": self.label, "path": self.path, "codes": self.codes, "depth": self.depth}
        several = {"parent": self.parents, "levels": self.levels, "level codes": self.level_codes, **self.facts}
        several |= {f"{part} in {language}": columns for (language, part), columns in self.translated.items()}
        return {part: [column] for part, column in single.items() if column} | several


def find_roles(sheet: Sheet, named: ConceptFields, language: str, others: Sequence[str] = ()) -> Roles:
    return _Finder(sheet, named, language, others).roles


class _Finder:
    def __init__(self, sheet: Sheet, named: ConceptFields, language: str, others: Sequence[str]) -> None:
        self._sheet = sheet
        self._headings = {column: Heading.of(column.name, others and (language, *others)) for column in sheet.columns}
        self._language = language.partition("-")[0].lower()
        self.roles = roles = Roles()
        self._take_named(named)
        if not named.parent:
            parents = (each for each in self._headed("parents") if not _holds_flags(each))
            roles.parents = self._repeats(next(parents, None))
        if not named.label:
            self._find_labels()
        if not named.id and not (roles.level_codes and roles.levels):
            roles.id = self._id()
        has_tree = roles.parents or roles.path or roles.level_codes or len(roles.levels) > 1
        if not has_tree and named.parent != NONE:
            self._find_tree(may_add_levels=not named.label)
        elif any(row is not None for row in sheet.nesting) and not any(column.filled for column in roles.parents):
            roles.parents, roles.above = [], sheet.nesting
        if not (roles.label or roles.path or roles.levels):
            raise InputError(
                f"no column holds the concepts' labels; {sheet.describe()}", Hint("name it", options=("label-field",))
            )
        for part in _FACTS:
            own = (each for each in self._headed(part) if self._headings[each].language not in others)
            roles.facts[part] = self._repeats(next(own, None))
        self._find_translations()

    def _find_translations(self) -> None:
        roles = self.roles
        labelled = next(filter(None, [roles.label, roles.path, *roles.levels]))
        own = self._headings[labelled].language or self._language
        for part in ("label", "path", "level", "synonyms", "definition"):
            for column in self._headed(part):
                language = self._headings[column].language
                if language and column.filled and (language != own or self._sheet.is_export):
                    roles.translated.setdefault((language, part), []).append(column)

    def _free(self) -> list[Column]:
        taken = {column for columns in self.roles.columns().values() for column in columns}
        return [column for column in self._sheet.columns if column not in taken]

    def _headed(self, part: str) -> list[Column]:
        """The free columns whose headings name a part: the likeliest first, and in the project's language."""

        def preference(column: Column) -> tuple[bool, bool, int]:
            heading = self._headings[column]
            return heading.language not in (None, self._language), heading.language is None, heading.rank

        return sorted((column for column in self._free() if self._headings[column].part == part), key=preference)

    def _repeats(self, column: Column | None) -> list[Column]:
        return [other for other in self._free() if column and other.name == column.name]

    def _take_named(self, named: ConceptFields) -> None:
        roles = self.roles
        roles.id = self._called(named.id)
        roles.parents = self._repeats(self._called(named.parent))
        labels = [column for name in named.label if (column := self._called(name))]
        roles.label, roles.levels = (labels[0], []) if len(labels) == 1 else (None, labels)

    def _called(self, name: str | None) -> Column | None:
        if name in (None, "", NONE):
            return None
        keys = column_key(name or ""), column_key(f"column {name}")
        by_place = {f"column{at}": column for at, column in enumerate(self._sheet.columns, 1)}
        by_key = by_place | {column_key(column.name): column for column in reversed(self._sheet.columns)}
        if found := by_key.get(keys[0]) or by_key.get(keys[1]):
            return found
        raise InputError(f'no column is named "{name}"; {self._sheet.describe()}')

    def _find_labels(self) -> None:
        roles = self.roles
        if not roles.parents and len(pairs := self._pairs()) > 1:
            roles.level_codes, roles.levels = [code for code, _ in pairs], [label for _, label in pairs]
            return
        levels = self._headed("level")
        levels = [each for each in levels if self._headings[each].language == self._headings[levels[0]].language]
        roles.path = next((column for column in self._headed("path") if not column.holds_codes), None)
        labels = [each for each in self._headed("label") if each.holds_labels or self._headings[each].rank < GUESSED]
        coded = [column for column in levels if column.holds_codes or not column.filled]
        if len(levels) > 1 and coded == levels and (labels or self._texts()):
            roles.level_codes = levels
        else:
            roles.levels = [column for column in levels if not column.holds_codes] or levels
        # A heading such as "Condensed name" counts only where nothing surer gives the labels.
        sure = [column for column in labels if self._headings[column].rank < GUESSED]
        if not (sure or roles.path or levels or roles.parents) and (nested := self._nested_levels()):
            roles.levels = nested
            return
        # Nor does one such as "Owner name", whose few values stand beside a column that tells the rows apart.
        if any(column.is_key for column in (*self._texts(), *roles.levels)):
            labels = [each for each in labels if each in sure or 2 * len(each.values) > len(each.filled)]
        roles.label = next(iter(sure if roles.path or len(roles.levels) > 1 else labels), None)
        if not (roles.label or roles.path or roles.levels):
            texts = [each for each in self._texts() if self._headings[each].part != "label" or each in labels]
            roles.label = next(iter([*self._headed("definition"), *texts, *self._texts()]), None)
        if roles.label and not (roles.level_codes or roles.levels or roles.parents):
            roles.level_codes = self._staggered()
            roles.path = roles.path or next((each for each in self._texts() if _ends_with(each, roles.label)), None)

    def _texts(self) -> list[Column]:
        """The free columns of short texts, other than those known to hold something else."""
        unclaimed = (column for column in self._free() if self._headings[column].part in (None, "label", "level"))
        return [column for column in unclaimed if column.holds_labels and not self._depths(column)]

    def _pairs(self) -> list[tuple[Column, Column]]:
        """A code beside a label for each level, as in Segment, Segment Name, Family, Family Name."""
        pairs: list[tuple[Column, Column]] = []
        for left, right in pairwise(self._free()):
            code, label = (left, right) if left.holds_codes else (right, left)
            unnamed = left.name.startswith("column ") and right.name.startswith("column ")
            alike = self._headings[code].stem == self._headings[label].stem or (unnamed and code is left)
            apart = sum(bool(one) != bool(other) for one, other in zip(code.cells, label.cells, strict=True))
            together = apart <= len(code.filled) // 20
            if code.holds_codes and label.holds_labels and alike and together and not (pairs and left in pairs[-1]):
                pairs.append((code, label))
        if len(pairs) > 1 and len(pairs[-1][0].values) < len(pairs[0][0].values) <= len(pairs[-1][0].filled):
            return pairs[::-1] if len(pairs[-1][0].filled) >= len(pairs[0][0].filled) else pairs
        return pairs

    def _staggered(self) -> list[Column]:
        """Columns of codes of which each row fills just one, so that its place shows the row's depth."""
        sparse = [each for each in self._free() if each.holds_codes and len(each.filled) < len(each.cells)]
        rows = zip(*(column.cells for column in sparse), strict=True)
        return sparse if len(sparse) > 1 and all(sum(map(bool, row)) == 1 for row in rows) else []

    def _id(self) -> Column | None:
        headed = [each for each in self._headed("id") if self._headings[each].rank < GUESSED or each.is_key]
        # An unknown column holds ids only if they form a tree or stand first: others may as well be counts.
        keys = [each for each in self._free() if each.holds_codes and len(each.values) == len(each.cells)]
        first = self._sheet.columns[0]
        meant = (each for each in keys if parents_by_code(each.cells))
        return next(iter(headed), None) or next(meant, first if first in keys and self._is_id(first) else None)

    def _is_id(self, column: Column) -> bool:
        """Beside headings that are understood, 1, 2, 3 … under one that is not are the rows' numbers."""
        understood = any(heading.part for heading in self._headings.values())
        counts = all(cell == str(number) for number, cell in enumerate(column.cells, 1))
        return self._headings[column].part is None and not (understood and counts)

    def _find_tree(self, *, may_add_levels: bool) -> None:
        roles = self.roles
        names = roles.label or next(iter(roles.levels), None)
        if any(row is not None for row in self._sheet.nesting):
            roles.above = self._sheet.nesting
        elif names is None or (roles.label and roles.levels) or any(" > " in cell for cell in names.cells):
            return
        elif not self._find_codes():
            headed = self._headings[names].part is not None
            if parent := self._referring(names, headed=headed):
                roles.parents = [parent]
            elif not headed and may_add_levels and len(levels := self._levels_from(names)) > 1:
                roles.label, roles.levels = None, levels

    def _find_codes(self) -> bool:
        roles = self.roles
        depth = next(filter(self._depths, self._free()), None)
        depths = self._depths(depth) if depth else []
        others = [each for each in self._free() if each.holds_codes and self._may_be_notation(each)]
        for column in filter(None, [roles.id, *others]):
            if column.is_key and (above := parents_by_code(column.cells, depths)):
                roles.codes, roles.depth, roles.above = column, depth, above
                return True
        # Rows that are sorted by their depth do not show whose child each is.
        if len(set(depths)) > 1 and (depths != sorted(depths) or depths.count(depths[0]) == 1):
            roles.depth, roles.above = depth, parents_by_depth(depths)
        return bool(roles.above)

    def _may_be_notation(self, column: Column) -> bool:
        return self._headings[column].part in ("id", "path") or column.name.startswith("column ")

    def _depths(self, column: Column) -> list[int]:
        found = [_DEPTH.fullmatch(cell) for cell in column.cells]
        headed = self._headings[column].part == "depth"
        depths = [int(match[2]) for match in found if match and (headed or match[1])]
        return depths if len(depths) == len(found) else []

    def _referring(self, names: Column, *, headed: bool) -> Column | None:
        """A column whose values name other rows. Small numbers do so by chance, so beside headings they don't count."""
        roles = self.roles
        for column in self._free():
            if self._headings[column].part is None and not (headed and all(map(str.isdecimal, column.filled))):
                if any(_refers(column, key) for key in filter(None, [roles.id, names])):
                    return column
                if not headed and column.holds_labels and column.is_key and _refers(names, column):
                    roles.label = column
                    return names
        return None

    def _nested_levels(self) -> list[Column]:
        """Levels under unknown headings, such as Department, Aisle and Shelf, that name the rows by themselves."""
        if any(each.holds_codes and each.is_key and _may_be_tree(each) for each in self._free()):
            return []
        for first in self._texts():
            levels = list(takewhile(lambda each: self._headings[each].part is None, self._levels_from(first)))
            if len(levels) < 2 or len(first.filled) < len(first.cells) or _distinct(levels) < len(first.cells):
                continue
            under = {pair for pair in zip(first.cells, levels[1].cells, strict=True) if pair[1]}
            if len(under) <= 1.1 * len(levels[1].values) and not _refers(first, levels[1]):
                return levels
        return []

    def _levels_from(self, first: Column) -> list[Column]:
        """Each level tells more rows apart than those to its left do, which a translation or a note does not."""
        levels, texts = [first], self._texts()
        for column in self._sheet.columns[self._sheet.columns.index(first) + 1 :]:
            rows = zip(column.cells, *(level.cells for level in levels), strict=True)
            is_outline = any(cell and not any(left) for cell, *left in rows)
            if column not in texts or not (is_outline or _distinct([*levels, column]) > _distinct(levels)):
                break
            levels.append(column)
        return levels


def _may_be_tree(codes: Column) -> bool:
    return "://" not in codes.filled[0] and bool(parents_by_code(codes.cells))


def _holds_flags(column: Column) -> bool:
    return bool(column.filled) and {value.casefold() for value in column.values} <= {"true", "false", "yes", "no"}


def _distinct(columns: Iterable[Column]) -> int:
    return len(set(zip(*(map(fold_label, column.cells) for column in columns), strict=True)))


def _refers(column: Column, key: Column) -> bool:
    """Whether most cells name another row. A slug or a heading in capitals names its own."""
    known = set(map(fold_label, key.filled))
    rows = zip(map(fold_label, column.cells), map(fold_label, key.cells), strict=True)
    pairs = [(cell, own) for cell, own in rows if cell not in NO_PARENT]
    return bool(pairs) and 2 * sum(cell != own and cell in known for cell, own in pairs) >= len(pairs)


def _ends_with(column: Column, labels: Column) -> bool:
    """Whether the column holds each row's path, down to its label."""
    pairs = list(zip(column.cells, labels.cells, strict=True))
    above = [cell.removesuffix(label).rstrip() for cell, label in pairs if cell.endswith(label)]
    return len(above) == len(pairs) and any(above) and all(each[-1:] in ">/:|\\›»" for each in above)
