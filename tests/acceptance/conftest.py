import pytest
import urllib3

from harness.stacks import TOKEN


@pytest.fixture
def http(stack):
    """Plain requests to the shared stack, as the admin unless `token` says otherwise."""
    pool = urllib3.PoolManager(retries=False)

    def request(method, path, token=TOKEN, headers=None, **options):
        bearer = {"Authorization": f"Bearer {token}"} if token else {}
        return pool.request(method, stack.url + path, headers=bearer | (headers or {}), **options)

    return request


@pytest.fixture(scope="session")
def tokens(stack):
    """A token for each role."""
    return {
        role: stack.client.call("POST", "/v1/tokens", {"name": f"some-{role}", "role": role})[
            "token"
        ]
        for role in ("intake", "reviewer", "monitor", "admin")
    }
