"""What the pages about one subject share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db.models import Model
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from webapp.accounts.access import UserRequest, admins_only, reviewers_only
from webapp.subjects.models import Subject
from webapp.ui.forms import refusals_as_messages

View = Callable[..., HttpResponse]
Action = Callable[..., HttpResponse | None]


def subject_page(view: Callable[..., Any]) -> View:
    """For agronomists and admins. The view is given the subject in place of its slug."""

    @wraps(view)
    def with_subject(request: UserRequest, slug: str, **kwargs: Any) -> HttpResponse:
        return view(request, get_object_or_404(Subject, slug=slug), **kwargs)

    return reviewers_only(with_subject)


def action_on(model: type[Model], key: str = "pk") -> Callable[[Action], View]:
    """An admin's button. The view is given the row that `key` in the address names.

    Unless the view answers, it leads back to the button's page, which shows any refusal.
    """

    def decorate(view: Action) -> View:
        @wraps(view)
        def act(request: UserRequest, **kwargs: Any) -> HttpResponse:
            row: Any = get_object_or_404(model, **{key: kwargs.pop(key)})
            with refusals_as_messages(request):
                if response := view(request, row, **kwargs):
                    return response
            page = request.headers.get("Referer", "")
            is_ours = "://" in page and url_has_allowed_host_and_scheme(page, request.get_host())
            return redirect(page if is_ours else row)

        return admins_only(require_POST(act))

    return decorate


subject_action = action_on(Subject, "slug")
