import os
import sys
import webbrowser

import click

from rubricator.cli.ask import show_answer
from rubricator.cli.ingest import show_ingest
from rubricator.cli.options import connection, open_project
from rubricator.cli.output import show
from rubricator.cli.running import reading
from rubricator.cli.train import show_training
from rubricator.project import Project
from rubricator.workflows.demo import demo_index, set_up_demo
from rubricator_admin.server import serve_signed_in

_QUESTION = "Why is my dishwasher leaking?"


@click.command()
@click.option("--serve/--no-serve", default=True, help="Whether to end by serving the admin UI, with a worker.")
@click.option("--port", type=click.IntRange(0, 65535), help="The admin UI's port; 8420 if that is free.")
def demo(serve: bool, port: int | None) -> None:
    """Train on a sample help centre, index it, and open the admin UI. The project is "demo".

    The sample is model-written and model-labelled.

    \b
    Examples:
      rubricator demo
      rubricator demo --no-serve
    """
    project = open_project(default="demo")
    index = demo_index(project.workspace)
    with reading("Setting up the demo") as tally:
        trained, ingested = set_up_demo(project.workspace, tally)
    if trained:
        show_training(trained)
        show()
    show_ingest(ingested)
    show(f'\nAsked: "{_QUESTION}"')
    show_answer(project.ask(index, _QUESTION, size=1))
    _show_next_steps(project, index)
    if serve:
        serve_signed_in(project, _announce, port=port)


def _show_next_steps(project: Project, index: str) -> None:
    command, url = sys.argv[0], connection().url
    where = f"--project {project.name} --index {index}" + (f" --url {url}" if url else "")
    show(f"\nTry:\n  {command} search leak {where}\n  {command} ask 'How do I clean an oven?' {where}")
    if url is None:
        show(f"The private engine keeps running until:\n  {command} engine stop")


def _announce(link: str) -> None:
    show(f"\nThe admin UI is at this link, which signs you in once. Ctrl-C stops it.\n  {link}")
    # Without a desktop, Python would take over the terminal with a text browser.
    desktop = sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())
    if desktop and sys.stdout.isatty():
        webbrowser.open(link)
