from typing import TYPE_CHECKING

import click

from guidang.commands._connection import with_client
from guidang.urls import path_segment

if TYPE_CHECKING:
    from guidang.client import Client

_FILE_FATES = {
    "deleted": "The uploaded file that it came in is deleted too.",
    "repacked": "Its file is taken out of the ZIP file that it came in.",
    "blanked": "Its pages are blanked in the file that it shares with other records.",
}


@click.command("delete")
@click.argument("task_id", metavar="ID")
@click.option("--numbered", is_flag=True, help="Delete records that have archival codes too.")
@click.option("--shared", is_flag=True, help="Delete it even if other records lose their files.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@with_client
def command(client: "Client", task_id: str, numbered: bool, shared: bool, yes: bool) -> None:
    """Delete a batch or a record for good, with its files and its history."""
    from guidang_shared.errors import Conflict, GuidangError

    is_batch = "total" in client.task(task_id)
    path = f"/v1/{'batches' if is_batch else 'records'}/{path_segment(task_id)}"
    plan = client.call("GET", f"{path}/deletion")
    click.echo(
        "Records: {records:,}; reviewed: {reviewed:,}; numbered: {numbered:,}".format(**plan)
    )
    if plan["numbered"] and not numbered:
        raise Conflict(
            "needs_numbered",
            "Some have archival codes; to delete them all the same, add --numbered",
        )
    if plan["file"]:
        click.echo(_FILE_FATES[plan["file"]])
    if not yes:
        click.confirm("This cannot be undone. Delete?", abort=True)
    of_record = "" if is_batch else f"&confirm_shared={shared}"
    try:
        client.call("DELETE", f"{path}?confirm_numbered={numbered}{of_record}")
    except GuidangError as error:
        if error.code != "shared_original":
            raise
        advice = str(error).replace("send `confirm_shared`", "add --shared")
        raise click.ClickException(advice) from None
    click.echo("Deleted")
    if plan["snapshots"]:
        click.echo(
            f"These snapshots still hold the text: {', '.join(plan['snapshots'])}. Train and "
            "activate a new one, then remove them with `guidang snapshots delete`"
        )
