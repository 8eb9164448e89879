from pathlib import Path

import click

from guidang.commands._connection import data_option


@click.command("backup")
@click.argument("target", type=click.Path(dir_okay=False, path_type=Path))
@data_option
def command(target: Path, data: str | None) -> None:
    """Copy the SQLite register, even while it is in use.

    TARGET is a new file. It holds everything: documents, results, decisions, snapshots and tokens.
    Files that lie in a store are copied to the folder TARGET.files.
    """
    from guidang.backup import back_up
    from guidang.commands.files import report
    from guidang.files import check_destination
    from guidang_shared.settings import load_settings

    check_destination(target, ())
    settings = load_settings(data=data)
    outcomes = back_up(settings.register_url, target, settings.files_url)
    click.echo(f"Wrote {target}")
    if outcomes:
        report(outcomes, "Files in the backup")
