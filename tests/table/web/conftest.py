import shutil

import pytest
from playwright.sync_api import sync_playwright
from serving import served


@pytest.fixture(scope="session")
def server():
    with served("pretrained", "heuristic", "--seed", "1", "--worlds", "8") as running:
        yield running


@pytest.fixture(scope="module")  # Playwright holds this thread's event loop while it runs
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.fail("install Chromium, on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
