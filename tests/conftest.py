import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference_data():
    """The evaluation data, which is not part of the repository."""
    folder = os.environ.get("GUIDANG_REFERENCE_DATA")
    if not folder:
        pytest.skip("GUIDANG_REFERENCE_DATA is not set")
    return Path(folder)
