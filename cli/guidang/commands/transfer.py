import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from guidang.commands._connection import with_client
from guidang.options import Folder

if TYPE_CHECKING:
    from guidang.client import Client


def _print_template(ctx: click.Context, param: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        from guidang_filing.transfer.template import DEFAULT_TEMPLATE

        click.echo(DEFAULT_TEMPLATE.read_bytes(), nl=False)
        ctx.exit()


@click.command("transfer")
@click.option(
    "--year", required=True, type=click.IntRange(0, 9999), metavar="YEAR",
    help="The filing year; 0 for items that were numbered without one.",
)  # fmt: skip
@click.option(
    "-o", "--output", "folder", required=True, metavar="FOLDER",
    type=Folder(file_okay=False, path_type=Path), help="A new or empty folder.",
)  # fmt: skip
@click.option("--receiver", default="", metavar="NAME", help="The archives that it goes to.")
@click.option("--classified", is_flag=True, help="Put classified records in too. For admins.")
@click.option(
    "--template", type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Your own paths and XML, in place of the default ones.",
)  # fmt: skip
@click.option(
    "--print-template", is_flag=True, is_eager=True, expose_value=False, callback=_print_template,
    help="Print the default template, to make your own from.",
)  # fmt: skip
@with_client
def command(
    client: "Client", year: int, folder: Path, receiver: str, classified: bool,
    template: Path | None,
) -> None:  # fmt: skip
    """Write a year's package for the archives, as a BagIt bag, and record the transfer."""
    from guidang.packages import whole_bag, write_bag
    from guidang_filing.transfer.template import read_template
    from guidang_shared.errors import GuidangError, Unavailable

    if folder.suffix.lower() == ".zip":
        raise click.UsageError("-o names a folder; the workbench gives the package as a ZIP file.")
    asked = {"year": year, "receiver": receiver, "classified": classified}
    if template:
        asked["template"] = read_template(template.read_bytes())
    with whole_bag(folder) as partial:
        path = f"/v1/transfers/{client.call('POST', '/v1/transfers', asked)['id']}"
        with client.stream(f"{path}/package") as stream, _Progress() as progress:
            manifest_sha256 = write_bag(stream, partial, progress.count)
    arrived = {"manifest_sha256": manifest_sha256, "destination": _shown(folder)}
    try:
        transfer = client.call("POST", f"{path}/confirm", arrived, is_repeatable=True)
    except GuidangError as error:
        raise Unavailable(
            "transfer_unrecorded",
            "The package in {path} is whole, but the transfer may not have been recorded: {cause}",
            path=folder, cause=error,
        ) from None  # fmt: skip
    _describe(transfer, folder)


def _shown(folder: Path) -> str:
    return "".join(char if char.isprintable() else "?" for char in str(folder.resolve()))[-1000:]


class _Progress:
    """How much has been written, on a terminal."""

    def __init__(self) -> None:
        self._files = self._bytes = 0
        self._is_shown = sys.stderr.isatty()

    def __enter__(self) -> "_Progress":
        return self

    def count(self, size: int) -> None:
        self._files += 1
        self._bytes += size
        if self._files % 50 == 1:
            self._show(f"Files: {self._files:,}, {self._bytes / 1e6:,.0f} MB")

    def __exit__(self, *_: object) -> None:
        self._show("")

    def _show(self, line: str) -> None:
        if self._is_shown:
            click.echo(f"\r\x1b[K{line}", err=True, nl=False)


def _describe(transfer: dict[str, Any], folder: Path) -> None:
    package = transfer["package"]
    click.echo(
        f"Wrote {folder}. Items: {package['records']:,}; files: {package['files']:,}; "
        f"{package['bytes'] / 1e6:,.1f} MB"
    )
    if package["left_out"]:
        click.echo(f"Classified items left out: {package['left_out']:,}")
    if package["classified"]:
        click.echo(f"Classified items in the package: {package['classified']:,}")
    for finding in package["findings"]:
        verdict = "Check failed" if finding["failed"] else "To explain"
        click.echo(f"{verdict}: {finding['what']['text']}: {finding['count']:,}")
    if package["findings"]:
        click.echo("The report in the package has the particulars")
    click.echo(f"Recorded as transfer {transfer['number']} of the year, {transfer['id']}")
    click.echo(f"SHA-256 of its manifest: {package['manifest_sha256']}")
