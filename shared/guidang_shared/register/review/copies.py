"""Records that may be the same document: those with the same content, or the same fields.

Nothing is marked. Of such records the first in standing is the original and the others are copies,
so whichever is deleted or cancelled, the next one takes its place.
"""

from typing import Any

from sqlalchemy import Select, and_, case, func, select, union_all

from guidang_shared.records import Record
from guidang_shared.register import ids
from guidang_shared.register.database import Register
from guidang_shared.register.review.loading import load_records
from guidang_shared.register.schema import batches, changes, fingerprints, results

_row = results.c


_SET_APART = select(func.substr(batches.c.id, 1, ids.SUBMISSION_CHARS)).where(
    batches.c.example | batches.c.open_until.is_not(None)
)
# A finished record that is neither an example nor on its way out with a deleted batch.
IS_ARCHIVAL = _row.category_id.is_not(None) & func.substr(_row.id, 1, ids.SUBMISSION_CHARS).not_in(
    _SET_APART
)

# A numbered record stands first, and then one that a person has reviewed. To say that a record
# is distinct must not turn the one that it was taken for into a copy.
_STANDING = case(
    (_row.is_distinct, 2),
    (_row.archival_code.is_not(None), 0),
    (_row.decision.is_not(None), 1),
    else_=2,
)
_MAY_BE_HELD = and_(_row.archival_code.is_(None), _row.is_distinct.is_(None))


def _keyed(key: Any, *joined: Any) -> Select[Any, Any, Any, Any]:
    columns = _row.id, key.label("key"), _STANDING.label("standing"), _MAY_BE_HELD.label("free")
    return select(*columns).where(key.is_not(None), *joined, IS_ARCHIVAL)


_keys = union_all(
    _keyed(_row.fields_key),
    _keyed(changes.c.fields_key, changes.c.record_id == _row.id),
    _keyed(fingerprints.c.key, fingerprints.c.id == _row.id),
).subquery()
_place = func.rank().over(partition_by=_keys.c.key, order_by=(_keys.c.standing, _keys.c.id))
_ranked = select(_keys.c.id, _keys.c.free, _place.label("place")).subquery()

COPY_IDS = select(_ranked.c.id).where(_ranked.c.place > 1, _ranked.c.free).distinct()


def find_original(register: Register, record_id: str) -> Record | None:
    """The record that this one is held as a copy of."""
    own = select(_keys.c.key).where(_keys.c.id == record_id, _keys.c.free)
    first = select(_keys.c.id).order_by(_keys.c.standing, _keys.c.id).limit(1)
    with register.read() as connection:
        keys = connection.scalars(own).all()
        found = connection.scalar(first.where(_keys.c.key.in_(keys))) if keys else None
        if found is None or found == record_id:
            return None
        return load_records(connection, [found]).get(found)
