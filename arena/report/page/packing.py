"""Data for the page's script, which reads it with `DecompressionStream`."""

import gzip
from base64 import b64encode

from arena.referee.values import to_json


def pack(value: object) -> str:
    """Return JSON, gzipped, in Base64. That has no character that could end a script element."""
    return b64encode(gzip.compress(to_json(value).encode(), compresslevel=6, mtime=0)).decode()
