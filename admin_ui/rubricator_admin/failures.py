"""Turns every error into JSON, a page of its own, or the form that caused it with all that was typed."""

from dataclasses import dataclass
from io import BytesIO
from urllib.parse import unquote_to_bytes, urlsplit

from flask import Flask, current_app, make_response, redirect, render_template, request, url_for
from flask_wtf.csrf import CSRFError
from werkzeug import Response
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import HTTPException

from rubricator.errors import (
    ConflictError,
    EngineError,
    NotAllowedError,
    NotFoundError,
    RubricatorError,
    UnavailableError,
)
from rubricator.workflows.accounts.throttle import ThrottledError
from rubricator_admin.access import is_api, visitor
from rubricator_admin.replies import here, is_fragment, json_reply, local_url
from rubricator_admin.wording import hinted

_STATUSES = {
    NotAllowedError: 403,
    ThrottledError: 429,
    NotFoundError: 404,
    ConflictError: 409,
    UnavailableError: 503,
    EngineError: 502,
}
_TITLES = {
    401: "Please sign in",
    403: "This is not open to you",
    404: "Nothing here",
    409: "Someone else was quicker",
    413: "That is too large",
    424: "Single sign-on is out of reach",
    429: "Too many attempts",
    500: "Something went wrong",
    502: "The search engine refused",
    503: "The search engine is out of reach",
}
_MESSAGES = {
    401: 'sign in, or send a valid token as "Authorization: Bearer TOKEN"',
    404: "there is nothing at this address",
    500: "the fault is ours, and the server's log has the details",
}
_REFUSAL = "rubricator.refusal"


@dataclass(frozen=True, slots=True)
class Refusal:
    """A form that was sent and turned down."""

    form: str
    typed: MultiDict[str, str]
    message: str
    conflict: bool


def refusal() -> Refusal | None:
    """Why the page is being drawn again, if it is."""
    found: Refusal | None = request.environ.get(_REFUSAL)
    return found


def install(app: Flask) -> None:
    app.register_error_handler(RubricatorError, _our_error)
    app.register_error_handler(HTTPException, _http_error)


def _our_error(error: RubricatorError) -> Response:
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)
    message = error.plain if is_api() else hinted(error.message, error.hint)
    if isinstance(error, EngineError):
        current_app.logger.warning("%s", error)
        if (who := visitor()) is None or not who.can("editor"):
            message = "the search engine cannot answer just now: try again in a moment"
    response = _form_again(message, status) or _reply(message, status)
    if isinstance(error, ThrottledError):
        response.headers["Retry-After"] = str(error.seconds)
    return response


def _http_error(error: HTTPException) -> Response:
    status = error.code or 500
    message = error.description or error.name
    if status == 401 and not (is_api() or is_fragment()):
        wanted = here() if request.method == "GET" and request.path != "/" else _page_of_form()
        return redirect(url_for("entrance.sign_in", next=wanted), 303)
    if isinstance(error, CSRFError):
        message = "the form was too old, or came from another site: reload the page, then repeat"
    elif status == 413:
        message = f"this request may hold up to {(request.max_content_length or 0) / 2**20:g} MB"
    elif message == type(error).description:
        message = _MESSAGES.get(status, message)
    response = _reply(message, status, _page_of_form() if isinstance(error, CSRFError) else None)
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _page_of_form() -> str | None:
    """An upload is not read just for this."""
    is_plain = request.mimetype == "application/x-www-form-urlencoded"
    return local_url(request.form.get("_page")) if is_plain else None


def _reply(message: str, status: int, back: str | None = None) -> Response:
    if is_api():
        return json_reply({"error": message}, status)
    template = "error_fragment.html" if is_fragment() else "error.html"
    title = _TITLES.get(status, "That did not work")
    return make_response(render_template(template, title=title, message=message, status=status, back=back), status)


def _form_again(message: str, status: int) -> Response | None:
    """The page that the form was on, fetched under the same checks as any other request."""
    if request.method != "POST" or is_api() or is_fragment() or not (page := local_url(request.form.get("_page"))):
        return None
    address = urlsplit(page.removeprefix(request.script_root))
    environ = {name: value for name, value in request.environ.items() if not name.startswith(("CONTENT_", "werkzeug."))}
    environ |= {
        "REQUEST_METHOD": "GET",
        "PATH_INFO": unquote_to_bytes(address.path).decode("latin-1"),
        "QUERY_STRING": address.query,
        "wsgi.input": BytesIO(),
        _REFUSAL: Refusal(request.form.get("_form", ""), request.form, message, conflict=status == 409),
    }
    with current_app.request_context(environ):
        response = current_app.full_dispatch_request()
    if response.status_code != 200 or response.mimetype != "text/html":
        return None
    response.status_code = status
    return response
