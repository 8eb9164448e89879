from typing import TYPE_CHECKING

import click

from guidang.commands._connection import with_server
from guidang.commands._tables import print_table
from guidang.urls import path_segment

if TYPE_CHECKING:
    from guidang.client import Client


@click.group("fonds")
def command() -> None:
    """List, add or rename fonds (全宗)."""


@command.command("list")
@with_server
def list_fonds(client: "Client") -> None:
    """List the fonds that the token may see."""
    found = client.call("GET", "/v1/fonds")["fonds"]
    rows = [("*" if one["default"] else "", one["code"], one["name"]) for one in found]
    print_table(("default", "code", "name"), rows)


@command.command()
@click.argument("code")
@click.argument("name")
@with_server
def create(client: "Client", code: str, name: str) -> None:
    """Add a fonds. CODE is its 全宗号, such as 0194."""
    client.call("POST", "/v1/fonds", {"code": code, "name": name})
    click.echo(f"Fonds {code} has the starter scheme; choose it with --fonds {code}")


@command.command()
@click.argument("old_code", metavar="CODE")
@click.option("--code", help="Its new code.")
@click.option("--name", help="Its new name.")
@with_server
def rename(client: "Client", old_code: str, **new: str | None) -> None:
    """Change a fonds' name or code."""
    changes = {key: value for key, value in new.items() if value is not None}
    if not changes:
        raise click.UsageError("Give --code or --name.")
    fonds = client.call("PATCH", f"/v1/fonds/{path_segment(old_code)}", changes)
    click.echo(f"{fonds['code']} {fonds['name']}")
