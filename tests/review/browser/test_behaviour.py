"""What the scripts do: keys, the lease, sound, and a lost session or connection."""

import re

import pytest
from playwright.sync_api import expect

from alerts import queue
from core.assessments import Span
from core.results import Explanation
from db.models import Decision
from review.console.text import visible
from tests.review.browser.posts import arrive
from tests.support.cases import fresh, open_case, record

COUNT_CHIMES = """
window.chimes = 0;
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function () { window.chimes += 1; start.call(this); };
"""


def reading(visit, user, case):
    queue.take(user, case.pk)
    visitor = visit(user)
    visitor.open(f"/cases/{case.pk}/")
    expect(visitor.page.locator("[data-waiting]")).to_be_attached()
    return visitor


def test_a_case_is_decided_without_a_pointer(team, visit):
    case = arrive("idiom")
    reviewer = visit(team.reviewer)
    reviewer.open("/queue/")
    reviewer.keys("n")
    reviewer.sees("What the posts state")
    reviewer.keys("1", "1", "2", "m", "d", "1", "Escape", "d", "ArrowDown", "Enter")
    assert not Decision.objects.exists()
    reviewer.keys("Escape", "Control+Enter")
    reviewer.sees("Case %(dismissed)s was dismissed.", {"dismissed": case.pk})
    decision = Decision.objects.get()
    assert (decision.dismissal, decision.notes) == ("figure_of_speech", "d1")
    assert [decision.findings[name] for name in ("wish", "intent", "plan")] == ["no", "yes", "not_stated"]
    reviewer.keys("u")
    reviewer.sees("The dismissal was undone.")


def test_shortcuts_are_listed_and_can_be_turned_off(team, visit):
    reviewer = reading(visit, team.reviewer, arrive("tired"))
    reviewer.keys("?")
    expect(reviewer.find("dialog", "Keyboard shortcuts")).to_be_visible()
    reviewer.check("shortcuts")
    reviewer.keys("Escape")
    reviewer.page.locator(".menu summary").click()
    reviewer.find("checkbox", "Keyboard shortcuts").uncheck()
    reviewer.field("Appearance").select_option("dark")
    reviewer.check("menu")

    reviewer.page.reload()
    reviewer.keys("d")
    expect(reviewer.find("radio", "Dismiss")).not_to_be_checked()
    expect(reviewer.page.locator("html")).to_have_attribute("data-theme", "dark")


def test_a_new_case_chimes_only_when_sound_is_on(team, visit):
    reviewer = visit(team.reviewer)
    page = reviewer.page
    page.add_init_script(COUNT_CHIMES)
    reviewer.open("/queue/")
    open_case()
    reviewer.wait(5)
    expect(page).to_have_title("(1) Queue · Handrail")
    assert page.evaluate("chimes") == 0

    page.locator(".menu summary").click()
    reviewer.find("checkbox", "Sound when something new arrives").check()
    heard = page.evaluate("chimes")
    open_case()
    reviewer.wait(5)
    expect(page).to_have_title("(2) Queue · Handrail")
    assert page.evaluate("chimes") == heard + 1


def test_a_reader_hears_of_a_new_case_but_not_of_those_already_waiting(team, visit):
    open_case()
    reviewer = reading(visit, team.reviewer, open_case())
    expect(reviewer.page).to_have_title(re.compile(r"^\(1\) Case"))
    expect(reviewer.page.locator("#announcer")).to_be_empty()
    open_case()
    reviewer.wait(5)
    expect(reviewer.page.locator("#announcer")).to_have_text("A new case is waiting.")


def test_the_lease_is_renewed_only_while_the_reviewer_is_there(team, visit):
    case = arrive("tired")
    reviewer = reading(visit, team.reviewer, case)
    page, first_lease = reviewer.page, fresh(case).lease_until
    with page.expect_response("**/heartbeat/"):
        reviewer.wait(5)
    assert fresh(case).lease_until > first_lease

    beats = []
    page.on("request", lambda request: request.url.endswith("/heartbeat/") and beats.append(request))
    with page.expect_response("**/pulse/"):
        reviewer.wait(4 * 60)
    assert not beats
    reviewer.keys("Shift")
    with page.expect_response("**/heartbeat/"):
        reviewer.wait(5)


def test_a_post_that_joins_is_announced_and_shown_with_the_draft_kept(team, visit):
    reviewer = reading(visit, team.reviewer, arrive("tired", minutes_ago=30))
    reviewer.field("Notes for the team").fill("Half a thought")
    arrive("goodbye")
    reviewer.wait(5)
    reviewer.sees("This case has changed since you opened it.")
    reviewer.check("case-changed")
    reviewer.click("Show it, and keep my draft")
    expect(reviewer.page.locator(".posts li").first).to_contain_text("New since you began")
    expect(reviewer.field("Notes for the team")).to_have_value("Half a thought")
    expect(reviewer.page.locator(".field-error")).to_have_count(0)


def test_passages_are_marked_when_the_explanation_comes_late(team, visit):
    case = open_case("Some days I wish I were gone.")
    reviewer = reading(visit, team.reviewer, case)
    reviewer.sees("Passages are not marked yet")
    record(explanations=[Explanation(case.posts.get().key, [Span(10, 28, 2.0)])])
    reviewer.wait(5)
    expect(reviewer.page.locator("blockquote mark")).to_have_text("I wish I were gone")
    expect(reviewer.page.locator("[name=unmarked]")).to_have_count(0)


def test_an_ended_session_hides_the_posts_and_keeps_the_draft(team, visit):
    reviewer = reading(visit, team.reviewer, arrive("tired"))
    page = reviewer.page
    reviewer.field("Notes for the team").fill("Half a thought")
    page.context.clear_cookies()
    reviewer.wait(5)
    reviewer.sees("You have been signed out. What you typed is still here.")
    expect(page.locator("blockquote")).to_be_hidden()

    reviewer.sign_in(team.reviewer)
    reviewer.wait(5)
    reviewer.find("radio", "Second opinion").check()
    reviewer.click("Record the decision")
    reviewer.sees("Waiting for you")
    assert Decision.objects.get().notes == "Half a thought"


@pytest.mark.parametrize("trouble", ["signed out", "offline"])
def test_a_decision_that_cannot_be_taken_stays_in_its_page(team, visit, trouble):
    reviewer = reading(visit, team.reviewer, arrive("tired"))
    page = reviewer.page
    reviewer.field("Notes for the team").fill("Half a thought")
    reviewer.find("radio", "Second opinion").check()
    # No poll may notice the trouble first.
    page.route(re.compile("/(pulse|heartbeat)/"), lambda route: route.abort())
    if trouble == "offline":
        page.context.set_offline(True)
    else:
        page.context.clear_cookies()
    reviewer.click("Record the decision")
    reviewer.sees("Nothing was sent. Your text is kept: send it again.")
    assert not Decision.objects.exists()

    page.context.set_offline(False)
    reviewer.sign_in(team.reviewer)
    page.unroute_all()
    reviewer.wait(5)
    reviewer.click("Record the decision")
    reviewer.sees("Waiting for you")
    assert Decision.objects.get().notes == "Half a thought"


def test_an_idle_session_is_warned_and_any_key_keeps_it(team, visit):
    auditor = visit(team.auditor)
    auditor.open("/")
    auditor.wait(29 * 60)
    expect(auditor.find("button", "Stay signed in")).to_be_visible()
    with auditor.page.expect_response("**/stay/") as answer:
        auditor.keys("Shift")
    assert answer.value.ok
    expect(auditor.page.locator("#idle")).to_be_hidden()


def test_a_lost_connection_is_said(team, visit):
    reviewer = visit(team.reviewer)
    reviewer.open("/queue/")
    reviewer.page.context.set_offline(True)
    reviewer.wait(5)
    reviewer.sees("Handrail is not answering.")
    reviewer.page.context.set_offline(False)
    reviewer.wait(5)
    expect(reviewer.page.locator("#offline")).to_be_hidden()


def test_markup_and_direction_characters_stay_text(team, visit):
    text = '<img src=x onerror="document.title=1"> {{ 7|add:7 }} \u202egnihton\0\x1b[2J ' + "w" * 300
    case = open_case(text, author="<b>x</b>\u202e", community="</p><i>", url="javascript:document.title=1")
    reviewer = reading(visit, team.reviewer, case)
    assert reviewer.page.locator("blockquote").text_content() == visible(text)
    reviewer.unfold("Show the handle and links")
    reviewer.field("Why do you need it?").select_option("referral")
    reviewer.click("Show")
    expect(reviewer.page.locator("#identity dd").first).to_have_text("<b>x</b>‹U+202E›")
    expect(reviewer.page.locator("main img, main b, main i, #identity a")).to_have_count(0)
    reviewer.check("case-markup")
