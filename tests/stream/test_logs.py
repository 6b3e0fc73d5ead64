import json
import subprocess
import sys
from pathlib import Path

import stream

PROGRAM = """
import asyncio, logging, threading, warnings
from core.errors import HandrailError
from core.logs import configure_logging

configure_logging("debug")
secret = "MARK" + "ER"
own, library = logging.getLogger("stream.test"), logging.getLogger("library")
library.setLevel("DEBUG")

def fail():
    raise ValueError(secret)

exec('''
library.debug("chatter %s", secret)
for _ in range(5):
    library.warning("lost %s after %d tries", secret, 3)
library.error(f"built from {secret}")
library.error(ValueError(secret))
own.error("a library that was lent our logger: %s", secret)
''')
own.info("too few %s %s", ValueError(secret))
own.warning("source %s: %s", "reddit.main", HandrailError("Renew the token."))
try:
    fail()
except ValueError as error:
    own.exception("failed: %r", error)
warnings.warn(secret)
thread = threading.Thread(target=fail)
thread.start()
thread.join()
fail()
"""


def test_logs_are_json_and_quote_no_exception_or_library_argument():
    place = str(Path(stream.__file__).with_name("invented.py"))
    program = f"exec(compile({PROGRAM!r}, {place!r}, 'exec'))"
    stderr = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert "MARKER" not in stderr
    entries = [json.loads(line) for line in stderr.splitlines()]
    messages = [entry["message"] for entry in entries]
    assert messages[:2] == ["lost … after 3 tries", "…"]
    assert "source reddit.main: Renew the token." in messages
    assert [entry["error"] for entry in entries if "error" in entry] == ["ValueError"] * 3
    assert entries[-1]["stack"].startswith("stream/invented.py:12 < ")


def test_a_malformed_line_is_a_log_entry_in_a_process_that_keeps_a_log(tmp_path):
    (tmp_path / "posts.jsonl").write_text('{"text": "fine"}\n{"text": \n{"text": "fine too"}\n')
    program = """
from pathlib import Path
from core.logs import configure_logging
from ingest.files import read_posts
configure_logging()
list(read_posts(Path("posts.jsonl")))
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=tmp_path)
    entry = json.loads(ended.stderr)
    assert (entry["level"], entry["message"][:20]) == ("warning", "posts.jsonl: line 2 ")
