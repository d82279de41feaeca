import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def robocensus():
    """The binary under test."""
    path = Path(os.environ.get("ROBOCENSUS", ""))
    if not path.is_file():
        pytest.fail("set ROBOCENSUS to a built binary, such as target/release/robocensus")
    return path.resolve()
