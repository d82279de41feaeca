import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def robocensus():
    """The binary under test."""
    path = Path(os.environ.get("ROBOCENSUS", ""))
    if not path.is_file():
        pytest.fail("set ROBOCENSUS to a built binary, such as target/release/robocensus")
    return path.resolve()


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or pytest.fail("these tests need Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
