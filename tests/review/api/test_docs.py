"""The examples in docs/api.md and docs/webhooks.md, run as they are printed."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx

from alerts import outbox, partners, referrals
from db.models import Attempt, Delivery
from review.access import tokens
from tests.support.cases import TEXT, open_case, refer


def examples(page, language):
    text = (Path(__file__).parents[3] / "docs" / page).read_text(encoding="utf-8")
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


def answers_to(script, site, owner=None, **variables):
    token = tokens.create(None, "example", tokens.scopes_for(owner), owner)
    variables |= {"PATH": os.environ["PATH"], "HANDRAIL_URL": site, "TOKEN": token}
    printed = subprocess.check_output(["bash", "-ec", script], env=variables)
    return [json.loads(line) for line in printed.splitlines()]


def test_the_push_example(approved, live_site, intake):
    assert answers_to(examples("api.md", "sh")[0], live_site) == [json.loads(*examples("api.md", "json"))]
    assert intake.batches[0].posts[0].author_id == "7"


def test_the_example_of_answering(cast, live_site):
    referral = refer(cast.reviewer, open_case())
    offered, accepted, text, ended = answers_to(
        examples("api.md", "sh")[1], live_site, cast.volunteer, ID=str(referral.pk)
    )
    assert [each["state"] for each in (offered, accepted, ended)] == ["offered", "accepted", "completed"]
    assert text == {"platform": "reddit", "posts": [{"text": TEXT, "created_at": None}], "note": ""}


def test_the_receiver_takes_a_real_call_once_and_refuses_an_unsigned_one(cast, sweep):
    secret = partners.rotate_secret(cast.administrator, cast.partner.pk)
    cast.partner.refresh_from_db()
    command = [sys.executable, "-c", *examples("webhooks.md", "python")]
    variables = {"WEBHOOK_SECRET": secret, "PORT": "0"}
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as program:
        try:
            cast.partner.webhook_url = f"http://127.0.0.1:{program.stdout.readline().split()[-1]}/"
            partners.save(cast.administrator, cast.partner)
            drill = referrals.drill(cast.administrator, cast.partner.pk)
            sweep()
            outbox.resend(cast.administrator, Delivery.objects.get(channel="webhook").pk)
            sweep()
            unsigned = httpx.post(cast.partner.webhook_url, json={}, trust_env=False)
        finally:
            program.terminate()
        [said] = program.stdout.readlines()
    assert [attempt.status for attempt in Attempt.objects.all()] == [204, 204]
    assert re.fullmatch(f"DRILL referral.offered http.*/partner/referrals/{drill.pk}/\n", said)
    assert unsigned.status_code == 401


def test_the_sample_call_has_the_fields_of_a_real_one(cast, receiver, sweep):
    cast.partner.webhook_url = receiver.url
    partners.save(cast.administrator, cast.partner)
    referrals.drill(cast.administrator, cast.partner.pk)
    sweep()
    real, sample = receiver.requests[0].json, json.loads(*examples("webhooks.md", "json"))
    assert (real.keys(), real["data"].keys()) == (sample.keys(), sample["data"].keys())
