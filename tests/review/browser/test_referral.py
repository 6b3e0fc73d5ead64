from dataclasses import replace

from playwright.sync_api import expect
from standardwebhooks import Webhook

from alerts import duty, referrals
from db.models import AuditEvent, Referral
from tests.review.browser.posts import arrive
from tests.support.cases import fresh, refer

NOTE = "Has named this weekend."


def preview(reviewer, emergency=False):
    reviewer.open("/queue/")
    reviewer.click("Next case")
    reviewer.field("Notes for the team").fill("For our eyes only.")
    reviewer.find("radio", "Refer").check()
    reviewer.field("Note for the partner").fill(NOTE)
    reviewer.field("Emergency: a second person must agree").set_checked(emergency)
    reviewer.click("Preview the referral")
    reviewer.sees("Nothing has left yet.")


def packet(visitor):
    return visitor.page.locator("#packet dd, .shared blockquote, .shared a").all_inner_texts()


def test_a_case_goes_through_the_console_to_a_signed_webhook(team, visit, receiver, sweep):
    case = arrive("tired")
    reviewer = visit(team.reviewer)
    preview(reviewer)
    sweep()
    assert not receiver.requests

    reviewer.click("Send the referral")
    reviewer.sees("Waiting for a partner")
    sweep()
    [call] = receiver.requests
    event = Webhook(team.partner.webhook_secret).verify(call.body, call.headers)
    assert event["type"] == "referral.offered"
    assert event["data"]["referral_id"] == str(case.referrals.get().pk)
    assert not [word for word in (b"quiet_heron", b"wake up", NOTE.encode()) if word in call.body]


def test_a_whole_referral(team, visit, look, receiver, sweep):
    case = arrive("goodbye", look.language)
    duty.go_on(team.supervisor)
    volunteer = visit(team.volunteer, replace(look, phone=True))
    volunteer.open("/")
    volunteer.sees("None. New referrals appear here by themselves.")

    reviewer = visit(team.reviewer, look)
    preview(reviewer, emergency=True)
    reviewer.click("Back to the case")
    expect(reviewer.field("Note for the partner")).to_have_value(NOTE)
    reviewer.check("case-refer")
    reviewer.click("Preview the referral")
    reviewer.sees("Nothing has left yet.")
    reviewer.check("preview")
    previewed = packet(reviewer)
    assert {NOTE, "quiet_heron", case.posts.get().text} < set(previewed)
    reviewer.click("Send the referral")
    reviewer.sees("Needs a second person")
    sweep()
    assert not receiver.requests

    supervisor = visit(team.supervisor, look)
    supervisor.open("/queue/")
    supervisor.click("Next case")
    supervisor.check("case-second")
    supervisor.click("Agree or disagree", role="link")
    supervisor.click("Read it before you agree (audited)")
    supervisor.sees(NOTE)
    supervisor.check("referral-second")
    supervisor.click("I agree: send it")
    supervisor.sees("Waiting for a partner")

    # The first call fails. The reviewer's open page shows that, and sends it again.
    receiver.replies.append(503)
    sweep()
    reviewer.wait(5)
    reviewer.sees("HTTP 503")
    reviewer.click("Send again")
    reviewer.sees("It is being sent again.")
    sweep()
    reviewer.wait(5)
    reviewer.sees("HTTP 200")
    reviewer.check("referral")
    assert len({call.headers["webhook-id"] for call in receiver.requests}) == 1

    volunteer.wait(5)
    link = volunteer.page.locator("a.tile")
    assert receiver.requests[-1].json["data"]["url"].endswith(link.get_attribute("href"))
    volunteer.check("partner-home")
    link.click()
    volunteer.unfold("We cannot take it")
    volunteer.check("partner-offer")
    assert "quiet_heron" not in volunteer.page.content()
    volunteer.click("Accept as %(name)s", {"name": team.volunteer})
    volunteer.sees("Who to reach")
    assert packet(volunteer) == previewed
    assert "For our eyes only." not in volunteer.page.content()
    assert fresh(case).state == "referred"
    volunteer.check("partner-accepted")

    volunteer.find("radio", "Reached, and given support").check()
    volunteer.click("Record the outcome")
    volunteer.sees("The outcome is recorded. Thank you.")
    assert "quiet_heron" not in volunteer.page.content()
    volunteer.check("partner-done")
    assert fresh(case).state == "closed"

    supervisor.click("Referrals", role="link")
    supervisor.click("Ended", role="link")
    supervisor.sees("Outcome recorded")
    supervisor.check("referrals")


def test_with_nobody_on_duty_a_reason_sends_an_emergency_alone(team, visit):
    arrive("goodbye")
    reviewer = visit(team.reviewer)
    preview(reviewer, emergency=True)
    reviewer.field("Reason for sending it alone").fill("The lead does not answer the phone.")
    reviewer.check("preview-alone")
    reviewer.click("Send the referral")
    reviewer.sees("Waiting for a partner")
    assert Referral.objects.get().override_reason == "The lead does not answer the phone."
    assert AuditEvent.objects.filter(action="referral.overridden", actor=team.reviewer).exists()


def test_withdrawing_takes_the_posts_off_the_partners_open_page(team, visit):
    referral = refer(team.reviewer, arrive("tired"))
    volunteer, reviewer = visit(team.volunteer), visit(team.reviewer)
    volunteer.open(f"/partner/referrals/{referral.pk}/")
    volunteer.click("Accept as %(name)s", {"name": team.volunteer})
    volunteer.sees("quiet_heron")

    reviewer.open(f"/referrals/{referral.pk}/")
    reviewer.click("Withdraw the referral")
    reviewer.sees("Withdrawn")
    volunteer.wait(5)
    volunteer.sees("The clinical team withdrew this referral.")
    assert "quiet_heron" not in volunteer.page.content()


def test_news_of_a_referral_does_not_cancel_a_click_that_is_under_way(team, visit):
    referral = refer(team.reviewer, arrive("tired"))
    reviewer, held = visit(team.reviewer), {}
    page = reviewer.page
    reviewer.open(f"/referrals/{referral.pk}/")
    page.route("**/progress/*", lambda route: held.update(poll=route))
    page.route("**/duty/", lambda route: held.update(click=route))
    referrals.withdraw(team.reviewer, referral.pk)
    with page.expect_request("**/progress/*"):
        reviewer.wait(5)
    with page.expect_request("**/duty/"):
        reviewer.find("link", "Duty").click(no_wait_after=True)

    with page.expect_response("**/progress/*") as poll:
        held["poll"].continue_()
    assert "hx-redirect" in poll.value.headers
    # Time for the page to obey, if it would.
    page.wait_for_timeout(500)
    held["click"].continue_()
    page.wait_for_url("**/duty/", timeout=10_000)
