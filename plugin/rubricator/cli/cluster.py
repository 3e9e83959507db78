import sys
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import click

from rubricator.cli.options import FILE, Command, FieldOverrides, always_json_option, encoding_option, field_options
from rubricator.cli.output import show_json
from rubricator.cli.running import finish, reading
from rubricator.core.clustering.clusterers import CLUSTERERS
from rubricator.core.clustering.profile import Profile
from rubricator.core.documents import Fields
from rubricator.errors import InputError
from rubricator.workflows.readers.clustering import cluster_lists

ProfileOverrides = Callable[[Profile], Profile]

keyword_field_option = click.option(
    "--keyword-field", metavar="PATH", help="The field by which `metadata` clusters, instead of concepts."
)


def _read_weights(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    try:
        return {name.strip(): float(weight) for name, _, weight in (each.partition("=") for each in given)}
    except ValueError:
        raise click.BadParameter("give a classification and a number, as in metadata=2") from None


def profile_options(command: Command) -> Command:
    """Gives the command `profile`, a function that lays the named options over a profile."""

    @click.option("--algorithm", type=click.Choice(list(CLUSTERERS)), help="The point of view; ahc unless given.")
    @click.option(
        "--weight",
        "weights",
        multiple=True,
        metavar="NAME=NUMBER",
        callback=_read_weights,
        help="How much a classification counts in `combined`.",
    )
    @click.option("--cut", type=float, help="Join results this many times as alike as the average pair.")
    @click.option("--note-cut", type=float, help="Join results whose notes have this cosine.")
    @click.option("--stemming/--no-stemming", default=None, help="Whether forms of a word count as one.")
    @click.option("--stop-word", "stop_words", multiple=True, metavar="WORD", help="Another word to ignore.")
    @wraps(command)
    def with_profile(*args: Any, weights: dict[str, float], stop_words: tuple[str, ...], **options: Any) -> Any:
        named = {name: options.pop(name) for name in ("algorithm", "cut", "note_cut", "stemming")}
        given = {name: value for name, value in named.items() if value is not None}

        def lay_over(old: Profile) -> Profile:
            added = tuple(dict.fromkeys(old.stop_words + stop_words))
            try:
                return replace(old, weights={**old.weights, **weights}, stop_words=added, **given)
            except InputError as error:
                raise click.UsageError(str(error)) from None

        return command(*args, profile=lay_over, **options)

    return with_profile  # type: ignore[return-value]


@click.command()
@click.argument("file", type=FILE)
@profile_options
@click.option("--language", default="en", metavar="CODE", help="The language of the results; en unless given.")
@keyword_field_option
@click.option("--ban", "banned", multiple=True, metavar="LABEL", help="A label that no cluster may have.")
@always_json_option
@field_options
@encoding_option
def cluster(
    file: str,
    profile: ProfileOverrides,
    language: str,
    keyword_field: str | None,
    banned: tuple[str, ...],
    fields: FieldOverrides,
) -> None:
    """Cluster result lists, given as a {"query", "results": [documents]} a line. It needs no engine.

    \b
    Examples:
      rubricator cluster results.jsonl
      rubricator cluster results.jsonl --algorithm lingo --ban "Official site"
      rubricator cluster results.jsonl --algorithm combined --keyword-field tags --weight metadata=3
    """
    wanted, chosen = fields(Fields()), profile(Profile())
    with reading("Clustering", quiet=sys.stdout.isatty()) as tally:
        for clustering in cluster_lists(
            file, chosen, fields=wanted, keyword_field=keyword_field, language=language, banned=banned, tally=tally
        ):
            show_json(clustering)
    finish(tally, wanted)
