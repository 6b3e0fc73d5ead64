"""Tokens are checked before a request is even routed; each route then asks for its scope."""

import logging
from http import HTTPStatus
from typing import cast

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from ninja.errors import HttpError
from ninja.security import HttpBearer

from db.models import ApiToken, User
from review.access import tokens
from review.site.headers import Handler

log = logging.getLogger(__name__)

ROOT = "/api/v1"
RETRY_SOON = {"Retry-After": "5"}


class WithToken(HttpRequest):
    token: ApiToken


def is_api(request: HttpRequest) -> bool:
    return request.path_info == ROOT or request.path_info.startswith(f"{ROOT}/")


def problem(status: int, code: str, detail: str, headers: dict[str, str] | None = None) -> JsonResponse:
    return JsonResponse({"code": code, "detail": detail}, status=status, headers=headers)


def unavailable(error: Exception) -> JsonResponse:
    log.warning("The API cannot reach the database or the brokers: %s", error)
    return problem(
        503, "unavailable", "Handrail cannot do this now. Send the same request again.", RETRY_SOON
    )


def require_token(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not is_api(request) or request.path_info == f"{ROOT}/openapi.json":
            return get_response(request)
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        try:
            token = tokens.authenticate(secret) if scheme.lower() == "bearer" else None
        except (OperationalError, InterfaceError) as error:
            return unavailable(error)
        if token is None:
            detail = "Send `Authorization: Bearer TOKEN`, with a token that is neither expired nor revoked."
            return problem(401, "unauthorized", detail, {"WWW-Authenticate": "Bearer"})
        cast(WithToken, request).token = token
        response = get_response(request)
        if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
            # Ninja says this in plain text, and has no handler for it.
            allowed = response["Allow"]
            return problem(405, "method_not_allowed", f"Use {allowed}.", {"Allow": allowed})
        return response

    return middleware


class Token(HttpBearer):
    """Admits a token that grants the scope. Without a scope it admits none."""

    def __init__(self, scope: tokens.Scope | None = None) -> None:
        super().__init__()
        self.scope = scope

    def authenticate(self, request: HttpRequest, token: str) -> bool:
        if self.scope is None or not tokens.grants(cast(WithToken, request).token, self.scope):
            raise HttpError(403, f"This needs a token with the scope {self.scope}.")
        return True


def owner(request: WithToken) -> User:
    """Every scope but pushing is granted only to a token with an owner."""
    return cast(User, request.token.user)
