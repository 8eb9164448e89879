from typing import TYPE_CHECKING
from urllib.parse import quote

import click

from guidang.commands._connection import with_client
from guidang.commands._tables import local_time, print_table

if TYPE_CHECKING:
    from guidang.client import Client


@click.group("tokens")
def command() -> None:
    """Issue, list or revoke tokens."""


@command.command()
@click.argument("name")
@click.option(
    "--role", required=True, metavar="ROLE",
    help="intake (send, and read its own), reviewer (also read and review everything),"
    " monitor (status and metrics only) or admin.",
)  # fmt: skip
@with_client
def create(client: "Client", name: str, role: str) -> None:
    """Issue a token and print it, this once.

    NAME is the person or the program that gets it, and is recorded with what they do.
    """
    click.echo(client.call("POST", "/v1/tokens", {"name": name, "role": role})["token"])


@command.command("list")
@with_client
def list_tokens(client: "Client") -> None:
    """List the tokens' names and roles."""
    rows = [
        (found["name"], found["role"], *map(local_time, (found["created_at"], found["revoked_at"])))
        for found in client.call("GET", "/v1/tokens")["tokens"]
    ]
    print_table(("name", "role", "created", "revoked"), rows)


@command.command()
@click.argument("name")
@with_client
def revoke(client: "Client", name: str) -> None:
    """Revoke a token at once."""
    client.call("DELETE", f"/v1/tokens/{quote(name)}")
    click.echo(f"{name} is revoked")
