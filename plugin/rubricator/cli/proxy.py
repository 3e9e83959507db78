import click

from rubricator.cli.options import FieldOverrides, field_options, open_projects
from rubricator.cli.output import show, tell
from rubricator.cli.running import seldom_collecting
from rubricator.cli.worker import logging_events, stopping_on_signals
from rubricator.core.field_choice import quoted

_PEM = click.Path(exists=True, dir_okay=False)


@click.command()
@click.option(
    "--index",
    "indices",
    required=True,
    multiple=True,
    metavar="NAME",
    help="An index, alias, data stream or pattern whose documents get a rubric. Repeat it for more.",
)
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=9280, show_default=True, help="The port; 0 takes a free one."
)
@click.option("--tls-cert", type=_PEM, help="Serve HTTPS with this PEM certificate.")
@click.option("--tls-key", type=_PEM, help="The certificate's key, unless it is in the same file.")
@field_options
def proxy(
    indices: tuple[str, ...], host: str, port: int, tls_cert: str | None, tls_key: str | None, fields: FieldOverrides
) -> None:
    """Stand in for the cluster's URL, and give documents their rubric on their way in.

    Point any program at it. All else goes to the cluster as it came, with the caller's own credentials.

    \b
    Examples:
      rubricator proxy --index articles --port 9280
      rubricator proxy --index "tickets-*" --title-field subject --fields message
      rubricator proxy --index shop --project types,audience
    """
    # The HTTP stack is slow to import, and `--help` does without it.
    from rubricator.workflows.proxy.server import listening

    if tls_key and not tls_cert:
        raise click.UsageError("--tls-key needs --tls-cert.")
    project, *others = open_projects(start_engine=False)
    with listening(host, port, tls_cert, tls_key) as listener, logging_events():
        server = project.proxy(indices, fields, also=others)
        if listener.is_exposed:
            tell("Callers' credentials will cross the network unencrypted: give --tls-cert.")
        with seldom_collecting(), stopping_on_signals() as stop:

            def until_stopped() -> None:
                show(f"Filing {quoted(indices)} at {listener.url}, in front of {server.cluster}")
                stop.wait()

            server.run(listener, until_stopped)
