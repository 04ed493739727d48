"""Admins' pages for people and farms."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from mlcore.errors import Refusal
from webapp.accounts import people
from webapp.accounts.access import UserRequest, admins_only
from webapp.accounts.forms import FarmForm, InvitationForm, PersonForm
from webapp.accounts.models import AuditEntry, Farm, Invitation, User, audit
from webapp.forms import submitted
from webapp.paging import page_of
from webapp.scouting.calendar import recount_days

BACK = reverse_lazy("accounts:people")


@admins_only
def overview(request: UserRequest) -> HttpResponse:
    context = {
        "page": page_of(
            request, User.objects.order_by("-is_active", "username").prefetch_related("farms"), 100
        ),
        "farms": Farm.objects.annotate(people=Count("members")).order_by("name"),
        "invitations": Invitation.objects.open().exclude(invited_by=None),
    }
    return render(request, "accounts/people.html", context)


def show_link(request: UserRequest, title: str, intro: str, path: str) -> HttpResponse:
    context = {"title": title, "intro": intro, "secret": request.build_absolute_uri(path), "back": BACK}
    return render(request, "accounts/secret.html", context)


@admins_only
def invite(request: UserRequest) -> HttpResponse:
    form = InvitationForm(submitted(request))
    if form.is_valid():
        return show_link(
            request,
            _("Invitation for %s") % form.cleaned_data["name"],
            _("Send them this link. It makes one account, works for seven days and is not shown again."),
            people.invite(by=request.user, **form.cleaned_data),
        )
    context = {"title": _("Invite someone"), "form": form, "submit": _("Make the link"), "back": BACK}
    return render(request, "form_page.html", context)


@admins_only
@require_POST
def withdraw(request: UserRequest, pk: int) -> HttpResponse:
    get_object_or_404(Invitation, pk=pk).delete()
    return redirect(BACK)


@admins_only
def person(request: UserRequest, pk: int) -> HttpResponse:
    edited = get_object_or_404(User, pk=pk)
    form = PersonForm(submitted(request), instance=edited)
    if form.is_valid():
        try:
            people.change_access(by=request.user, person=edited, farms=form.cleaned_data["farms"])
        except Refusal as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, _("Saved."))
            return redirect("home" if edited == request.user else BACK)
    return render(request, "accounts/person.html", {"title": edited.username, "form": form, "back": BACK})


@admins_only
@require_POST
def reset_link(request: UserRequest, pk: int) -> HttpResponse:
    forgetful = get_object_or_404(User, pk=pk, is_active=True)
    audit(request.user, "password link", forgetful.username)
    return show_link(
        request,
        _("New password for %s") % forgetful,
        _("Send them this link. It works once, for three days."),
        people.reset_path(forgetful),
    )


@admins_only
def farm(request: UserRequest, pk: int | None = None) -> HttpResponse:
    form = FarmForm(submitted(request), instance=get_object_or_404(Farm, pk=pk) if pk else None)
    if form.is_valid():
        with transaction.atomic():
            saved = form.save()
            if "time_zone" in form.changed_data:
                recount_days(saved)
        return redirect(BACK)
    context = {"title": form.initial.get("name") or _("Add a farm"), "form": form, "back": BACK}
    return render(request, "accounts/farm.html", context)


@admins_only
def audit_log(request: UserRequest) -> HttpResponse:
    return render(request, "accounts/audit.html", {"page": page_of(request, AuditEntry.objects.all(), 100)})
