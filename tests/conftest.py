import os
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=100, deadline=None, database=None)
settings.register_profile("long", max_examples=2_500, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference_data():
    """The evaluation data, which is not part of the repository."""
    folder = os.environ.get("GUIDANG_REFERENCE_DATA")
    if not folder:
        pytest.skip("GUIDANG_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def postgres():
    from harness.servers import PostgresServer

    with closing(PostgresServer()) as server:
        yield server


@pytest.fixture
def redis_server():
    from harness.servers import RedisServer

    with closing(RedisServer()) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def register_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'register.sqlite'}"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def register(register_url):
    """A migrated register on each database."""
    from guidang_shared.register.database import Register
    from guidang_shared.register.migrate import migrate

    with closing(Register(register_url)) as opened:
        migrate(opened)
        yield opened


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """One `guidang serve` for every test that leaves it working, on the starter snapshot."""
    from harness.stacks import ServedStack

    with closing(ServedStack(tmp_path_factory.mktemp("stack"))) as served:
        yield served
