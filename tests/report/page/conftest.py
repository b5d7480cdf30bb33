"""The page in real Chromium. Any console message, error, alert or request fails a test."""

import shutil
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

import arena
from driving import NASTY, bot, require, tournament
from in_process import processes

# Chromium would start a process for each page, and more for the controls of each window.
QUICK = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-site-isolation-trials",
    "--process-per-site",
    "--disable-features=SpareRendererForSitePerProcess,RenderDocument,BackForwardCache,"
    "ProactivelySwapBrowsingInstance,PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton,"
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup",
]


@pytest.fixture(scope="module")  # While it is open, no other test could start an event loop.
def browser():
    from playwright.sync_api import sync_playwright

    programs = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    program = next(programs, None)
    require(not program and "the page's tests need chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUICK)


@pytest.fixture(params=[390, 1920])
def width(request):
    return request.param


@pytest.fixture(scope="module")
def window(browser):
    """A new window takes a second, so the tests share one where they can."""

    @cache
    def window(has_stopped_clock):
        page = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
        if has_stopped_clock:
            page.clock.install(time=0)
            page.clock.pause_at(3600)
        return page

    return window


@pytest.fixture
def visit(browser, window):
    """Return a function that loads a page anew. It may replace the page of an earlier call."""
    troubles, addresses = [], set()
    listeners = {
        "console": lambda message: troubles.append(message.text),
        "pageerror": lambda error: troubles.append(error),
        "dialog": lambda dialog: troubles.append(dialog.message) or dialog.dismiss(),
        "request": lambda r: r.url.partition("#")[0] in addresses or troubles.append(r.url),
    }

    def visit(run, place="", width=1280, height=800, stop_clock=False, scheme="light", **options):
        """`run` may also be the path of a published page."""
        is_file = isinstance(run, Path)
        address = (run if is_file else run.folder / "report.html").resolve().as_uri()
        addresses.add(address)
        # Then a page reloads only when a test lets it.
        stop_clock = stop_clock or not (is_file or run.is_complete)
        opened.close()
        if options:
            page = opened.enter_context(browser.new_page(**options))
        else:
            page = window(stop_clock)
            opened.callback(page.goto, "about:blank")
        for event, listener in listeners.items():
            page.on(event, listener)
            opened.callback(page.remove_listener, event, listener)
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(color_scheme=scheme, reduced_motion="no-preference")
        page.set_default_timeout(15_000)
        if stop_clock:
            page.clock.set_system_time(3600)
        page.goto(address + place)
        return page

    with ExitStack() as opened:
        yield visit
    assert troubles == []


@pytest.fixture(scope="session")
def cup(tmp_path_factory):
    """Games 1 to 3 are the first round: NASTY against deducer, then each against the offender."""
    players = "deducer", {"strategy": "scatter", "name": NASTY}, bot("faulty/nasty_message")
    document = tournament(*players, games_per_pair=8, name=NASTY, seed="a-very-secret-seed")
    with processes("none"):
        return arena.run(document, out=tmp_path_factory.mktemp("run"), workers=1)
