from pathlib import Path
from typing import TYPE_CHECKING

import click

from guidang.commands._connection import with_client
from guidang.commands._tables import local_time, print_table
from guidang.urls import path_segment

if TYPE_CHECKING:
    from guidang.client import Client


@click.group("snapshots")
def command() -> None:
    """List, name, activate, roll back, download or delete snapshots."""


@command.command("list")
@with_client
def list_snapshots(client: "Client") -> None:
    """List the snapshots, newest first.

    `deleted` counts the deleted records whose text a snapshot still holds.
    """
    rows = [
        (
            "*" if found["active"] else "",
            found["version"],
            local_time(found["published_at"]),
            found["published_by"],
            found["summary"].get("method"),
            found["summary"].get("examples"),
            found["deleted_examples"] or "",
            found["name"] or "",
        )
        for found in client.call("GET", "/v1/snapshots")["snapshots"]
    ]
    header = "active", "version", "published", "by", "method", "examples", "deleted", "name"
    print_table(header, rows)


@command.command("name")
@click.argument("version")
@click.argument("name")
@with_client
def give_name(client: "Client", version: str, name: str) -> None:
    """Give a stored snapshot a name, or another."""
    client.call("PATCH", f"/v1/snapshots/{path_segment(version)}", {"name": name})
    click.echo(f"{version} is named {name}")


@command.command()
@click.argument("version", default="active")
@with_client
def examples(client: "Client", version: str) -> None:
    """List the files that a snapshot has learned from. The default is the active one."""
    found = client.call("GET", f"/v1/snapshots/{path_segment(version)}/examples")
    rows = [(file["name"] or "(no known file)", file["examples"]) for file in found["files"]]
    print_table(("from", "examples"), [*rows, ("(reviewed records)", found["reviewed"])])


@command.command()
@click.argument("version")
@with_client
def activate(client: "Client", version: str) -> None:
    """Make a stored snapshot active. `list` shows each VERSION."""
    active = client.call("POST", f"/v1/snapshots/{path_segment(version)}/activate")
    click.echo(f"{active['version']} is active")


@command.command()
@with_client
def rollback(client: "Client") -> None:
    """Take back the latest activation. Doing it again goes further back."""
    click.echo(f"{client.call('POST', '/v1/snapshots/rollback')['version']} is active")


@command.command()
@click.argument("version")
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), required=True,
    help="The file to write.",
)  # fmt: skip
@with_client
def download(client: "Client", version: str, output: Path) -> None:
    """Save a stored snapshot to a file."""
    from guidang.files import check_destination, whole_file

    check_destination(output, ())
    with whole_file(output) as file:
        file.write(client.request("GET", f"/v1/snapshots/{path_segment(version)}").data)
    click.echo(f"Wrote {output}")


@command.command()
@click.argument("version")
@click.confirmation_option(prompt="A deleted snapshot cannot be brought back. Delete it?")
@with_client
def delete(client: "Client", version: str) -> None:
    """Delete a snapshot that is not in use."""
    client.call("DELETE", f"/v1/snapshots/{path_segment(version)}")
    click.echo(f"{version} is deleted")
