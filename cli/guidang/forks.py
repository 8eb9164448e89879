"""What the command's forked children share."""

import multiprocessing
import os
import threading


def exit_with_parent() -> None:
    """A pool's child would wait for work for ever once its parent has been killed."""
    threading.Thread(target=_await_parent, daemon=True).start()


def _await_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
