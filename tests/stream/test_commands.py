"""`run`, `serve` and `demo` as a newcomer meets them."""

import json
import re
import signal
import socket

import httpx
import psutil
import pytest
from django.db import connection

from core.keys import new_key
from stream.canary import CANARIES
from tests.support.deployment import Deployment
from tests.support.kafka import free_port
from tests.support.processes import Process, answers, handrail


def only_line(done):
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    return line


def descendants(process):
    return psutil.Process(process.popen.pid).children(recursive=True)


@pytest.fixture
def env(tmp_path):
    return {"HANDRAIL_HOME": tmp_path / "home", "HANDRAIL_PIPELINE__METRICS_PORT": 0}


@pytest.fixture
def closed_port():
    """Held by this test, and not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_run_starts_with_nothing_says_what_is_next_and_stops_all_it_started(env, tmp_path):
    port = free_port()
    with Process("run", "--port", port, env=env, log=tmp_path / "log") as run:
        run.until(lambda: "No live source" in run.output())
        assert f"handrail users create NAME --port {port}" in run.output()
        assert answers(f"http://127.0.0.1:{port}/healthz") and answers(f"http://127.0.0.1:{port}/readyz")
        started = descendants(run)
        assert started
        assert run.stop(signal.SIGINT) == 0
    assert not any(process.is_running() for process in started)


def test_a_taken_port_is_one_line_before_anything_is_made(env):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        line = only_line(handrail("run", "--port", taken.getsockname()[1], env=env))
    assert "--port" in line
    assert not env["HANDRAIL_HOME"].exists()


def test_a_missing_model_or_file_is_one_line_before_anything_is_made(env, tmp_path):
    assert "nowhere" in only_line(handrail("run", "--port", 0, env=env | {"HANDRAIL_MODELS__ZH": "nowhere"}))
    assert "--source" in only_line(handrail("run", "--source", tmp_path / "absent.csv", "--once", env=env))
    assert "--source" in only_line(handrail("run", "--once", env=env))
    assert not env["HANDRAIL_HOME"].exists()


def test_an_unreachable_database_is_one_line(env, closed_port):
    url = f"postgresql://handrail:hunter2@127.0.0.1:{closed_port}/handrail"
    line = only_line(handrail("run", "--port", 0, env=env | {"HANDRAIL_DATABASE_URL": url}))
    assert "HANDRAIL_DATABASE_URL" in line and "hunter2" not in line


def test_absent_brokers_keys_or_topics_are_one_line_each(env, broker, closed_port):
    assert "HANDRAIL_KAFKA__BROKERS" in only_line(handrail("serve", "screen", env=env))
    env |= broker.environment()
    assert "HANDRAIL_ENCRYPTION_KEYS" in only_line(handrail("serve", "screen", env=env))
    env |= {"HANDRAIL_ENCRYPTION_KEYS": new_key(), "HANDRAIL_PSEUDONYM_KEY": new_key()}
    assert "handrail topics" in only_line(handrail("serve", "screen", env=env))
    env["HANDRAIL_KAFKA__BROKERS"] = f"127.0.0.1:{closed_port}"
    assert f"Kafka at 127.0.0.1:{closed_port}" in only_line(handrail("serve", "screen", env=env))


def test_without_brokers_the_console_still_serves_and_a_push_gets_429(tmp_path, broker, closed_port):
    with Deployment(tmp_path, broker) as deployment:
        deployment.env["HANDRAIL_KAFKA__BROKERS"] = f"127.0.0.1:{closed_port}"
        deployment.start("console").until(lambda: deployment.probe("console", "/readyz"))
        assert deployment.site.get("/readyz").status_code == 200
        assert deployment.push([{"text": "An invented post."}]) == 429


def test_a_post_that_postgres_refuses_under_run_reaches_its_case_by_a_replay(tmp_path):
    posts = tmp_path / "posts.jsonl"
    posts.write_text("".join(f"{json.dumps({'text': CANARIES[0].text, 'platform': p})}\n" for p in "ab"))
    with Deployment(tmp_path) as machine, connection.cursor() as sql:
        sql.execute("ALTER TABLE db_case ADD CONSTRAINT refusal CHECK (platform <> 'b')")
        assert "1 flagged, 0 unscored, 1 dead" in machine.do("run", "--source", posts, "--once")
        sql.execute("ALTER TABLE db_case DROP CONSTRAINT refusal")
        assert "replayed: 1." in machine.do("dead", "replay")
        sql.execute("SELECT platform FROM db_case ORDER BY 1")
        assert (sql.fetchall(), machine.counts()["flagged"], machine.counts()["dead"]) == (
            [("a",), ("b",)],
            2,
            0,
        )


def test_the_demo_fills_a_queue_twice_and_ignores_the_operators_settings(env, tmp_path, receiver):
    env |= {
        "HANDRAIL_DATABASE_URL": f"postgresql://127.0.0.1:{receiver.port}/real",
        "HANDRAIL_KAFKA__BROKERS": f"127.0.0.1:{receiver.port}",
        "HANDRAIL_PAGING__CHAIN": receiver.apprise_url,
    }
    for start in range(2):
        with (
            Process("demo", "--port", 0, env=env, log=tmp_path / f"log{start}") as demo,
            httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as browser,
        ):
            demo.until(lambda: "Ctrl-C" in demo.output())
            link, *_, partner = re.findall(r"http://127\.0\.0\.1:\S+", demo.output())
            queue = browser.get(link).url
            demo.until(lambda queue=queue: len(set(re.findall(r"/cases/\d+/", browser.get(queue).text))) >= 4)
            forged = browser.post(f"{partner}webhook", content=b"{}", headers={"webhook-id": "forged"})
            assert forged.status_code == 401
            started = descendants(demo)
            assert demo.stop(signal.SIGINT) == 0
        assert not any(process.is_running() for process in started)
    assert [path.name for path in env["HANDRAIL_HOME"].iterdir()] == ["demo"]
    assert receiver.requests == []
