import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MILLISECONDS = 30_000


@pytest.fixture(scope="session")
def server(deploy):
    """The front doors use the public API alone, so one mode will do."""
    with deploy("embedded", fetch_networks="127.0.0.1/32") as deployment:
        yield deployment


# Playwright runs an event loop in this thread, which must be gone before other modules' tests start theirs.
@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not installed, and the page's tests need it")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A tab whose test fails on an error in the console, which includes any breach of the security policy."""
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page, errors = context.new_page(), []
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.errors = errors
        yield page
    assert errors == []
