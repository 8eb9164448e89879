"""Classifying on every core, for the command. The Python API never forks its caller."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

import msgspec
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from guidang.forks import exit_with_parent
from guidang.streaming import Item, Lot, lots_from, with_records
from guidang_classifier import stage as classifier
from guidang_encoder.adviser.configured import configured_adviser
from guidang_retention import stage as retention
from guidang_segmenter import stage as segmenter
from guidang_shared.errors import GuidangError
from guidang_shared.records import Record
from guidang_shared.snapshot import Snapshot

# More would wait for the one process that reads and writes.
_MAX_CORES = 4
_LOTS_AHEAD = 6
_RECORDS = msgspec.json.Decoder(list[Record])

_inherited: Snapshot


def on_all_cores(items: Iterable[Item], snapshot: Snapshot) -> Iterator[tuple[Item, Record]]:
    """What `with_records` gives. Forks share the snapshot and jieba's dictionary."""
    if not (pool := _forks(snapshot)):
        yield from with_records(items, snapshot)
        return
    with pool:
        pending: deque[tuple[Lot, Future[bytes]]] = deque()
        try:
            for lot in lots_from(items):
                pending.append((lot, pool.submit(_classify, _without_columns(lot))))
                while pending and (len(pending) > _LOTS_AHEAD or pending[0][1].done()):
                    yield from _collect(*pending.popleft())
            while pending:
                yield from _collect(*pending.popleft())
        except BrokenExecutor:
            raise GuidangError(
                "process_crashed", "A classifying process crashed or ran out of memory"
            ) from None


def _forks(snapshot: Snapshot) -> ProcessPoolExecutor | None:
    # A fork is safe only on Linux and with no other thread. An encoder uses every core by itself.
    if sys.platform != "linux" or threading.active_count() > 1 or snapshot.encoder:
        return None
    # The adviser is asked one thing at a time, and what it may see depends on a row's own columns.
    if configured_adviser():
        return None
    if (cores := min(len(os.sched_getaffinity(0)), _MAX_CORES)) == 1:
        return None
    try:
        pool = ProcessPoolExecutor(cores, multiprocessing.get_context("fork"), _begin, (snapshot,))
    except OSError:
        return None  # Its locks need /dev/shm, which some containers lack.
    classifier.prepare(snapshot)  # Its arrays are large, so they are built once and shared.
    pool.submit(int)  # The first task forks, before reading a file can start a thread.
    return pool


def _without_columns(lot: Lot) -> Lot:
    """No stage reads the user's own row, and a rejected one may be nested too deep to pickle."""
    items = [replace(item, columns=None) if item.columns else item for item in lot.items]
    return Lot(items, lot.first_number)


def _collect(lot: Lot, records: Future[bytes]) -> Iterator[tuple[Item, Record]]:
    return zip(lot.items, _RECORDS.decode(records.result()), strict=True)


def _begin(snapshot: Snapshot) -> None:
    global _inherited
    _inherited = snapshot
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with_parent()
    threadpool_limits(1)  # Idle BLAS threads would spin on the other forks' cores.
    # While the parent opens the first file.
    segmenter.prepare(snapshot)
    retention.prepare(snapshot)


def _classify(lot: Lot) -> bytes:
    return msgspec.json.encode(lot.records(_inherited))
