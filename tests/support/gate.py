"""Holds a thread of the model or a site until the test lets it go."""

import threading

from tests.support.server import PATIENCE_S


class Gate:
    """As a model's reply, it streams `before`, holds, and then streams `pieces`."""

    def __init__(self, *pieces, before=()):
        self._pieces, self._before = pieces, before
        self._reached, self._opened = threading.Event(), threading.Event()

    def __call__(self, prompt):
        yield from self._before
        yield from self.hold(self._pieces)

    def hold(self, then=None):
        self._reached.set()
        self._opened.wait(PATIENCE_S)
        return then

    def then(self, reply):
        """A reply that holds before even its headers are sent."""
        return lambda prompt: self.hold(reply)

    def reached(self):
        assert self._reached.wait(PATIENCE_S), "the gate was never reached"

    def open(self):
        self._opened.set()
