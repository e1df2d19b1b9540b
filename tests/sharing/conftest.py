import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    found = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not found and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def page(browser):
    """A page that must raise no script error, break no policy and call no other host."""
    context, trouble = browser.new_context(), []
    page = context.new_page()
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda said: "Security Policy" in said.text and trouble.append(said.text))
    page.on(
        "request",
        lambda r: r.url.startswith(("http://127.0.0.1", "file:", "data:")) or trouble.append(r.url),
    )
    yield page
    context.close()
    assert trouble == []
