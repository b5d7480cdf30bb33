"""A stand-in for a language model's service on loopback, and the guide's strategy that asks it."""

import json
import re
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

KEY = "sk-mock-4f9c2b7e81d6a3059be4"
TOKENS = 10
_GUIDE = Path(__file__).parents[1] / "docs/compare-language-models.md"


def guides_strategy() -> str:
    return _GUIDE.read_text().partition("```python\n")[2].partition("```")[0]


class Service(ThreadingHTTPServer):
    """Answers with a legal move that depends only on the position and the model."""

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.seconds = 0.0
        self.trouble: Callable[[str], int | float | str | None] = lambda prompt: None
        """It may return an HTTP status, a delay in seconds, or another reply for a prompt."""
        self.answered: list[str] = []


class _Handler(BaseHTTPRequestHandler):
    server: Service

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = body["messages"][0]["content"]
        is_known = self.headers["Authorization"] == f"Bearer {KEY}"
        trouble = self.server.trouble(prompt) if is_known else 401
        if isinstance(trouble, int):
            return self.send_error(trouble)
        time.sleep(trouble if isinstance(trouble, float) else self.server.seconds)
        [(position, listed)] = re.findall(r"(?s)(.*)Legal moves: ([^\n]*)", prompt)
        moves = listed.split(" | ")
        move = moves[zlib.crc32(f"{body['model']} {position}".encode()) % len(moves)]
        text = trouble if isinstance(trouble, str) else f"This one looks best.\n**{move}**"
        reply = {"choices": [{"message": {"content": text}}], "usage": {"total_tokens": TOKENS}}
        if not isinstance(trouble, float):
            self.server.answered.append(prompt)
        with suppress(OSError):  # The strategy has stopped waiting.
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_: object) -> None:
        """Requests are not printed."""


@contextmanager
def serving() -> Iterator[Service]:
    with Service() as service:
        threading.Thread(target=service.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield service
        finally:
            service.shutdown()
