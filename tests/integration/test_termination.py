import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from guidang.termination import cleared_by

PROGRAM = """
import os, signal, sys
from guidang.termination import cleared_by
number = int(sys.argv[1])
signal.signal(number, getattr(signal, sys.argv[2]))
with cleared_by(lambda: print("cleared", flush=True)):
    if (fork := os.fork()) == 0:
        signal.raise_signal(number)
        os._exit(0)
    os.waitpid(fork, 0)
    print("begun", flush=True)
    signal.raise_signal(number)
    print("finished", flush=True)
"""


def signalled(number, disposition):
    command = [sys.executable, "-c", PROGRAM, str(int(number)), disposition]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    return ended.returncode, ended.stdout.split()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_the_process_clears_away_before_it_ends_and_its_fork_does_not(number):
    assert signalled(number, "SIG_DFL") == (-number, ["begun", "cleared"])


def test_under_nohup_a_hang_up_stops_nothing():
    assert signalled(signal.SIGHUP, "SIG_IGN") == (0, ["begun", "finished", "cleared"])


def test_any_thread_may_use_it_and_no_handler_is_left():
    before, calls = signal.getsignal(signal.SIGTERM), []

    def work():
        with cleared_by(lambda: calls.append("cleared")):
            calls.append("worked")

    work()
    with ThreadPoolExecutor() as pool:
        pool.submit(work).result()
    assert calls == ["worked", "cleared"] * 2 and signal.getsignal(signal.SIGTERM) == before
