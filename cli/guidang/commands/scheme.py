from pathlib import Path

import click


@click.group("scheme")
def command() -> None:
    """Write or check categories, dictionaries and the schedule."""


@command.command()
@click.argument("target", type=click.Path(path_type=Path), default="scheme.xlsx")
def init(target: Path) -> None:
    """Write the starter scheme for editing.

    TARGET is a workbook (scheme.xlsx by default) or a folder for CSV files. Nothing is overwritten.
    """
    from guidang_shared.scheme.files import starter_scheme, write_scheme

    write_scheme(starter_scheme(), target)
    click.echo(f"Wrote {target}. It is a model-labelled starting point, not an official table.")
    click.echo(f"After editing it, run: guidang scheme check {target}")


@command.command()
@click.argument("source", type=click.Path(exists=True, path_type=Path), default="scheme.xlsx")
def check(source: Path) -> None:
    """Name the sheet and row of every mistake.

    SOURCE is a workbook (scheme.xlsx by default) or a folder of CSV files.
    """
    from guidang_shared.scheme.check import idle_clauses, silenced_terms
    from guidang_shared.scheme.files import read_scheme
    from guidang_shared.scheme.layout import LAYOUTS

    scheme = read_scheme(source)
    click.echo(f"{source} has no mistakes.")
    for layout in LAYOUTS[1:]:
        count = len(getattr(scheme, layout.part))
        click.echo(f"{count:>8,}  {layout.part.replace('_', ' ')} ({layout.names[0]})")
    if idle := idle_clauses(scheme):
        click.echo(f"Clauses that do not apply yet, having no terms: {', '.join(idle)}")
        click.echo("  Fill 全部包含 or 任一包含, or write * under 任一包含 to mean every title.")
    if silenced := silenced_terms(scheme):
        click.echo(f"Never matched, being also in 停用词 or 范围外词: {'、'.join(silenced)}")
