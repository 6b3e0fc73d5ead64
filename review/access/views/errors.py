"""Error pages. None repeats anything from the request."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from review.api.auth import is_api, problem


def error_page(request: HttpRequest, status: int, heading: str, advice: str) -> HttpResponse:
    return render(request, "access/error.html", {"heading": heading, "advice": advice}, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = _("Check the address. If it is right, the operator must name its host in console.public_url.")
    return _bare_page(400, _("This request was refused"), advice)


def forbidden(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    advice = _("If you need it for your work, ask an administrator.")
    return error_page(request, 403, _("Your role does not open this page"), advice)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = _("Nothing was changed. Go back, reload the page and send it again. Cookies must be on.")
    # A full page has forms. If the cookie is gone, their new token would undo the one that a poll just gave.
    return _bare_page(403, _("This form has expired"), advice)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if is_api(request):
        return problem(404, "not_found", "There is no such route: see /api/v1/openapi.json.")
    return error_page(request, 404, _("Page not found"), _("Check the address, or go to the first page."))


def server_error(request: HttpRequest) -> HttpResponse:
    advice = _("Try again. If it keeps failing, tell the people who run Handrail at once.")
    return _bare_page(500, _("Something went wrong"), advice)


def _bare_page(status: int, heading: str, advice: str) -> HttpResponse:
    """Without the request, whose user and session may be what failed."""
    page = render_to_string("access/error.html", {"heading": heading, "advice": advice})
    return HttpResponse(page, status=status)
