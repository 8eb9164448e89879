"""A register written by the first release opens, whole, in this one. Never regenerate its file."""

import gzip
from contextlib import closing
from pathlib import Path

from harness.stacks import ServedStack

STORED = Path(__file__).parents[1] / "data/register-0002.sqlite.gz"


def test_its_records_decisions_files_tokens_and_unfinished_work_are_all_there(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/register.sqlite").write_bytes(gzip.decompress(STORED.read_bytes()))
    with closing(ServedStack(tmp_path)) as stack:
        client = stack.client
        unfinished, catalogue = client.call("GET", "/v1/batches")["batches"]
        decided, untouched, failed = client.results(catalogue["id"])
        assert (decided["fields"]["author"], decided["decided"]["by"]) == ("组织部", "admin")
        assert (untouched["fields"]["title"], untouched["metadata"]) == (
            "锅炉检修记录",
            {"盒号": "008"},
        )
        assert failed["state"] == "failed"
        assert (
            "党费收缴情况"
            in client.request("GET", f"/v1/records/{decided['id']}/file").data.decode()
        )
        assert [token["name"] for token in client.call("GET", "/v1/tokens")["tokens"]] == [
            "scanner"
        ]
        assert client.wait(unfinished["id"])["done"] == 1
