"""The names and codes of languages, as users write them."""

import re
from collections.abc import Sequence

from rubricator.core.text.words import NO_STEMMING, language_code
from rubricator.errors import InputError

MOST_LANGUAGES = 12
OTHER = "other"
"""Stands for any language that a project lacks."""

# ISO 639-1: the English name, the language's own name, and its other codes.
_TABLE = {
    "ar": ("Arabic", "العربية", "ara"),
    "ca": ("Catalan", "Català", "cat"),
    "da": ("Danish", "Dansk", "dan"),
    "de": ("German", "Deutsch", "deu ger"),
    "el": ("Greek", "Ελληνικά", "ell gre"),
    "en": ("English", "English", "eng"),
    "es": ("Spanish", "Español", "spa"),
    "et": ("Estonian", "Eesti", "est"),
    "eu": ("Basque", "Euskara", "eus baq"),
    "fi": ("Finnish", "Suomi", "fin"),
    "fr": ("French", "Français", "fra fre"),
    "ga": ("Irish", "Gaeilge", "gle"),
    "hi": ("Hindi", "हिन्दी", "hin"),
    "hu": ("Hungarian", "Magyar", "hun"),
    "hy": ("Armenian", "Հայերեն", "hye arm"),
    "id": ("Indonesian", "Indonesia", "ind"),
    "it": ("Italian", "Italiano", "ita"),
    "ja": ("Japanese", "日本語", "jpn"),
    "km": ("Khmer", "ខ្មែរ", "khm"),
    "ko": ("Korean", "한국어", "kor"),
    "lo": ("Lao", "ລາວ", "lao"),
    "lt": ("Lithuanian", "Lietuvių", "lit"),
    "my": ("Burmese", "မြန်မာ", "mya bur"),
    "ne": ("Nepali", "नेपाली", "nep"),
    "nl": ("Dutch", "Nederlands", "nld dut"),
    "no": ("Norwegian", "Norsk", "nor nb nn nob nno"),
    "pt": ("Portuguese", "Português", "por"),
    "ro": ("Romanian", "Română", "ron rum"),
    "ru": ("Russian", "Русский", "rus"),
    "sr": ("Serbian", "Српски", "srp"),
    "sv": ("Swedish", "Svenska", "swe"),
    "ta": ("Tamil", "தமிழ்", "tam"),
    "th": ("Thai", "ไทย", "tha"),
    "tr": ("Turkish", "Türkçe", "tur"),
    "vi": ("Vietnamese", "Tiếng Việt", "vie"),
    "yi": ("Yiddish", "ייִדיש", "yid"),
    "zh": ("Chinese", "中文", "zho chi"),
}
KNOWN_LANGUAGES = tuple(_TABLE)
_CODES = {
    written.casefold(): code
    for code, (name, own, others) in _TABLE.items()
    for written in (code, name, own, *others.split())
}


def language_named(written: str) -> str | None:
    """The code for "de", "de-DE", "de_AT.UTF-8", "deu", "German (Austria)", "Deutsch", or a URI that ends in one."""
    name = written.strip().casefold()
    name = name.rstrip("/").rpartition("/")[2] if "://" in name else name
    return _CODES.get(name) or _CODES.get(re.split(r"[-_ (,;]", name, maxsplit=1)[0])


def english_name(code: str) -> str:
    return _TABLE[code][0] if code in _TABLE else "other languages" if code == OTHER else code


def in_words(codes: Sequence[str]) -> str:
    """As in "English, German and French"."""
    *others, last = map(english_name, codes)
    return f"{', '.join(others)} and {last}" if others else last


def own_name(code: str) -> str:
    return _TABLE[code][1] if code in _TABLE else code


def language_codes(written: str) -> tuple[str, ...]:
    """The codes in a list such as "en,de", each once."""
    names = [name for name in re.split("[,;+]", written) if name.strip()] or [written]
    codes = tuple(dict.fromkeys(language_named(name) or language_code(name.strip()) for name in names))
    if len(codes) > 1 and NO_STEMMING in codes:
        raise InputError(f'"{NO_STEMMING}" keeps the words of all languages whole, so it cannot be one of several')
    if len(codes) > MOST_LANGUAGES:
        raise InputError(f"a project has at most {MOST_LANGUAGES} languages, not {len(codes)}")
    return codes
