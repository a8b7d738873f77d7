"""A model hub on loopback."""

import hashlib
import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Hub(ThreadingHTTPServer):
    """Serves `files` as the repository acme/tiny. `cut_at` ends the next transfer early."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.requests, self.starts = {}, [], []
        self.cut_at = None
        self.seconds_per_mb = 0
        self.corrupts = False
        self.honours_ranges = self.gives_length = True
        # What makes another process use this hub alone.
        self.environment = {
            "HF_ENDPOINT": self.url,
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
        }

    def stop(self):
        self.shutdown()
        self.server_close()


@contextmanager
def serving(files, seconds_per_mb=0):
    hub = Hub()
    hub.files, hub.seconds_per_mb = files, seconds_per_mb
    threading.Thread(target=hub.serve_forever, args=(0.01,)).start()
    try:
        yield hub
    finally:
        hub.stop()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_details):
        pass

    def reply(self, status, headers, body=b""):
        self.server.requests.append(self.path)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        with suppress(ConnectionError):
            for start in range(0, len(body), 1 << 20):
                self.wfile.write(body[start : start + (1 << 20)])
                time.sleep(self.server.seconds_per_mb)

    def file(self):
        return self.server.files.get(self.path.removeprefix("/acme/tiny/resolve/main/"))

    def do_HEAD(self):
        if (data := self.file()) is None:
            return self.reply(404, {})
        small = self.path.endswith(".json")
        digest = hashlib.sha1(b"blob %d\0" % len(data) + data) if small else hashlib.sha256(data)
        etag = f'"{digest.hexdigest()}"'
        return self.reply(
            200, {"ETag": etag, "Content-Length": len(data), "X-Repo-Commit": "0" * 40}
        )

    def do_GET(self):
        hub = self.server
        if self.path.startswith("/api/models/acme/tiny"):
            listing = {"id": "acme/tiny", "siblings": [{"rfilename": name} for name in hub.files]}
            return self.reply(200, {}, json.dumps(listing).encode())
        if (data := self.file()) is None:
            return self.reply(404, {})
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.honours_ranges else 0
        hub.starts.append(start)
        body = (data[::-1] if hub.corrupts else data)[start:]
        cut, hub.cut_at = hub.cut_at, None
        headers = {"Content-Length": len(body)} if hub.gives_length else {}
        ranged = hub.honours_ranges and "Range" in self.headers
        return self.reply(206 if ranged else 200, headers, body[:cut])
