"""The private engine."""

import click

from rubricator.cli.options import connection, json_option
from rubricator.cli.output import show, show_json, tell
from rubricator.engine import PrivateEngine
from rubricator.engine.private import OPEN_TO_OTHERS


@click.group()
def engine() -> None:
    """Start, stop or find the private engine.

    It is an OpenSearch that listens on this machine only. Commands that are given no --url start it by themselves,
    and it runs until you stop it. Its data is kept in RUBRICATOR_HOME, or else in your data folder.

    \b
    Examples:
      rubricator engine start
      rubricator engine status --json
      rubricator engine stop
    """


@engine.command()
@json_option
def start(as_json: bool) -> None:
    """Start the engine, installing it the first time, and print its URL."""
    named = connection().url
    private = PrivateEngine(say=tell)
    url = private.start()
    if named not in (None, url):
        tell(f"Other commands use {named} for as long as that URL is set.")
    if as_json:
        show_json(private.status())
    else:
        show(url)


@engine.command()
@json_option
def stop(as_json: bool) -> None:
    """Stop the engine. Its data is kept."""
    private = PrivateEngine()
    tell("Stopped the private engine; its data is kept." if private.stop() else "The private engine was not running.")
    if as_json:
        show_json(private.status())


@engine.command()
@json_option
def status(as_json: bool) -> None:
    """Show whether the engine is running, and where."""
    found = PrivateEngine().status()
    if as_json:
        show_json(found)
    elif found.running:
        state = f"Running at {found.url}" if found.url else "Starting"
        show(f"{state} (process {found.pid})\nHome: {found.home}\nLog:  {found.log}")
        show(f"{OPEN_TO_OTHERS}: {found.open_to_others}." if found.open_to_others else "Closed to other users.")
    else:
        show(f"Stopped\nHome: {found.home}")
