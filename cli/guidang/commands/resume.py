from typing import TYPE_CHECKING

import click

from guidang.commands._connection import with_server
from guidang.commands._tables import local_time, print_table
from guidang_shared.errors import BadInput

if TYPE_CHECKING:
    from guidang.client import Client


@click.command("resume")
@click.option(
    "--last-code", "last_codes", multiple=True, metavar="CODE",
    help="The last archival code of a series that went on after the backup. May be repeated.",
)  # fmt: skip
@click.option(
    "--revoke", multiple=True, metavar="NAME",
    help="A token that was revoked after the backup. May be repeated.",
)  # fmt: skip
@click.option("--new-series", is_flag=True, help="A code may be of a series that the backup lacks.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@with_server
def command(
    client: "Client", last_codes: tuple[str, ...], revoke: tuple[str, ...], new_series: bool,
    yes: bool,
) -> None:  # fmt: skip
    """Let a restored register give archival codes and honour its tokens again."""
    found = client.call("GET", "/v1/restore")
    if found["restored_at"] is None and not (last_codes or revoke):
        click.echo("The register does not wait for a restore to be confirmed")
        return
    print_table(("last archival code",), [(code,) for code in (*found["last_codes"], *last_codes)])
    kept = [token for token in found["tokens"] if token["name"] not in revoke]
    rows = [(token["name"], token["role"], local_time(token["created_at"])) for token in kept]
    print_table(("token", "role", "created"), rows)
    if not yes:
        click.confirm("Was no later code given, and may all these tokens be used?", abort=True)
    request = {"last_codes": last_codes, "revoke": revoke, "confirm_new_series": new_series}
    try:
        client.call("POST", "/v1/restore/confirm", request)
    except BadInput as error:
        if error.code != "unknown_series":
            raise
        raise click.UsageError(f"{error} with --new-series") from None
    click.echo("Confirmed")
