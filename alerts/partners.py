"""Keeps partners and their webhook secrets."""

import base64
import secrets
from datetime import timedelta
from zoneinfo import available_timezones

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from alerts import audit
from alerts.checks import find, require
from alerts.delivery.addresses import BlockedAddress, parse
from db.choices import LANGUAGES, Role
from db.models import ApiToken, Partner, User
from db.runtime import config, now

SECRET_OVERLAP = timedelta(hours=24)


def notice_targets() -> list[str]:
    return sorted(config().referrals.notice_targets)


def staffed() -> QuerySet[Partner]:
    """Those with somebody who could accept. An invitation that ran out unused lets nobody in."""
    locked_out = User.objects.filter(
        password__startswith=UNUSABLE_PASSWORD_PREFIX, sign_in_links__expires_at__lte=now()
    ).exclude(tokens__in=ApiToken.objects.filter(revoked_at=None).exclude(expires_at__lte=now()))
    if config().console.oidc:
        locked_out = locked_out.filter(email="")
    able = User.objects.filter(is_active=True).exclude(pk__in=locked_out)
    return Partner.objects.filter(pk__in=able.values("partner"))


@transaction.atomic
def save(actor: User | None, partner: Partner) -> Partner:
    """Raises ValidationError by field. Saving enables again a webhook that answered 410."""
    require(actor, Role.ADMINISTRATOR)
    if faults := _faults(partner):
        raise ValidationError(faults)
    partner.full_clean()
    action = "partner.changed" if partner.pk else "partner.created"
    if partner.webhook_url and not partner.webhook_secret:
        partner.webhook_secret = _new_secret()
    partner.webhook_disabled_at = None
    partner.save()
    audit.record(actor, action, f"partner:{partner.pk}")
    return partner


@transaction.atomic
def rotate_secret(actor: User | None, partner_id: int) -> str:
    """Calls carry both signatures for a day, so that the partner can change over without a gap."""
    require(actor, Role.ADMINISTRATOR)
    partner = find(Partner.objects.select_for_update(no_key=True), partner_id)
    secret = _new_secret()
    partner.previous_secret, partner.webhook_secret = partner.webhook_secret, secret
    partner.previous_secret_until = now() + SECRET_OVERLAP
    partner.save()
    audit.record(actor, "partner.secret_rotated", f"partner:{partner.pk}")
    return secret


def _new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def _faults(partner: Partner) -> dict[str, ValidationError]:
    faults = {}
    if partner.webhook_url:
        try:
            parse(partner.webhook_url)
        except BlockedAddress:
            faults["webhook_url"] = "Use a public https:// address, or a host that the operator has listed."
    if partner.notice_target and partner.notice_target not in notice_targets():
        faults["notice_target"] = "Choose one of the targets in the operator's settings."
    if partner.time_zone not in available_timezones():
        faults["time_zone"] = "Name a time zone such as Asia/Shanghai."
    if not set(partner.languages) <= set(LANGUAGES):
        faults["languages"] = f"Choose from {', '.join(LANGUAGES)}."
    if not set(partner.duty_days) <= set(range(7)):
        faults["duty_days"] = "Days run from 0, Monday, to 6."
    if (partner.duty_from is None) != (partner.duty_until is None):
        faults["duty_until"] = "Give both ends of the duty hours, or neither."
    return {name: ValidationError(message, code=name) for name, message in faults.items()}
