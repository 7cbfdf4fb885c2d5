"""A loopback stand-in for the library's host, which can be told to misbehave."""

import threading
import time
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from musiclib.corpus.catalogue import SOURCES
from training.outside_data import read_table


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(self.path).removeprefix(self.server.prefix)
        self.server.requests[path].append(time.monotonic())
        fault = self.server.faults[path].pop(0) if self.server.faults[path] else None
        if fault == "stall":
            self.server.closing.wait(2)
            return
        status = fault if isinstance(fault, int) else 200 if path in self.server.files else 404
        content = self.server.files[path].read_bytes() if status == 200 else b""
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After", "1" if status == 429 else "")
        self.end_headers()
        self.wfile.write({"cut": content[:100], "corrupt": content[::-1]}.get(fault, content))

    def log_message(self, *_):
        pass


@contextmanager
def serve_lieder(data):
    """Serves the real songs at their real paths. ``faults[path]`` lists what goes wrong first."""
    folder, source = data / "scores/lieder", SOURCES["lieder"]
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.prefix = f"/{source.repository}/{source.commit}/"
        server.files = {
            row["path"]: folder / row["file"] for row in read_table(folder / "manifest.csv")
        }
        server.faults, server.requests = defaultdict(list), defaultdict(list)
        server.closing = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
