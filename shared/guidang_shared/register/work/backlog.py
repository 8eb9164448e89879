"""How much waits for each role, and since when."""

from typing import NamedTuple

from sqlalchemy import case, func, select

from guidang_shared.register.database import Register
from guidang_shared.register.schema import bundles
from guidang_shared.register.work.bundles import UNSEALED

_DOCUMENTS = case((bundles.c.role == "reader", 1), else_=bundles.c.size)
_BY_LOT = (
    select(bundles.c.role, bundles.c.lease, func.sum(_DOCUMENTS), func.min(bundles.c.created_at))
    .where(bundles.c.role != UNSEALED)
    .group_by(bundles.c.lease, bundles.c.role)
)


class Waiting(NamedTuple):
    """One lot in flight or, without a lease, all that waits for a role. A file counts as one."""

    role: str
    lease: str | None
    documents: int
    since: float


def batches_unfinished(register: Register, batch_id: str | None) -> bool:
    """Whether a batch, or with None any batch or reclassification, still has work."""
    work = select(bundles.c.id).where(bundles.c.turn > 0, bundles.c.role != UNSEALED).limit(1)
    if batch_id:
        work = work.where(bundles.c.batch_id == batch_id)
    with register.read() as connection:
        return connection.scalar(work) is not None


def backlog(register: Register) -> list[Waiting]:
    with register.read() as connection:
        return [Waiting(*row) for row in connection.execute(_BY_LOT)]
