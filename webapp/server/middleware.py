"""Rules that hold for every request."""

import ipaddress
import logging
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlsplit

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.common import CommonMiddleware
from django.shortcuts import render, resolve_url
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect

from mlcore.limits import MAX_PHOTO_BYTES, MB
from webapp.server import logs, outages
from webapp.server.request_bodies import SMALL_BYTES, UNREAD, WholeBody, declared_length

log = logging.getLogger("leafscout.requests")

# Five photos and their form. Datasets arrive in pieces smaller than this.
MAX_REQUEST_BYTES = 5 * MAX_PHOTO_BYTES + MB
RETRY_SECONDS = 10


def refusal(request: HttpRequest, cause: str, status: int) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": cause}, status=status)
    return render(request, "refusal.html", {"cause": cause}, status=status)


def client_address(request: HttpRequest) -> str:
    """Behind the HTTPS proxy, the address that it added to X-Forwarded-For."""
    peer = request.META.get("REMOTE_ADDR", "")
    with suppress(ValueError):
        if settings.HTTPS and ipaddress.ip_address(peer).is_private:
            return str(
                ipaddress.ip_address(request.headers.get("X-Forwarded-For", "").split(",")[-1].strip())
            )
    return peer


def identify_requests(
    respond: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Gives each request an id, which its log lines, its jobs and its response carry."""

    def identified(request: HttpRequest) -> HttpResponse:
        with logs.tagged(request_id := secrets.token_hex(8)):
            start = time.monotonic()
            response = respond(request)
            response["X-Request-ID"] = request_id
            spent = 1000 * (time.monotonic() - start)
            log.info("%s %s %d %.0f ms", request.method, quote(request.path), response.status_code, spent)
        return response

    return identified


class RequestLimits(MiddlewareMixin):
    """Refuses a body that is cut short and, before reading it, one that is too large or has no room."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        size = declared_length(request.META)
        if size > MAX_REQUEST_BYTES:
            cause = _("This upload is over the size limit of %d MB a photo.") % (MAX_PHOTO_BYTES // MB)
            return refusal(request, cause, 413)
        if "Transfer-Encoding" in request.headers and request.content_type:
            # Django would read such a body as empty, and a PATCH would seem to succeed.
            return refusal(request, _("Send the body with a Content-Length, not in chunks."), 411)
        is_upload = size > SMALL_BYTES or request.content_type == "multipart/form-data"
        buffer = size if request.META.get(UNREAD) else 0
        if is_upload and not outages.has_room_for(size + buffer // 2):  # It counts each byte twice.
            log.error("An upload was refused: the disk of %s is full.", settings.HOME)
            return unavailable(request, str(outages.DISK_FULL))
        if size:
            request._stream = WholeBody(request._stream, size)  # type: ignore[assignment]
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if cause := outages.outage(error):
            log.error("%s (%s)", cause, error)
            return unavailable(request, cause)
        return None


def unavailable(request: HttpRequest, cause: str) -> HttpResponse:
    status = 507 if cause == outages.DISK_FULL else 503
    if request.path.startswith("/api/"):
        response = refusal(request, cause, status)
    else:
        # Drawn without the request, since the usual page frame reads the database.
        response = HttpResponse(render_to_string("500.html", {"cause": cause}), status=status)
    if status == 503:
        response["Retry-After"] = RETRY_SECONDS
    return unlogged(response)


def unlogged(response: HttpResponse) -> HttpResponse:
    """Django would log a bare error for a status of 500 or more."""
    response._has_been_logged = True  # type: ignore[attr-defined]
    return response


class ClosingSlash(CommonMiddleware):
    """Redirects only a request that reads. Clients follow a 301 with a GET, and take its 200 for success."""

    def process_response(self, request: HttpRequest, response: Any) -> Any:
        is_write = request.method not in ("GET", "HEAD")
        if is_write and response.status_code == 404 and self.should_redirect_with_slash(request):
            return refusal(request, _("The address needs its closing slash: %s/") % request.path, 404)
        return super().process_response(request, response)


class SignInRequired(LoginRequiredMiddleware):
    """Sends the whole page, not an htmx fragment, to the sign-in form."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if page := request.headers.get("HX-Current-URL"):
            with suppress(ValueError):
                query = urlencode({"next": urlsplit(page).path})
                return HttpResponseClientRedirect(f"{resolve_url(settings.LOGIN_URL)}?{query}")
        return super().handle_no_permission(request, view_func)
