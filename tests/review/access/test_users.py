import re

import pytest
from django.db import transaction

from alerts import duty, queue
from alerts.sql import execute
from db import locks
from db.models import AuditEvent, User
from review.access import accounts, tokens
from tests.docs.reference import DOCS
from tests.review.access.conftest import enter_password, is_in, set_up
from tests.review.access.test_partners import FORM as PARTNER_FORM
from tests.support.cases import open_case
from tests.support.person import shown
from tests.support.site import signed_in, visitor
from tests.support.threads import eventually, together

FORM = {"username": "Mei", "name": "<b>Mei\u202e", "role": "reviewer", "languages": ["zh"]}


@pytest.fixture
def admin(cast):
    return signed_in(cast.administrator)


def test_an_invitation_is_shown_once_and_lets_the_person_in(admin, cast):
    link = shown(admin.post("/admin/users/new/", FORM, follow=True))
    assert admin.get("/accounts/once/").status_code == 302
    client = visitor()
    set_up(client, link)
    assert client.get("/").url == "/queue/"
    assert User.objects.get(username="mei").languages == ["zh"]
    assert "&lt;b&gt;Mei‹U+202E›" in admin.get("/admin/users/").text
    assert AuditEvent.objects.get(action="user.created").actor == cast.administrator


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"username": "REVIEWER"}, "already exists"),
        ({"username": "ｒｅｖｉｅｗｅｒ"}, "already exists"),
        ({"username": "mei\u202e"}, "Use letters"),
        ({"username": "m" * 151}, "at most 150"),
        ({"name": "a\0b"}, "Null characters"),
        ({"role": "partner"}, "needs a partner"),
        ({"role": "root"}, "valid choice"),
        ({"email": "TAKEN@clinic.invalid"}, "Another user has this address"),
    ],
)
def test_a_bad_user_is_refused_with_the_reason(admin, cast, change, message):
    User.objects.filter(pk=cast.auditor.pk).update(email="taken@clinic.invalid")
    before = User.objects.count()
    assert message in admin.post("/admin/users/new/", FORM | change).text
    assert User.objects.count() == before


def test_a_new_role_holds_from_the_next_request_and_frees_the_case(admin, cast):
    case, client = open_case(), signed_in(cast.reviewer)
    queue.take_next(cast.reviewer)
    admin.post(f"/admin/users/{cast.reviewer.pk}/", FORM | {"role": "auditor"})
    assert client.get(f"/cases/{case.pk}/").status_code == 403
    assert queue.take_next(cast.colleague) == case
    assert User.objects.get(pk=cast.reviewer.pk).username == "reviewer"


def test_administrators_cannot_change_their_own_role_or_lock_themselves_out(admin, cast):
    own = f"/admin/users/{cast.administrator.pk}/"
    admin.post(own, FORM | {"role": "supervisor"})
    assert User.objects.get(pk=cast.administrator.pk).role == "administrator"
    assert [admin.post(f"{own}{action}/").status_code for action in ("disable", "reset")] == [404, 404]


def test_the_trail_names_the_administrator_for_each_way_that_the_privacy_page_lists(admin, cast):
    page = (DOCS / "privacy.md").read_text().partition("### What an administrator could do")[2]
    listed = set(re.findall(r"`(\w+\.\w+)`", page.partition("\n## ")[0]))
    admin.post("/admin/users/new/", FORM)
    admin.post(f"/admin/users/{cast.reviewer.pk}/reset/")
    admin.post(f"/admin/users/{cast.auditor.pk}/", FORM | {"email": "administrator@clinic.invalid"})
    admin.post("/admin/partners/new/", PARTNER_FORM)
    admin.post(f"/admin/partners/{cast.partner.pk}/", PARTNER_FORM | {"name": "First", "order": 0})
    recorded = AuditEvent.objects.filter(actor=cast.administrator).values_list("action", flat=True)
    assert listed == set(recorded) - {"user.signed_in"}


def test_a_reset_ends_everything_that_let_the_user_in(admin, cast, secret):
    session = signed_in(cast.reviewer)
    link = shown(admin.post(f"/admin/users/{cast.reviewer.pk}/reset/", follow=True))
    assert not is_in(session)
    assert "not correct" in enter_password(visitor()).text
    answer, new_secret = set_up(visitor(), link)
    assert answer.status_code == 302
    assert new_secret != secret


def test_enabling_a_user_again_revives_no_session_or_token(admin, cast):
    session, token = (
        signed_in(cast.supervisor),
        tokens.create(None, "report", ["cases:read"], cast.supervisor),
    )
    admin.post(f"/admin/users/{cast.supervisor.pk}/disable/")
    link = shown(admin.post(f"/admin/users/{cast.supervisor.pk}/enable/", follow=True))
    assert not is_in(session)
    assert tokens.authenticate(token) is None
    assert visitor().get(link).status_code == 200


def test_links_start_with_the_public_address(admin, cast, configure):
    configure(console={"public_url": "https://handrail.invalid"})
    link = shown(admin.post(f"/admin/users/{cast.reviewer.pk}/link/", follow=True))
    assert link.startswith("https://handrail.invalid/accounts/link/")


def test_a_token_does_not_follow_its_owner_to_another_partner(admin, cast):
    secret = tokens.create(None, "the old employer's program", ["referrals:answer"], cast.volunteer)
    for partner, works in ((cast.partner, True), (cast.other_partner, False)):
        admin.post(f"/admin/users/{cast.volunteer.pk}/", FORM | {"role": "partner", "partner": partner.pk})
        assert bool(tokens.authenticate(secret)) == works


@pytest.mark.parametrize("disable", [True, False])
def test_changing_a_user_who_is_taking_a_case_is_no_deadlock(cast, disable):
    case, changed = open_case(), User.objects.get(pk=cast.reviewer.pk)

    def intake_lock(granted):
        query = (
            "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND granted = %(granted)s AND objid = %(id)s"
        )
        return execute(query, granted=granted, id=locks.Lock.INTAKE.value)

    @transaction.atomic
    def take():
        locks.hold(locks.Lock.INTAKE)
        eventually(lambda: intake_lock(granted=False))
        queue.take(cast.reviewer, case.pk)

    def change():
        eventually(lambda: intake_lock(granted=True))
        changed.role = "auditor"
        return accounts.set_active(None, changed, False) if disable else accounts.save(None, changed)

    together(take, change)
    assert queue.current(cast.reviewer) is None


def test_somebody_who_signs_out_no_longer_covers_the_queue(cast):
    duty.go_on(cast.reviewer)
    signed_in(cast.reviewer).post("/accounts/logout/")
    assert not duty.on_duty().exists()
