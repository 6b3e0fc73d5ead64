"""Takes a referral from partner to partner. Each function needs the locks that `lock` takes."""

from datetime import timedelta

from alerts import audit, transitions
from alerts.checks import Id, find
from alerts.partners import staffed
from db.choices import CaseState, Channel, DeliveryState, Event, OfferState, Reason, ReferralState
from db.models import Delivery, Partner, Referral
from db.runtime import config, now


def lock(referral_id: Id) -> Referral:
    """Locks its case first, as every decision does."""
    case_id = find(Referral.objects.only("case"), referral_id).case_id
    case = transitions.lock(case_id) if case_id else None
    referral = find(Referral.objects.select_for_update(no_key=True), referral_id)
    referral.case = case
    return referral


def fitting(language: str, region: str) -> list[Partner]:
    """Those on duty and able to accept now, in order. An unknown language or region rules nobody out."""
    return [
        partner
        for partner in staffed().filter(is_active=True)
        if (not language or language in partner.languages)
        and (not region or not partner.regions or region.casefold() in map(str.casefold, partner.regions))
        and partner.on_duty_at(now())
    ]


def send(referral: Referral) -> None:
    referral.state = ReferralState.OFFERED
    if referral.case:
        transitions.to_partner(referral.case)
    try_next(referral)


def try_next(referral: Referral) -> bool:
    """Earlier offers stay open: a late acceptance is still help. Returns whether anything changed."""
    asked = set(referral.offers.values_list("partner", flat=True))
    partners = [] if referral.drill else fitting(referral.language, referral.region)
    partner = next((partner for partner in partners if partner.pk not in asked), None)
    # Set even with nobody left, since a partner may come on duty.
    referral.next_offer_at = now() + timedelta(minutes=config().referrals.accept_minutes)
    referral.save()
    case = referral.case
    if partner:
        offer(referral, partner)
    elif not referral.offers.filter(state=OfferState.OPEN).exists():
        end(referral, ReferralState.UNPLACED)
        audit.record(None, "referral.unplaced", f"referral:{referral.pk}")
        if case:
            transitions.to_new_decision(case, Reason.UNPLACED)
    elif case and not (case.state == CaseState.WAITING and case.at_top):
        transitions.to_top(case, Reason.UNANSWERED)
    else:
        return False
    return True


def offer(referral: Referral, partner: Partner) -> None:
    referral.offers.create(partner=partner)
    audit.record(None, "referral.offered", f"referral:{referral.pk}", f"partner:{partner.pk}")
    _tell(referral, partner, Event.OFFERED)


def end(referral: Referral, state: ReferralState) -> None:
    referral.state, referral.ended_at, referral.next_offer_at = state, now(), None
    referral.save()
    if state == ReferralState.WITHDRAWN:
        end_offers(referral, Event.WITHDRAWN, OfferState.OPEN, OfferState.ACCEPTED)


def end_offers(referral: Referral, event: Event, *states: OfferState) -> None:
    stop_asking(referral)
    ending = referral.offers.filter(state__in=states)
    for ended in ending.select_related("partner"):
        _tell(referral, ended.partner, event)
    ending.update(state=OfferState.ENDED)


def stop_asking(referral: Referral, partner_id: int | None = None) -> None:
    asking = referral.deliveries.filter(event=Event.OFFERED, state=DeliveryState.PENDING)
    (asking.filter(partner=partner_id) if partner_id else asking).update(state=DeliveryState.CANCELLED)


def _tell(referral: Referral, partner: Partner, event: Event) -> None:
    for channel, target in ((Channel.WEBHOOK, partner.webhook_url), (Channel.NOTICE, partner.notice_target)):
        if target:
            Delivery.objects.create(channel=channel, event=event, referral=referral, partner=partner)
