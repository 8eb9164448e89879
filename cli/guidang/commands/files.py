from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from guidang.commands._connection import data_option
from guidang.commands._tables import printable
from guidang.options import Folder

if TYPE_CHECKING:
    from guidang.file_store import Outcome
    from guidang_shared.register.database import Register


@click.group("files")
def command() -> None:
    """Look after the files in the store that GUIDANG_FILES_URL names.

    These work on the register itself, so give them the services' settings.
    """


@contextmanager
def _opened(data: str | None, is_checked: bool = True) -> Iterator["Register"]:
    from guidang_shared.errors import BadInput, NotFound
    from guidang_shared.register.database import Register
    from guidang_shared.register.migrate import migrate
    from guidang_shared.register.own_store import open_store
    from guidang_shared.register.restoring import notice_restore
    from guidang_shared.settings import load_settings

    settings = load_settings(data=data)
    if not settings.files_url:
        raise BadInput("no_files_url", "Name a folder or an S3 bucket in GUIDANG_FILES_URL")
    if not settings.database_url and not (Path(settings.data) / "register.sqlite").is_file():
        raise NotFound("no_register", "There is no register at {path}", path=settings.data)
    with closing(Register.of(settings)) as register:
        migrate(register)
        notice_restore(register)
        if is_checked:
            open_store(register, is_service=False)
        yield register


def report(outcomes: Iterable["Outcome"], done: str) -> None:
    """Names each file that is missing or changed, and then fails."""
    good = bad = 0
    for file_id, name, state in outcomes:
        good, bad = good + (state == "done"), bad + (state != "done")
        if state != "done":
            click.echo(
                f"{state.capitalize()}: {file_id} {printable(name) or '(the files of one item)'}"
            )
    click.echo(f"{done}: {good:,}")
    if bad:
        raise click.ClickException(f"Files that are missing or changed: {bad:,}")


@command.command()
@click.option("--back", is_flag=True, help="From the store into the register.")
@data_option
def move(back: bool, data: str | None) -> None:
    """Move the register's files to the store. It can be stopped, and run again.

    The services may be running, if all of them have GUIDANG_FILES_URL.
    """
    from guidang import file_store

    with _opened(data) as register:
        report((file_store.move_back if back else file_store.move)(register), "Files moved")


@command.command()
@click.option("--remove-strays", is_flag=True, help="Delete what the register knows nothing of.")
@data_option
def check(remove_strays: bool, data: str | None) -> None:
    """Read every file in the store, and compare it with its SHA-256."""
    from guidang import file_store
    from guidang_shared.register.own_store import store_of

    with _opened(data) as register:
        strays = list(file_store.strays(register))
        if remove_strays and strays:
            store_of(register).delete(strays)
        if strays:
            click.echo(f"Stray objects{' removed' * remove_strays}: {len(strays):,}")
        report(file_store.check(register), "Files that are whole")


@command.command()
@click.argument("folder", type=Folder(file_okay=False, resolve_path=True))
@data_option
def backup(folder: str, data: str | None) -> None:
    """Copy the store's files to a folder, but for those that it already has whole."""
    from guidang import file_store
    from guidang_shared.register.own_store import store_of
    from guidang_shared.runtime.stores import Store

    with _opened(data) as register:
        report(file_store.copy(register, store_of(register), Store(folder)), "Files in the backup")


@command.command()
@click.argument("folder", type=Folder(exists=True, file_okay=False, resolve_path=True))
@data_option
def restore(folder: str, data: str | None) -> None:
    """Bring back the missing and changed files from a folder that `files backup` has filled."""
    from guidang import file_store
    from guidang_shared.runtime.stores import Store

    with _opened(data, is_checked=False) as register:
        report(file_store.restore(register, Store(folder)), "Files in the store")


@command.command()
@click.option("--lost", is_flag=True, help="Go on without the files of a store that is lost.")
@data_option
def claim(lost: bool, data: str | None) -> None:
    """Make the store this register's.

    For a restored register that replaces the store's own, which must be gone, and for a register
    with no files in its last store that is to begin with another.
    """
    from guidang_shared.register.own_store import claim_store, take_store

    with _opened(data, is_checked=False) as register:
        (take_store if lost else claim_store)(register)
    click.echo("The store is now this register's")
