import subprocess
import sys
from contextlib import closing

from harness.stacks import TOKEN, ServedStack


def test_requests_made_from_the_openapi_file_cause_no_server_error(tmp_path):
    # A stack of its own: the generated requests activate snapshots, delete batches and so on.
    with closing(ServedStack(tmp_path)) as stack:
        options = "--checks not_a_server_error,response_schema_conformance --max-examples 15"
        options += " --phases examples,coverage,fuzzing --seed 1 --generation-database none"
        # A generated `wait` may hold a request for a minute, behind the jobs made before it.
        options += " --request-timeout 70"
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{stack.url}/openapi.json"]
        run = subprocess.run(
            [*command, *options.split(), "-H", f"Authorization: Bearer {TOKEN}"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert run.returncode == 0, run.stdout + run.stderr
