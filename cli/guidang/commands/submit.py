from pathlib import Path
from typing import TYPE_CHECKING

import click

from guidang.commands._connection import with_client
from guidang.commands._tables import printable
from guidang.options import column_option, join_option, output_option, split_option

if TYPE_CHECKING:
    from guidang.client import Client


@click.command("submit")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@output_option
@column_option
@split_option
@join_option
@click.option("--table", is_flag=True, help="Print a table even when piped.")
@click.option("--key", help="Sending the same files with the same key makes no second batch.")
@click.option("--example", is_flag=True, help="To practise on: never numbered or learned from.")
@with_client
def command(
    client: "Client",
    files: tuple[Path, ...],
    output: Path | None,
    columns: dict[str, str] | None,
    split: bool,
    join: bool,
    table: bool,
    key: str | None,
    example: bool,
) -> None:
    """Send files to a gateway and fetch their results.

    FILES and the output are as for `guidang classify`, and the records stay in the register.
    Ctrl-C stops the waiting, not the work.
    """
    from guidang import submitting
    from guidang.output import check_output, deliver
    from guidang_reader.notes import Notes
    from guidang_reader.paths import find_files
    from guidang_shared.uploads import grouping_for

    check_output(output, files)
    batch_ids, notes = [], Notes()
    grouping, name = grouping_for(split, join), submitting.folder_name(files)
    found = list(find_files(files, notes.add, grouping))
    for batch_id in submitting.send(client, found, columns, key, example, grouping, name):
        click.echo(f"Accepted as batch {batch_id}", err=True)
        batch_ids.append(batch_id)
    # The work goes on without us, so its results are worth a longer wait.
    client.patience = 300
    submitting.show_progress(client, batch_ids)
    for batch_id in batch_ids:
        for note in submitting.batch_notes(client, batch_id):
            click.echo(printable(note), err=True)
    for report in submitting.fetch_reports(client, batch_ids):
        notes.add(report)
    is_workbook = output and output.suffix.lower() == ".xlsx"
    scheme = submitting.fetch_scheme(client) if is_workbook else None
    deliver(submitting.fetch(client, batch_ids), notes, output, table, scheme)
