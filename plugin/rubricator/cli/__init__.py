"""The command line: parse, call, show."""

import gc
import io
import sys
from importlib import import_module
from importlib.util import LazyLoader, find_spec, module_from_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any

import click

from rubricator.errors import RubricatorError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

COMMANDS = {
    "answers": "Steer `ask`: pin or remove answers, and edit cue words.",
    "ask": "Answer a question with the documents that fit its concept, attribute, words and meaning.",
    "backup": "Write the whole project to one file.",
    "classify": "Print each document's rubric, a JSON line each.",
    "cluster": 'Cluster result lists, given as a {"query", "results": [documents]} a line.',
    "concepts": "Import, export and edit the taxonomy.",
    "demo": "Train on a sample help centre, index it, and open the admin UI.",
    "detach": "Take the rubrics out of an index, and forget it.",
    "dossiers": "Gather documents into a file that follows their references and stays current.",
    "engine": "Start, stop or find the private engine.",
    "evaluate": "Measure the published model on labelled documents that it was not trained on.",
    "explore": "Search an index, and cluster the best hits from one point of view or from all combined.",
    "groups": "See and edit the α-groups: concepts that share their attributes.",
    "history": "Show who changed what, or undo a change.",
    "ingest": "Index documents with their rubric.",
    "labels": "Ban labels from the clusters of every reader.",
    "links": "Print what each document cites, amends, repeals or corrects, as TSV.",
    "mapping": "Print the mapping of the rubric, for your own indices and templates.",
    "models": "List the kept models, publish one, move one to another project, or look inside.",
    "notes": "Keep keywords with scores on documents, for yourself, your team or everyone.",
    "proxy": "Stand in for the cluster's URL, and give documents their rubric on their way in.",
    "queries": "Steer `understand` and `search`: pin a query to a concept.",
    "references": "Show and correct the links between the documents of an index, and say how they are found.",
    "restore": "Read a backup into a project, under its old name or another.",
    "review": "Label the documents that teach most, and a random sample, until the error rate is promised.",
    "rules": "Write, try and import patterns that speak for or against a concept or attribute.",
    "search": "Search by words, concepts and attributes, with facets.",
    "seeds": "Choose the concepts to label with attributes, and label them.",
    "serve": "Serve the admin UI and the HTTP API.",
    "status": "Show the published model, and each index's backlog, failures, workers and drift.",
    "train": "Add examples and the concepts that they name, train on all there are, and publish.",
    "understand": "Find the concepts and the attribute that a query is after.",
    "users": "Manage who may use the admin UI and the HTTP API.",
    "worker": "Annotate what other programs write to an index, alias, pattern or data stream.",
}
"""Each command's summary. It is defined under its name in the module of that name, imported only to run it."""

_CONNECTION_OPTIONS = {
    "url": ("URL", "The server. Without one, a private engine runs on this machine."),
    "project": ("NAME", 'The project, "default" unless given. Some commands take several, with commas.'),
    "api-key": ("KEY", "An API key."),
    "user": ("NAME", "A user name."),
    "password": ("TEXT", "The user's password."),
    "ca-file": ("FILE", "The certificate authority that signed the server's certificate."),
    "aws-region": ("REGION", "Sign requests for Amazon OpenSearch Service in this region."),
}


def _remember(context: click.Context, option: click.Parameter, value: str | tuple[str, ...] | None) -> None:
    if value not in (None, ()):
        context.meta.setdefault("connection", {})[option.name] = ",".join(value) if isinstance(value, tuple) else value


def _with_connection_options(command: click.Command) -> click.Command:
    """They are accepted before and after the name of any command."""
    if not any(parameter.name == "url" for parameter in command.params):
        for name, (metavar, text) in _CONNECTION_OPTIONS.items():
            described = f"{text} [env: RUBRICATOR_{name.upper().replace('-', '_')}]"
            option = click.Option(
                [f"--{name}"],
                metavar=metavar,
                help=described,
                expose_value=False,
                callback=_remember,
                multiple=name == "project",
            )
            command.params.append(option)
        for subcommand in getattr(command, "commands", {}).values():
            _with_connection_options(subcommand)
    return command


def _import_client() -> None:
    """The engine's client loads each HTTP library that it finds, which doubles its time. Commands use only urllib3."""
    hidden: dict[str, Any] = {name: None for name in ("aiohttp", "httpx", "requests") if name not in sys.modules}
    sys.modules.update(hidden)
    try:
        import_module("elasticsearch")
    finally:
        for name in hidden:
            del sys.modules[name]


def _put_off_numpys_tools() -> None:
    """SciPy names every part of NumPy, which would load its Fortran and test tools. Now they load only if used."""
    numpy = import_module("numpy")
    for name in ("numpy.f2py", "numpy.testing"):
        if name not in sys.modules and (spec := find_spec(name)) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            sys.modules[name] = module = module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name.removeprefix("numpy."), module)


def _imported(module: str) -> ModuleType:
    """What importing makes is there to stay, so the garbage collector need not look at it, now or later."""
    if module not in sys.modules:
        gc.disable()
        try:
            _import_client()
            _put_off_numpys_tools()
            import_module(module)
        finally:
            gc.freeze()
            gc.enable()
    return sys.modules[module]


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # A terminal that is not UTF-8 lacks some characters of users' text, and of our help.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*arguments, **options)

    def list_commands(self, context: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        return _with_connection_options(getattr(_imported(f"{__name__}.{name}"), name))

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def shell_complete(self, context: click.Context, incomplete: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        names = [CompletionItem(name, help=text) for name, text in COMMANDS.items() if name.startswith(incomplete)]
        return names + click.Command.shell_complete(self, context, incomplete)

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except RubricatorError as error:
            from rubricator.cli.output import printable

            raise click.ClickException(" ".join(printable(error).splitlines())) from None


@_with_connection_options
@click.version_option(package_name="rubricator")
@click.group("rubricator", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """File Elasticsearch documents into a tree of concepts, only as deep as is sure.

    \b
    Examples:
      rubricator demo
      rubricator train labelled.csv
      rubricator ingest articles.jsonl --index articles
      rubricator search "will not drain" --index articles --concept Dishwashers
    """
