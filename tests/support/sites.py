"""The admin UI of a project, with a user for each role."""

from contextlib import contextmanager
from threading import Thread

from flask.testing import FlaskClient
from jinja2 import MemcachedBytecodeCache
from selectolax.lexbor import LexborHTMLParser

from rubricator.workflows.accounts.access import Access
from rubricator.workflows.accounts.users import Accounts
from rubricator.workflows.jobs import Jobs
from rubricator_admin import create_app, projects
from rubricator_admin.server import Server, link_url
from support.waiting import eventually


class _Memory(dict):
    set = dict.__setitem__


# Otherwise each application compiles the templates again.
_COMPILED = MemcachedBytecodeCache(_Memory())


def html(response):
    return LexborHTMLParser(response.text)


def text(response, selector="main"):
    """What a reader sees in the matching elements, with single spaces."""
    return " ".join(" ".join(node.text() for node in html(response).css(selector)).split())


class Visitor(FlaskClient):
    _token_for_cookie = (None, None)

    def _token(self):
        """A session keeps its CSRF token for as long as its cookie stays the same."""
        name = self.application.config["SESSION_COOKIE_NAME"]
        token, cookie = self._token_for_cookie
        if token is None or cookie != self.get_cookie(name):
            token = html(self.get("/nowhere")).css_first("meta[name=csrf-token]").attributes["content"]
            self._token_for_cookie = token, self.get_cookie(name)
        return token

    def submit(self, url, data=None, *, page=None, **options):
        """Post a form as a browser does, and follow the redirect. With `page`, a refusal draws that page again."""
        fields = {"csrf_token": self._token(), "_form": url, "_page": page or "", **(data or {})}
        return self.post(url, data=fields, **{"follow_redirects": True, **options})


class Site:
    def __init__(self, project, **options):
        self.project = project
        self.access = Access(project.workspace)
        self.accounts = Accounts(project.workspace)
        self.app = create_app(project, **options)
        self.app.testing = True
        self.app.jinja_env.bytecode_cache = _COMPILED
        self.app.test_client_class = Visitor

    def beside(self, *others):
        """Serve the other sites' projects too."""
        projects.join(self.app, [each.app for each in others])
        return self

    def stranger(self):
        return self.app.test_client()

    def signed_in(self, role, name=None, teams=()):
        """A client with a session. The user is named after the role unless a name is given."""
        visitor = self.stranger()
        visitor.get(link_url("", self.access.sign_in_link(self.user(role, name, teams))))
        return visitor

    def with_token(self, role, name=None, teams=()):
        """A client that sends a bearer token."""
        visitor = self.stranger()
        token = self.access.make_token(self.user(role, name, teams), "tests")
        visitor.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
        return visitor

    def finished_job(self):
        jobs = Jobs(self.project.workspace)
        eventually(lambda: not jobs.latest().running)
        return jobs.latest()

    def user(self, role, name=None, teams=()):
        return (self.accounts.find(name or role) or self.accounts.add(name or role, role, teams)).name


@contextmanager
def serving(project, *, workers=False, **options):
    """The production server on a free port of loopback."""
    server = Server(project, port=0, **options)
    server.app.jinja_env.bytecode_cache = _COMPILED
    thread = Thread(target=server.run, kwargs={"workers": workers}, daemon=True)
    thread.start()
    try:
        yield server
    finally:
        server.close()
        thread.join()
