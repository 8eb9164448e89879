from typing import TYPE_CHECKING

import click

from guidang.commands._connection import with_server
from guidang.commands._tables import local_time, print_table
from guidang.urls import path_segment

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
@click.option(
    "--fonds", multiple=True, metavar="CODE",
    help="Limit it to this fonds. May be repeated. Without it, the token sees all.",
)  # fmt: skip
@with_server
def create(client: "Client", name: str, role: str, fonds: tuple[str, ...]) -> None:
    """Issue a token and print it, this once.

    NAME is the person or the program that gets it, and is recorded with what they do.
    """
    asked = {"name": name, "role": role, "fonds": fonds or None}
    click.echo(client.call("POST", "/v1/tokens", asked)["token"])


@command.command("list")
@with_server
def list_tokens(client: "Client") -> None:
    """List the tokens' names, roles and fonds."""
    rows = [
        (
            found["name"], found["role"], " ".join(found["fonds"] or ["(all)"]),
            local_time(found["created_at"]), local_time(found["revoked_at"]),
        )
        for found in client.call("GET", "/v1/tokens")["tokens"]
    ]  # fmt: skip
    print_table(("name", "role", "fonds", "created", "revoked"), rows)


@command.command()
@click.argument("name")
@with_server
def revoke(client: "Client", name: str) -> None:
    """Revoke a token at once."""
    client.call("DELETE", f"/v1/tokens/{path_segment(name)}")
    click.echo(f"{name} is revoked")
