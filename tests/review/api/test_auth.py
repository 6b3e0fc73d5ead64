import json
import re

import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext

from db.models import ApiToken, User
from review.access import tokens
from tests.review.api.conftest import Caller, bearer
from tests.support.site import visitor

PATHS = [
    "",
    "/",
    "/docs",
    "/nothing",
    "/cases",
    "/cases/",
    "/cases/1",
    "/cases/x",
    "/openapi.json/",
    "/posts",
]


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer wrong", "Bearer é", "Basic YTpi"])
def test_every_route_known_or_not_answers_401_before_any_lookup(store, authorization):
    client = visitor(headers={"Authorization": authorization})
    with CaptureQueriesContext(connection) as queries:
        answers = [client.generic(m, f"/api/v1{path}") for path in PATHS for m in ("GET", "POST", "OPTIONS")]
    assert {(a.status_code, a["WWW-Authenticate"], a.json()["code"]) for a in answers} == {
        (401, "Bearer", "unauthorized")
    }
    assert all('FROM "db_apitoken"' in query["sql"] for query in queries)


def test_with_a_token_an_unknown_route_is_404_in_json(store):
    assert Caller().get("/docs").json()["code"] == "not_found"


def test_a_wrong_method_is_405_in_json_and_names_the_right_one(store):
    answer = Caller().get("/posts")
    assert (answer.status_code, answer.json()["code"], answer["Allow"]) == (405, "method_not_allowed", "POST")


def test_a_token_opens_no_page(cast):
    assert visitor(headers=bearer(cast.supervisor)).get("/queue/").status_code == 302


def test_a_token_follows_its_owner(cast):
    caller, owner = Caller(cast.supervisor), User.objects.filter(pk=cast.supervisor.pk)
    assert caller.get("/cases").status_code == 200
    assert ApiToken.objects.get().last_used_at
    owner.update(role="administrator")
    assert caller.get("/cases").status_code == 403
    owner.update(role="supervisor", is_active=False)
    assert caller.get("/cases").status_code == 401


def test_a_database_outage_is_not_taken_for_a_bad_token(store, monkeypatch):
    def fail(_):
        raise OperationalError

    caller = Caller()
    monkeypatch.setattr(tokens, "authenticate", fail)
    answer = caller.get("/cases")
    assert (answer.status_code, answer["Retry-After"]) == (503, "5")


def test_the_description_is_public_and_its_references_resolve(store):
    document = visitor().get("/api/v1/openapi.json").json()
    references = re.findall(r'"\$ref": "#/([^"]+)"', json.dumps(document))
    assert any("PushedPost" in reference for reference in references)
    for reference in references:
        node = document
        for step in reference.split("/"):
            node = node[step.replace("~1", "/")]
