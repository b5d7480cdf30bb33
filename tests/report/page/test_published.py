"""An author's feedback, and a ladder's page."""

import re

import pytest

from arena.organizing.ladder import arrivals
from classroom import code, lay_out
from driving import NASTY, SMALL, tournament, write
from in_process import invoke
from report.page.browsing import expect, serious_violations

pytestmark = [pytest.mark.slow, pytest.mark.processes("none")]

ODD = "<b>&amp;'x'"
THINKS = f"print('I saw', len(view.history), {NASTY!r}); assert len(view.history) < 2, 'too far'"
STRONG = "from arena_strategies.deducer import Deducer\nclass Strong(Deducer): ..."


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """In the second edition, `late` arrives and `climber` passes the others."""
    home = tmp_path_factory.mktemp("ladder")
    document = tournament({"submissions": "class"}, rules=SMALL, isolation="none", workers=1)
    first = {f"{ODD}.py": code(move=THINKS), "climber.py": code(move="1 / 0"), "plain.py": code()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(arrivals, "QUIET_SECONDS", 0)
        for files in (first, {"climber.py": STRONG, "late.py": code(move="1 / 0")}):
            lay_out(home / "class", files)
            file = write(document, home / "t.toml")
            invoke("ladder", file, "--out", home / "site", "--once", "--names")
    return home / "site"


@pytest.fixture
def feedback(site):
    [page] = site.glob("feedback/b*/index.html")
    return page


def test_feedback_leads_from_a_forfeit_to_what_was_printed_at_that_move(feedback, visit):
    page = visit(feedback)
    expect(page.locator("h1")).to_have_text(ODD)
    expect(page.locator(".headline")).to_contain_text("played 6 games, and has place 3 of 4")
    expect(page.locator("#log pre")).to_contain_text(f"[move 1] I saw 0 {NASTY}")
    page.locator("#forfeits a").click()
    expect(page.get_by_role("button", name="Close")).to_be_visible()
    expect(page.get_by_role("button", name="Copy link")).to_have_count(0)
    expect(page.locator("#printed h3").nth(0)).to_have_text(
        "Printed while choosing move 3, which failed"
    )
    expect(page.locator("#printed")).to_contain_text("AssertionError: too far")
    failed = re.compile(rf"^I saw 2 {re.escape(NASTY)}\s+Traceback .*: too far\s*$", re.DOTALL)
    expect(page.locator("#moves .printed")).to_have_text([f"I saw 0 {NASTY}", failed])
    expect(page.locator('#moves [data-ply="1"]')).to_contain_text("I saw 0")


def test_a_ladders_page_shows_the_movement_and_a_line_for_each_player(site, visit):
    page = visit(site / "public/index.html")
    rows = page.locator("#ranking tbody tr")
    expect(rows).to_contain_text(["▲ 2", "▼ 1", "▼ 1", "new"])
    expect(page.locator("#history li")).to_have_text(
        ["1. climber", "2. plain", f"3. {ODD}", "4. late"]
    )
    climber, *_, late = page.locator("#history path").all()
    assert (climber.get_attribute("d"), late.get_attribute("d")) == (
        "M0 2.5h0L100 0.5h0",
        "M100 3.5h0",
    )
    for link in page.locator("a[href$='.csv']").all():
        assert (site / "public" / link.get_attribute("href")).exists()


def test_both_fit_a_phone_and_axe_finds_no_serious_violation(site, feedback, visit):
    for file in (feedback, site / "public/index.html"):
        page = visit(file, width=390, scheme="dark")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert serious_violations(page) == []
