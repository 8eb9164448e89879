import hashlib
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from guidang.commands._connection import with_client
from guidang.commands._tables import printable
from guidang.options import Folder

if TYPE_CHECKING:
    from guidang.client import Client


@click.command("watch")
@click.argument(
    "folder", type=Folder(exists=True, file_okay=False, resolve_path=True, path_type=Path)
)
@click.option(
    "--settle", type=click.FloatRange(0), default=3, show_default=True, metavar="SECONDS",
    help="How long a file must stay unchanged.",
)  # fmt: skip
@click.option(
    "--journal",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to note what was sent.  [default: in your configuration folder]",
)
@click.option("--split", is_flag=True, help="A file may hold several documents.")
@with_client
def command(
    client: "Client", folder: Path, settle: float, journal: Path | None, split: bool
) -> None:
    """Send each file that is in a folder, or appears there.

    Prints a line of JSON with each file's task id, and runs until Ctrl-C. The folder is never
    changed, and no file is sent twice.
    """
    from guidang.hot_folder.watching import Watcher
    from guidang_shared.errors import BadInput

    if journal is None:
        route = "\n".join(filter(None, (str(folder), client.url, client.fonds)))
        name = hashlib.sha256(os.fsencode(route)).hexdigest()[:16]
        journal = Path(click.get_app_dir("guidang")) / f"watch-{name}.jsonl"
    elif journal.resolve().is_relative_to(folder):
        raise BadInput("journal_inside", "The journal must lie outside the watched folder")
    click.echo(f"Watching {folder}; the journal is {journal}", err=True)
    Watcher(client, folder, journal, settle, _report, _pass_over, split).run()


def _report(event: dict[str, str]) -> None:
    click.echo(json.dumps(event, ensure_ascii=False))


def _pass_over(name: str, cause: str) -> None:
    click.echo(printable(f"Passed over: {name}: {cause}"), err=True)
