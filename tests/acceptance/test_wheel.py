import json
import os
import site
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from harness.stacks import SplitStack

ROOT = Path(__file__).parents[2]


def test_the_wheel_runs_outside_the_checkout(tmp_path, redis_server):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    installed = tmp_path / "installed"
    subprocess.run(
        [sys.executable, "-m", "zipfile", "-e", *tmp_path.glob("*.whl"), installed], check=True
    )
    assert all(entry.name.startswith("guidang") for entry in installed.iterdir())
    # -S leaves out the editable install, so the libraries are the only thing shared with it.
    path = os.pathsep.join([str(installed), *site.getsitepackages()])
    command = ("env", f"PYTHONPATH={path}", sys.executable, "-S", "-P", "-m", "guidang")
    printed = subprocess.check_output(
        [*command, "classify", "--title", "党费收缴情况"], cwd=tmp_path
    )
    assert json.loads(printed)["category"]["name"] == "党群"
    with closing(SplitStack(tmp_path, command=command, redis_url=redis_server.url)) as stack:
        assert stack.client.submit({"title": "党费收缴情况"}, wait=60)["category"]["name"] == "党群"
