"""An HTTP server on a free loopback port, which serves for the length of a `with` block."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class QuietHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass


class InBackground:
    """For any `socketserver` server."""

    def __enter__(self):
        # Polls often, because shutdown waits for the next poll.
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class LocalServer(InBackground, ThreadingHTTPServer):
    request_queue_size = 128  # A browser opens more connections at once than the default of 5.

    def __init__(self, handler, host="127.0.0.1"):
        super().__init__((host, 0), handler)
        self.url = f"http://{host}:{self.server_port}"
