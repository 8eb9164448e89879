"""The ways a lot ends: its results are committed, put off for a second opinion, or given up."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from operator import attrgetter

import msgspec
from sqlalchemy import Connection, select

from guidang_shared.documents import Rejected
from guidang_shared.messages import Message, say
from guidang_shared.records import Record, failed_record
from guidang_shared.register.database import Register
from guidang_shared.register.intake.reading import fail_reading
from guidang_shared.register.intake.records import unfinished_documents
from guidang_shared.register.schema import attachments, bundles
from guidang_shared.register.work.bundles import Bundle, add_with_attachment, read_bundles
from guidang_shared.register.work.leases import close_lease
from guidang_shared.register.work.results import Finished, count_results, insert_results
from guidang_shared.roles import Role

_id_of = attrgetter("id")


class ForAdviser(msgspec.Struct):
    """Waiting records that the encoder has already read. A plain list is one that it has not."""

    records: list[Record]


def commit_lot(
    register: Register,
    token: str,
    records: list[Record],
    put_off: Callable[[Record], bool] | None = None,
    encoded: bool = False,
) -> Finished:
    """Store a lot's results if its lease still holds, and return those that were stored.

    Records that `put_off` picks wait, in a bundle of their own, for the encoder's worker. Once
    `encoded`, they wait only for the adviser.
    """
    records = sorted(records, key=_id_of)
    finished: Finished = []
    with register.write() as connection:
        # In batch order, so that two lots lock the batches' rows in the same order.
        for bundle in sorted(close_lease(connection, token), key=attrgetter("first_id")):
            start = bisect_left(records, bundle.first_id, key=_id_of)
            own = records[start : bisect_right(records, bundle.last_id, key=_id_of)]
            if put_off and (doubtful := [record for record in own if put_off(record)]):
                _wait_for_encoder(connection, bundle, doubtful, encoded)
                own = [record for record in own if not put_off(record)]
            finished.append((bundle, own))
        insert_results(connection, finished)
        count_results(register, connection, finished)
    return finished


def _wait_for_encoder(
    connection: Connection, bundle: Bundle, doubtful: list[Record], encoded: bool
) -> None:
    waiting = bundle.run(
        bundle.first_id,
        len(doubtful),
        last_id=bundle.last_id,
        role=Role.RETENTION.to(Role.ENCODER),
        snapshot=doubtful[0].snapshot,
    )
    content = msgspec.json.encode(ForAdviser(doubtful) if encoded else doubtful)
    add_with_attachment(connection, waiting, content)


def waiting_records(attachment: bytes) -> tuple[list[Record], bool]:
    """Their answers so far, and whether the encoder has read them."""
    found = msgspec.json.decode(attachment, type=list[Record] | ForAdviser)
    return (found.records, True) if isinstance(found, ForAdviser) else (found, False)


def queue_second_pass(register: Register, token: str, vectors: bytes) -> None:
    with register.write(durable=False) as connection:
        for bundle in close_lease(connection, token):
            role = Role.ENCODER.to(Role.SEGMENTER)
            again = msgspec.structs.replace(bundle, role=role, alone=True, lease=None)
            add_with_attachment(connection, again, vectors)


def give_up(register: Register, bundle: Bundle, error: Message) -> bool:
    """End a bundle without its worker, unless it has changed hands since it was read.

    Its documents fail with `error`, except that those waiting for the encoder keep their first
    answer.
    """
    same = (bundles.c.id == bundle.id) & (bundles.c.first_id == bundle.first_id)
    same &= (bundles.c.role == bundle.role) & (bundles.c.lease == bundle.lease)
    same &= bundles.c.file_id == bundle.file_id
    carried = select(attachments.c.content).where(attachments.c.bundle_id == bundle.id)
    with register.write() as connection:
        attachment = connection.scalar(carried) if bundle.role == Role.ENCODER else None
        row = connection.execute(bundles.delete().where(same).returning(bundles)).first()
        if row is None:
            return False
        bundle = Bundle(*row)
        if bundle.role in (Role.READER, Role.OCR):
            fail_reading(register, connection, bundle, error)
            return True
        if attachment:
            records, _ = waiting_records(attachment)
        else:
            records = [
                failed_record(key, Rejected(error, one.id, one.source, metadata=one.metadata))
                for key, one in unfinished_documents(connection, [bundle]).items()
            ]
        insert_results(connection, [(bundle, records)])
        count_results(register, connection, [(bundle, records)])
    return True


def skip_second_opinions(register: Register) -> None:
    """Finish all that waits for an encoder, when there is none."""
    waiting = select(bundles).where(bundles.c.lease.is_(None), bundles.c.role == Role.ENCODER)
    with register.read() as connection:
        found = read_bundles(connection.execute(waiting.limit(200)))
    for bundle in found:
        give_up(register, bundle, say("no_encoder", "No encoder is running"))
