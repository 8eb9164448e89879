from pathlib import Path

import click


@click.command("backup")
@click.argument("target", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--data", help="The folder for the register.  [default: guidang-data]")
def command(target: Path, data: str | None) -> None:
    """Copy the SQLite register, while it is in use."""
    from guidang_shared.register.backup import back_up
    from guidang_shared.settings import load_settings

    back_up(load_settings(data=data).register_url, target)
    click.echo(f"Wrote {target}")
