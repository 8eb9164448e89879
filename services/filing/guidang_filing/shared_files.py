"""What deleting or destroying records does to the uploads that hold their text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple

from sqlalchemy import Connection, delete, exists, func, select, update

from guidang_filing.shares import (
    Share,
    held_rows,
    needing_their_catalogue,
    parts_in,
    shares_by_upload,
)
from guidang_reader.repacking import Removed, enclosing_names, without
from guidang_shared.errors import Conflict, NotFound
from guidang_shared.register.database import among
from guidang_shared.register.filing.disposals import check_unheld
from guidang_shared.register.intake.files import StoredFile, is_damaged, load_file, replace_content
from guidang_shared.register.intake.sheets import forget_members, unfinished_sheet
from guidang_shared.register.intake.stacks import forget_pages
from guidang_shared.register.objects import stage, unstage
from guidang_shared.register.review.changes import chunks
from guidang_shared.register.schema import bundles, events, file_contents, files, parts, records
from guidang_shared.register.scope import Scope
from guidang_shared.runtime.blobs import Blob

FileFate = Literal["deleted", "repacked", "blanked"]


class Removal(NamedTuple):
    """`going` are the shares of the records that go, and `staying` those that others need.

    Those are their parts, held rows and unread sheets. Any other row is whole in the register.
    `unread_rest` is the failure that stands for what a retry has yet to read.
    """

    fate: FileFate
    upload: StoredFile
    removed: Removed
    going: list[Share]
    staying: list[Share]
    unread_rest: str | None = None


class Leftover(NamedTuple):
    """What is left of an upload, whose content had this hash, once `removed` is taken out.

    A file that cannot be taken apart, as when it `is_damaged`, is `lost` whole, and other records
    are `bereft` of it. `inseparable` are those that would take them along.
    """

    file_id: str
    sha256: str
    removed: Removed
    after: Blob | None
    lost: set[str]
    bereft: set[str]
    inseparable: set[str]
    is_damaged: bool


def plan_removals(scope: Scope, record_ids: Sequence[str]) -> Iterator[Removal]:
    """What becomes of each upload that holds some of these records' text."""
    for file_id, going in shares_by_upload(scope, record_ids).items():
        if removal := plan_removal(scope, file_id, going):
            yield removal


def plan_removal(scope: Scope, file_id: str, going: list[Share]) -> Removal | None:
    """None if the upload holds nothing of theirs."""
    try:
        upload = load_file(scope.register, file_id)
    except NotFound:
        return None
    whole, doomed = upload.original.name, {one.record_id for one in going}
    going = [one._replace(name=one.name or whole) if one.is_row else one for one in going]
    some = select(records.c.id).where(records.c.file_id == file_id).limit(len(doomed) + 1)
    with scope.read() as connection:
        staying = [one for one in parts_in(connection, file_id) if one.record_id not in doomed]
        if not staying and doomed.issuperset(connection.scalars(some).all()):
            return Removal("deleted", upload, {whole: None}, going, staying)
        needing = needing_their_catalogue(connection, records.c.file_id == file_id)
        failure = connection.scalar(select(files.c.failure_id).where(files.c.id == file_id))
        again = unfinished_sheet(connection, file_id)
    shared = {one.name for one in staying}
    unread_rest = failure if any(one.record_id == failure for one in staying) else None
    staying += [
        one._replace(name=one.name or whole) for _, one in needing if one.record_id not in doomed
    ]
    blanked: dict[str, set[int]] = defaultdict(set)
    gone = set()
    for one in going:
        name = one.name or ""
        if name in shared and one.pages:
            blanked[name].update(one.pages)
        # A failure that stands for the unread rest of a file holds none of its text.
        elif not one.is_failure or (name not in shared and name != whole):
            gone.add(name)
    if not (removed := {**blanked, **dict.fromkeys(gone)}):
        return None
    # A sheet's second reading counts only its own rows.
    if again and again.report.file not in removed:
        unread_rest = None
    fate: FileFate = "deleted" if whole in gone else "blanked" if blanked else "repacked"
    return Removal(fate, upload, removed, going, staying, unread_rest)


def take_out(removal: Removal) -> Leftover:
    """It may take long, and changes nothing yet. Raises Crashed if a parser does."""
    original, removed = removal.upload.original, removal.removed
    # Rewriting it would give the damage a hash of its own, and no backup could mend it.
    damaged = removal.fate != "deleted" and is_damaged(original.content)
    after, lost = without(
        original.name, original.content, {original.name: None} if damaged else removed
    )
    harmed: dict[str, set[str]] = defaultdict(set)
    for one in removal.staying:
        name = one.name or ""
        is_blanked = any(page in (removed.get(name) or ()) for page in one.pages or ())
        for outer in {name} if is_blanked else enclosing_names(name) & lost:
            harmed[outer].add(one.record_id)
    # Reading goes on by counting items, so it cannot once some have been taken out.
    if removal.unread_rest:
        harmed[""].add(removal.unread_rest)
    causes = [one for one in removal.going if harmed.keys() & enclosing_names(one.name or "")]
    # With no cause, it is packing the ZIP file again that loses a member.
    inseparable = {one.record_id for one in causes or removal.going} if harmed else set()
    bereft = set().union(*harmed.values())
    sha256 = original.content.sha256
    return Leftover(removal.upload.id, sha256, removed, after, lost, bereft, inseparable, damaged)


@contextmanager
def stored(scope: Scope, leftovers: Sequence[Leftover]) -> Iterator[list[Leftover]]:
    """With what is left of each in the files' store, if there is one, for `replace_file`."""
    ready: list[Leftover] = []
    try:
        for file in leftovers:
            after = file.after and stage(scope.register, [file.after])[0]
            ready.append(file._replace(after=after))
        yield ready
    finally:
        unstage(scope.register, [file.after for file in ready])


def check_at_rest(connection: Connection, record_ids: Sequence[str]) -> None:
    """A worker may be reading their batch's files."""
    theirs = select(records.c.batch_id).where(among(connection, records.c.id, record_ids))
    if connection.scalar(select(exists().where(bundles.c.batch_id.in_(theirs)))):
        raise Conflict(
            "batch_busy", "The record's batch is still being classified; wait, or cancel it first"
        )


def count_regroupings(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(events.c.action == "regroup")) or 0


def check_unjoined(connection: Connection, batch_id: str) -> None:
    """An item with pages in two batches would lose some, or leave some behind."""
    across = (
        select(records.c.id)
        .join(parts, parts.c.record_id == records.c.id)
        .join(files, files.c.id == parts.c.file_id)
        .where(
            records.c.batch_id.is_distinct_from(files.c.batch_id),
            (records.c.batch_id == batch_id) | (files.c.batch_id == batch_id),
        )
    )
    if joined := connection.scalars(across.distinct()).all():
        raise Conflict(
            "joined",
            "{records:,} items have pages both in this batch and outside it, such as {id}; split "
            "or delete them first", records=len(joined), id=joined[0],
        ).with_members(records=len(joined), ids=joined[:100])  # fmt: skip


def replace_file(connection: Connection, file: Leftover) -> None:
    """Under `lock_register`, since a hold may have come after the `file` was worked out."""
    _check_no_hold_on(connection, file)
    this, its_content = files.c.id == file.file_id, file_contents.c.id == file.file_id
    if file.after is not None:
        unchanged = update(files).where(this, files.c.sha256 == file.sha256)
        if not connection.execute(unchanged.values(sha256=file.after.sha256)).rowcount:
            raise collision()
        replace_content(connection, file.file_id, file.after)
        forget_members(connection, file.file_id, file.removed)
        for name, indexes in file.removed.items():
            forget_pages(connection, file.file_id, name, indexes)
        return
    connection.execute(delete(file_contents).where(its_content))
    connection.execute(delete(parts).where(parts.c.file_id == file.file_id))
    connection.execute(update(files).where(this).values(state="deleted"))
    has_records = exists().where(records.c.file_id == file.file_id)
    connection.execute(delete(files).where(this, ~has_records))


def _check_no_hold_on(connection: Connection, file: Leftover) -> None:
    rows = {
        one.record_id
        for _, one in held_rows(connection, records.c.file_id == file.file_id)
        if file.after is None or enclosing_names(one.name or "") & file.lost
    }
    for chunk in chunks(sorted(file.bereft | rows)):
        check_unheld(connection, among(connection, records.c.id, chunk))


def collision() -> Conflict:
    return Conflict("collision", "Another request changed the same thing; try again")
