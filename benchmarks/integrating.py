"""What other systems meet: slow neighbours, the feed, finding by their own id, and the stores."""

import os
import random
import socket
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from unittest import mock

from benchmarks import measures
from benchmarks.measures import print_table, read_lines, seconds
from benchmarks.transfer import padded
from benchmarks.workbench import served, without_copies
from guidang.client import Client
from harness.s3 import S3Server
from harness.stacks import TOKEN, ServedStack
from tests.sample_files import notice, pdf

_SLOW_CLIENTS = 450
_HEAD = "POST /v1/documents HTTP/1.1\r\nHost: x\r\n"
_OPENINGS = {
    "idle": "",
    "dribbling their headers": f"{_HEAD}X-Slow: ",
    "dribbling a body": f"{_HEAD}Authorization: Bearer {TOKEN}\r\n"
    "Content-Type: application/json\r\nContent-Length: 9999\r\n\r\n",
}


def spread(action: Callable[[], object], runs: int = 300) -> str:
    times = sorted(seconds(action) * 1000 for _ in range(runs))
    return f"{statistics.median(times):.1f} ms, at most {times[-1]:.0f}"


def dribble(connections: list[socket.socket], done: threading.Event) -> None:
    while not done.wait(1):
        for connection in connections:
            connection.sendall(b" ")


def beside_slow_clients(stack: ServedStack) -> Iterator[tuple[str, str, str]]:
    """Each request is made on a new connection."""

    def probe(action: Callable[[Client], object]) -> str:
        times = []
        for _ in range(300):
            times.append(seconds(lambda: action(Client(stack.url, TOKEN, patience=0))) * 1000)
            time.sleep(0.02)
        return f"{statistics.median(times):.1f} ms, at most {max(times):.0f}"

    for name, opening in {"none": None, **_OPENINGS}.items():
        with ExitStack() as opened:
            slow, done = [], threading.Event()
            for _ in range(0 if opening is None else _SLOW_CLIENTS):
                slow.append(
                    opened.enter_context(socket.create_connection(("127.0.0.1", stack.port)))
                )
                slow[-1].sendall(opening.encode())

            thread = threading.Thread(target=dribble, args=(slow if opening else [], done))
            thread.start()
            health = probe(lambda client: client.call("GET", "/healthz"))
            posts = probe(lambda client: client.submit({"title": "关于开会的通知"}))
            done.set()
            thread.join()
        yield name, health, posts


def following(titles: list[dict]) -> list[str]:
    with served() as stack:
        client = stack.client
        client.wait(client.submit_batch(row | {"id": f"OA-{at}"} for at, row in enumerate(titles)))
        page, count, started = {"next": "", "changes": [None]}, 0, time.perf_counter()
        while page["changes"]:
            page = client.call("GET", f"/v1/changes?limit=1000&cursor={page['next']}")
            count += len(page["changes"])
        rate = count / (time.perf_counter() - started)
        assert count == len(titles)
        return [
            f"{rate:,.0f} a second",
            spread(lambda: client.call("GET", f"/v1/changes?cursor={page['next']}")),
            spread(lambda: client.call("GET", "/v1/documents?source_id=OA-1717")),
        ]


def storing(files_url: str | None, files: list[tuple[str, bytes]]) -> list[str]:
    item = [("正文.pdf", files[0][1]), ("附件.txt", "关于食堂的说明".encode())]
    with served(**({"files_url": files_url} if files_url else {})) as stack:
        client, batches = stack.client, []
        intake = seconds(lambda: batches.append(client.wait(client.submit_files(files))["id"]))
        record = next(iter(client.results(batches[0])))["id"]
        return [
            f"{intake:.1f} s",
            spread(lambda: client.task(client.submit_item(item, fields={"id": "1"}), wait=30), 30),
            spread(lambda: client.request("GET", f"/v1/records/{record}/file"), 100),
            f"{seconds(lambda: stack.run('backup', stack.data / 'copy').check_returncode()):.1f} s",
            f"{seconds(lambda: client.call('DELETE', f'/v1/batches/{batches[0]}')):.1f} s",
        ]


def moving(files_url: str, files: list[tuple[str, bytes]]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        with closing(ServedStack(Path(folder))) as stack:
            stack.client.wait(stack.client.submit_files(files))
        with closing(ServedStack(Path(folder), files_url=files_url)) as stack:
            return f"{seconds(lambda: stack.run('files', 'move').check_returncode()):.1f} s"


def main() -> None:
    options = measures.parser(__doc__).parse_args()
    with served() as stack:
        print_table(
            [f"{_SLOW_CLIENTS} other connections", "`/healthz`", "A post"],
            list(beside_slow_clients(stack)),
        )
    catalogue, sizes = read_lines(options.data / "catalogue.jsonl"), (20_000, 200_000)
    names = (
        "Reading the whole feed, with the records",
        "Asking when nothing is new",
        "Finding by `source_id`",
    )
    columns = [following(without_copies(catalogue, size)) for size in sizes]
    print_table(["Records", *(f"{size:,}" for size in sizes)], zip(names, *columns, strict=True))
    noise = random.Random(0)
    files = [
        (f"{at}.pdf", padded(pdf([notice(at, row["title"])]), noise.randbytes(250_000)))
        for at, row in enumerate(catalogue[:1_000], 1)
    ]
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(S3Server()) as s3,
        mock.patch.dict(os.environ, s3.environment),
    ):
        columns = [[*storing(None, files), ""]]
        columns += [
            [*storing(url, files), moving(url, files)] for url in (str(Path(folder)), s3.url)
        ]
    names = (
        "1,000 PDFs of 250 kB, to their results", "An item of two files, to its result",
        "Downloading one", "`guidang backup`", "Deleting the batch", "`guidang files move`",
    )  # fmt: skip
    print_table(
        ["Files lie in", "The register", "A folder", "SeaweedFS"], zip(names, *columns, strict=True)
    )


if __name__ == "__main__":
    main()
