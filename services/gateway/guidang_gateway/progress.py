"""Where tasks stand. A task is a document or a batch."""

import re
from collections.abc import Sequence
from contextlib import suppress

from guidang_gateway.access import only_owner
from guidang_gateway.context import gateway
from guidang_gateway.views import TaskState, record_json, roles_of_lots, state_of, visible_progress
from guidang_shared.errors import NotFound
from guidang_shared.register import ids, lookup
from guidang_shared.register.batches import Progress, find_batch
from guidang_shared.register.work.bundles import Bundle
from guidang_shared.register.work.leases import leased_tokens

_ID = re.compile(ids.ID_PATTERN)


def is_batch(task_id: str) -> bool:
    """Raises NotFound for what is no id at all."""
    if not _ID.fullmatch(task_id):
        raise NotFound("No such task")
    return ids.position_of(task_id) == 0


def visible_batch(batch_id: str) -> Progress:
    if not is_batch(batch_id):
        raise NotFound(f"No batch {batch_id}")
    return visible_progress(find_batch(gateway().register, batch_id, only_owner()))


def await_task(task_id: str, seconds: float) -> tuple[bool, Progress | bytes]:
    """Whether the task has finished, and a batch's progress or a document's record."""
    if is_batch(task_id):
        room = gateway().waiting_room
        batch = room.wait(task_id, seconds, lambda: visible_batch(task_id), lambda b: b.finished_at)
        return bool(batch.finished_at), batch
    return _await_record(task_id, seconds)


def await_new_document(document_id: str, seconds: float) -> tuple[bool, bytes]:
    """It cannot have finished yet, and a look now would only slow the workers."""
    gateway().waiting_room.note_impatience()
    return _await_record(document_id, seconds, first_look_after=0.025)


def _await_record(
    document_id: str, seconds: float, first_look_after: float = 0
) -> tuple[bool, bytes]:
    room = gateway().waiting_room

    def look() -> lookup.Entry:
        entry = lookup.find_entry(gateway().register, document_id, only_owner())
        if entry.bundle and not entry.bundle.batch_id:
            room.note_impatience()
        return entry

    entry = room.wait(document_id, seconds, look, lambda found: found.record, first_look_after)
    return bool(entry.record), record_json(entry)


def states_of(task_ids: Sequence[str]) -> list[TaskState]:
    valid = [task_id for task_id in task_ids if _ID.fullmatch(task_id)]
    found = lookup.find_states(gateway().register, valid, only_owner())
    leases = {place.lease for place in found.values() if isinstance(place, Bundle) and place.lease}
    roles = roles_of_lots(leases)
    states: dict[str, str] = {
        task_id: place if isinstance(place, str) else state_of(place, roles)
        for task_id, place in found.items()
    }
    for batch_id in filter(is_batch, valid):
        with suppress(NotFound):
            states[batch_id] = visible_batch(batch_id).state
    return [TaskState(task_id, states.get(task_id)) for task_id in task_ids]


def ids_in_state(state: str, span: tuple[str, str], limit: int) -> list[str]:
    register = gateway().register
    if state in ("done", "failed"):
        return lookup.finished_ids(register, state, span, limit, only_owner())
    roles = roles_of_lots(leased_tokens(register))
    found: list[str] = []
    for bundle in lookup.bundles_after(register, span):
        if state_of(bundle, roles) == state:
            found += lookup.unfinished_ids(register, bundle, span[0], only_owner())
            if len(found) >= limit:
                break
    return found[:limit]
