"""Options that several commands share."""

from pathlib import Path
from typing import Any

import click


class Folder(click.Path):
    """An empty argument, as from an unset variable, would stand for the current folder."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":
            self.fail("it is empty; write . for the current folder", param, ctx)
        return super().convert(value, param, ctx)


def _as_mapping(
    ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str] | None:
    if not pairs:
        return None
    from guidang_reader.catalogues.headers import Headers

    if mistakes := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"write FIELD=HEADER, as in title=题名, not {mistakes[0]}")
    return Headers(dict(pair.split("=", 1) for pair in pairs)).mapping


column_option = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=HEADER",
    callback=_as_mapping,
    help="The column that holds a field, by header or letter: title=事项, date=F. May be repeated.",
)

output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the results to a .xlsx, .csv, .jsonl or .json file.",
)
split_option = click.option(
    "--split", is_flag=True, help="A file, or a folder of page images, may hold several documents."
)
join_option = click.option(
    "--join", is_flag=True, help="The files of each folder or ZIP file are one item."
)
