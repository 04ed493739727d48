"""The status page, the metrics, and a farm's export and deletion."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse, JsonResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST, require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from webapp.accounts.access import UserRequest, admins_only
from webapp.accounts.models import ApiToken, Farm, Role
from webapp.jobs.kinds import JobKind
from webapp.jobs.models import Job
from webapp.operations.backups import scheduling
from webapp.operations.farm_deletion import request_deletion
from webapp.operations.farm_export import export_response
from webapp.operations.metrics import Metrics
from webapp.operations.models import Backup, Installation
from webapp.operations.status import open_failures, read_status
from webapp.scouting.diagnosing import retry_diagnoses
from webapp.ui.concurrent_edits import MergingForm, editing_row
from webapp.ui.forms import refusals_as_errors, submitted


class PlanForm(MergingForm, forms.ModelForm):
    class Meta:
        model = Installation
        fields = scheduling.PLAN_FIELDS
        widgets = {"backup_hour": forms.Select(choices=[(hour, f"{hour:02}:00") for hour in range(24)])}


def _listed_backups() -> list[Backup]:
    """The latest few, and the latest complete one however old it is."""
    return list(dict.fromkeys([*Backup.objects.all()[:7], *Backup.objects.complete()[:1]]))


@admins_only
def status(request: UserRequest) -> HttpResponse:
    installation = Installation.get()
    with editing_row(request, installation):
        form = PlanForm(submitted(request), instance=installation)
        if form.is_valid():
            scheduling.set_plan(user=request.user, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("operations:status")
    failed = open_failures()
    context = {
        "status": read_status(),
        "failed": failed.select_related("created_by")[:10],
        "failed_diagnoses": failed.filter(kind=JobKind.DIAGNOSE).count(),
        "site": settings.SITE_URL,
        "form": form,
        "backups": _listed_backups(),
        "folder": settings.BACKUPS,
        "job": Job.objects.active().filter(kind=JobKind.BACKUP).first(),
    }
    return render(request, "operations/status.html", context)


@admins_only
@require_POST
def back_up(request: UserRequest) -> HttpResponse:
    scheduling.request_backup(user=request.user)
    return redirect("operations:status")


@admins_only
@require_POST
def retry_failed(request: UserRequest) -> HttpResponse:
    retry_diagnoses()
    return redirect("operations:status")


def _may_scrape(request: UserRequest) -> bool:
    secret = request.headers.get("Authorization", "").removeprefix("Bearer ")
    if not secret:
        return request.user.is_authenticated and request.user.is_admin
    admins = ApiToken.objects.filter(user__is_active=True, user__role=Role.ADMIN)
    return constant_time_compare(secret, settings.METRICS_TOKEN) or admins.matching(secret).exists()


@login_not_required
@require_safe
def metrics(request: UserRequest) -> HttpResponse:
    if _may_scrape(request):
        return HttpResponse(generate_latest(Metrics()), content_type=CONTENT_TYPE_LATEST)
    detail = "Send LEAFSCOUT_METRICS_TOKEN, or an admin's token, as a bearer token."
    if request.user.is_authenticated:
        return JsonResponse({"detail": detail}, status=403)
    return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})


@admins_only
@require_safe
def export_farm(request: UserRequest, pk: int) -> StreamingHttpResponse:
    return export_response(get_object_or_404(Farm, pk=pk), request.user)


class NameForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Type the farm’s name to confirm"))


@admins_only
def delete_farm(request: UserRequest, pk: int) -> HttpResponse:
    farm, form = get_object_or_404(Farm, pk=pk), NameForm(submitted(request))
    if form.is_valid():
        with refusals_as_errors(form, "name"):
            request_deletion(farm=farm, user=request.user, name=form.cleaned_data["name"])
            return redirect("jobs:list")
    context = {"farm": farm, "form": form, "back": reverse("accounts:farm", args=[pk])}
    return render(request, "operations/delete_farm.html", context)
