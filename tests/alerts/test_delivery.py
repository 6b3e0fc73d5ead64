import ssl

import pytest
from django.utils import translation
from standardwebhooks import Webhook, WebhookVerificationError

from alerts import answers, outbox, partners, referrals
from alerts.couriers import Couriers
from alerts.delivery import addresses, webhooks
from db.models import Alarm, Attempt, Delivery, Partner
from tests.support.cases import fresh, open_case, refer, refused
from tests.support.certificates import self_signed
from tests.support.postgres import BASE_URL
from tests.support.receiver import Receiver
from tests.support.threads import eventually


def hook(partner, url):
    partner.webhook_url = url
    return partners.save(None, partner)


@pytest.fixture
def referral(cast, receiver):
    hook(cast.partner, receiver.url)
    return refer(cast.reviewer, open_case("marker text", author="marker"), note="marker note")


def test_a_referral_is_signed_and_holds_ids_and_a_link_only(cast, referral, receiver, sweep):
    sweep()
    sweep()
    (request,) = receiver.requests
    message = Webhook(cast.partner.webhook_secret).verify(request.body, request.headers)
    assert (message["type"], b"marker" in request.body) == ("referral.offered", False)
    assert message["data"] == {
        "referral_id": str(referral.pk), "priority": "high", "emergency": False, "language": "en",
        "drill": False, "url": f"{BASE_URL}/partner/referrals/{referral.pk}/",
    }  # fmt: skip


def test_retries_come_within_seconds_under_one_id(cast, referral, receiver, sweep, clock):
    receiver.replies += [500, 503]
    for seconds in (2, 5, 0):
        sweep()
        clock.advance(seconds=seconds)
    delivery = Delivery.objects.get()
    assert (delivery.state, [each.status for each in delivery.attempts.all()]) == (
        "delivered",
        [500, 503, 200],
    )
    outbox.resend(cast.reviewer, delivery.pk)
    sweep()
    assert [(r.headers["webhook-id"], r.body) for r in receiver.requests] == [
        (delivery.webhook_id, receiver.requests[0].body)
    ] * 4


def test_retry_after_is_honoured(referral, receiver, sweep, clock):
    receiver.replies.append((429, {"Retry-After": "200"}))
    for seconds, calls in ((0, 1), (100, 1), (101, 2)):
        clock.advance(seconds=seconds)
        sweep()
        assert len(receiver.requests) == calls


def test_410_disables_the_webhook_and_the_next_partner_is_tried_at_once(cast, referral, receiver, sweep):
    receiver.replies.append(410)
    sweep()
    refer(cast.reviewer, open_case())
    sweep()
    assert (len(receiver.requests), referral.offers.count()) == (1, 2)
    assert Alarm.objects.filter(kind="webhook_disabled").exists()
    partners.save(cast.administrator, fresh(cast.partner))
    outbox.resend(cast.reviewer, referral.deliveries.get().pk)
    sweep()
    assert referral.deliveries.get().state == "delivered"


def test_a_redirect_is_not_followed(referral, receiver, sweep):
    receiver.replies.append((307, {"Location": receiver.url + "elsewhere"}))
    sweep()
    assert ([request.path for request in receiver.requests], Delivery.objects.get().state) == (
        ["/"],
        "pending",
    )


def test_a_delivery_that_a_crash_cut_short_is_made_again(referral, receiver, sweep, clock, monkeypatch):
    def die(*_):
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(outbox, "_settle", die)
        sweep()
    clock.advance(seconds=26)
    sweep()
    assert [request.headers["webhook-id"] for request in receiver.requests] == [
        Delivery.objects.get().webhook_id
    ] * 2


def test_both_secrets_verify_for_a_day_after_rotation(cast, referral, receiver, sweep, clock):
    old, new = cast.partner.webhook_secret, partners.rotate_secret(cast.administrator, cast.partner.pk)
    sweep()
    clock.advance(hours=25)
    outbox.resend(cast.reviewer, Delivery.objects.get().pk)
    sweep()
    during, after = receiver.requests
    for secret, request in ((old, during), (new, during), (new, after)):
        Webhook(secret).verify(request.body, request.headers)
    with pytest.raises(WebhookVerificationError):
        Webhook(old).verify(after.body, after.headers)


def test_a_withdrawal_replaces_an_offer_that_never_arrived(cast, referral, receiver, sweep):
    referrals.withdraw(cast.reviewer, referral.pk)
    sweep()
    assert [request.json["type"] for request in receiver.requests] == ["referral.withdrawn"]
    with refused("referral_ended"):
        outbox.resend(cast.reviewer, Delivery.objects.get(state="cancelled").pk)


def test_the_others_hear_that_a_referral_is_taken(cast, referral, receiver, sweep, clock):
    clock.advance(minutes=5)
    sweep()
    answers.accept(cast.outsider, referral.pk)
    sweep()
    assert [request.json["type"] for request in receiver.requests] == ["referral.offered", "referral.taken"]


def test_a_server_that_does_not_answer_times_out(referral, receiver, sweep, configure):
    configure(referrals={"timeout_seconds": 0.2})
    receiver.open.clear()
    sweep()
    assert (Attempt.objects.get().error, Delivery.objects.get().state) == ("timeout", "pending")


def test_a_slow_partner_does_not_delay_another(cast, receiver, configure):
    configure(referrals={"timeout_seconds": 30})
    couriers = Couriers(BASE_URL)
    with Receiver() as slow:
        slow.open.clear()
        hook(cast.partner, slow.url)
        hook(cast.other_partner, receiver.url)
        for partner in [cast.partner] * 8 + [cast.other_partner]:
            referrals.drill(cast.supervisor, partner.pk)
        couriers.dispatch()
        eventually(Attempt.objects.exists)
        assert Attempt.objects.get().delivery.partner == cast.other_partner
        slow.open.set()
        couriers.wait(120)
    assert Delivery.objects.filter(state="delivered").count() == 9


def test_a_notice_goes_to_a_target_that_the_operator_named(cast, receiver, sweep, configure):
    configure(referrals={"notice_targets": {"harbour": receiver.apprise_url}})
    Partner.objects.update(notice_target="harbour")
    referral = referrals.drill(cast.supervisor, cast.partner.pk)
    sweep()
    message = receiver.requests[0].json["message"]
    assert message.startswith("DRILL")
    assert message.endswith(f"/partner/referrals/{referral.pk}/")


def test_a_notice_calls_an_emergency_what_the_console_calls_it(cast, receiver, sweep, configure):
    configure(referrals={"notice_targets": {"harbour": receiver.apprise_url}})
    Partner.objects.update(notice_target="harbour")
    refer(cast.reviewer, open_case(), emergency=True, override_reason="Alone tonight")
    sweep()
    with translation.override("zh-hans"):
        emergency = translation.gettext("Emergency")
    assert receiver.requests[0].json["message"].startswith(f"EMERGENCY / {emergency}: ")


def test_a_name_that_resolves_to_a_private_address_is_not_called(
    cast, receiver, sweep, configure, monkeypatch
):
    configure(referrals={"allowed_hosts": []})
    monkeypatch.setattr(addresses, "resolve", lambda _: ["127.0.0.1"])
    hook(cast.partner, f"https://partner.example:{receiver.port}/")
    refer(cast.reviewer, open_case())
    sweep()
    assert (Attempt.objects.get().error, receiver.requests) == ("blocked_address", [])


@pytest.mark.parametrize(("certified", "error"), [("partner.example", ""), ("other.example", "connection")])
def test_the_checked_address_is_the_one_connected_to_and_tls_verifies_the_name(
    cast, sweep, configure, monkeypatch, tmp_path, certified, error
):
    certificate, key = self_signed(tmp_path, certified)
    serving = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    serving.load_cert_chain(certificate, key)
    lookups = []
    configure(referrals={"allowed_hosts": ["partner.example"]})
    monkeypatch.setattr(addresses, "resolve", lambda host: lookups.append(host) or ["127.0.0.1"])
    monkeypatch.setattr(webhooks, "_tls", lambda: ssl.create_default_context(cafile=certificate))
    with Receiver(serving) as server, Receiver() as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        hook(cast.partner, f"https://partner.example:{server.port}/in")
        refer(cast.reviewer, open_case())
        sweep()
    assert (Attempt.objects.get().error, lookups) == (error, ["partner.example"])
    assert [r.headers["host"] for r in server.requests] == (
        [] if error else [f"partner.example:{server.port}"]
    )


@pytest.mark.parametrize(
    "url",
    [
        "http://partner.example/",
        "https://127.0.0.2/",
        "https://[::1]/",
        "https://localhost/",
        "file:///x",
        "https://",
        "\0",
    ],
)
def test_an_address_that_is_not_public_https_is_refused_without_a_lookup(store, url):
    with pytest.raises(addresses.BlockedAddress):
        addresses.parse(url)


@pytest.mark.parametrize("loopback", ["::ffff:127.0.0.1", "::127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"])
def test_loopback_in_disguise_is_not_public(loopback):
    assert not addresses.is_public(loopback)
