"""Turns a short code into a strong key, by SPAKE2 (Abdalla and Pointcheval 2005).

Whoever takes part can test one guess of the code. Whoever only listens can test none.
"""

import unicodedata

from spake2 import SPAKE2_A, SPAKE2_B

MESSAGE_SIZE = 33


class CodeExchange:
    """Each end sends its `message`. Their keys are equal if their codes and purposes are."""

    def __init__(self, code: str, purpose: bytes, *, is_host: bool) -> None:
        password = unicodedata.normalize("NFKC", code).encode()
        self._side = (SPAKE2_B if is_host else SPAKE2_A)(password, idA=purpose, idB=purpose)
        self.message: bytes = self._side.start()

    def key(self, theirs: bytes) -> bytes:
        """Raises ValueError for an invalid message."""
        if len(theirs) != MESSAGE_SIZE:
            raise ValueError("the key exchange has the wrong size")
        try:
            return bytes(self._side.finish(theirs))
        except Exception as error:  # the library's errors have no narrower base
            raise ValueError("the key exchange is invalid") from error
