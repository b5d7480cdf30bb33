"""The pages' templates, in which all text is escaped, and the data that is packed into them."""

import gzip
from base64 import b64encode

import jinja2

from arena.referee.values import to_json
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


def pack(value: object) -> str:
    """Return JSON, gzipped, in Base64. That has no character that could end a script element."""
    return b64encode(gzip.compress(to_json(value).encode(), compresslevel=6, mtime=0)).decode()
