"""A person's own account."""

from django.contrib import messages
from django.contrib.auth import views as auth
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.utils.translation import get_language_from_request, override
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from webapp.accounts.access import UserRequest
from webapp.accounts.forms import ProfileForm, TokenForm
from webapp.accounts.models import ApiToken, User
from webapp.forms import submitted

change_password = auth.PasswordChangeView.as_view(
    template_name="form_page.html",
    success_url=reverse_lazy("accounts:profile"),
    extra_context={"back": reverse_lazy("accounts:profile")},
)


def profile(request: UserRequest) -> HttpResponse:
    form = ProfileForm(submitted(request), instance=User.objects.get(pk=request.user.pk))
    if form.is_valid():
        form.save(commit=False).save(update_fields=form.fields)
        with override(form.instance.language or get_language_from_request(request)):
            messages.success(request, _("Saved."))
        return redirect("accounts:profile")
    return render(
        request, "accounts/profile.html", {"form": form, "token_form": TokenForm(auto_id="token_%s")}
    )


def new_token(request: UserRequest) -> HttpResponse:
    form = TokenForm(submitted(request))
    if not form.is_valid():
        return render(request, "form_page.html", {"title": _("New token"), "form": form})
    context = {
        "title": _("Your new token"),
        "intro": _("Copy it now: it is not shown again. Send it in the header Authorization: Bearer TOKEN."),
        "secret": ApiToken.objects.issue(user=request.user, name=form.cleaned_data["name"]),
        "back": reverse_lazy("accounts:profile"),
    }
    return render(request, "accounts/secret.html", context)


@require_POST
def revoke_token(request: UserRequest, pk: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=pk).delete()
    messages.success(request, _("The token no longer works."))
    return redirect("accounts:profile")
