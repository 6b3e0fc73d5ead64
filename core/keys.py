"""The keys that encrypt what people wrote and hide who they are."""

import base64
import hashlib
import hmac
import secrets
from collections.abc import Sequence
from pathlib import Path

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from core.errors import HandrailError
from core.files import write_private
from core.posts import Post
from core.settings import Settings

KEY_BYTES = 32
_KEY_ID_BYTES = 4
_NONCE_BYTES = 12


class UnknownKey(HandrailError):
    """The data was sealed with a key that is not configured."""


class NoKeys(HandrailError):
    """Neither the settings nor the home hold keys."""


class Tampered(Exception):
    """The data names a known key but does not open with it."""


def new_key() -> str:
    return base64.urlsafe_b64encode(secrets.token_bytes(KEY_BYTES)).decode()


class Keyring:
    """The first encryption key seals and all of them open. The pseudonym key never rotates."""

    def __init__(self, encryption_keys: Sequence[str], pseudonym_key: str) -> None:
        keys = [_decode(key) for key in encryption_keys]
        self._ciphers = {hashlib.sha256(key).digest()[:_KEY_ID_BYTES]: AESGCM(key) for key in keys}
        self.key_ids = list(self._ciphers)
        self.sealing_key_id = self.key_ids[0]
        self._pseudonym_key = _decode(pseudonym_key)

    def seal(self, plain: bytes) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        cipher = self._ciphers[self.sealing_key_id]
        return self.sealing_key_id + nonce + cipher.encrypt(nonce, plain, None)

    def open(self, sealed: bytes) -> bytes:
        key_id, body = sealed[:_KEY_ID_BYTES], sealed[_KEY_ID_BYTES:]
        if key_id not in self._ciphers:
            raise UnknownKey(
                f"Data was encrypted with key {key_id.hex()}, which is not configured: "
                "add that key to encryption_keys."
            )
        try:
            return self._ciphers[key_id].decrypt(body[:_NONCE_BYTES], body[_NONCE_BYTES:], None)
        except (InvalidTag, ValueError):
            raise Tampered from None

    def digest(self, purpose: str, *parts: str) -> bytes:
        """A keyed hash. Equal parts under different purposes give unrelated values."""
        return hmac.digest(self._pseudonym_key, msgspec.msgpack.encode([purpose, *parts]), "sha256")

    def post_key(self, post: Post) -> bytes:
        """An edit gets a new key, and so do two different posts that share an id."""
        return self.digest("post", post.platform, post.id, post.text)


class KeyFile(msgspec.Struct):
    """The keys that Handrail generated for a home."""

    encryption_keys: list[str]
    pseudonym_key: str

    @staticmethod
    def path(settings: Settings) -> Path:
        return settings.home / "keys.json"

    @classmethod
    def read(cls, settings: Settings) -> "KeyFile":
        path = cls.path(settings)
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except FileNotFoundError:
            raise NoKeys(
                f"No keys: restore {path} from its backup, or set HANDRAIL_ENCRYPTION_KEYS and "
                "HANDRAIL_PSEUDONYM_KEY (for a new database, `handrail keys new` makes each)."
            ) from None
        except OSError as error:
            raise HandrailError(f"Cannot read {path} ({error.strerror}): run as its owner.") from None
        except msgspec.DecodeError:
            raise HandrailError(f"{path} is damaged: restore it from its backup.") from None

    def write(self, settings: Settings) -> None:
        """On disk before anything is sealed with it."""
        write_private(self.path(settings), msgspec.json.format(msgspec.json.encode(self)) + b"\n")


def load_keyring(settings: Settings) -> Keyring:
    """From the settings, or else from the home's key file."""
    if settings.encryption_keys and settings.pseudonym_key:
        keys = [key.strip() for key in settings.encryption_keys.get_secret_value().split(",")]
        return Keyring(keys, settings.pseudonym_key.get_secret_value().strip())
    if settings.encryption_keys or settings.pseudonym_key:
        raise HandrailError("A key is missing: set both HANDRAIL_ENCRYPTION_KEYS and HANDRAIL_PSEUDONYM_KEY.")
    file = KeyFile.read(settings)
    return Keyring(file.encryption_keys, file.pseudonym_key)


def _decode(key: str) -> bytes:
    try:
        decoded = base64.urlsafe_b64decode(key)
    except ValueError:
        decoded = b""
    if len(decoded) != KEY_BYTES:
        raise HandrailError(f"A key must be {KEY_BYTES} bytes in base64: make one with `handrail keys new`.")
    return decoded
