import signal
import sys

import click

from rubricator.cli.options import open_projects
from rubricator.cli.output import show, tell
from rubricator.cli.single_sign_on import provider_options
from rubricator.cli.worker import logging_events
from rubricator.workflows.accounts.provider import IdentityProvider
from rubricator_admin.server import DEFAULT_PORT, Server, link_url


@click.command()
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    show_default=True,
    help="The port; 0 takes a free one.",
)
@click.option(
    "--public-url",
    metavar="URL",
    envvar="RUBRICATOR_PUBLIC_URL",
    show_envvar=True,
    help="The address at which browsers reach the server through a proxy.",
)
@click.option("--proxy", metavar="ADDRESS", help="The IP address of the proxy whose X-Forwarded-For is believed.")
@click.option("--worker/--no-worker", default=True, help="Whether to follow the attached indices that have no worker.")
@provider_options
def serve(
    host: str, port: int, public_url: str | None, proxy: str | None, worker: bool, provider: IdentityProvider | None
) -> None:
    """Serve the admin UI and the HTTP API. Until there is an admin, this prints a link that makes one.

    It also runs a worker for each attached index, so that publications and new documents reach readers.

    \b
    Examples:
      rubricator serve
      rubricator serve --project types,audience
      rubricator serve --public-url https://rubricator.example.org --proxy 127.0.0.1
    """
    first, *others = open_projects()
    server = Server(first, host, port, public_url=public_url, proxy=proxy, provider=provider, also=others)
    if not (server.loopback or server.https):
        tell("Passwords will cross the network unencrypted: put a TLS proxy in front, and give --public-url.")
    if provider and others and any("{project}" not in group for named in provider.groups.values() for group in named):
        tell("A group without {project} in its name has its role in all of these projects.")
    for project in (first, *others):
        url = server.urls[project.name]
        show(f'Serving the project "{project.name}" at {url}/')
        # Where admins come from a provider, a link in the log would be a way around it.
        if not (provider and provider.groups.get("admin")) and (secret := project.access.setup_link()):
            show(f"Open this link to make the first admin's account. It works once:\n{link_url(url, secret)}")
    server.warm_up()
    # Ending as on Ctrl-C lets the workers sign off, so that their successors need not wait for them.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with logging_events():
        server.run(workers=worker)
