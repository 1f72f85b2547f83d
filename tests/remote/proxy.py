"""A loopback proxy whose connections can be cut, or stalled without a word."""

import select
import socket
import threading
from contextlib import suppress


class Proxy:
    def __init__(self, target_port):
        self._target = ("127.0.0.1", target_port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._peers, self._stalled, self._orders = {}, [], []
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._order("stop")
        self._thread.join()

    def cut(self):
        self._order("cut")

    def stall(self):
        self._order("stall")

    def _order(self, what):
        done = threading.Event()
        self._orders.append((what, done))
        assert done.wait(30)

    def _serve(self):
        while True:
            while self._orders:
                what, done = self._orders.pop()
                self._stalled += self._peers
                self._peers = {}
                while what != "stall" and self._stalled:
                    self._stalled.pop().close()
                done.set()
                if what == "stop":
                    return self._listener.close()
            for ready in select.select([self._listener, *self._peers], [], [], 0.02)[0]:
                if ready is self._listener:
                    near, far = ready.accept()[0], socket.create_connection(self._target)
                    self._peers |= {near: far, far: near}
                elif ready in self._peers:
                    self._relay(ready)

    def _relay(self, source):
        with suppress(OSError):
            if chunk := source.recv(65536):
                return self._peers[source].sendall(chunk)
        for end in (self._peers[source], source):
            del self._peers[end]
            end.close()
