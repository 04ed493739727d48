"""What the pages about one subject share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from mlcore.errors import Refusal
from webapp.accounts.access import UserRequest, admins_only, reviewers_only
from webapp.subjects.models import Subject

View = Callable[..., HttpResponse]


def subject_page(view: Callable[..., Any]) -> View:
    """For agronomists and admins. The view is given the subject in place of its slug."""

    @wraps(view)
    def with_subject(request: UserRequest, slug: str, **kwargs: Any) -> HttpResponse:
        return view(request, get_object_or_404(Subject, slug=slug), **kwargs)

    return reviewers_only(with_subject)


def subject_action(view: Callable[..., HttpResponse | None]) -> View:
    """An admin's button. Unless the view answers, it leads back to its page, which shows any refusal."""

    @wraps(view)
    def act(request: UserRequest, subject: Subject, **kwargs: Any) -> HttpResponse:
        try:
            if response := view(request, subject, **kwargs):
                return response
        except Refusal as refusal:
            messages.error(request, str(refusal))
        page = request.headers.get("Referer", "")
        is_ours = "://" in page and url_has_allowed_host_and_scheme(page, request.get_host())
        return redirect(page if is_ours else subject)

    return admins_only(require_POST(subject_page(act)))
