"""Takes a scan through an installed guidang, from the upload to the package.

The first argument is `serve`, or `apart` for separate services on PostgreSQL and Redis. The others
are the command that runs a program where it is installed. Or it is `running`, and a port follows.
"""

import subprocess
import sys
from contextlib import ExitStack, closing

from guidang.client import Client
from guidang_shared.errors import Unavailable
from guidang_shared.roles import MAIN_ROLES
from harness.samples import scanned_page
from harness.servers import PostgresServer, RedisServer, eventually, free_port
from harness.stacks import TOKEN


def file_a_scan(client: Client) -> str:
    """Returns its title and archival code."""
    record_id = client.submit_file("scan.png", scanned_page())
    record = eventually(lambda: (one := client.task(record_id, wait=5))["snapshot"] and one, 300)
    assert record["fields"]["title"] and record["fields"]["date"], record
    seen = {"id": record_id, "revision": client.call("GET", f"/v1/records/{record_id}")["revision"]}
    client.call("POST", "/v1/decisions", {"records": [seen], "period": "Y"})
    assert client.call("POST", "/v1/jobs/number?wait=60", {"fonds": "0194"})["state"] == "done"
    year = int(record["fields"]["date"][:4])
    assert client.request("GET", f"/v1/printing/catalogue?year={year}").data.startswith(b"%PDF")
    transfer = client.call("POST", "/v1/transfers", {"year": year})["id"]
    assert scanned_page() in client.request("GET", f"/v1/transfers/{transfer}/package").data
    return f"{record['fields']['title']}, {client.task(record_id)['archival_code']}"


def main() -> None:
    how, *inside = sys.argv[1:]
    if how == "running":
        client = Client(f"http://127.0.0.1:{inside[0]}", TOKEN, patience=600)
        eventually(lambda: client.call("GET", "/readyz"), 2400, ignoring=(Unavailable,))
        print(file_a_scan(client))
        return
    port, services = free_port(), ["serve"]
    settings = {"TOKEN": TOKEN, "HOST": "127.0.0.1", "PORT": port}
    with ExitStack() as cleanup:
        if how == "apart":
            postgres = cleanup.enter_context(closing(PostgresServer()))
            redis = cleanup.enter_context(closing(RedisServer()))
            settings |= {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
            roles = "reader", "ocr", *MAIN_ROLES, "filing"
            services = ["gateway", *(f"worker {role}" for role in roles)]
        given = [f"GUIDANG_{name}={value}" for name, value in settings.items()]
        for service in services:
            command = [*inside, "env", *given, "GUIDANG_LOG_LEVEL=warning", "guidang"]
            process = subprocess.Popen([*command, *service.split()], stdin=subprocess.DEVNULL)
            cleanup.callback(process.wait)
            cleanup.callback(process.terminate)
        print(file_a_scan(Client(f"http://127.0.0.1:{port}", TOKEN, patience=120)))


if __name__ == "__main__":
    main()
