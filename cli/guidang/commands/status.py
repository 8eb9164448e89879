import json
import time
from typing import TYPE_CHECKING, Any

import click

from guidang.commands._connection import with_client
from guidang.commands._tables import print_table

if TYPE_CHECKING:
    from guidang.client import Client

_OUTCOMES = ("accepted", "review", "failed")
_SAMPLE_SECONDS = 0.5


@click.command("status")
@click.option("--json", "as_json", is_flag=True, help="Print /v1/status as it is.")
@with_client
def command(client: "Client", as_json: bool) -> None:
    """Show backlog, workers, throughput and batches."""
    status = client.call("GET", "/v1/status")
    if as_json:
        click.echo(json.dumps(status, indent=2))
        return
    before = _finished(status)
    time.sleep(_SAMPLE_SECONDS)
    status = client.call("GET", "/v1/status")
    click.echo(f"Snapshot {status['snapshot']}; Redis is {'up' if status['redis'] else 'DOWN'}")
    click.echo(_totals(status, max(_finished(status) - before, 0) / _SAMPLE_SECONDS))
    print_table(
        ("stage", "workers", "backlog", "oldest (s)", "snapshots"),
        [(*stage.values(), _snapshots_of(stage["role"], status)) for stage in status["stages"]],
    )
    columns = ("id", "name", "state", "total", "done", "failed", "rate", "seconds_left")
    if batches := client.call("GET", "/v1/batches?limit=10")["batches"]:
        print_table(columns, [[batch[column] for column in columns] for batch in batches])


def _finished(status: dict[str, Any]) -> float:
    return sum(status["totals"].get(outcome, 0) for outcome in _OUTCOMES)


def _totals(status: dict[str, Any], rate: float) -> str:
    totals, finished = status["totals"], _finished(status)
    line = (
        f"{finished:,.0f} results, {totals.get('review', 0) / (finished or 1):.0%} sent to review,"
        f" {totals.get('failed', 0):,.0f} failed; now {rate:,.0f} a second"
    )
    if lone := sum(count for name, count in totals.items() if name.startswith("latency:lone:")):
        line += (
            f"; a lone document takes {totals['latency_sum:lone'] / lone * 1000:,.0f} ms on average"
        )
    return line


def _snapshots_of(role: str, status: dict[str, Any]) -> str:
    workers = [worker for worker in status["workers"] if worker["role"] == role]
    return " ".join(sorted({worker["snapshot"] or "none" for worker in workers}))
