"""The checks of `handrail doctor`. Each says what it found, or raises HandrailError with the remedy."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal, NamedTuple

from core.errors import HandrailError
from core.keys import Keyring, NoKeys, load_keyring, new_key
from core.settings import Settings, config_file, load_settings


class Finding(NamedTuple):
    check: str
    result: Literal["ok", "warning", "fault"]
    detail: str


class Advice(HandrailError):
    """Handrail runs, but not as its operator would want."""


def examine() -> Iterator[Finding]:
    """A fault in one check does not stop the others, unless the settings cannot be read."""
    try:
        settings = load_settings()
    except HandrailError as error:
        yield Finding("settings", "fault", str(error))
        return
    checks: dict[str, Callable[[Settings], str]] = {
        "settings": _settings,
        "keys": _keys,
        "database": _database,
        "kafka": _kafka,
        "models": _models,
        "paging": _paging,
        "sources": _sources,
    }
    checks |= {name: partial(_source, name) for name in settings.sources.chosen()}
    for name, check in checks.items():
        try:
            yield Finding(name, "ok", check(settings))
        except HandrailError as error:
            yield Finding(name, "warning" if isinstance(error, Advice) else "fault", str(error))
        except Exception as error:
            # Its message could quote a credential.
            detail = f"Unexpected {type(error).__name__}: check the settings of this part, or report it."
            yield Finding(name, "fault", detail)


def _settings(settings: Settings) -> str:
    known = {f"HANDRAIL_{name}".upper() for name in (*Settings.model_fields, "config", "secrets_dir")}
    ours = [name for name in sorted(os.environ) if name.startswith("HANDRAIL_")]
    if unknown := [name for name in ours if name.upper().partition("__")[0] not in known]:
        raise Advice(
            f"No setting is named {', '.join(unknown)}: check the spelling, and the two underscores "
            "after a table's name."
        )
    file = f"From {config_file()} and the environment." if config_file().exists() else "No handrail.toml."
    return f"{file} The home is {settings.home} and the cache {settings.cache}."


def _is_new_home(settings: Settings) -> bool:
    return settings.database_url is None and not os.access(settings.home / "postgres", os.F_OK)


def _keys(settings: Settings) -> str:
    try:
        load_keyring(settings)
    except NoKeys:
        if not _is_new_home(settings):
            raise
        return "None yet. The first `handrail run` generates them."
    return "Both are well formed."


def _database(settings: Settings) -> str:
    from db.address import connected, database_address
    from db.keys import check_keys, keys_in_use

    if _is_new_home(settings):
        folders = settings.home, *settings.home.absolute().parents
        nearest = next(folder for folder in folders if os.access(folder, os.F_OK))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
            raise HandrailError(f"Cannot write in {nearest}: set HANDRAIL_HOME to a folder of your own.")
        return f"None yet. The first `handrail run` creates it in {settings.home}."
    with database_address(settings) as address, connected(address) as database:
        if in_use := keys_in_use(database):
            check_keys(load_keyring(settings), in_use)
        state = "and the keys are its own" if in_use else "and holds no data yet"
        return f"Postgres {database.server_version // 10_000} answers, {state}."


def _kafka(settings: Settings) -> str:
    if not settings.kafka.brokers:
        return "No brokers are set. `handrail run` needs none."
    from stream.kafka.admin import require_topics

    require_topics(settings.kafka)
    return "The brokers answer and every topic is there."


def _models(settings: Settings) -> str:
    from models.scoring import load_scorer
    from models.screening import load_screen
    from stream.canary import CANARIES

    screen = load_screen(settings)
    results = load_scorer(settings, screen).score(CANARIES)
    for post, screened, result in zip(CANARIES, screen.screen(CANARIES), results, strict=True):
        if screened is not None or not result.flagged:
            raise HandrailError(
                f"The {post.lang} bundle does not flag a plain statement of intent: unset models.{post.lang}."
            )
    return f"{' and '.join(str(result.model) for result in results)} flag their test posts."


def _paging(settings: Settings) -> str:
    from alerts.delivery.notices import check_targets
    from db.runtime import Runtime, opened

    opened.append(Runtime(settings, Keyring([new_key()], new_key())))
    try:
        check_targets()
    finally:
        opened.pop()
    if not settings.paging.chain:
        raise Advice("Nobody is paged for an overdue case or a silent source: set paging.chain.")
    return "A chain is set. No page was sent."


def _sources(settings: Settings) -> str:
    push = "takes posts" if settings.sources.push.approval else "is off until sources.push.approval is set"
    return f"Live: {', '.join(settings.sources.chosen()) or 'none'}. The push API {push}."


def _source(name: str, settings: Settings) -> str:
    from ingest.live.probe import probe

    if warnings := probe(name, settings.sources.live()[name]):
        raise Advice(" ".join(warnings))
    return "All that it names can be read."
