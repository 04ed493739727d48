"""Rules that hold for every request."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render, resolve_url
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect

from mlcore.limits import MAX_PHOTO_BYTES, MB

# Five photos and their form. Datasets arrive in pieces smaller than this.
MAX_REQUEST_BYTES = 5 * MAX_PHOTO_BYTES + MB


def refusal(request: HttpRequest, cause: str, status: int) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": cause}, status=status)
    return render(request, "refusal.html", {"cause": cause}, status=status)


class RequestLimits(MiddlewareMixin):
    """Refuses an oversized request before any of its body is read."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        length = request.META.get("CONTENT_LENGTH", "")
        if length.isdecimal() and int(length) > MAX_REQUEST_BYTES:
            cause = _("This upload is over the size limit of %d MB a photo.") % (MAX_PHOTO_BYTES // MB)
            return refusal(request, cause, 413)
        return None


class SignInRequired(LoginRequiredMiddleware):
    """Sends the whole page, not an htmx fragment, to the sign-in form."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if page := request.headers.get("HX-Current-URL"):
            query = urlencode({"next": urlsplit(page).path})
            return HttpResponseClientRedirect(f"{resolve_url(settings.LOGIN_URL)}?{query}")
        return super().handle_no_permission(request, view_func)
