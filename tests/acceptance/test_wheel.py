import json
import os
import re
import site
import subprocess
import sys
import tomllib
from contextlib import closing
from importlib.metadata import distribution
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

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


def needed_by(requirement, seen):
    """Adds the installed packages that it draws in, each with the extras asked of it."""
    for extra in {"", *requirement.extras}:
        if (key := (canonicalize_name(requirement.name), extra)) in seen:
            continue
        seen.add(key)
        for needed in map(Requirement, distribution(requirement.name).requires or ()):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                needed_by(needed, seen)


def was_compiled_here(package):
    """A published wheel is tagged manylinux. An older pip installs a source package with none."""
    is_published = re.search("^Tag: .*-manylinux", package.read_text("WHEEL") or "", re.M)
    return not is_published and any(file.suffix == ".so" for file in package.files)


def test_no_dependency_had_to_be_compiled():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [project["optional-dependencies"][name] for name in ("ocr", "semantic", "postgres")]
    seen = set()
    for text in chain(project["dependencies"], *extras):
        needed_by(Requirement(text), seen)
    names = {name for name, _ in seen}
    assert {"hiredis", "psycopg-binary", "kombu"} <= names
    assert [name for name in names if was_compiled_here(distribution(name))] == []
