"""Paths written as text: which marks part the levels of a path, and which the paths of a cell.

A slash or a comma may as well belong to a label, so the choice is made once for a file, from all its cells and from
the taxonomy that is already there.
"""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Path, clean_label, fold_label, parse_path
from rubricator.errors import Hint, InputError
from rubricator.formats.records import NONE, ReadingOptions

Verdict = Literal["parts", "belongs", "likely", "open"]

# Labels hardly ever hold these. Of two that as many cells have, the earlier is taken.
_ARROWS = (">>>", ">>", "->", "=>", ">", "::", "›", "»", "→")
_SLASHES = (" / ", "/", "\\")
_MARK = re.compile(r"(::|[,;|/\\›»→])")
_ANY_MARK = re.compile(r"::|>>|[-=]>|[,;|/\\›»→]")
_ESCAPE = re.compile(r"\\([,;|/>])")
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][\da-fA-F]{1,6}|\w{2,31});")
_URI = re.compile(r"<?(?:\w+://|urn:)[^\s<>]+>?")
_ABBREVIATIONS = re.compile(r"\b([A-Z\d]{1,3}|[a-z]|and)/([A-Z\d]{1,4}s?\b|or\b|[a-z]\b| )")
_ENUMERATION = re.compile(r" (&|and|or|und|et|y) ")
_MOST_MARKS_IN_A_LABEL = 8
_LONGEST_CELL = 20_000
_FEWEST_TO_JUDGE = 5
# A mark that belongs to a label is moved to a private-use plane while the cell is split.
_HIDE = {ord(mark): 0x100000 + ord(mark) for mark in ",;|/\\:>›»→"}
_SHOW = {hidden: mark for mark, hidden in _HIDE.items()}


def decode_entities(text: str) -> str:
    """Only whole entities count: a browser would also find one in `R&D&notes`."""
    return _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text) if "&" in text else text


def plain_label(text: str, taxonomy: Taxonomy) -> str:
    return clean_label(text if "&" not in text or taxonomy.named(text) else decode_entities(text))


def is_open_to_doubt(cell: str) -> bool:
    """Whether the way to read a cell may depend on the file's other cells."""
    return _ANY_MARK.search(cell) is not None


def uris_in(cell: str) -> list[str]:
    """The URIs of a cell that holds nothing else."""
    words = re.split(r"[,;|]?\s+|\||(?<=>)[,;]", cell.strip())
    return [word.strip("<>") for word in words] if all(map(_URI.fullmatch, words)) else []


@dataclass(frozen=True, slots=True)
class PathSyntax:
    """Line breaks, bars and semicolons part paths, unless `between` names the one mark that does.

    `semicolons` is false where they belong to labels. `commas` are the commas that also part paths, each as a piece
    of a cell and a place in it.
    """

    taxonomy: Taxonomy
    separator: str = ">"
    between: str | None = None
    commas: frozenset[tuple[str, int]] = frozenset()
    semicolons: bool = True
    whole: frozenset[str] = frozenset()
    """Abbreviations such as AC/DC, whose slash parts no levels."""

    @classmethod
    def of(
        cls, cells: Iterable[str], taxonomy: Taxonomy, options: ReadingOptions, *, lists: bool = True
    ) -> "PathSyntax":
        """Without `lists`, a cell is one path. Where two readings remain, neither is taken."""
        separator, between = (mark and (mark.strip() or mark) for mark in (options.separator, options.list_separator))
        trial = cls(taxonomy, separator or ">", between if lists else NONE)
        distinct = [cell for cell in dict.fromkeys(cells) if len(cell) <= _LONGEST_CELL and not uris_in(cell)]
        if not (separator or trial.between) and _bars_part_levels(distinct, taxonomy):
            trial = replace(trial, separator=(separator := "|"))
        pieces = list(dict.fromkeys(piece for cell in distinct for piece in trial._pieces(cell)))
        parted = [part.strip() for piece in pieces for part in (re.split(r",(?! )", piece) if lists else [piece])]
        separator = separator or _separator(parted, taxonomy, _SLASHES if lists else (*_SLASHES, "|"))
        whole = _abbreviations(parted, taxonomy) if separator == "/" else frozenset()
        trial = cls(taxonomy, separator, trial.between, whole=whole)
        if not trial.between and trial._semicolons_belong(distinct):
            trial = replace(trial, semicolons=False)
            pieces = list(dict.fromkeys(piece for cell in distinct for piece in trial._pieces(cell)))
        if trial.between:
            return trial
        escaped = any("\\," in cell for cell in distinct)
        return replace(trial, commas=_Commas(trial, pieces).parting(escaped=escaped))

    @property
    def list_separator(self) -> str | None:
        return "," if self.commas else None if self.between == NONE else self.between

    def paths(self, cell: str) -> list[Path]:
        if len(cell) > _LONGEST_CELL:
            raise InputError(f"the cell is longer than the limit of {_LONGEST_CELL:,} characters")
        texts = (text for piece in self._pieces(cell) for text in self._at_commas(piece))
        return [self._levels(text) for text in texts if text.strip()]

    def path(self, cell: str) -> Path:
        return self._levels(self._protected(cell))

    def _semicolons_belong(self, cells: Sequence[str]) -> bool:
        """In a file of paths, the odd semicolon that no top concept follows is a label's."""
        tops = {fold_label(cell.partition(self.separator)[0].partition(";")[0]) for cell in cells}
        marked = [cell for cell in cells if ";" in self._protected(cell)]
        after = {fold_label(part.partition(self.separator)[0]) for cell in marked for part in cell.split(";")[1:]}
        is_rare = 0 < 10 * len(marked) < sum(self.separator in cell for cell in cells)
        return is_rare and not any(top in tops or self.taxonomy.named(top) for top in after)

    def _pieces(self, cell: str) -> list[str]:
        text = self._protected(cell)
        if self.between:
            return [text] if self.between == NONE else text.split(self.between)
        pieces: list[str] = []
        for line in re.split(r"[\n\r]" if self.separator == "|" else r"[\n\r|]", text):
            first, *others = [line] if self.separator == ";" or not self.semicolons else line.split(";")
            pieces.append(first)
            for other in others:
                # As in "Water supply; sewerage".
                if pieces[-1].lstrip()[:1].isupper() and other.lstrip()[:1].islower():
                    pieces[-1] += f";{other}"
                else:
                    pieces.append(other)
        return [piece.strip() for piece in pieces if piece.strip()]

    def _at_commas(self, piece: str) -> Iterator[str]:
        start = 0
        for comma in re.finditer(",", piece) if self.commas else ():
            if (piece, comma.start()) in self.commas:
                yield piece[start : comma.start()]
                start = comma.end()
        yield piece[start:]

    def _levels(self, text: str) -> Path:
        if self.separator == ">":
            steps = list(parse_path(text))
        elif self.separator == NONE:
            steps = [text]
        else:
            if self.whole:
                text = _ABBREVIATIONS.sub(lambda pair: _hide(pair[0]) if pair[0] in self.whole else pair[0], text)
            steps = text.strip().removeprefix(self.separator).removesuffix(self.separator).split(self.separator)
        return tuple(clean_label(step.translate(_SHOW)) for step in steps)

    def _protected(self, cell: str) -> str:
        """The cell with its entities decoded, and the marks hidden that are escaped or lie within a known label."""
        if not (_MARK.search(cell) or "&" in cell):
            return cell
        steps = [self._within_known_labels(step) for step in cell.split(">")] if len(self.taxonomy) else [cell]
        decoded = decode_entities(">".join(steps))
        if len(self.taxonomy) and "&" in cell:
            decoded = ">".join(map(self._within_known_labels, decoded.split(">")))
        return _ESCAPE.sub(lambda escape: _hide(escape[1]), decoded)

    def _within_known_labels(self, text: str) -> str:
        parts, at = _MARK.split(text), 0
        while at < len(parts) - 2:
            ends = range(min(at + 2 * _MOST_MARKS_IN_A_LABEL + 1, len(parts)), at + 1, -2)
            end = next((end for end in ends if self._is_label("".join(parts[at:end]))), at + 1)
            parts[at:end] = map(_hide, parts[at:end])
            at = end + 1
        return "".join(parts)

    def _is_label(self, text: str) -> bool:
        return bool(self.taxonomy.named(text)) or text.strip() in self.taxonomy


def _hide(text: str) -> str:
    return text.translate(_HIDE)


def _separator(cells: Sequence[str], taxonomy: Taxonomy, slashes: Sequence[str]) -> str:
    counts = {arrow: sum(arrow in cell for cell in cells) for arrow in _ARROWS}
    arrow = max(counts, key=counts.__getitem__)
    for slash in slashes:
        marked = [cell for cell in cells if slash in (_ABBREVIATIONS.sub("", cell) if slash == "/" else cell)]
        # A file with arrows is written with them, unless only the odd label has one.
        if len(marked) > 10 * counts[arrow] and _parts_levels(slash, marked, cells, taxonomy):
            return slash
    return arrow if counts[arrow] else ">"


def _parts_levels(slash: str, marked: Sequence[str], cells: Sequence[str], taxonomy: Taxonomy) -> bool:
    """Paths share their first steps with each other, and with concepts that are named alone. Labels seldom do."""
    tops = {cell: fold_label(cell.removeprefix(slash).partition(slash)[0]) for cell in marked}
    shared = Counter(tops[cell] for cell in set(marked))
    alone = {fold_label(cell) for cell in cells if slash not in cell}
    known = {top for top in shared if taxonomy.child(None, top)}
    named = sum(top in alone or top in known or cell.startswith(slash) for cell, top in tops.items())
    borne_out = sum(top in alone or top in known or shared[top] > 1 or cell[0] == slash for cell, top in tops.items())
    share = (len(tops) + len(alone & shared.keys())) / (len(tops) + len(alone))
    if (named >= 0.8 * len(tops) and (share > 1 / 3 or known)) or (borne_out >= len(tops) / 2 and share > 2 / 3):
        return True
    if share <= (1 / 3 if borne_out else 2 / 3):
        return False
    raise InputError(
        f'"{marked[0].translate(_SHOW)[:80]}" may be a path or one label',
        Hint(f'import the taxonomy first, or name the separator ("{slash.strip()}" or "{NONE}")', ("separator",)),
    )


def _bars_part_levels(cells: Sequence[str], taxonomy: Taxonomy) -> bool:
    """Bars usually part paths. Between levels, each label follows the same one wherever it stands."""
    paths = [tuple(step.strip() for step in cell.split("|")) for cell in cells]
    deep = [path for path in paths if len(path) > 1]
    if len(deep) < _FEWEST_TO_JUDGE or any(arrow in cell for cell in cells for arrow in _ARROWS):
        return False
    if all(taxonomy.named(step) or step in taxonomy for path in deep for step in path):
        return all(map(taxonomy.at, deep))
    places = Counter(step for _, step in {pair for path in paths for pair in pairwise(("", *path))})
    if places.total() > 1.1 * len(places) or 2 * len({path[0] for path in deep}) > len(deep):
        return False
    raise InputError(
        f'"{"|".join(deep[0])[:80]}" may be one path or {len(deep[0])} concepts',
        Hint(f'import the taxonomy first, or name the separator of levels ("|" or "{NONE}")', ("separator",)),
    )


def _abbreviations(cells: Collection[str], taxonomy: Taxonomy) -> frozenset[str]:
    """The pairs whose first half neither ends a path nor leads to anything else."""
    following = defaultdict(set)
    for cell in cells:
        steps = cell.split("/")
        for step, after in zip(steps, [*steps[1:], ""], strict=True):
            following[step.strip()].add(after.partition(" ")[0])
    pairs = (pair for cell in cells for pair in _ABBREVIATIONS.finditer(cell))
    return frozenset(pair[0] for pair in pairs if len(following[pair[1]]) < 2 and not taxonomy.named(pair[1]))


class _Commas:
    """Weighs each comma of a file, and then all of them together."""

    def __init__(self, syntax: PathSyntax, pieces: Sequence[str]) -> None:
        self._taxonomy, self._separator = syntax.taxonomy, syntax.separator
        self._places = [(piece, comma.start()) for piece in pieces for comma in re.finditer(",", piece)]
        self._tops = Counter(self._top(piece) for piece in pieces)
        self._paths = {fold_label(piece) for piece in pieces}

    def parting(self, *, escaped: bool) -> frozenset[tuple[str, int]]:
        """A program that escapes the commas in labels parts its paths with all the others."""
        if escaped:
            return frozenset(self._places)
        verdicts = {place: self._verdict(*place) for place in self._places}
        counts = Counter(verdicts.values())
        if counts["parts"] and counts["parts"] + counts["likely"] >= counts["open"] + counts["belongs"] / 4:
            # Where paths are parted by a bare comma, one with a space after it is a label's.
            bare = all(piece[at + 1 : at + 2] != " " for (piece, at), found in verdicts.items() if found == "parts")
            # So is any that nothing speaks for, once the file has shown that its labels hold commas.
            parting = {"parts"} if bare else {"parts", "likely"} if counts["belongs"] else {"parts", "likely", "open"}
            return frozenset(place for place, found in verdicts.items() if found in parting)
        if 2 * (counts["parts"] + counts["likely"]) <= counts["open"] + 2 * counts["belongs"]:
            return frozenset()
        piece = next(piece for (piece, _), found in verdicts.items() if found in ("parts", "likely"))
        raise InputError(
            f'the comma in "{piece.translate(_SHOW)[:80]}" may part two concepts or belong to a label',
            Hint(f'import the taxonomy first, or name the list separator ("," or "{NONE}")', ("list-separator",)),
        )

    def _top(self, text: str) -> str:
        return fold_label(text.strip().removeprefix(self._separator).partition(",")[0].partition(self._separator)[0])

    def _verdict(self, piece: str, at: int) -> Verdict:
        before, after = piece[:at], piece[at + 1 :]
        last, top = before.rpartition(",")[2], self._top(after)
        if before.count("(") > before.count(")") or re.search(r"\d,\d{3}\b", piece[max(at - 1, 0) : at + 5]):
            return "belongs"
        if not top or top in self._tops or self._taxonomy.child(None, top):
            return "parts"
        deep = self._separator in after.partition(",")[0]
        if not deep and (self._taxonomy.named(top) or after.partition(",")[0].strip() in self._taxonomy):
            return "parts"
        label = last.rpartition(self._separator)[2].strip()
        rest = after.partition(self._separator)[0]
        if _ENUMERATION.search(rest) or (label[:1].isupper() and rest.lstrip()[:1].islower()):
            return "belongs"
        if not after.startswith(" "):
            return "parts"
        is_path = fold_label(last) in self._paths or self._taxonomy.named(label)
        return "likely" if is_path or (deep and self._separator in last) else "open"
