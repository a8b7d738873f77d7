"""A speech provider that says, or suffers, what a test tells it to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROVIDER_KEY = "sk-only-the-server-has-this"


class Provider(ThreadingHTTPServer):
    """Each request takes the next of `plays`: a status, or a list of steps.

    A step is text, raw bytes, an Event to wait for, "<break>", or "<hang>" until it is hung up on.
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reset()

    def reset(self):
        self.plays, self.requests, self.hung_up = [], [], threading.Event()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body | {"key": self.headers["Authorization"]})
        play, hung_up = self.server.plays.pop(0), self.server.hung_up
        self.send_response(play if isinstance(play, int) else 200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Retry-After", "30")
        self.end_headers()
        if isinstance(play, int):
            self.wfile.write(f"Bad key {PROVIDER_KEY}".encode())
            return
        for step in play:
            if step == "<hang>":
                self.rfile.read()
                hung_up.set()
            if step in ("<break>", "<hang>"):
                return
            if isinstance(step, threading.Event):
                step.wait(60)
            elif isinstance(step, bytes):
                self.wfile.write(step)
            else:
                self._send({"choices": [{"delta": {"content": step}}]})
        self._send({"choices": [], "usage": {"completion_tokens": 11, "prompt_tokens": 70}})
        self.wfile.write(b"data: [DONE]\n\n")

    def _send(self, chunk):
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def log_message(self, *_):
        pass
