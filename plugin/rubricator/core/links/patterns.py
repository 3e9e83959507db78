"""Citations in the forms that a collection declares for itself."""

import re
from collections.abc import Iterator

import re2

from rubricator.core.limits import MAX_ID_BYTES
from rubricator.core.links.link import Citation
from rubricator.core.links.settings import LinkPattern
from rubricator.errors import InputError

_GROUP = re.compile(r"\\([0-9])")


class PatternCitations:
    def __init__(self, declared: LinkPattern) -> None:
        options = re2.Options()
        options.log_errors = False
        try:
            self._pattern = re2.compile(declared.pattern, options)
        except (re2.error, UnicodeError) as error:
            reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
            raise InputError(f'the link pattern "{declared.pattern}" is not valid RE2: {reason}') from None
        if self._pattern.search(""):
            raise InputError(f'the link pattern "{declared.pattern}" matches empty text: make it match a citation')
        self._target = declared.target or (r"\1" if self._pattern.groups else r"\0")
        self._relation = declared.relation
        for group in _GROUP.findall(self._target):
            if int(group) > self._pattern.groups:
                raise InputError(
                    f'the link target "{self._target}" uses group {group}, which "{declared.pattern}" lacks'
                )

    def __call__(self, text: str) -> Iterator[Citation]:
        # RE2 refuses the half characters that JSON can hold; each becomes one "?", so positions stay true.
        for match in self._pattern.finditer(text.encode(errors="replace").decode()):
            if target := clean_target(self._spell((match.group(), *match.groups()))):
                yield Citation(match.start(), match.end(), target, self._relation)

    def _spell(self, groups: tuple[str | None, ...]) -> str:
        return _GROUP.sub(lambda group: groups[int(group[1])] or "", self._target)


def clean_target(written: str) -> str | None:
    """The id on one line, or None if no document can have it."""
    target = " ".join(written.split()).encode(errors="replace")
    return target.decode() if 0 < len(target) <= MAX_ID_BYTES else None
