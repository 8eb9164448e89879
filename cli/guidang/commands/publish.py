from typing import IO, TYPE_CHECKING

import click

from guidang.commands._connection import with_client

if TYPE_CHECKING:
    from guidang.client import Client


@click.command("publish")
@click.argument("snapshot", type=click.File("rb"))
@click.option(
    "--activate/--no-activate", default=True, help="Switch the workers to it, or only store it."
)
@with_client
def command(client: "Client", snapshot: IO[bytes], activate: bool) -> None:
    """Upload a snapshot and make it active.

    SNAPSHOT is a file from `guidang train`. Records that have a result keep it.
    """
    published = client.publish(snapshot.read(), activate)
    click.echo(f"{published['version']} is {'active' if published['active'] else 'stored'}")
