"""Every route, as everybody. A route that is not in these tables fails the test."""

import re
from collections.abc import Iterator
from uuid import uuid4

import pytest
from django.http import HttpResponse
from django.urls import URLResolver, get_resolver, path, resolve

from db.models import AuditEvent
from review import urls
from review.access import tokens
from review.access.roles import rule_of
from review.api.routes import api
from tests.support.site import signed_in, visitor

REVIEWER, SUPERVISOR, ADMINISTRATOR, AUDITOR, PARTNER = PEOPLE = (
    "reviewer",
    "supervisor",
    "administrator",
    "auditor",
    "volunteer",
)
PUBLIC = (None, *PEOPLE)

PAGES = {
    PUBLIC: """account_login mfa_authenticate openid_connect_login openid_connect_callback set_language
        access:link account_logout""",
    PEOPLE: "home account_change_password access:account access:stay access:ready",
    (SUPERVISOR, ADMINISTRATOR, PARTNER): "access:tokens access:revoke_token access:once",
    (ADMINISTRATOR,): """access:users access:new_user access:user access:new_link access:reset_user
        access:disable_user access:enable_user access:partners access:new_partner access:partner
        access:rotate_secret access:drill access:deliveries access:resend""",
    (AUDITOR,): "access:audit access:audit_export",
    (REVIEWER, SUPERVISOR): """console:queue console:queue_list console:next console:pulse console:duty
        console:go_on console:go_off console:take_break console:case console:undo console:take
        console:heartbeat console:release console:reveal console:referrals console:referral console:progress
        console:packet console:second console:override console:withdraw console:outcome console:resend
        console:sample console:sample_post console:judge""",
    (REVIEWER, SUPERVISOR, ADMINISTRATOR): "console:page",
    (SUPERVISOR,): """console:dashboard console:data console:training_export console:export_person
        console:erase_person console:export_case console:erase_case console:drill""",
    (PARTNER,): """console:partner_home console:partner_list console:partner_referral console:partner_watch
        console:partner_accept console:partner_decline console:partner_outcome""",
}
POLLED = """access:ready console:queue_list console:pulse console:heartbeat console:progress
    console:partner_list console:partner_watch"""
API_SCOPES = {
    "api:push_posts": "posts:write",
    "api:list_cases": "cases:read",
    "api:get_case": "cases:read",
    "api:list_referrals": "referrals:read",
    "api:get_referral": "referrals:read",
    "api:accept": "referrals:answer",
    "api:decline": "referrals:answer",
    "api:read_text": "referrals:answer",
    "api:record_outcome": "referrals:answer",
}
ADMITTED = {name: people for people, names in PAGES.items() for name in names.split()}


def routes(resolver=None, prefix="/", namespace="") -> Iterator[tuple[str, str, object]]:
    """Each route's name, an address on it that names nothing stored, and its view."""
    for entry in (resolver or get_resolver()).url_patterns:
        address = re.sub("<uuid.*?>", str(uuid4()), prefix + str(entry.pattern))
        address = re.sub("<.*?>", "987654", address)
        if isinstance(entry, URLResolver):
            yield from routes(entry, address, f"{entry.namespace}:" if entry.namespace else namespace)
        else:
            assert resolve(address).url_name == entry.name
            yield f"{namespace}{entry.name}", address, entry.callback


def test_every_route_is_known():
    known = [*ADMITTED, *API_SCOPES, "api:openapi-json", "api:api-root"]
    assert sorted(name for name, _, _ in routes()) == sorted(known)


def test_exactly_the_polled_routes_leave_the_idle_timer_alone():
    assert {name for name, _, view in routes() if rule_of(view).background} == set(POLLED.split())


@pytest.mark.parametrize("who", PUBLIC)
def test_each_page_admits_its_roles_and_no_other(cast, who):
    client = signed_in(getattr(cast, who)) if who else visitor()
    pages = [(name, address) for name, address, _ in routes() if not name.startswith("api:")]
    # Signing out ends the session, so it comes last.
    for name, address in sorted(pages, key=lambda page: page[0] == "account_logout"):
        for method in ("GET", "POST"):
            answer = client.generic(method, address)
            sent_to_sign_in = answer.get("Location", "").startswith("/accounts/login/?next=")
            refused = answer.status_code == 403 if who else answer.status_code == 401 or sent_to_sign_in
            assert refused == (who not in ADMITTED[name]), (method, name, answer.status_code)
            assert answer["Cache-Control"] == "no-store"
            assert answer["Content-Security-Policy"].startswith("default-src 'none'")


def test_every_page_checks_the_csrf_token(cast):
    clients = {who: signed_in(getattr(cast, who), enforce_csrf_checks=True) for who in PEOPLE}
    for name, address, _ in routes():
        if name in ADMITTED:
            assert "This form has expired" in clients[ADMITTED[name][-1]].post(address).text, name


def test_a_refused_form_cannot_replace_the_token_that_a_poll_gives_meanwhile(cast):
    answer = signed_in(cast.reviewer, enforce_csrf_checks=True).post("/queue/next/")
    assert answer.status_code == 403
    assert "csrftoken" not in answer.cookies


def test_each_api_route_admits_its_scope_and_no_other(cast, configure):
    configure(sources={"push": {"approval": "ethics board 7"}})
    bearers = {
        (scope.value, who): tokens.create(None, "walk", [scope], owner)
        for who, owner in [("nobody", None), *((who, getattr(cast, who)) for who in PEOPLE)]
        for scope in tokens.scopes_for(owner)
    }
    assert {who for _, who in bearers} == {"nobody", SUPERVISOR, PARTNER}
    methods = {
        f"api:{operation['operationId'].split('_', 3)[-1]}": method
        for operations in api.get_openapi_schema()["paths"].values()
        for method, operation in operations.items()
    }
    assert methods.keys() == API_SCOPES.keys()
    strangers = [visitor(), *(signed_in(getattr(cast, who)) for who in PEOPLE)]
    for name, address, _ in routes():
        if name not in API_SCOPES:
            continue
        assert {client.generic(methods[name], address).status_code for client in strangers} == {401}
        for (scope, _), bearer in bearers.items():
            answer = visitor().generic(methods[name], address, headers={"Authorization": f"Bearer {bearer}"})
            assert answer.status_code in ({200, 400, 404, 422} if scope == API_SCOPES[name] else {403}), name


urlpatterns = [*urls.urlpatterns, path("forgotten/", lambda _: HttpResponse("a case"), name="forgotten")]


def test_a_view_without_a_mark_admits_nobody(cast, settings_override):
    settings_override(ROOT_URLCONF=__name__)
    assert visitor().get("/forgotten/").status_code == 302
    assert {signed_in(getattr(cast, who)).get("/forgotten/").status_code for who in PEOPLE} == {403}
    assert AuditEvent.objects.filter(action="page.refused", subject="forgotten").count() == len(PEOPLE)
