"""The page in real Chromium. Any console message, error, alert or request fails a test."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import arena
from driving import NASTY, bot, require, tournament


@pytest.fixture(scope="module")
def browser():
    programs = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    program = next(programs, None)
    require(not program and "the page's tests need chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(params=[390, 1280])
def width(request):
    return request.param


@pytest.fixture
def visit(browser):
    troubles, pages = [], []

    def visit(run, place="", width=1280, height=800, stop_clock=False, **options):
        """`run` may also be the path of a published page."""
        is_file = isinstance(run, Path)
        page = browser.new_page(viewport={"width": width, "height": height}, **options)
        address = (run if is_file else run.folder / "report.html").resolve().as_uri()
        page.set_default_timeout(15_000)
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: troubles.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda r: r.url.partition("#")[0] == address or troubles.append(r.url))
        # Then a page reloads only when a test lets it.
        if stop_clock or not (is_file or run.is_complete):
            page.clock.install(time=0)
            page.clock.pause_at(3600)
        page.goto(address + place)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert troubles == []


@pytest.fixture(scope="session")
def cup(tmp_path_factory):
    """Games 1 to 3 are the first round: NASTY against deducer, then each against the offender."""
    players = "deducer", {"strategy": "scatter", "name": NASTY}, bot("faulty/nasty_message")
    document = tournament(*players, games_per_pair=8, name=NASTY, seed="a-very-secret-seed")
    return arena.run(document, out=tmp_path_factory.mktemp("run"), workers=1)
