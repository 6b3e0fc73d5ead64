"""Times the console over HTTP, on a full database: python -m benchmarks.console

Handrail's own Postgres, web server and sweeps run as they do under `handrail run`, in a temporary home.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure, conclude
from core.settings import Settings
from handrail.store import open_store


def measure(stored: int = 100_000, waiting: int = 10_000, rounds: int = 100) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as home:
        sources = {"files": {"approval_covers_training": True}}
        with open_store(Settings(home=Path(home), database_url=None, sources=sources)) as store:
            from benchmarks import console_cases, console_pages

            team = console_cases.fill(store, stored, waiting)
            yield console_pages.retention_sweep()
            yield from console_pages.measure(store, team, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stored", type=int, default=100_000, help="cases in all")
    parser.add_argument("--open", type=int, default=10_000, help="cases in the queue")
    parser.add_argument("--rounds", type=int, default=100, help="cases taken, read and decided")
    given = parser.parse_args()
    print(f"{given.stored:,} cases stored, {given.open:,} open", flush=True)
    conclude(measure(given.stored, given.open, given.rounds))


if __name__ == "__main__":
    main()
