from pathlib import Path

import click

from guidang.commands._connection import data_option


@click.command("restore")
@click.argument("backup", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_option
def command(backup: Path, data: str | None) -> None:
    """Put a backup in the place of the SQLite register, with all services stopped.

    The register that it replaces is kept. Start `guidang serve` afterwards, and confirm the last
    archival codes and the tokens in the workbench or with `guidang resume`.
    """
    from guidang.backup import files_folder, restore, restore_files
    from guidang.commands.files import report
    from guidang.stack.supervisor import sole_use_of
    from guidang_shared.settings import load_settings

    settings = load_settings(data=data)
    Path(settings.data).mkdir(mode=0o700, parents=True, exist_ok=True)
    with sole_use_of(Path(settings.data)):
        replaced = restore(settings, backup)
        if replaced:
            click.echo(f"The register that was there is in {replaced}; delete it when all is well")
        if outcomes := restore_files(settings, backup, replaced):
            if not files_folder(backup).is_dir():
                click.echo(f"There is no {backup}.files, so the store's own files must do")
            report(outcomes, "Files in the store")
    click.echo("Restored. Start `guidang serve`, then confirm in the workbench or `guidang resume`")
