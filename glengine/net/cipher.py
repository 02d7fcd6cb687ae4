"""The keys of one pair of peers: X25519, HKDF-SHA256 and ChaCha20-Poly1305."""

import hmac
import struct

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

NONCE = struct.Struct("<IQ")  # 0 for the stream and 1 for datagrams, and a count of each
HEADER = struct.Struct("<4sI")  # of a datagram: whose it is, and its count
REPLAY_WINDOW = 64  # datagrams behind the newest that are still accepted


class KeyPair:
    def __init__(self) -> None:
        self._key = X25519PrivateKey.generate()
        self.public = self._key.public_key().public_bytes_raw()

    def agree(self, theirs: bytes, secret: bytes, transcript: bytes, *, is_host: bool) -> "Cipher":
        """Raises ValueError for an invalid key."""
        shared = self._key.exchange(X25519PublicKey.from_public_bytes(theirs))
        return derive_cipher(shared, secret, transcript, is_host=is_host)


def derive_cipher(key: bytes, salt: bytes, context: bytes, *, is_host: bool) -> "Cipher":
    return Cipher(HKDF(SHA256(), 100, salt or None, context).derive(key), is_host)


class Cipher:
    def __init__(self, keys: bytes, is_host: bool) -> None:
        guest, host = ChaCha20Poly1305(keys[:32]), ChaCha20Poly1305(keys[32:64])
        self._out, self._in = (host, guest) if is_host else (guest, host)
        self._proof_key, self.token = keys[64:96], keys[96:]
        self._sent = self._received = self._datagrams_sent = 0
        self._newest, self._seen = 0, 1  # a bit for each count, going back from the newest

    def proof(self, role: bytes, code_key: bytes) -> bytes:
        """Shows that it knows the join code, in a form that is useless on any other connection."""
        return hmac.digest(self._proof_key, role + code_key, "sha256")

    def encrypt(self, data: bytes) -> bytes:
        self._sent += 1
        return self._out.encrypt(NONCE.pack(0, self._sent), data, None)

    def decrypt(self, data: bytes) -> bytes | None:
        self._received += 1
        return self._decrypt(NONCE.pack(0, self._received), data)

    def encrypt_datagram(self, data: bytes) -> bytes:
        self._datagrams_sent += 1
        encrypted = self._out.encrypt(NONCE.pack(1, self._datagrams_sent), data, None)
        return HEADER.pack(self.token, self._datagrams_sent) + encrypted

    def decrypt_datagram(self, packet: bytes) -> tuple[bytes, bool] | None:
        """Its data and whether it is the newest, or None if it is forged, stale or a repeat."""
        if len(packet) <= HEADER.size:
            return None
        count = HEADER.unpack_from(packet)[1]
        age = self._newest - count
        if age >= REPLAY_WINDOW or (age >= 0 and self._seen >> age & 1):
            return None
        data = self._decrypt(NONCE.pack(1, count), packet[HEADER.size :])
        if data is None:
            return None
        if age < 0:
            self._newest, self._seen = (
                count,
                (self._seen << min(-age, REPLAY_WINDOW)) % (1 << REPLAY_WINDOW),
            )
        self._seen |= 1 << max(age, 0)
        return data, age < 0

    def _decrypt(self, nonce: bytes, data: bytes) -> bytes | None:
        try:
            return self._in.decrypt(nonce, data, None)
        except InvalidTag:
            return None
