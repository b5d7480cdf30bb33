"""Playwright and axe are imported late, since the quick tests need neither."""


def expect(subject):
    from playwright.sync_api import expect

    return expect(subject)


def serious_violations(page):
    from axe_playwright_python.sync_playwright import Axe

    found = Axe().run(page).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(each["id"], each["nodes"][0]["html"]) for each in serious]
