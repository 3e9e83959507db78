"""What views have in common: reading a request, and answering it."""

import math
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, urlencode

import msgspec
from flask import flash, redirect, request, send_file, session, url_for
from werkzeug import Response

from rubricator.core.documents import digest
from rubricator.errors import InputError
from rubricator.formats.records import ReadingOptions, Rejection
from rubricator.store.queries import MAX_WINDOW
from rubricator.workflows.reading import Tally

_encode = msgspec.json.Encoder(decimal_format="number").encode
_LONGEST_FLASH = 300
"""Messages travel in the cookie, which browsers drop whole if it grows past 4 KB."""


def json_reply(value: object, status: int = 200) -> Response:
    """Dataclasses are fine."""
    return Response(_encode(value), status, mimetype="application/json")


def download(data: bytes, name: str) -> Response:
    return send_file(BytesIO(data), as_attachment=True, download_name=" ".join(name.split()))


def done(message: str | None = None, to: str | None = None, *, tone: str = "good") -> Response:
    """After a change: say so, and go `to` a page, or else back to the one that the form was on."""
    if message:
        flash(message if len(message) <= _LONGEST_FLASH else f"{message[:_LONGEST_FLASH]}…", tone)
    return redirect(to or local_url(request.form.get("_page")) or url_for("overview.index"), 303)


def once() -> str:
    """A value for the field `once` of a form whose reply is a page, which a reload would send again."""
    return secrets.token_hex(6)


@contextmanager
def first_sending() -> Iterator[bool]:
    """Whether a form with the field `once` is new. It counts as sent when the block ends without an error."""
    sent, form = session.get("sent", []), digest(*(f"{name}={value}" for name, value in request.form.items()))[:12]
    yield "once" not in request.form or form not in sent
    session["sent"] = [*sent[-19:], form]


def local_url(url: str | None) -> str | None:
    """The URL, if it is a path of this application."""
    return url if url and re.fullmatch(r"/(?!/)[!-\[\]-~]*", url) and url.startswith(request.script_root) else None


def here(**changes: object) -> str:
    """This page's URL with some arguments changed. None removes one, and a list repeats it."""
    arguments = {**request.args.to_dict(flat=False), **changes}
    query = urlencode({name: value for name, value in arguments.items() if value is not None}, doseq=True)
    return quote(request.script_root + request.path) + (f"?{query}" if query else "")


def is_fragment() -> bool:
    """Whether our script asked, for a piece of a page."""
    return "X-Fragment" in request.headers


def page_url() -> str:
    """The page that the browser shows, even while only a piece of it is being drawn."""
    return local_url(request.headers.get("X-Fragment")) or here()


def number(name: str, label: str) -> float:
    """A number from the form, with a decimal point or comma."""
    with suppress(ValueError):
        if abs(value := float(request.values.get(name, "").replace(",", "."))) < 10**9:
            return value
        raise InputError(f"{label} must be less than a billion")
    raise InputError(f"{label} must be a number")


def listed(name: str) -> list[str]:
    """The values of a repeated field, such as a picker of several concepts, without the empty ones."""
    return [value.strip() for value in request.values.getlist(name) if value.strip()]


@dataclass(frozen=True, slots=True)
class Paging:
    number: int
    size: int

    @classmethod
    def requested(cls, size: int = 20) -> "Paging":
        return cls(min(max(request.args.get("page", 1, type=int), 1), MAX_WINDOW // size), size)

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    def last(self, total: int) -> int:
        return max(min(math.ceil(total / self.size), MAX_WINDOW // self.size), 1)


class Upload:
    """The files of a form, kept under their own names in a temporary folder until `opened` ends."""

    def __init__(self) -> None:
        files = [file for file in request.files.getlist("file") if file.filename]
        if not files:
            raise InputError("choose a file first")
        self._folder = TemporaryDirectory(prefix="rubricator-")
        # A page's id begins with its folder's name, which must be the same whenever the file is sent again.
        self._root = Path(self._folder.name, "uploads")
        self._root.mkdir()
        self.paths: list[Path] = []
        for file in files:
            name = (
                re.sub(r"[\x00-\x1f/\\:]", "_", file.filename or "").lstrip(".").encode()[-200:].decode(errors="ignore")
            )
            if (path := self._root / (name or "upload")) in self.paths:
                raise InputError(f'two of the files are named "{name}": rename one')
            file.save(path)
            self.paths.append(path)

    def without_folder(self, message: object) -> str:
        """A message that names the files as their sender knows them."""
        return re.sub(re.escape(str(self._root)) + r"[/\\]", "", str(message))

    @contextmanager
    def opened(self) -> Iterator[list[Path]]:
        with self._folder:
            try:
                yield self.paths
            except InputError as error:
                raise InputError(self.without_folder(error.message), error.hint) from None

    def reporting_to(self, tally: Tally, options: ReadingOptions) -> Tally:
        """A tally that passes everything on, with these files named as their sender knows them."""

        def reject(rejection: Rejection) -> None:
            location = msgspec.structs.replace(rejection.location, name=self.without_folder(rejection.location.name))
            tally.reject(Rejection(location, self.without_folder(rejection.reason)))

        return Tally(reject, tally.on_progress, options)
