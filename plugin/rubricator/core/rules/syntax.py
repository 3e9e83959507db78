"""The parser of patterns. It says where and why one is wrong."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from luqum import tree
from luqum.exceptions import IllegalCharacterError, ParseError
from luqum.thread import parse as parse_query

from rubricator.core.rules.comparisons import Bound, between, code, code_prefix, equal_to
from rubricator.core.rules.expressions import (
    PARTS,
    AllOf,
    AnyOf,
    Expression,
    Leaf,
    Near,
    Phrase,
    Prefix,
    Regex,
    RuleError,
    Sought,
    leaves,
)
from rubricator.core.rules.regexes import MAX_REGEX_SIZE, regex_fault, regex_size
from rubricator.core.rules.rule import Rule
from rubricator.core.text import NO_STEMMING, Analyzer
from rubricator.core.values import PLAIN_MARKS, QUOTES

MAX_PATTERN_LENGTH = 5000
MAX_PATTERN_DEPTH = 32
MAX_GAP = 100
MAX_NEAR_WORDS = 10

_WORDS = Analyzer(NO_STEMMING)
_WHOLE = ".keyword"
# Only a /regex/ is meant as typed; all else gets plain quotes, dashes and brackets.
_PIECE = re.compile(rf"[{QUOTES}][^{QUOTES}]*[{QUOTES}]|(?<![^\s(（:+–-])(/(?:[^\\/]|\\.)*/)|.")
_OPERATORS = {"and": "AND", "&&": "AND", "or": "OR", "||": "OR", "not": "NOT"}
# What would otherwise be read as other words than were meant.
_MISTAKES = {
    r"^!": "write NOT in place of !",
    r"^[‘‚]": "a phrase takes double quotes",
    r"^NEAR(/|$)": 'near words are written "like this"~5',
    r'"': "put a space before an opening quote, and quotes on both sides of a phrase",
    r"\?|\*(?!\Z)": "the only wildcard is a * that ends a word: use a /regex/",
    r"&&": "write AND, between spaces",
    r"\||[,;](?=[^\W\d])": "write OR, between spaces, or put the words in quotes",
}
_UNCLOSED = {'"': "the quote is never closed", "/": "the regular expression needs a closing /"}
_NO_RANGES = "a range needs a field of values, as in price:[0 TO 10]; words go in quotes"
_UNSUPPORTED = {
    tree.Fuzzy: 'a single word takes no ~: write a prefix*, a /regex/ or "near words"~5',
    tree.Boost: "leave out the ^: the weight of a rule is learned",
}


@dataclass(frozen=True, slots=True)
class _Clause:
    expression: Expression
    negated: bool = False

    def __invert__(self) -> "_Clause":
        return replace(self, negated=not self.negated)


def check(pattern: str) -> None:
    """Raise a RuleError unless the pattern can be used."""
    parse(pattern)


def fields_named(rules: Iterable[Rule]) -> frozenset[str]:
    """The fields that some rules read beside the title and the text."""
    patterns = (rule.pattern for rule in rules if ":" in rule.pattern)
    return frozenset(leaf.path for pattern in patterns for leaf in leaves(parse(pattern)) if leaf.path)


def code_pattern(path: str, value: str) -> str:
    """The pattern that matches where a field's whole value is this."""
    quoted = re.sub(r'["\\]', r"\\\g<0>", value.translate(PLAIN_MARKS))
    return re.sub(r"[^\w.@]", r"\\\g<0>", path.removesuffix(_WHOLE)) + f'{_WHOLE}:"{quoted}"'


@lru_cache(maxsize=20_000)
def parse(pattern: str) -> Expression:
    if not pattern.strip():
        raise RuleError(0, 'it is empty: write a word or a "phrase"')
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise RuleError(MAX_PATTERN_LENGTH, f"it is longer than {MAX_PATTERN_LENGTH} characters: split the rule")
    if broken := re.search(r"[\ud800-\udfff]", pattern):
        raise RuleError(broken.start(), "it is not valid Unicode: type it in a terminal that uses UTF-8")
    pattern = _PIECE.sub(lambda piece: piece[1] or piece[0].translate(PLAIN_MARKS), pattern)
    query = _query(pattern)
    clause = _read(query, None, 0)
    size = 0
    for regex in _regexes(query):
        if pattern[(end := regex.pos + len(regex.value)) : end + 1].strip() not in ("", ")"):
            raise RuleError(end, r"a /regex/ takes no flags, as it ignores letter case; a / inside it is written \/")
        if (size := size + regex_size(regex.value[1:-1])) > MAX_REGEX_SIZE:
            raise RuleError(regex.pos, "the regular expressions are too large together: split the rule")
    if clause.negated:
        raise RuleError(0, "it would match an empty document: name something to find, as in 'cats AND NOT dogs'")
    return clause.expression


def _query(pattern: str) -> tree.Item:
    try:
        return parse_query(pattern)
    except ParseError as error:
        # luqum gives the position only in its message.
        if not (found := re.search(r"at position (\d+)!?\Z", str(error))):
            unclosed = pattern.count("(") > pattern.count(")")
            reason = "a closing bracket is missing" if unclosed else "it ends where a word is expected"
            raise RuleError(len(pattern.rstrip()), reason) from None
        position = int(found[1])
        if isinstance(error, IllegalCharacterError) and pattern[position] in _UNCLOSED:
            raise RuleError(position, _UNCLOSED[pattern[position]]) from None
        met = pattern[position:].split()[0][:20]
        raise RuleError(position, f"'{met}' cannot stand here: remove it, or put it in quotes") from None
    except (ValueError, ArithmeticError):
        found = re.search(r"[~^]\d*(\.|\d{9})", pattern)
        raise RuleError(found.start() if found else 0, "a whole number must follow, as in ~5") from None


def _regexes(query: tree.Item) -> list[tree.Regex]:
    nodes = [query]
    for node in nodes:
        nodes += node.children
    return sorted((node for node in nodes if isinstance(node, tree.Regex)), key=lambda node: node.pos)


def _read(node: tree.Item, field: str | None, depth: int) -> _Clause:
    if depth > MAX_PATTERN_DEPTH:
        raise RuleError(node.pos, f"it nests deeper than {MAX_PATTERN_DEPTH} levels: split the rule")
    match node:
        case tree.BaseGroup() | tree.Plus():
            return _read(node.children[0], field, depth + 1)
        case tree.Prohibit() if node.a.pos > node.pos + 1:
            raise RuleError(node.pos, "a dash stands alone: join it to the word to rule out, or use quotes")
        case tree.Not() | tree.Prohibit():
            return ~_read(node.a, field, depth + 1)
        case tree.SearchField() if node.name not in PARTS and re.match(r"-\d", str(node.expr).strip()):
            raise RuleError(
                node.expr.pos, r"write a number below zero as \-5, and NOT before the field to rule one out"
            )
        case tree.SearchField():
            return _read(node.expr, _field_name(node.name, node.pos), depth + 1)
        case tree.BaseOperation():
            return _side_by_side(node, field, depth + 1)
    return _Clause(_leaf(node, field))


def _field_name(name: str, position: int) -> str:
    if not re.fullmatch(r"(?!\d+\Z)[\w@-]+(\.[\w@-]+)*", _outside_escapes(name)):
        raise RuleError(position, f"'{name[:40]}' is no field's name: put the words in quotes")
    if name.lower() in PARTS and name not in PARTS:
        raise RuleError(position, f"write {name.lower()}: in small letters")
    return _unescaped(name)


def _leaf(node: tree.Item, field: str | None) -> Leaf:
    if field is None or field in PARTS:
        return Leaf(_sought(node), field)
    if field == "_exists_" and isinstance(node, tree.Word):
        return Leaf(code_prefix(""), path=_field_name(node.value, node.pos).removesuffix(_WHOLE))
    return Leaf(_compared(node, whole=field.endswith(_WHOLE)) or _sought(node), path=field.removesuffix(_WHOLE))


def _compared(node: tree.Item, *, whole: bool) -> Sought | None:
    """What compares a field's whole value: a range, a figure, and anything in `field.keyword`."""
    match node:
        case tree.Range():
            return between(_bound(node.low, node.include_low), _bound(node.high, node.include_high), node.pos)
        case tree.From():
            return between(_bound(node.a, node.include), None, node.pos)
        case tree.To():
            return between(None, _bound(node.a, node.include), node.pos)
        case tree.Word() if whole or node.value == "*" or _is_figure(node.value):
            _check_word(re.sub(r"(?<=\d),", "_", node.value), node.pos)
            if _outside_escapes(node.value).endswith("*"):
                return code_prefix(_unescaped(node.value[:-1]))
            return (code if whole else equal_to)(_unescaped(node.value))
        case tree.Phrase() if whole:
            return code(_unescaped(node.value[1:-1]))
        case tree.Regex() if whole:
            return _regex(f"^(?:{_regex(node.value[1:-1], node.pos).text})$", node.pos)
    return None


def _is_figure(term: str) -> bool:
    """A number, a date, or a code such as AB-12; but not a word such as mp3."""
    return bool(re.search(r"\d", term)) and not (term.removesuffix("*").isalnum() and re.search(r"[^\d*]", term))


def _bound(node: tree.Item, included: bool) -> Bound | None:
    text = str(node).strip()
    return None if text == "*" else Bound(_unescaped(text.strip('"')), included)


def _side_by_side(node: tree.Item, field: str | None, depth: int) -> _Clause:
    """As in a query string: any of the clauses will do, unless some have a +; one with - or NOT rules a match out."""
    runs: list[list[tree.Item]] = []
    after_or = set()
    for operation, operand in _operands(node):
        if operation is tree.AndOperation:
            runs[-1].append(operand)
            continue
        if operation is tree.OrOperation:
            after_or.add(len(runs))
        runs.append([operand])
    required: list[_Clause] = []
    excluded: list[_Clause] = []
    optional: list[_Clause] = []
    signs = [{type(each.expr if isinstance(each, tree.SearchField) else each) for each in run} for run in runs]
    demanding = any(tree.Plus in each for each in signs)
    for at, run in enumerate(runs):
        excluding = {tree.Prohibit} if after_or & {at, at + 1} else {tree.Prohibit, tree.Not}
        demanded = demanding and (tree.Plus in signs[at] or len(run) > 1)
        clauses = required if demanded else excluded if signs[at] <= excluding else optional
        clauses.append(_all(_read(each, field, depth) for each in run))
    if optional and not required:
        required = [~_all(~clause for clause in optional)]
    return _all(required + excluded)


def _operands(node: tree.Item) -> Iterator[tuple[type, tree.Item]]:
    """The operands in a row, each with the operation before it: luqum's own grouping goes astray at a + or -."""
    waiting: list[tuple[type, tree.Item]] = [(tree.UnknownOperation, node)]
    while waiting:
        operation, node = waiting.pop()
        if isinstance(node, tree.BaseOperation):
            first, *others = node.children
            waiting += [*((type(node), other) for other in reversed(others)), (operation, first)]
        else:
            yield operation, node


def _all(clauses: Iterable[_Clause]) -> _Clause:
    distinct = list(dict.fromkeys(clauses))
    if len(distinct) == 1:
        return distinct[0]
    wanted = tuple(clause.expression for clause in distinct if not clause.negated)
    unwanted = tuple(clause.expression for clause in distinct if clause.negated)
    return _Clause(AllOf(wanted, unwanted)) if wanted else ~_Clause(AnyOf(unwanted))


def _sought(node: tree.Item) -> Sought:
    match node:
        case tree.Word():
            return _word(node.value, node.pos)
        case tree.Phrase():
            return _phrase(_quoted(node.value, node.pos))
        case tree.Proximity():
            return _near(_quoted(node.term.value, node.pos), node.degree, node.pos)
        case tree.Regex():
            return _regex(node.value[1:-1], node.pos)
    raise RuleError(node.pos, _UNSUPPORTED.get(type(node), _NO_RANGES))


def _regex(text: str, position: int) -> Regex:
    if fault := regex_fault(text):
        raise RuleError(position, fault)
    return Regex(text)


def _check_word(text: str, position: int) -> None:
    if operator := _OPERATORS.get(text.lower()):
        raise RuleError(position, f"write {operator} for the operator, or put '{text}' in quotes")
    for mistake, reason in _MISTAKES.items():
        if found := re.search(mistake, _outside_escapes(text)):
            raise RuleError(position + found.start(), reason)


def _word(text: str, position: int) -> Sought:
    _check_word(text, position)
    words = _words(text, position)
    if not _outside_escapes(text).endswith("*"):
        return _phrase(_unescaped(text))
    if len(words) > 1:
        raise RuleError(position, "a prefix must be the start of a single word: use a /regex/")
    return Prefix(_unescaped(text[:-1]))


def _quoted(text: str, position: int) -> str:
    if (star := _outside_escapes(text).find("*")) >= 0:
        raise RuleError(position + star, "a * does not work inside quotes: use AND, or a /regex/")
    _words(text, position)
    return _unescaped(text[1:-1])


def _near(text: str, gap: int, position: int) -> Sought:
    words = _words(text, position)
    if gap > MAX_GAP:
        raise RuleError(position, f"near words may be at most {MAX_GAP} apart: use AND")
    if len(words) > MAX_NEAR_WORDS:
        raise RuleError(position, f"at most {MAX_NEAR_WORDS} words can be near each other: use fewer")
    return Near(text, gap) if gap and len(words) > 1 else _phrase(text)


def _phrase(text: str) -> Sought:
    # The terms of a script without spaces are pairs of letters, so no term would equal a lone letter.
    return Regex(text) if len(text) == 1 and _WORDS.terms(text * 3) == (text * 2,) * 2 else Phrase(text)


def _words(text: str, position: int) -> tuple[str, ...]:
    if re.search(r"\w[+#]+(?![\w+#])", _unescaped(text)):
        raise RuleError(position, r"a word loses its + or #: use a /regex/, such as /c\+\+/")
    if words := _WORDS.terms(_unescaped(text)):
        return words
    raise RuleError(position, f"'{text[:20]}' has no letter or digit: only a /regex/ finds other characters")


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)


def _outside_escapes(text: str) -> str:
    return re.sub(r"\\.", "__", text)
