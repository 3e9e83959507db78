"""Word segmentation, case and accent folding, and stemming."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from operator import add
from threading import Lock
from typing import AnyStr

import numpy as np
import Stemmer

from rubricator.core.arrays import Ints, ranges
from rubricator.core.arrays.strings import Strings
from rubricator.errors import InputError

NO_STEMMING = "none"
_STEMMED = "ar ca da de el en es et eu fi fr ga hi hu hy id it lt ne nl no pt ro ru sr sv ta tr yi"
_UNSTEMMED = "ja km ko lo my th vi zh"
LANGUAGES = (*sorted(f"{_STEMMED} {_UNSTEMMED}".split()), NO_STEMMING)
MAX_TERM_LENGTH = 48
_PLAIN, _ODD, _BEYOND_ASCII = range(3)
"""Kinds of chunk. The odd ones of ASCII are read apart, since one other character slows Python on a whole string."""

# In these languages a marked letter is a letter of its own, and tells words apart.
_OWN_LETTERS = {"da": "åæø", "et": "äõöü", "fi": "åäö", "no": "åæø", "sv": "åäö"}
_PLAIN_LETTERS = {"æ": "ae", "đ": "d", "ı": "i", "ł": "l", "ø": "o", "œ": "oe"}
# Latin, Greek and Cyrillic accents, and Hebrew and Arabic vowel points. Other scripts spell with their marks.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670]")
# Thai and Lao, Myanmar, Khmer, kana, Han, Hangul.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\uff66-\uff9f"
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af\u1100-\u11ff\uac00-\ud7af"
)
_WORD = re.compile(rf"([{_UNSPACED}]+)|([^ '{_UNSPACED}]+)(?:'[sS](?![^ ']))?")


class _Table(dict[int, str]):
    """A table for `str.translate` that is filled as characters are met."""

    def __init__(self, translate: Callable[[str], str]) -> None:
        self._translate = translate

    def __missing__(self, code: int) -> str:
        self[code] = self._translate(chr(code))
        return self[code]


def _blank_unless_in_word(character: str) -> str:
    if character in "'’ʼ":
        return "'"
    category = unicodedata.category(character)
    invisible = category == "Cf" and character != "\u200b"
    return character if (category[0] in "LNM" or invisible) and character != "\ufe0f" else " "


_BLANKS = _Table(_blank_unless_in_word)
_BLANKS_BUT_ZERO = _Table(lambda character: character if character == "\0" else _blank_unless_in_word(character))
_VISIBLE = _Table(lambda character: "" if unicodedata.category(character) in ("Cf", "Zs") else character)


def language_code(language: str) -> str:
    """The code under which a language is known here: `pt-BR` is `pt`."""
    code = re.split("[-_]", language.strip().lower())[0]
    code = "no" if code in ("nb", "nn") else code
    if code not in LANGUAGES:
        raise InputError(
            f'there is no stemmer for the language "{language}": '
            f'choose one of {", ".join(LANGUAGES[:-1])}, or "{NO_STEMMING}" to keep words whole'
        )
    return code


class Words:
    """Finds, folds and stems the words of one language."""

    def __init__(self, code: str, *, stemming: bool) -> None:
        self._stemmer = Stemmer.Stemmer(code, 0) if stemming and code in _STEMMED.split() else None
        self._stemming = Lock()
        self._stemmer_reads_accents = code != "en"
        self._own_letters = _OWN_LETTERS.get(code, "")
        self._unaccented = _Table(self._without_accent)

    def find(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Each term with its start and end. A script without spaces gives overlapping pairs of letters."""
        for match in _WORD.finditer(text.translate(_BLANKS)):
            if match[1]:
                run, start, end = unicodedata.normalize("NFKC", match[1]), *match.span()
                for at in range(max(len(run) - 1, 1)):
                    yield run[at : at + 2], min(start + at, end - 1), min(start + at + 2, end)
            elif term := self._terms([match[2]])[0]:
                yield term, *match.span(2)

    def of_chunks(self, chunks: Strings) -> tuple[Ints, Strings]:
        """How many terms each chunk has, and all of them. Most chunks are one folded word, which needs only a stem."""
        joined, lengths = chunks.joined(), (chunks.ends - chunks.starts).view(np.int64)
        ends = np.cumsum(lengths + 1)
        kinds = np.where(lengths > MAX_TERM_LENGTH, _ODD, _PLAIN)
        for kind, marked in (_ODD, joined == ord("'")), (_BEYOND_ASCII, joined > 127):
            kinds[np.searchsorted(ends, np.flatnonzero(marked), side="right")] = kind
        plain, *odd = (np.flatnonzero(kinds == kind) for kind in (_PLAIN, _ODD, _BEYOND_ASCII))
        sizes, parts = np.ones(chunks.size, np.int64), [self._of_plain_chunks(chunks.take(plain))]
        for chosen in filter(len, odd):
            sizes[chosen], found = self._of_odd_chunks(chunks.take(chosen).tolist())
            parts.append("\0".join([*found, ""]).encode())
        terms, by_kind = Strings.split(b"".join(parts)), np.concatenate([plain, *odd])
        firsts, order = np.cumsum(sizes) - sizes, np.empty(terms.size, np.int64)
        order[ranges(firsts[by_kind], sizes[by_kind])] = np.arange(terms.size)
        return sizes, terms.take(order)

    def _of_plain_chunks(self, chunks: Strings) -> bytes:
        """The term of each, followed by a zero. The stemmer works on bytes, so they are never decoded."""
        joined = chunks.joined().tobytes()
        if self._stemmer is not None:
            joined = b"\0".join([*self._stems(joined.split(b"\0")[:-1]), b""])
        return joined if joined.isascii() else joined.decode().translate(self._unaccented).encode()

    def _of_odd_chunks(self, chunks: list[str]) -> tuple[list[int], list[str]]:
        """What `find` gives for each, with every step taken once for them all. A word of one zero ends a chunk."""
        found = _WORD.findall(" \0 ".join([*chunks, ""]).translate(_BLANKS_BUT_ZERO))
        stems = iter(self._terms([word for _, word in found if word > "\0"]))
        sizes, done = [], 0
        terms: list[str] = []
        for run, word in found:
            if word == "\0":
                sizes.append(len(terms) - done)
                done = len(terms)
            elif run:
                letters = unicodedata.normalize("NFKC", run)
                terms += map(add, letters, letters[1:]) if len(letters) > 1 else [letters]
            elif stem := next(stems):
                terms.append(stem)
        return sizes, terms

    def fold(self, word: str) -> str:
        """A word without letter case or accents, and not stemmed."""
        return _normalise(word).translate(self._unaccented)

    def _terms(self, words: list[str]) -> list[str]:
        joined = (_normalise if self._stemmer_reads_accents else self.fold)("\0".join([*words, ""]))
        words = [word[:MAX_TERM_LENGTH] for word in joined.split("\0")[:-1]]
        joined = "\0".join(stems := self._stems(words))
        if joined.isascii():
            return stems
        # A stem may be nothing but accents. Its word stands in, so that stems and whole words keep in step.
        stems = joined.translate(self._unaccented).split("\0")
        return [stem or word.translate(self._unaccented) for stem, word in zip(stems, words, strict=True)]

    def _stems(self, words: list[AnyStr]) -> list[AnyStr]:
        if self._stemmer is None:
            return words
        with self._stemming:
            stems: list[AnyStr] = self._stemmer.stemWords(words)
        return stems if all(stems) else [stem or word for stem, word in zip(stems, words, strict=True)]

    def _without_accent(self, letter: str) -> str:
        if letter in self._own_letters:
            return letter
        bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", letter)))
        return _PLAIN_LETTERS.get(bare, bare)


def _normalise(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold().replace("i\u0307", "i").translate(_VISIBLE)
