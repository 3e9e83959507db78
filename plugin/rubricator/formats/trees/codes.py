"""The tree that lies in a classification's codes: 11 and 111, A01 and A01.100, 03100000 and 03110000."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

_RANGE = re.compile(r"([A-Z]*\d+)[-–]([A-Z]*\d+)")
_MOST_RANGES = 2000


def parents_by_code(codes: Sequence[str], depths: Sequence[int] = ()) -> list[int | None]:
    """The row above each row, or nothing at all where the codes are only serial numbers.

    A row whose code has no parent lies under the nearest row before it that is less deep, if `depths` are known.
    """
    stems = _unpadded(codes)
    rows = {stem: at for at, stem in reversed(list(enumerate(stems))) if stem}
    ranges = _ranges(rows)
    by_digit = _grows_by_digit(stems, rows, ranges, padded=stems is not codes)
    parents = [_parent(stem, rows, ranges, by_digit=by_digit) for stem in stems]
    if depths and any(parent is not None and depths[parent] >= depths[at] for at, parent in enumerate(parents)):
        parents = [_parent(stem, rows, ranges, by_digit=False) for stem in stems]
    if not any(parent is not None for parent in parents):
        return []
    # Sections may be lettered, while all that lies under them is numbered.
    if not depths and all(code.isalpha() or code[:1].isdigit() for code in filter(None, codes)):
        depths = [0 if code.isalpha() else 1 for code in codes]
    outline = parents_by_depth(depths) or parents
    return [above if parent is None else parent for parent, above in zip(parents, outline, strict=True)]


def parents_by_depth(depths: Sequence[int]) -> list[int | None]:
    """As in an outline: each row lies under the nearest row before it that is less deep."""
    parents: list[int | None] = []
    above: list[int] = []
    for at, depth in enumerate(depths):
        while above and depths[above[-1]] >= depth:
            above.pop()
        parents.append(above[-1] if above else None)
        above.append(at)
    return parents


def _unpadded(codes: Sequence[str]) -> Sequence[str]:
    """Codes of one width, without a check digit and the zeros that fill them up. Others are given back as they are."""
    numbers = [re.sub(r"(?<=\d{6})-\d$|[-. ]", "", code) for code in codes]
    filled = list(filter(None, numbers))
    if not all(map(str.isdecimal, filled)) or len(widths := set(map(len, filled))) != 1 or (width := widths.pop()) < 3:
        return codes
    if len(set(map(len, filter(None, codes)))) > 1 or _are_serial([filled]):
        return codes
    # Where a level takes two digits, a zero may stand before another digit, as in 10101501.
    in_pairs = width >= 6 and width % 2 == 0 and all(map(str.isdecimal, filter(None, codes)))
    step = 2 if in_pairs and 20 * sum("0" in number[2:].rstrip("0") for number in filled) > len(filled) else 1
    least = 2 if width > 3 else 1
    return [number[: max(-(-len(number.rstrip("0")) // step) * step, least)] for number in numbers]


def _ranges(rows: Mapping[str, int]) -> list[tuple[str, str, int]]:
    """Codes such as 31-33 and A00-A09, the narrowest first. Beside 11, the code 11-12 is its child and no range."""
    found = [
        (match[1], match[2], at)
        for code, at in rows.items()
        if (match := _RANGE.fullmatch(code)) and len(match[1]) == len(match[2]) and match[1] < match[2]
        if not (match[1].isdecimal() and match[1] in rows)
    ]
    found.sort(key=lambda each: each[0], reverse=True)
    return sorted(found, key=lambda each: each[1]) if len(found) <= _MOST_RANGES else []


def _parent(
    code: str, rows: Mapping[str, int], ranges: Sequence[tuple[str, str, int]], *, by_digit: bool
) -> int | None:
    if not ((span := _RANGE.fullmatch(code)) and any(at == rows[code] for *_, at in ranges)):
        for start in _beginnings(code, by_digit=by_digit):
            if start in rows:
                return rows[start]
        span = None
    first, last = span.groups() if span else (code, code)
    holding = (at for low, high, at in ranges if low <= first[: len(low)] and last[: len(high)] <= high)
    return next((at for at in holding if code and at != rows[code]), None)


def _beginnings(code: str, *, by_digit: bool) -> Iterator[str]:
    """The longest first. Letters are cut from letters only where no number or mark could show a level."""
    for cut in range(min(len(code), 300) - 1, 0, -1):
        pair = code[cut - 1 : cut + 1]
        if (by_digit or not pair.isdecimal()) and (not pair.isalpha() or pair.isupper()):
            yield code[:cut]


def _grows_by_digit(
    stems: Sequence[str], rows: Mapping[str, int], ranges: Sequence[tuple[str, str, int]], *, padded: bool
) -> bool:
    """Whether 111 lies under 11, as in NAICS, or is only a later number, as IAB1-11 is to IAB1-1."""
    numbers = defaultdict(list)
    for stem in rows:
        if stem[-1].isdecimal():
            before = stem.rstrip("0123456789")
            numbers[before].append(stem[len(before) :])
    mixed = {before: found for before, found in numbers.items() if len(set(map(len, found))) > 1}
    longer = in_place = 0
    for before, found in mixed.items():
        widths = sorted(set(map(len, found)))
        for number in found:
            if len(number) > widths[0]:
                longer += 1
                parent = _parent(before + number, rows, ranges, by_digit=True)
                shorter = widths[widths.index(len(number)) - 1]
                in_place += parent is not None and (padded or len(stems[parent]) >= len(before) + shorter)
    if not longer or in_place < 0.8 * longer:
        return False
    listed = list(filter(None, stems))
    in_order = sum(map(str.__lt__, listed, listed[1:])) >= len(listed) - 1 - len(listed) // 20
    return padded or not _are_serial(mixed.values(), 0.7 if in_order else 0.2)


def _are_serial(groups: Iterable[Sequence[str]], density: float = 0.7) -> bool:
    """Serial numbers leave few gaps."""
    sets = [{int(number[:30]) for number in group if number} for group in groups]
    return sum(map(len, sets)) > density * sum(max(each) - min(each) + 1 for each in sets)
