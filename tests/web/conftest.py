import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from plyproof.chain import connect
from tests.web.serving import PATIENCE, serving


@pytest.fixture
def site():
    with serving(connect()) as running:
        yield running


# Playwright keeps an event loop in the main thread, which must not outlive these modules.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    if program is None:
        pytest.fail("The browser tests need Chromium. Run `make chromium`.", pytrace=False)
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def console():
    """The errors that pages have logged. A test that causes one on purpose takes it out."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def visit(browser, console):
    contexts = []

    def open_page(url, prepare=None, **options):
        contexts.append(browser.new_context(**{"reduced_motion": "reduce"} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.on("console", lambda message: message.type == "error" and console.append(message.text))
        page.on("pageerror", lambda error: console.append(error.stack))
        if prepare:
            prepare(page)
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
