"""Playwright and axe are imported late, since the quick tests need neither."""


def expect(subject):
    from playwright.sync_api import expect

    return expect(subject)


def serious_violations(page):
    from axe_playwright_python.sync_playwright import Axe

    found = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(each["id"], each["nodes"][0]["html"]) for each in serious]


def fits(page):
    """Say whether the page needs no scrolling to the side."""
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def is_whole_in_sight(locator):
    """Say whether nothing covers its center, and its text is neither cut off nor out of view."""
    return locator.evaluate("""node => {
        const { left, right, top, bottom } = node.getBoundingClientRect();
        const found = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
        const fits = left >= 0 && right <= innerWidth && node.scrollWidth <= node.clientWidth + 1;
        return fits && node.contains(found);
    }""")


def style(locator, name):
    return locator.evaluate("(node, name) => getComputedStyle(node)[name]", name)
