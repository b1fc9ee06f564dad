"""Reads what a program prints, and keeps only the beginning and the end if that is too much."""

from __future__ import annotations

import threading

from .masking import longest_spelling
from .shorten import MAX_OUTPUT, join_ends

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

    from ..plugin import InstalledPlugin

_KEPT_BYTES = 256 * 1024  # at either end


class Capture(threading.Thread):
    """A thread that drains one pipe. `extra_bytes` is further room for the beginning."""

    def __init__(self, pipe: IO[bytes], extra_bytes: int) -> None:
        super().__init__(daemon=True)
        self.head = bytearray()
        self.tail = b""
        self.size = 0  # of all that was printed
        self._pipe = pipe
        self._max_head = _KEPT_BYTES + extra_bytes
        self.start()

    def run(self) -> None:
        with self._pipe:
            for chunk in iter(lambda: self._pipe.read(_KEPT_BYTES), b""):
                room = self._max_head - len(self.head)
                self.head += chunk[:room]
                self.tail = (self.tail + chunk[room:])[-_KEPT_BYTES:]
                self.size += len(chunk)

    def whole(self) -> str | None:
        """Return all of the output, or None if there was so much that its middle was dropped."""
        kept = self.head + self.tail
        if len(kept) != self.size:
            return None
        return kept.decode("utf-8-sig", "replace")

    def text(self, plugin: InstalledPlugin) -> str:
        """Return the output for the model. It is masked before it is cut, so no half secret is left."""
        if self.size <= len(self.head) + len(self.tail):
            head = tail = plugin.mask((self.head + self.tail).decode(errors="replace")).rstrip()
            if len(head) <= MAX_OUTPUT:
                return head
        else:
            # A secret that reaches into the dropped middle is not recognised, so both edges go too.
            edge = longest_spelling(plugin.secrets.values()) + 1
            head = plugin.mask(self.head[:_KEPT_BYTES].decode(errors="replace"))[:-edge]
            tail = plugin.mask(self.tail.decode(errors="replace"))[edge:].rstrip()
        return join_ends(head, tail, MAX_OUTPUT, f"{self.size:,} bytes")
