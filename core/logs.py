"""Logs that hold no post text, handle or credential, at any level.

An exception's message or a library's arguments may quote anything, so neither is written.
"""

import json
import logging
import os
import sys
import threading
import traceback
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import PurePath
from types import TracebackType

from core.errors import HandrailError

_OWN_PACKAGES = ("alerts", "core", "db", "handrail", "ingest", "models", "review", "stream")
_OWN_FOLDERS = tuple(f"{PurePath(__file__).parents[1] / package}{os.sep}" for package in _OWN_PACKAGES)
_WITHHELD = "…"
_REPEAT_SECONDS = 10
_configured = threading.Event()


def configure_logging(level: str = "info") -> None:
    """Write JSON lines to stderr, or plain lines if it is a terminal. Libraries give warnings only."""
    handler = logging.StreamHandler()
    handler.setFormatter(_PlainLines() if sys.stderr.isatty() else _JsonLines())
    handler.addFilter(_Libraries())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in _OWN_PACKAGES:
        logging.getLogger(package).setLevel(level.upper())
    logging.captureWarnings(True)
    # Each of these would print the exception's message, and the first the record's arguments too.
    logging.raiseExceptions = False
    sys.excepthook = _log_uncaught
    threading.excepthook = lambda hook: _log_uncaught(hook.exc_type, hook.exc_value, hook.exc_traceback)
    sys.unraisablehook = lambda hook: _log_uncaught(hook.exc_type, hook.exc_value, hook.exc_traceback)
    _configured.set()


def tell_user(news: str) -> None:
    """A warning in a process that keeps a log, and a plain line on stderr in any other."""
    if _configured.is_set():
        logging.getLogger(__name__).warning("%s", news)
    else:
        print(f"handrail: {news}", file=sys.stderr)


def _log_uncaught(kind: type[BaseException], error: BaseException | None, _: TracebackType | None) -> None:
    logging.getLogger(__name__).critical("Uncaught %s", kind.__name__, exc_info=error)


class _Libraries(logging.Filter):
    """Passes a library's warning once in a while: a client that has lost its server repeats itself."""

    def __init__(self) -> None:
        super().__init__()
        self._quiet_until: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if _is_own(record):
            return True
        place = (record.name, record.lineno)
        if record.levelno < logging.WARNING:
            return False
        if record.created < self._quiet_until.get(place, 0) and not record.exc_info:
            return False
        self._quiet_until[place] = record.created + _REPEAT_SECONDS
        return True


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_entry(record))


class _PlainLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = _entry(record)
        origin = "" if _is_own(record) else f"{entry['logger']}: "
        error = f" ({entry['error']} at {entry['stack']})" if "error" in entry else ""
        line = f"{self.formatTime(record, '%X')} {entry['level']}: {origin}{entry['message']}{error}"
        return "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)


def _entry(record: logging.LogRecord) -> dict[str, str]:
    entry = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": f"{record.name}:{record.lineno}",
        "message": _message(record),
    }
    if record.exc_info and (error := record.exc_info[1]):
        frames = traceback.StackSummary.extract(traceback.walk_tb(error.__traceback__), lookup_lines=False)
        places = ["/".join(PurePath(frame.filename).parts[-2:]) + f":{frame.lineno}" for frame in frames]
        entry |= {"error": _describe(error), "stack": " < ".join(reversed(places))}
    return entry


def _is_own(record: logging.LogRecord) -> bool:
    """By the file that logged it: a library logs under our name once we subclass it or lend it a logger."""
    return record.pathname.startswith(_OWN_FOLDERS)


def _message(record: logging.LogRecord) -> str:
    own = _is_own(record)
    if not own and not _is_literal(record.msg):
        return _WITHHELD
    template = str(_safe(record.msg, trusted=True))
    try:
        if isinstance(record.args, Mapping):
            return template % {name: _safe(value, trusted=own) for name, value in record.args.items()}
        return template % tuple(_safe(value, trusted=own) for value in record.args or ())
    except (TypeError, ValueError, KeyError):
        return template


def _is_literal(message: object) -> bool:
    """Whether the message stands in a caller's source, and so was not built from data."""
    callers = (frame for frame, _ in traceback.walk_stack(None))
    return isinstance(message, str) and any(message in frame.f_code.co_consts for frame in callers)


def _safe(value: object, *, trusted: bool) -> object:
    if isinstance(value, BaseException):
        return _describe(value)
    return value if trusted or isinstance(value, int | float | None) else _WITHHELD


def _describe(error: BaseException) -> str:
    return str(error) if isinstance(error, HandrailError) else type(error).__name__
