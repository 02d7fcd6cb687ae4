"""Recognises the snapshots that have come over a network, whatever message carried them."""

MAGIC = b"GLESNAP\n"
HEADER_SIZE = len(MAGIC) + 20  # with the format, and the length and digest of the rest
MAX_HEADERS = 100_000  # beyond that, every snapshot is taken to have come that way

_headers: set[bytes] = set()


def note_received(data: bytes) -> None:
    at = data.find(MAGIC)
    while at >= 0 and len(_headers) < MAX_HEADERS:
        _headers.add(data[at : at + HEADER_SIZE])
        at = data.find(MAGIC, at + 1)


def was_received(snapshot: bytes) -> bool:
    return len(_headers) >= MAX_HEADERS or bytes(snapshot[:HEADER_SIZE]) in _headers
