"""Copying a SQLite register that may be in use, and putting such a copy back."""

import shutil
import sqlite3
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import make_url, select, update

from guidang import file_store
from guidang.file_store import Outcome
from guidang.termination import cleared_by
from guidang_shared.errors import BadInput, Conflict, NotFound, Unavailable
from guidang_shared.register import own_store
from guidang_shared.register.database import Register
from guidang_shared.register.facts import read_fact
from guidang_shared.register.migrate import migrate
from guidang_shared.register.restoring import NOWHERE, notice_restore, skip_items
from guidang_shared.register.schema import series, tokens
from guidang_shared.runtime.blobs import FileOutOfReach
from guidang_shared.runtime.stores import Store
from guidang_shared.settings import Settings

_JOURNALS = ("-wal", "-shm")


def back_up(register_url: str, target: Path, files_url: str | None = None) -> list[Outcome]:
    """The files that lie in a store go to a folder beside it. Returns how each of them fared."""
    source = _file_of(register_url, "back it up with pg_dump")
    if not source.is_file():
        raise NotFound("no_register", "There is no register at {path}", path=source)
    target = target.resolve()
    for path in (target, files_folder(target)):
        if path.exists():
            raise Conflict("target_exists", "{path} exists", path=path)
    # Under another name until it is whole, so that no half-written one passes for a backup.
    folder = tempfile.TemporaryDirectory(dir=target.parent, prefix="partial-backup-")
    with cleared_by(folder.cleanup):
        try:
            copy = _copy(source, Path(folder.name) / target.name)
        except sqlite3.Error as error:
            raise Unavailable("backup_failed", "The backup failed: {cause}", cause=error) from None
        if outcomes := _back_up_files(copy, files_url):
            files_folder(copy).rename(files_folder(target))
        copy.rename(target)
    return outcomes


def _back_up_files(backup: Path, files_url: str | None) -> list[Outcome]:
    with closing(sqlite3.connect(backup)) as copy:
        if not copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'objects'").fetchone():
            return []  # It has not been upgraded yet.
    with closing(Register(f"sqlite:///{backup}", files_url=files_url)) as register:
        if not own_store.has_objects(register):
            return []
        own_store.check_store(register)
        target = Store(str(files_folder(backup)))
        return list(file_store.copy(register, own_store.store_of(register), target))


def restore(settings: Settings, backup: Path) -> Path | None:
    """Nothing may be using the register. Returns where the one that it replaces has been put."""
    path = _file_of(settings.register_url, "restore it with pg_restore")
    folder = tempfile.TemporaryDirectory(dir=path.parent)
    with cleared_by(folder.cleanup):
        try:
            copy = _copy(backup, Path(folder.name) / path.name)
        except sqlite3.Error as error:
            raise BadInput(
                "bad_backup", "{path} is not a whole backup of a register: {cause}",
                path=backup, cause=str(error).partition(": ")[0],
            ) from None  # fmt: skip
        with closing(Register(f"sqlite:///{copy}")) as restored:
            migrate(restored)
            if own_store.has_objects(restored) and not settings.files_url:
                raise BadInput(
                    "backup_needs_store",
                    "The backup's files lie in a store; name one for them in GUIDANG_FILES_URL",
                )
            if path.exists():
                _check_store_is_mounted(path, settings.files_url)
                _carry_over(path, restored)
        aside = _set_aside(path) if path.exists() else None
        copy.rename(path)
    with closing(Register(settings.register_url)) as restored:
        notice_restore(restored)
    return aside


def restore_files(settings: Settings, backup: Path, replaced: Path | None) -> list[Outcome]:
    """The store passes from the replaced register to the restored one, and is mended."""
    with closing(Register.of(settings)) as register:
        if register.store is None:
            return []
        if replaced and _had_the_store(replaced / "register.sqlite", settings.files_url):
            own_store.take_store(register)
        folder = files_folder(backup)
        source = Store(str(folder)) if folder.is_dir() else register.store
        try:
            return file_store.restore(register, source)
        except FileOutOfReach as error:
            raise Conflict(
                "files_not_restored",
                "The register is restored, but not its files. {cause}. Then run "
                "`guidang files restore` with the backup's folder", cause=error.message,
            ) from None  # fmt: skip


def _check_store_is_mounted(path: Path, files_url: str | None) -> None:
    """Or the restored register would take a bare mount point for its store."""
    if not (files_url and _has_taken_a_store(path)):
        return
    with closing(Register(f"sqlite:///{path}", files_url=files_url)) as old:
        if not own_store.has_marker(old):
            raise Conflict(
                "restore_other_store",
                "GUIDANG_FILES_URL is not the store of the register that is there; mount or name "
                "that one or, if it is lost, run `guidang files claim --lost` first",
            )


def _has_taken_a_store(path: Path) -> bool:
    with suppress(Unavailable), closing(Register(f"sqlite:///{path}")) as old:
        return own_store.has_taken_a_store(old)
    return False


def _had_the_store(path: Path, files_url: str | None) -> bool:
    with suppress(Unavailable), closing(Register(f"sqlite:///{path}", files_url=files_url)) as old:
        own_store.check_store(old)
        return True
    return False


def files_folder(backup: Path) -> Path:
    return Path(f"{backup.resolve()}.files")


def _file_of(register_url: str, advice: str) -> Path:
    address = make_url(register_url)
    if address.drivername != "sqlite":
        raise BadInput("on_postgresql", "The register is on PostgreSQL: {advice}", advice=advice)
    return Path(address.database or "")


def _copy(source: Path, target: Path) -> Path:
    """Row by row, so that nothing deleted is copied. The copy knows that it is one."""
    target.touch(mode=0o600)
    with closing(sqlite3.connect(source)) as original:
        original.execute("VACUUM INTO ?", [str(target)])
    with closing(sqlite3.connect(target)) as copy, copy:
        copy.execute("INSERT OR REPLACE INTO facts VALUES ('home', ?)", [NOWHERE])
    return target


def _carry_over(path: Path, restored: Register) -> None:
    """The codes given and the tokens revoked since the backup, if they can still be read."""
    with suppress(Unavailable), closing(Register(f"sqlite:///{path}")) as replaced:
        with replaced.read() as connection:
            register_id = read_fact(connection, "register_id")
            items = connection.execute(select(series.c.name, series.c.last_item)).all()
            revoked = select(tokens.c.sha256, tokens.c.revoked_at)
            revocations = connection.execute(revoked.where(tokens.c.revoked_at > 0)).all()
        with restored.write() as connection:
            if read_fact(connection, "register_id") == register_id:
                skip_items(connection, map(tuple, items))
                for sha256, at in revocations:
                    this = update(tokens).where(tokens.c.sha256 == sha256)
                    connection.execute(this.values(revoked_at=at))


def _set_aside(path: Path) -> Path:
    """With its journal, which would otherwise be played into the restored file."""
    folder = Path(tempfile.mkdtemp(dir=path.parent, prefix=time.strftime("replaced-%Y%m%d-")))
    for file in (path.with_name(path.name + suffix) for suffix in (*_JOURNALS, "")):
        if file.exists():
            shutil.move(file, folder)
    return folder
