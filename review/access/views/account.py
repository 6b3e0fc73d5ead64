"""What every signed-in person has: a first page, their account, and a way to stay or leave."""

from typing import Any

from allauth.account.views import PasswordChangeView
from django.http import HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from db.runtime import config
from review.access import tokens
from review.access.roles import EVERYONE, Role, SignedIn, allow

_FIRST_PAGES: dict[str, str] = {
    Role.REVIEWER: "console:queue",
    Role.SUPERVISOR: "console:queue",
    Role.ADMINISTRATOR: "access:users",
    Role.AUDITOR: "access:audit",
    Role.PARTNER: "console:partner_home",
}
_SHOWN_ONCE = "shown_once"


@allow(*EVERYONE)
def home(request: SignedIn) -> HttpResponse:
    return redirect(_FIRST_PAGES[request.user.role])


@allow(*EVERYONE)
@require_GET
def account(request: SignedIn) -> HttpResponse:
    context = {"console": config().console, "has_tokens": request.user.role in tokens.TOKEN_OWNERS}
    return render(request, "access/account.html", context)


@allow(*EVERYONE)
def change_password(request: SignedIn) -> Any:
    if not request.user.has_usable_password():
        return redirect("access:account")
    return PasswordChangeView.as_view(success_url=reverse("access:account"))(request)


@allow(*EVERYONE)
@require_POST
def stay(request: SignedIn) -> HttpResponse:
    """Passing the gate is what resets the idle timer."""
    return HttpResponse(status=204)


@allow(*EVERYONE, background=True)
@require_GET
def ready(request: SignedIn) -> HttpResponse:
    """Tells a page that its form would be taken, and with which token."""
    return HttpResponse(status=204, headers={"X-CSRFToken": get_token(request)})


def show_once(request: SignedIn, heading: str, advice: str, secret: str, back: str) -> HttpResponse:
    """After a redirect, so that a reload does not make another secret."""
    request.session[_SHOWN_ONCE] = {"heading": heading, "advice": advice, "secret": secret, "back": back}
    return redirect("access:once")


@allow(Role.ADMINISTRATOR, *tokens.TOKEN_OWNERS)
@require_GET
def once(request: SignedIn) -> HttpResponse:
    shown = request.session.pop(_SHOWN_ONCE, None)
    return render(request, "access/once.html", shown) if shown else redirect("home")
