"""`handrail dead`: the records that a stage could not process."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from core.errors import HandrailError

if TYPE_CHECKING:
    from stream.dead import DeadFolder
    from stream.kafka.dead import DeadTopic

app = typer.Typer()
dead = typer.Typer(help="List, replay or discard the records that a stage set aside.", no_args_is_help=True)
app.add_typer(dead, name="dead")


def _places() -> Iterator["DeadTopic | DeadFolder"]:
    """`serve` keeps its dead letters in Kafka, and `run` in the home, even where brokers are set."""
    from core.logs import configure_logging, tell_user
    from core.settings import load_settings
    from handrail.roles.common import load_records
    from handrail.store import open_store
    from stream.dead import FOLDER, DeadFolder
    from stream.kafka.admin import require_topics
    from stream.kafka.dead import DeadTopic

    settings = load_settings()
    configure_logging(settings.pipeline.log_level)
    if (settings.home / FOLDER).exists():
        with open_store(settings, generate_keys=False) as store:
            yield DeadFolder(settings.home, store.keyring, store.results)
    if settings.kafka.brokers:
        require_topics(settings.kafka)
        yield DeadTopic(settings.kafka, load_records(settings))
    elif settings.database_url:
        tell_user("No brokers are set, so this covers only what `handrail run` kept in this home.")


@dead.command("list")
def list_letters(
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON array.")] = False,
) -> None:
    """Show each waiting dead letter's place and reason, and never its text."""
    import msgspec

    letters = [letter for place in _places() for letter in place.letters()]
    if as_json:
        print(msgspec.json.encode(letters).decode())
        return
    for letter in letters:
        print(
            f"{letter.at:%Y-%m-%d %H:%M:%S}Z  {letter.place}  "
            f"{letter.reason}  posts {letter.posts}  {'replayable' if letter.replayable else 'does not open'}"
        )
    print(f"Dead letters waiting: {len(letters)}.")


@dead.command()
def replay() -> None:
    """Send the waiting dead letters down the path again, once their cause is mended."""
    outcomes = [place.replay() for place in _places()]
    print(f"Dead letters replayed: {sum(replayed for replayed, _ in outcomes)}.")
    if left := sum(left for _, left in outcomes):
        raise HandrailError(
            f"Dead letters left: {left}. Mend the cause that `handrail dead list` gives and replay "
            "again, or give them up with `handrail dead discard`."
        )


@dead.command()
def discard() -> None:
    """Give up on all the waiting dead letters. Their posts stay counted as dead."""
    print(f"Dead letters discarded: {sum(place.discard() for place in _places())}.")
