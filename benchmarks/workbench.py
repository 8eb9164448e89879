"""The workbench with 200,000 records in the register, and the replay of a review."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

import urllib3

from benchmarks import measures, replay
from benchmarks.measures import median_seconds, print_table, read_lines, seconds
from guidang.client import Client
from harness.browser import chromium, signed_in
from harness.servers import eventually
from harness.stacks import TOKEN, ServedStack

# Each screen, and what is there once it has drawn all that it waits for.
_SCREENS = {
    "start": ".bars a",
    "review": ".entry",
    "review?status=all&q=安全": ".entry",
    "teach": ".heading .primary",
    "scheme": ".grid input",
    "file": ".heading b",
    "log": "table",
}
_SHOW = """async ([screen, drawn]) => {
    location.hash = "people";
    const until = (selector) => new Promise((resolve) => {
        const look = () => document.querySelector(selector) ? resolve() : setTimeout(look, 1);
        look();
    });
    await until("main.people form");
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const started = performance.now();
    location.hash = screen;
    await until(`main:not(.people) ${drawn}`);
    return performance.now() - started;
}"""


def requests(stack: ServedStack, batch: str) -> Iterator[tuple[str, str]]:
    call = stack.client.call
    first = call("GET", "/v1/records?status=doubtful")
    deep = call("GET", "/v1/records?limit=1000")["next"]
    filters = {
        "The queue": {"status": "doubtful"},
        "A later page": {"cursor": deep},
        "One batch": {"status": "doubtful", "batch": batch},
        "Category, period and year": {"category": "行政", "period": "Y", "year": 2015},
        "Reason": {"status": "doubtful", "reason": "outside_scheme"},
        "Search, title": {"q": "安全生产"},
        "Search, number": {"q": "〔2015〕12号"},
        "Search, Latin letters": {"q": "gdp"},
    }
    for name, query in filters.items():
        yield name, f"/v1/records?{urlencode(query)}"
    for by in ("status", "category", "year", "reason"):
        yield f"Counts by {by}", f"/v1/records/counts?by={by}"
    yield "One record", f"/v1/records/{first['records'][0]['record']['id']}"
    alike = [f"/v1/records/{one['record']['id']}/alike?status=doubtful" for one in first["records"]]
    slowest = max(alike[::5], key=lambda path: seconds(lambda: call("GET", path)))
    yield "A record's group, slowest of 10", slowest
    yield "The numbering plan", "/v1/numbering/plan?fonds=1"


def answer_times(stack: ServedStack, batch: str) -> Iterator[tuple[str, str]]:
    for name, path in requests(stack, batch):
        taken = median_seconds(lambda path=path: stack.client.call("GET", path), runs=5)
        yield name, f"{taken * 1000:.0f}"
    with chromium() as browser:
        page = signed_in(browser, stack.url, TOKEN)
        for screen in _SCREENS.items():
            times = sorted(page.evaluate(_SHOW, screen) for _ in range(5))
            yield f"Screen `#{screen[0]}`, drawn in Chromium", f"{times[2]:.0f}"


def watched(stack: ServedStack, action: Callable[[], object]) -> tuple[str, str]:
    """Seconds, and how far the memory of the gateway's process rose meanwhile."""
    gateway = stack.child("gateway").children()[0]
    sizes, finished = [gateway.memory_info().rss], threading.Event()

    def watch() -> None:
        while not finished.wait(0.02):
            sizes.append(gateway.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    taken = seconds(action)
    finished.set()
    return f"{taken:.1f}", f"{(max(sizes) - sizes[0]) / 1e6:.0f}"


def long_work(stack: ServedStack, batch: str, size: int) -> Iterator[tuple[object, ...]]:
    client, files = stack.client, {}

    def download(name: str, path: str) -> tuple[str, str]:
        return watched(stack, lambda: files.update({name: client.request("GET", path).data}))

    def job(name: str, body: dict) -> tuple[object, ...]:
        result = {}
        cost = watched(stack, lambda: result.update(replay.run_job(client, name, body)))
        return f"{result['records']:,}", *cost

    def import_sheet() -> None:
        body, media = urllib3.encode_multipart_formdata({"file": ("all.xlsx", files["all"])})
        path = "/v1/decisions/import?accept_unchanged=true"
        client.request("POST", path, body, {"Content-Type": media})

    yield "Result sheet", f"{size // 10:,}", *download("some", f"/v1/records/export?batch={batch}")
    yield "Result sheet", f"{size:,}", *download("all", "/v1/records/export")
    yield "Dry run", *job("dry-run", {})
    yield "Importing that sheet, accepting all", f"{size:,}", *watched(stack, import_sheet)
    numbered, *cost = job("number", {"fonds": "1"})
    yield "Numbering", numbered, *cost
    yield "Catalogue", numbered, *download("catalogue", "/v1/catalogue")


def while_training(client: Client) -> Iterator[tuple[str, str]]:
    def try_title() -> None:
        client.call("POST", "/v1/try", {"title": "关于开展安全生产大检查的通知"})

    try_title()
    path = f"/v1/jobs/{client.call('POST', '/v1/jobs/train')['id']}"
    eventually(lambda: client.call("GET", f"{path}?wait=1")["done"], 600)
    yield "Trying a title", f"{median_seconds(try_title, runs=21) * 1000:.0f}"
    client.call("POST", f"{path}/cancel")


def at_scale(stack: ServedStack, data: Path, size: int) -> None:
    titles = measures.unlabelled(read_lines(data / "catalogue.jsonl"), size)
    for start in range(0, size, size // 10):
        batch = stack.client.submit_batch(titles[start : start + size // 10])
        stack.client.wait(batch)
    counts = stack.client.call("GET", "/v1/records/counts")
    print(f"{counts['all']:,} records, of which {counts['doubtful']:,} are doubtful\n")
    print_table(["Request or screen", "Median ms"], answer_times(stack, batch))
    print_table(["Work", "Records", "Seconds", "Gateway's rise, MB"], long_work(stack, batch, size))
    print_table(
        ["While the reviewed records are trained on", "Median ms"], while_training(stack.client)
    )


def main() -> None:
    arguments = measures.parser(__doc__)
    arguments.add_argument("--only", choices=["scale", "replay"])
    arguments.add_argument("--records", type=int, default=200_000)
    options = arguments.parse_args()
    for part in [options.only] if options.only else ["scale", "replay"]:
        with tempfile.TemporaryDirectory() as folder, closing(ServedStack(Path(folder))) as stack:
            if part == "scale":
                at_scale(stack, options.data, options.records)
            else:
                replay.compare_ways(stack.client, options.data)


if __name__ == "__main__":
    main()
