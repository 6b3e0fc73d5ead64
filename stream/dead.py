"""Dead letters without a broker: what the database refused under `run`, one sealed file a batch."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from core import wire
from core.errors import HandrailError
from core.files import write_private
from core.keys import Keyring
from core.protocols import ResultStore
from core.results import DEAD, FLAGGED, Results
from stream.storing import NOT_STORABLE, accepts, derived

FOLDER = "dead"


@dataclass(frozen=True)
class Buried:
    """What may be shown of a dead letter, in a file or in Kafka."""

    at: datetime
    place: str
    reason: str
    posts: int
    replayable: bool


class DeadFolder:
    def __init__(self, home: Path, keyring: Keyring, store: ResultStore) -> None:
        self._folder, self._keyring, self._store = home / FOLDER, keyring, store

    def keep(self, refused: Results) -> None:
        """On disk when this returns. A batch that comes again replaces its own letter."""
        revival = replace(refused, origin=derived(refused.origin, "replay"))
        try:
            write_private(self._folder / f"{revival.origin.batch_id}.hr", wire.encode(self._keyring, revival))
        except OSError as error:
            raise HandrailError(
                f"The database refused a post, and it cannot be kept in {self._folder} ({error.strerror}): "
                "make HANDRAIL_HOME writable. No post is lost."
            ) from None

    def count(self) -> int:
        return len(self._files())

    def letters(self) -> list[Buried]:
        return [buried for buried, _, _ in self._waiting()]

    def replay(self) -> tuple[int, int]:
        """Returns how many were stored and how many are left. Safe to repeat."""
        replayed = 0
        for buried, file, results in self._waiting():
            counts = {FLAGGED: buried.posts, DEAD: -buried.posts}
            if results and accepts(self._store, [replace(results, counts=counts)], {}):
                file.unlink()
                replayed += 1
        return replayed, self.count()

    def discard(self) -> int:
        files = self._files()
        for file in files:
            file.unlink()
        return len(files)

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("*.hr"))

    def _waiting(self) -> Iterator[tuple[Buried, Path, Results | None]]:
        for file in self._files():
            at, value = datetime.fromtimestamp(file.stat().st_mtime, UTC), file.read_bytes()
            try:
                results = wire.decode(self._keyring, value, Results, limit=len(value))
            except wire.Unreadable as error:
                yield Buried(at, str(file), error.reason, 0, False), file, None
            else:
                yield Buried(at, str(file), NOT_STORABLE, len(results.flagged), True), file, results
