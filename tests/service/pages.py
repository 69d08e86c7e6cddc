"""A web server of the tests' own. An import that fetches from it runs for as long as the test holds it."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SENTENCE = "Comets have long tails of dust. "


class Page(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.set()
        self.server.released.wait(60)
        with suppress(OSError):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f"<html><body><article><p>{SENTENCE * 30}</p></article></body></html>".encode())

    def log_message(self, *_):
        pass


@contextmanager
def held_page():
    """The server has `link`, a document to import with fetch=true, and the events `asked` and `released`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Page) as server:
        server.asked, server.released = threading.Event(), threading.Event()
        server.link = {"id": "link", "title": "Comets", "url": f"http://127.0.0.1:{server.server_port}/comets"}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.released.set()
            server.shutdown()
