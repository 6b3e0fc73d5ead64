from datetime import UTC, datetime, time
from functools import partial

import pytest
from django.core.exceptions import ValidationError

from alerts import answers, decisions, duty, offers, partners, queue, referrals
from alerts.errors import Forbidden, NotFound, Refused
from db.models import Alarm, AuditEvent, Offer, Partner, Referral
from review.access import accounts, links, tokens
from tests.support.cases import TEXT, fresh, open_case, refer, refused, review
from tests.support.threads import together


def asked(referral):
    return [offer.partner.name for offer in referral.offers.all()]


def test_a_partner_sees_what_was_previewed_from_acceptance_to_outcome(cast):
    case = open_case(author="wren", url="https://example.org/1")
    packet = referrals.preview(cast.reviewer, case.pk, "Please write today").packet
    referral = refer(cast.reviewer, case, note="Please write today")
    with refused("not_accepted"):
        answers.read(cast.volunteer, referral.pk)
    answers.accept(cast.volunteer, referral.pk)
    assert answers.read(cast.volunteer, referral.pk) == packet
    assert (packet.handle, packet.posts[0].text, packet.posts[0].url) == (
        "wren",
        TEXT,
        "https://example.org/1",
    )
    assert AuditEvent.objects.filter(actor=cast.volunteer, action="referral.read").count() == 1
    assert fresh(case).state == "referred"
    answers.record_outcome(cast.volunteer, referral.pk, "supported")
    assert (fresh(case).state, case.closure) == ("closed", "outcome")
    with refused("referral_ended"):
        answers.read(cast.volunteer, referral.pk)


def test_a_partner_cannot_tell_that_anothers_referral_exists(cast):
    referral = refer(cast.reviewer, open_case())
    for action in (answers.offer, answers.accept, answers.read):
        for referral_id in (referral.pk, "nonsense"):
            with pytest.raises(NotFound):
                action(cast.outsider, referral_id)
    assert not answers.inbox(cast.outsider).exists()
    with pytest.raises(Forbidden):
        answers.accept(cast.reviewer, referral.pk)


def test_after_five_minutes_the_next_partner_is_tried_and_the_first_acceptance_wins(cast, clock, sweep):
    referral = refer(cast.reviewer, open_case())
    clock.advance(minutes=4)
    sweep()
    assert asked(referral) == ["Harbour Line"]
    clock.advance(minutes=1)
    sweep()
    assert (asked(referral), Alarm.objects.get().kind) == (["Harbour Line", "Lantern Aid"], "unaccepted")

    def accept(user):
        try:
            return answers.accept(user, referral.pk).state
        except Refused as refusal:
            return refusal.code

    results = together(partial(accept, cast.volunteer), partial(accept, cast.outsider))
    assert sorted(results) == ["accepted", "taken"]
    with refused("taken"):
        answers.read((cast.volunteer, cast.outsider)[results.index("taken")], referral.pk)


def test_when_all_decline_the_case_returns_to_the_top(cast):
    open_case(priority="urgent")
    case = open_case(backfill=True)
    referral = refer(cast.reviewer, case)
    answers.decline(cast.volunteer, referral.pk, "no_capacity")
    answers.decline(cast.outsider, referral.pk, "out_of_area")
    assert fresh(referral).state == "unplaced"
    assert (queue.take_next(cast.colleague), fresh(case).reason) == (case, "unplaced")


def test_when_nobody_answers_the_case_returns_and_a_late_acceptance_still_counts(cast, clock, sweep):
    case = open_case()
    referral = refer(cast.reviewer, case)
    for _ in range(2):
        clock.advance(minutes=5)
        sweep()
    assert (fresh(case).state, case.reason, case.at_top) == ("waiting", "unanswered", True)
    answers.accept(cast.volunteer, referral.pk)
    assert fresh(case).state == "referred"


def test_only_partners_that_fit_are_tried(cast):
    Partner.objects.filter(pk=cast.partner.pk).update(languages=["zh"])
    Partner.objects.filter(pk=cast.other_partner.pk).update(regions=["Wales"])
    assert asked(refer(cast.reviewer, open_case(lang="zh"))) == ["Harbour Line"]
    assert asked(refer(cast.reviewer, open_case(), region="wales")) == ["Lantern Aid"]
    assert asked(refer(cast.reviewer, open_case())) == ["Lantern Aid"]
    assert refer(cast.reviewer, open_case(), region="Ohio").state == "unplaced"


def test_a_partner_with_nobody_to_accept_is_passed_over(cast):
    Partner.objects.create(name="Nobody Yet", order=0)
    accounts.set_active(None, cast.volunteer, False)
    case = open_case()
    assert referrals.preview(cast.reviewer, case.pk).partners == [cast.other_partner]
    assert asked(refer(cast.reviewer, case)) == ["Lantern Aid"]
    accounts.set_active(None, cast.outsider, False)
    assert refer(cast.reviewer, open_case()).state == "unplaced"


@pytest.mark.parametrize("way_in", [None, "new link", "password", "token", "provider"])
def test_a_user_whose_invitation_ran_out_counts_only_with_another_way_in(cast, clock, configure, way_in):
    user = cast.volunteer
    user.email = "volunteer@partner.invalid"
    links.sign_in_link(user, "")
    tokens.create(None, "expires first", ["referrals:answer"], user, days=1)
    clock.advance(hours=links.LINK_HOURS)
    match way_in:
        case "new link":
            links.sign_in_link(user, "")
        case "password":
            user.password = "a hash"
        case "token":
            tokens.create(None, "answers", ["referrals:answer"], user)
        case "provider":
            oidc = {"issuer": "https://id.invalid", "client_id": "a", "client_secret": "b"}
            configure(console={"oidc": oidc})
    user.save()
    assert (cast.partner in offers.fitting("en", "")) == bool(way_in)


@pytest.mark.parametrize(
    ("day", "hour", "on_duty"), [(4, 13, 0), (4, 14, 1), (4, 21, 1), (4, 22, 0), (3, 21, 0)]
)
def test_a_night_shift_belongs_to_the_day_that_it_starts(cast, clock, day, hour, on_duty):
    monday_night = {"duty_days": [0], "duty_from": time(22), "duty_until": time(6)}
    Partner.objects.update(time_zone="Asia/Shanghai", **monday_night)
    clock.set(datetime(2027, 1, day, hour, 30, tzinfo=UTC))
    assert bool(offers.fitting("en", "")) == on_duty


def test_an_emergency_waits_at_the_top_for_a_second_person(cast):
    duty.go_on(cast.colleague)
    case = open_case()
    with refused("second_available"):
        refer(cast.reviewer, case, emergency=True, override_reason="No time")
    assert not Referral.objects.exists()
    referral = refer(cast.reviewer, case, emergency=True)
    assert (Offer.objects.count(), queue.take_next(cast.colleague)) == (0, case)
    with refused("needs_another_person"):
        referrals.second(cast.reviewer, referral.pk)
    referrals.second(cast.colleague, referral.pk)
    assert (asked(referral), fresh(case).state, fresh(referral).priority) == (
        ["Harbour Line"],
        "referred",
        "urgent",
    )


def test_with_nobody_there_a_reason_overrides_and_is_audited_without_its_words(cast):
    referral = refer(cast.reviewer, open_case(), emergency=True)
    with refused("reason_needed"):
        referrals.override(cast.reviewer, referral.pk, " ")
    referrals.override(cast.reviewer, referral.pk, "Alone tonight")
    assert (fresh(referral).state, referral.override_reason) == ("offered", "Alone tonight")
    assert AuditEvent.objects.get(action="referral.overridden").detail == "nobody_on_duty"


def test_a_second_who_does_not_answer_cannot_hold_up_an_emergency(cast, clock, sweep):
    duty.go_on(cast.colleague)
    referral = refer(cast.reviewer, open_case(), emergency=True)
    clock.advance(minutes=2)
    sweep()
    assert Alarm.objects.get().kind == "second_needed"
    assert referrals.override(cast.reviewer, referral.pk, "No answer").state == "offered"


def test_a_possible_minor_is_referred_by_a_supervisor_except_in_an_emergency(cast):
    ordinary, emergency = open_case(), open_case()
    assert referrals.refer(cast.reviewer, ordinary.pk, review(ordinary, minor="yes")) is None
    referral = referrals.refer(cast.reviewer, emergency.pk, review(emergency, minor="yes"), emergency=True)
    assert queue.take_next(cast.colleague) == emergency
    assert referrals.second(cast.colleague, referral.pk).state == "offered"
    assert queue.take_next(cast.colleague) is None
    assert set(queue.waiting(cast.supervisor)) == {ordinary, emergency}


def test_a_new_post_on_a_referred_case_goes_to_a_clinician_and_not_to_the_partner(cast):
    case = open_case(author="wren")
    referral = refer(cast.reviewer, case)
    open_case("And another thing", author="wren", priority="urgent")
    answers.accept(cast.volunteer, referral.pk)
    assert len(answers.read(cast.volunteer, referral.pk).posts) == 1
    assert queue.take_next(cast.colleague) == case
    with refused("referral_active"):
        decisions.dismiss(cast.colleague, case.pk, review(case), "spam")
    decisions.keep_referral(cast.colleague, case.pk, review(case))
    assert fresh(case).state == "referred"


def test_an_outcome_does_not_close_a_case_with_a_post_that_nobody_has_read(cast):
    case = open_case(author="wren")
    referral = refer(cast.reviewer, case)
    answers.accept(cast.volunteer, referral.pk)
    open_case(author="wren")
    answers.record_outcome(cast.volunteer, referral.pk, "supported")
    assert queue.take_next(cast.reviewer) == case


def test_a_person_who_was_not_reached_goes_back_to_a_clinician(cast):
    case = open_case(backfill=True)
    referral = refer(cast.reviewer, case)
    answers.accept(cast.volunteer, referral.pk)
    answers.record_outcome(cast.volunteer, referral.pk, "not_reached")
    assert (queue.take_next(cast.colleague), fresh(case).reason, case.live) == (case, "not_reached", True)
    assert refer(cast.colleague, case).state == "offered"


def test_an_accepted_referral_comes_back_each_day_until_it_has_an_outcome(cast, clock, sweep):
    def after(hours):
        clock.advance(hours=hours)
        sweep()
        return fresh(case).state

    case = open_case(backfill=True)
    referral = refer(cast.reviewer, case)
    answers.accept(cast.volunteer, referral.pk)
    assert [after(23), after(1), after(30)] == ["referred", "waiting", "waiting"]
    assert (case.reason, Alarm.objects.filter(kind="deadline").exists()) == ("no_outcome", True)
    assert answers.read(cast.volunteer, referral.pk).posts[0].text == TEXT
    decisions.keep_referral(cast.colleague, case.pk, review(case))
    assert [after(23), after(1)] == ["referred", "waiting"]
    answers.record_outcome(cast.volunteer, referral.pk, "supported")
    assert fresh(case).state == "closed"


def test_a_paused_partner_is_offered_nothing_new_and_finishes_what_it_has(cast):
    referral = refer(cast.reviewer, open_case())
    answers.accept(cast.volunteer, referral.pk)
    cast.partner.is_active = False
    partners.save(cast.administrator, cast.partner)
    assert asked(refer(cast.reviewer, open_case())) == ["Lantern Aid"]
    assert answers.read(cast.volunteer, referral.pk).posts[0].text == TEXT
    assert answers.record_outcome(cast.volunteer, referral.pk, "supported").state == "completed"


def test_a_clinician_who_reads_a_referral_is_audited_as_seeing_the_handle(cast):
    case = open_case(author="wren")
    assert referrals.read(cast.colleague, refer(cast.reviewer, case).pk).handle == "wren"
    shown = AuditEvent.objects.get(action="handle.revealed")
    assert (shown.actor, shown.subject, shown.detail) == (cast.colleague, f"case:{case.pk}", "referral")


def test_a_withdrawal_ends_the_partners_sight_of_it(cast):
    case = open_case()
    referral = refer(cast.reviewer, case)
    answers.accept(cast.volunteer, referral.pk)
    with pytest.raises(Forbidden):
        referrals.withdraw(cast.administrator, referral.pk)
    referrals.withdraw(cast.supervisor, referral.pk)
    with refused("referral_ended"):
        answers.read(cast.volunteer, referral.pk)
    assert queue.take_next(cast.reviewer) == case


def test_a_drill_goes_to_one_partner_and_pages_nobody(cast, clock, sweep):
    referral = referrals.drill(cast.administrator, cast.other_partner.pk)
    clock.advance(minutes=20)
    sweep()
    answers.accept(cast.outsider, referral.pk)
    assert "drill" in answers.read(cast.outsider, referral.pk).posts[0].text
    assert (asked(referral), Alarm.objects.count()) == (["Lantern Aid"], 0)


@pytest.mark.parametrize(
    "fault",
    [
        {"webhook_url": "http://localhost/"},
        {"notice_target": "json://127.0.0.1/"},
        {"time_zone": "../etc"},
        {"languages": ["fr"]},
        {"duty_until": time(6)},
        {"name": "Harbour Line"},
    ],
)
def test_a_bad_partner_is_refused_by_field(cast, fault):
    with pytest.raises(ValidationError) as raised:
        partners.save(cast.administrator, Partner(**{"name": "New"} | fault))
    assert raised.value.message_dict.keys() == fault.keys()
