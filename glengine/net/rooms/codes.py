"""Room codes, such as K7QX-M2PD. The server picks the first half, and never sees the second."""

import secrets
import unicodedata

from glengine.errors import NetError

ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # Crockford's base 32
LOOKALIKES = str.maketrans("OIL", "011", "- ")
HALF = 4  # characters


def random_half() -> str:
    return "".join(secrets.choice(ALPHABET) for _ in range(HALF))


def halves(code: str) -> tuple[str, str]:
    """The room and the secret, of a code as a player typed it."""
    text = unicodedata.normalize("NFKC", code).strip().upper().translate(LOOKALIKES)
    if len(text) != 2 * HALF or not set(text) <= set(ALPHABET):
        raise NetError(f'{code!r:.40} is no room code: expected one such as "K7QX-M2PD"')
    return text[:HALF], text[HALF:]
