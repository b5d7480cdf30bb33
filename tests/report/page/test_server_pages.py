"""A team and its organizer on a real server, on a phone."""

from pathlib import Path

import pytest

from classroom import code, lay_out
from driving import NASTY, SMALL, require_sandbox, server_benchmark, write
from report.page.browsing import expect, fits, serious_violations

pytestmark = pytest.mark.slow

PHONE = {"viewport": {"width": 390, "height": 800}}
PATIENCE = {"timeout": 60_000}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    require_sandbox()
    folder = tmp_path_factory.mktemp("server")
    (folder / "class.csv").write_text("name,team\nIda Berg,Frogs\nBo Ek,Frogs\nCy Lund,\n")
    settings = {"roster": "class.csv", "games_per_pair": 2, "workers": 1, "seed": "x" * 32}
    players = [{"submissions": "uploads"}, "random"]
    write({"tournament": settings, "rules": SMALL, "players": players}, folder / "term.toml")
    server = server_benchmark().Server(folder)
    yield server
    server.kill()


def upload(page, name, text):
    lay_out(".", {name: text})
    page.get_by_label("A Python file").set_input_files(Path(name))
    page.get_by_role("button", name="Upload").click()


def test_a_team_goes_from_its_link_through_a_broken_upload_to_its_place_and_a_replay(
    browser, server
):
    with browser.new_page(**PHONE) as page:
        troubles, referrers = [], set()
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda request: referrers.add(request.headers.get("referer") or ""))
        page.goto(server.links[0])
        upload(page, f"{'long' * 30}.py", code(move=f"raise ValueError({NASTY!r})"))
        expect(page.locator("#status h2")).to_contain_text("Version 1 is rejected", **PATIENCE)
        expect(page.locator("#status pre")).to_contain_text(f"ValueError: {NASTY}")
        assert fits(page)
        upload(page, "bot.py", code(move="print('thinking')"))
        expect(page.locator("#status")).to_contain_text("Version 2 is playing", **PATIENCE)
        expect(page.locator("#results")).to_contain_text(" of 2", **PATIENCE)
        assert fits(page) and serious_violations(page) == []
        pseudonym = page.locator("#pseudonym").inner_text()

        page.get_by_role("link", name="Feedback and replays").click()
        page.locator("#own-games a").first.click()
        expect(page.locator("#moves")).to_contain_text("thinking")
        page.goto(server.links[0])
        page.get_by_role("link", name="Leaderboard").click()
        expect(page.locator("#ranking")).to_contain_text(pseudonym)

        page.emulate_media(color_scheme="dark")
        page.goto((server.folder / "term/organizer-link.txt").read_text())
        page.locator("#team-1 summary").click()
        assert fits(page) and serious_violations(page) == []
        page.locator("#team-1").get_by_role("button", name="Replace").click()
        expect(page.locator("#team-1 code")).not_to_have_text(server.links[0])
        assert server.client.get(server.links[0]).status_code == 404
    assert (troubles, referrers) == ([], {""})


def test_an_upload_and_its_verdict_need_no_script(browser, server):
    with browser.new_page(java_script_enabled=False, **PHONE) as page:
        page.goto(server.links[1])
        upload(page, "bot.py", "def oops(")
        expect(page.locator("#status")).to_contain_text("SyntaxError", **PATIENCE)
