"""The pages' templates, in which all text is escaped."""

import jinja2

from arena.text import counted

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("arena.report.page"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["fixed"] = lambda value, form: format(value, form) if value == value else "–"
TEMPLATES.filters["counted"] = counted
