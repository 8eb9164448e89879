"""A parser that crashes or hangs, by the name of the file."""

import os
import signal
import time

from guidang_shared.documents import Document


def parse(kind, name, data, mapping):
    if "crash" in name:
        os.kill(os.getpid(), signal.SIGKILL)
    if "hang" in name:
        time.sleep(60)
    yield Document(title=name)
