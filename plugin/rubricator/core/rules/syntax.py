"""The parser of patterns. It says where and why one is wrong."""

import re
from collections.abc import Iterable, Iterator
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
    leaves,
)
from rubricator.core.rules.regexes import MAX_REGEX_SIZE, regex_fault, regex_size
from rubricator.core.rules.rule import Rule
from rubricator.core.text import NO_STEMMING, Analyzer

MAX_PATTERN_LENGTH = 5000
MAX_PATTERN_DEPTH = 32
MAX_GAP = 100
MAX_NEAR_WORDS = 10

_WORDS = Analyzer(NO_STEMMING)
# Word processors and keyboards have their own quotes, dashes and brackets. Only a /regex/ is meant as typed.
_QUOTES = '"“”„«»「」'
_PLAIN = str.maketrans(f"{_QUOTES}–—−（）", '"' * len(_QUOTES) + "---()")
_PIECE = re.compile(rf"[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]|(?<![^\s(（:+–-])(/(?:[^\\/]|\\.)*/)|.")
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


def fields_named(rules: Iterable[Rule]) -> frozenset[str]:
    """The fields that some rules read beside the title and the text."""
    named = (leaf.field for rule in rules if ":" in rule.pattern for leaf in leaves(parse(rule.pattern)))
    return frozenset(field for field in named if field and field not in FIELDS)


@lru_cache(maxsize=20_000)
def parse(pattern: str) -> Expression:
    if not pattern.strip():
        raise RuleError(0, 'it is empty: write a word or a "phrase"')
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise RuleError(MAX_PATTERN_LENGTH, f"it is longer than {MAX_PATTERN_LENGTH} characters: split the rule")
    if broken := re.search(r"[\ud800-\udfff]", pattern):
        raise RuleError(broken.start(), "it is not valid Unicode: type it in a terminal that uses UTF-8")
    pattern = _PIECE.sub(lambda piece: piece[1] or piece[0].translate(_PLAIN), pattern)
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


def _read(node: tree.Item, field: Field | None, depth: int) -> _Clause:
    if depth > MAX_PATTERN_DEPTH:
        raise RuleError(node.pos, f"it nests deeper than {MAX_PATTERN_DEPTH} levels: split the rule")
    match node:
        case tree.BaseGroup() | tree.Plus():
            return _read(node.children[0], field, depth + 1)
        case tree.Prohibit() if node.a.pos > node.pos + 1:
            raise RuleError(node.pos, "a dash stands alone: join it to the word to rule out, or use quotes")
        case tree.Not() | tree.Prohibit():
            return ~_read(node.a, field, depth + 1)
        case tree.SearchField() if node.name in FIELDS:
            return _read(node.expr, node.name, depth + 1)
        case tree.SearchField():
            raise RuleError(node.pos, f"there is no field '{node.name}': use title: or text:, or put it in quotes")
        case tree.BaseOperation():
            return _side_by_side(node, field, depth + 1)
    return _Clause(Leaf(_sought(node), field))


def _side_by_side(node: tree.Item, field: Field | None, depth: int) -> _Clause:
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
            if fault := regex_fault(node.value[1:-1]):
                raise RuleError(node.pos, fault)
            return Regex(node.value[1:-1])
    raise RuleError(node.pos, _UNSUPPORTED.get(type(node), _NO_RANGES))


def _word(text: str, position: int) -> Sought:
    if operator := _OPERATORS.get(text.lower()):
        raise RuleError(position, f"write {operator} for the operator, or put '{text}' in quotes")
    for mistake, reason in _MISTAKES.items():
        if found := re.search(mistake, _outside_escapes(text)):
            raise RuleError(position + found.start(), reason)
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
