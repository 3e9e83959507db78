"""Reads a pattern, or says where and why it is wrong."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from luqum import tree
from luqum.exceptions import IllegalCharacterError, ParseError
from luqum.thread import parse as parse_query

from rubricator.core.rules.expressions import (
    FIELDS,
    AllOf,
    AnyOf,
    Expression,
    Field,
    Leaf,
    Near,
    Phrase,
    Prefix,
    Regex,
    RuleError,
    Sought,
)
from rubricator.core.rules.regexes import MAX_REGEX_SIZE, regex_fault, regex_size
from rubricator.core.text import NO_STEMMING, Analyzer

MAX_PATTERN_LENGTH = 5000
MAX_PATTERN_DEPTH = 32
MAX_GAP = 100
MAX_NEAR_WORDS = 10

_WORDS = Analyzer(NO_STEMMING)
# Spreadsheets and word processors curl the quotes that editors type.
_STRAIGHT_QUOTES = str.maketrans("“”„", '"""')
_OPERATORS = {"and": "AND", "&&": "AND", "or": "OR", "||": "OR", "not": "NOT"}
_UNCLOSED = {'"': "the quote is never closed", "/": "the regular expression needs a closing /"}
_NO_RANGES = "rules have no ranges: put the words in quotes"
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


@lru_cache(maxsize=20_000)
def parse(pattern: str) -> Expression:
    if not pattern.strip():
        raise RuleError(0, 'it is empty: write a word or a "phrase"')
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise RuleError(MAX_PATTERN_LENGTH, f"it is longer than {MAX_PATTERN_LENGTH} characters: split the rule")
    query = _query(pattern.translate(_STRAIGHT_QUOTES))
    clause = _read(query, None, 0)
    size = 0
    for regex in _regexes(query):
        if (size := size + regex_size(regex.value[1:-1])) > MAX_REGEX_SIZE:
            raise RuleError(regex.pos, "the regular expressions are too large together: split the rule")
    if clause.negated:
        raise RuleError(0, "it would match an empty document: name something to find, as in `cats AND NOT dogs`")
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
        raise RuleError(position, f"`{met}` cannot stand here: remove it, or put it in quotes") from None
    except (ValueError, ArithmeticError):
        found = re.search(r"[~^]\d*(\.|\d{9})", pattern)
        raise RuleError(found.start() if found else 0, "a whole number must follow, as in ~5") from None


def _regexes(node: tree.Item) -> list[tree.Regex]:
    return [node] if isinstance(node, tree.Regex) else [regex for child in node.children for regex in _regexes(child)]


def _read(node: tree.Item, field: Field | None, depth: int) -> _Clause:
    if depth > MAX_PATTERN_DEPTH:
        raise RuleError(node.pos, f"it nests deeper than {MAX_PATTERN_DEPTH} levels: split the rule")
    match node:
        case tree.BaseGroup() | tree.Plus():
            return _read(node.children[0], field, depth + 1)
        case tree.Not() | tree.Prohibit():
            return ~_read(node.a, field, depth + 1)
        case tree.SearchField() if node.name in FIELDS:
            return _read(node.expr, node.name, depth + 1)
        case tree.SearchField():
            raise RuleError(node.pos, f"there is no field `{node.name}`: use title: or text:, or put it in quotes")
        case tree.AndOperation():
            return _all(_read(child, field, depth + 1) for child in node.children)
        case tree.OrOperation() | tree.UnknownOperation():
            return _side_by_side(node, field, depth + 1)
    return _Clause(Leaf(_sought(node), field))


def _side_by_side(node: tree.Item, field: Field | None, depth: int) -> _Clause:
    """As in a query string: any of the clauses will do, unless some have a +; one with - or NOT rules a match out."""
    required, excluded, optional = [], [], []
    waiting = [node]
    for parent in waiting:
        for child in parent.children:
            if isinstance(child, tree.OrOperation | tree.UnknownOperation):
                waiting.append(child)
            elif isinstance(child, tree.Plus):
                required.append(_read(child, field, depth))
            elif isinstance(child, tree.Not | tree.Prohibit) and isinstance(parent, tree.UnknownOperation):
                excluded.append(_read(child, field, depth))
            else:
                optional.append(_read(child, field, depth))
    if optional and not required:
        required = [~_all(~clause for clause in optional)]
    return _all(required + excluded)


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
            return Phrase(_quoted(node.value, node.pos))
        case tree.Proximity():
            return _near(_quoted(node.term.value, node.pos), node.degree, node.pos)
        case tree.Regex():
            if fault := regex_fault(node.value[1:-1]):
                raise RuleError(node.pos, fault)
            return Regex(node.value[1:-1])
    raise RuleError(node.pos, _UNSUPPORTED.get(type(node), _NO_RANGES))


def _word(text: str, position: int) -> Sought:
    if operator := _OPERATORS.get(text.lower()):
        raise RuleError(position, f"write {operator} for the operator, or put `{text}` in quotes")
    if text.startswith("!"):
        raise RuleError(position, "write NOT in place of !")
    if (quote := _outside_escapes(text).find('"')) >= 0:
        raise RuleError(position + quote, "put a space before an opening quote, and quotes on both sides of a phrase")
    if wildcard := re.search(r"\?|\*(?!\Z)", _outside_escapes(text)):
        raise RuleError(position + wildcard.start(), "the only wildcard is a * that ends a word: use a /regex/")
    words = _words(text, position)
    if not _outside_escapes(text).endswith("*"):
        return Phrase(_unescaped(text))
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
    return Near(text, gap) if gap and len(words) > 1 else Phrase(text)


def _words(text: str, position: int) -> tuple[str, ...]:
    if words := _WORDS.terms(_unescaped(text)):
        return words
    raise RuleError(position, f"`{text[:20]}` has no letter or digit: only a /regex/ finds other characters")


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)


def _outside_escapes(text: str) -> str:
    return re.sub(r"\\.", "__", text)
