"""Word segmentation, case and accent folding, and stemming."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from threading import Lock

import Stemmer

from rubricator.errors import InputError

NO_STEMMING = "none"
_STEMMED = "ar ca da de el en es et eu fi fr ga hi hu hy id it lt ne nl no pt ro ru sr sv ta tr yi"
_UNSTEMMED = "ja km ko lo my th vi zh"
LANGUAGES = (*sorted(f"{_STEMMED} {_UNSTEMMED}".split()), NO_STEMMING)
MAX_TERM_LENGTH = 48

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
            elif term := self.term(match[2]):
                yield term, *match.span(2)

    def of_chunks(self, chunks: Sequence[bytes]) -> tuple[list[int], list[str]]:
        """How many terms each chunk has, and all of them. Chunks in ASCII are folded already, and stemmed together."""
        sizes, terms, plain = [], [], []
        for chunk in chunks:
            text = chunk.decode()
            if chunk.isalnum():
                sizes.append(1)
                plain.append(text[:MAX_TERM_LENGTH])
            elif chunk.isascii():
                sizes.append(len(words := _WORD.findall(text)))
                plain += [word[:MAX_TERM_LENGTH] for _, word in words]
            else:
                sizes.append(len(found := [term for term, _, _ in self.find(text)]))
                terms += self._unaccented_stems(plain) + found
                plain = []
        return sizes, terms + self._unaccented_stems(plain)

    def fold(self, word: str) -> str:
        """A word without letter case or accents, and not stemmed."""
        return _normalise(word).translate(self._unaccented)

    def term(self, word: str) -> str:
        word = _normalise(word) if self._stemmer_reads_accents else self.fold(word)
        return self._unaccented_stems([word[:MAX_TERM_LENGTH]])[0]

    def _unaccented_stems(self, words: list[str]) -> list[str]:
        return [stem if stem.isascii() else stem.translate(self._unaccented) for stem in self._stems(words)]

    def _stems(self, words: list[str]) -> list[str]:
        if self._stemmer is None or not words:
            return words
        with self._stemming:
            return [stem or word for stem, word in zip(self._stemmer.stemWords(words), words, strict=True)]

    def _without_accent(self, letter: str) -> str:
        if letter in self._own_letters:
            return letter
        bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", letter)))
        return _PLAIN_LETTERS.get(bare, bare)


def _normalise(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold().replace("i\u0307", "i").translate(_VISIBLE)
