"""The administrator's pages for partners."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from alerts import outbox, partners, referrals
from alerts.errors import Refused
from db.models import Delivery, Offer, Partner
from review.access.forms import PartnerForm
from review.access.roles import Role, SignedIn, allow
from review.access.views.account import show_once

_RECENT = 20


@allow(Role.ADMINISTRATOR)
@require_GET
def index(request: SignedIn) -> HttpResponse:
    rows = Partner.objects.order_by("-is_active", "order", "id")
    return render(request, "access/partners.html", {"partners": rows, "staffed": partners.staffed()})


@allow(Role.ADMINISTRATOR)
@require_http_methods(["GET", "POST"])
def edit(request: SignedIn, partner_id: int | None = None) -> HttpResponse:
    partner = Partner() if partner_id is None else get_object_or_404(Partner, pk=partner_id)
    form, had_webhook = PartnerForm(request.POST or None, partner), bool(partner.webhook_url)
    if not form.store(lambda: partners.save(request.user, partner)):
        return render(request, "access/partner.html", {"form": form, "partner": partner})
    if partner.webhook_url and not had_webhook:
        advice = _("The partner checks each call's signature with it. Send it by a private channel.")
        return _show_secret(request, partner.pk, advice, partner.webhook_secret or "")
    messages.success(request, _("The partner was saved."))
    return redirect("access:partners")


@allow(Role.ADMINISTRATOR)
@require_GET
def deliveries(request: SignedIn, partner_id: int) -> HttpResponse:
    partner = get_object_or_404(Partner, pk=partner_id)
    sent = Delivery.objects.filter(partner=partner).select_related("referral").prefetch_related("attempts")
    drills = Offer.objects.filter(partner=partner, referral__drill=True).order_by("-offered_at")
    context = {
        "partner": partner,
        "deliveries": sent.order_by("-created_at")[:_RECENT],
        "drill": drills.first(),
    }
    return render(request, "access/deliveries.html", context)


@allow(Role.ADMINISTRATOR)
@require_POST
def rotate_secret(request: SignedIn, partner_id: int) -> HttpResponse:
    advice = _("The old secret also signs every call for 24 hours. The partner must switch before then.")
    return _show_secret(request, partner_id, advice, partners.rotate_secret(request.user, partner_id))


@allow(Role.ADMINISTRATOR)
@require_POST
def drill(request: SignedIn, partner_id: int) -> HttpResponse:
    referrals.drill(request.user, partner_id)
    messages.success(
        request, _("A referral marked as a drill is on its way. Reload to see what became of it.")
    )
    return redirect("access:deliveries", partner_id)


@allow(Role.ADMINISTRATOR)
@require_POST
def resend(request: SignedIn, partner_id: int, delivery_id: UUID) -> HttpResponse:
    try:
        outbox.resend(request.user, get_object_or_404(Delivery, pk=delivery_id, partner=partner_id).pk)
        messages.success(request, _("It will be sent again."))
    except Refused:
        messages.error(request, _("This can no longer be sent."))
    return redirect("access:deliveries", partner_id)


def _show_secret(request: SignedIn, partner_id: int, advice: str, secret: str) -> HttpResponse:
    return show_once(
        request, _("Webhook secret"), advice, secret, reverse("access:deliveries", args=[partner_id])
    )
