"""Clearing away a half-made copy of the documents, however the process is stopped."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# By name, since Windows has no SIGHUP.
_ENDING = [one for one in signal.Signals if one.name in ("SIGTERM", "SIGHUP")]


@contextmanager
def cleared_by(clear: Callable[[], object]) -> Iterator[None]:
    """Calls `clear` after the block, or before SIGTERM or SIGHUP ends the process within it."""
    own_pid = os.getpid()

    # It raises nothing, since Python drops an exception that comes during a fork or a `__del__`.
    def end(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        try:
            if os.getpid() == own_pid:  # A fork inherits the handler.
                clear()
        finally:
            signal.raise_signal(number)
            os._exit(128 + number)  # A container's first process is spared such a signal.

    # Only the main thread may set a handler. The program's own stays, and so does nohup's ignoring.
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [one for one in _ENDING if is_main and signal.getsignal(one) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, end)
    try:
        yield
    finally:
        try:
            clear()
        finally:
            for number in numbers:
                signal.signal(number, signal.SIG_DFL)
