"""What was made of a file, to be shown to the user who gave it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from rubricator.core.taxonomy.concepts import Path, fold_label, format_path
from rubricator.formats.files import Input

_MOST_NOTICES = 20
_MOST_COLUMNS = 200
_MOST_SHOWN = 20
_ACCENTED_WORD = re.compile(r"\b[A-Za-z]{0,20}[^\x00-\x7f][^\x00-@]{0,20}|[^\x00-\x7f]")


@dataclass(slots=True)
class Understanding:
    """Readers fill it in as they go.

    `used` gives the columns, or a record's fields, that each part was read from. `depths` counts the concepts that
    the file names, from the top down.
    """

    file: str
    layout: str = ""
    encoding: str | None = None
    columns: list[str] = field(default_factory=list)
    used: dict[str, list[str]] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)
    separator: str | None = None
    list_separator: str | None = None
    depths: list[int] = field(default_factory=list)
    samples: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def facts(self) -> list[tuple[str, str]]:
        """All but the layout and the notices, as names and short texts."""
        facts = [(part, _quoted(names)) for part, names in self.used.items()]
        facts += [
            ("not used", _quoted(self.unused)),
            ("between levels", _quoted([self.separator] if self.separator else [])),
            ("between paths", _quoted([self.list_separator] if self.list_separator else [])),
            ("concepts by depth", " / ".join(f"{count:,}" for count in self.depths)),
            *(("sample", sample) for sample in self.samples),
        ]
        return [(what, said) for what, said in facts if said]

    def note(self, notice: str) -> None:
        if notice not in self.notices and len(self.notices) < _MOST_NOTICES:
            self.notices.append(notice)

    def note_encoding(self, file: Input) -> None:
        """An encoding other than Unicode's is a guess from the frequencies of letters, so three words are shown."""
        self.encoding = file.encoding
        if not (file.given_encoding or file.encoding.lower().startswith("utf")):
            words = dict.fromkeys(_ACCENTED_WORD.findall(file.head.decode(file.encoding, "replace")))
            shown = f", which gives {_quoted(list(words)[:3])}" if words else ""
            self.note(
                f"the file is not UTF-8, and is read as {file.encoding}{shown}; if that is wrong, name its encoding"
            )

    def note_columns(self, columns: Iterable[str], used: dict[str, list[str]]) -> None:
        for part, names in used.items():
            if names:
                self.used[part] = list(dict.fromkeys([*self.used.get(part, ()), *names]))
        self.columns = list(dict.fromkeys([*self.columns, *columns]))[:_MOST_COLUMNS]
        taken = {name for names in self.used.values() for name in names}
        self.unused = [name for name in self.columns if name not in taken and name.partition(".")[0] not in taken]

    def note_paths(self, paths: Iterable[Path]) -> None:
        """The samples are spread over the file, and over its deeper paths if it has enough of them."""
        distinct = list(dict.fromkeys(paths))
        folded = (tuple(map(fold_label, path)) for path in distinct)
        counts = Counter(map(len, {path[:depth] for path in folded for depth in range(1, len(path) + 1)}))
        self.depths = [counts[depth] for depth in sorted(counts)]
        deep = [path for path in distinct if len(path) > 1]
        pool = deep if len(deep) >= 3 else distinct
        places = sorted({len(pool) * sixth // 6 for sixth in (1, 3, 5)}) if pool else []
        self.samples = [format_path(pool[at]) for at in places]


def _quoted(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_SHOWN} more" if len(names) > _MOST_SHOWN else ""
    return ", ".join(f'"{name[:60]}"' for name in names[:_MOST_SHOWN]) + more
