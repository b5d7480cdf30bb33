"""An author's feedback, and a ladder's page."""

import re
import shutil

import pytest

from arena.organizing.ladder import arrivals
from arena.results.storage import logs
from classroom import code, lay_out
from driving import NASTY, SMALL, tournament, write
from in_process import invoke
from report.page.browsing import expect, fits, is_whole_in_sight, serious_violations, style

pytestmark = [pytest.mark.slow, pytest.mark.processes("none")]

ODD = "<b>&amp;'x'"
THINKS = f"print('I saw', len(view.history), {NASTY!r}); assert len(view.history) < 2, 'too far'"
STRONG = "from arena_strategies.deducer import Deducer\nclass Strong(Deducer): ..."
LOUD = "print('x' * 70_000)"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """In the second edition, `late` arrives and `climber` passes the others."""
    home = tmp_path_factory.mktemp("ladder")
    document = tournament({"submissions": "class"}, rules=SMALL, isolation="none", workers=1)
    first = {f"{ODD}.py": code(move=THINKS), "climber.py": code(move="1 / 0")}
    first["plain.py"] = code(move=LOUD)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(arrivals, "QUIET_SECONDS", 0)
        patch.setattr(logs, "_MAX_BYTES", 100_000)
        for files in (first, {"climber.py": STRONG, "late.py": code(move="1 / 0")}):
            if (home / "site").exists():
                shutil.copy(home / "site/public/index.html", home / "earlier.html")
            lay_out(home / "class", files)
            file = write(document, home / "t.toml")
            invoke("ladder", file, "--out", home / "site", "--once", "--names")
    return home / "site"


@pytest.fixture
def feedback(site):
    [page] = site.glob("feedback/b*/index.html")
    return page


def test_feedback_leads_from_a_forfeit_to_what_was_printed_at_that_move(feedback, visit, width):
    page = visit(feedback, width=width)
    expect(page.locator("h1")).to_have_text(ODD)
    expect(page.locator(".headline")).to_contain_text("played 6 games, and has place 3 of 4")
    expect(page.locator("#log pre")).to_contain_text(f"[move 1] I saw 0 {NASTY}")
    page.locator("#forfeits a").click()
    expect(page.get_by_role("button", name="Close")).to_be_visible()
    expect(page.get_by_role("button", name="Copy link")).to_have_count(0)
    expect(page.locator("#printed h3").nth(0)).to_have_text(
        "Printed while choosing move 3, which failed"
    )
    for part in ("#board", "#printed pre"):
        expect(page.locator(part).first).to_be_in_viewport(ratio=0.2)
    expect(page.locator("#printed")).to_contain_text("AssertionError: too far")
    failed = re.compile(rf"^I saw 2 {re.escape(NASTY)}\s+Traceback .*: too far\s*$", re.DOTALL)
    expect(page.locator("#moves .printed")).to_have_text([f"I saw 0 {NASTY}", failed])
    expect(page.locator('#moves [data-ply="1"]')).to_contain_text("I saw 0")


def test_feedback_shows_success_and_failure_at_a_glance(site, feedback, visit, width):
    colors = set()
    for file, status in [
        (feedback, "✗ Forfeited 4 of 6 games"),
        (site / "feedback/climber/index.html", "✓ Played with no forfeit"),
    ]:
        heading = visit(file, width=width).locator("#status h2")
        expect(heading).to_have_text(status)
        expect(heading).to_be_in_viewport()
        colors.add(style(heading, "color"))
    assert len(colors) == 2


def test_feedback_lists_losses_first_and_says_where_prints_were_dropped(site, visit, width):
    page = visit(site / "feedback/plain/index.html", width=width)
    expect(page.locator("#own-games li")).to_have_class(["loss"] * 2 + ["win"] * 4)
    page.locator("#own-games a").first.click()
    notes = set()
    for _ in range(5):
        title = page.locator("#title").inner_text()
        notes.add(page.locator("#printed .warning").inner_text().partition(",")[0])
        page.get_by_role("button", name="Next game").click()
        expect(page.locator("#title")).not_to_have_text(title)
    assert notes == {"This game reached its cap on output", "Your log reached its cap on size"}


def test_a_ladder_shows_movement_and_has_a_leader_but_no_winner(site, visit, width):
    page = visit(site / "public/index.html", width=width)
    expect(page.locator("#ranking tbody tr")).to_contain_text(["▲ 2", "▼ 1", "▼ 1", "new"])
    expect(page.locator(".headline")).to_have_text("climber leads so far, with 6 of 6 points.")
    for link in page.locator("a[href$='.csv']").all():
        assert (site / "public" / link.get_attribute("href")).exists()


def test_a_player_finds_its_own_line_in_the_history_and_finds_it_again(site, visit, width):
    page = visit(site / "public/index.html", width=width)
    names, line = page.locator("#history li"), page.locator("#history path.followed")
    expect(names).to_have_text(["1. climber", "2. plain", f"3. {ODD}", "4. late"])
    names.last.click()
    assert all(map(is_whole_in_sight, names.all()))
    expect(line).to_have_attribute("d", "M100 3.5h0")
    page.get_by_label("Follow").select_option("plain")
    page.reload()
    expect(line).to_have_attribute("d", "M0 0.5h0L100 1.5h0")
    expect(page.locator("#places-so-far")).to_have_text("Places so far: 1, 2")
    assert style(line, "stroke") != style(page.locator("#history path").first, "stroke")


def test_a_link_opens_the_same_game_in_a_later_edition_or_says_that_it_is_gone(site, visit, width):
    def shown(file, place):
        page = visit(file, place, width)
        expect(page.locator("#replay")).to_be_visible()
        return page, page.url[page.url.index("#") :], page.locator("#stage").inner_text()

    _, changed, _ = shown(site.parent / "earlier.html", "#game=1")
    _, kept, game = shown(site.parent / "earlier.html", "#game=2&move=2")
    _, link, same = shown(site / "public/index.html", kept)
    assert (same, link != kept) == (game, True)
    page, *_ = shown(site / "public/index.html", changed)
    expect(page.locator("#no-replay")).to_contain_text("is no longer on this page")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1920), ("dark", 390)])
def test_both_fit_and_axe_finds_no_serious_violation(site, feedback, visit, scheme, width):
    for file in (feedback, site / "public/index.html"):
        page = visit(file, width=width, scheme=scheme)
        assert fits(page)
        assert serious_violations(page) == []
