from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from webapp.accounts.access import UserRequest, admins_only
from webapp.jobs import sending
from webapp.jobs.health import queue_states
from webapp.jobs.models import Job, State
from webapp.ui.forms import refusals_as_messages
from webapp.ui.paging import page_of


@admins_only
def job_list(request: UserRequest) -> HttpResponse:
    named = Job.objects.exclude(title="")
    ended = named.filter(finished_at__isnull=False) | Job.objects.filter(state=State.FAILED)
    context = {
        "queues": queue_states(),
        "active": Job.objects.active().exclude(title="").order_by("-state", "pk")[:20],
        "page": page_of(request, ended.select_related("created_by").order_by("-finished_at")),
    }
    return render(request, "jobs/list.html", context)


def _find_job(request: UserRequest, pk: int) -> Job:
    return get_object_or_404(Job.objects.visible_to(request.user), pk=pk)


def card(request: UserRequest, pk: int) -> HttpResponse:
    job = _find_job(request, pk)
    return render(request, "jobs/card.html", {"job": job}) if job.is_active else HttpResponseClientRefresh()


@require_POST
def cancel(request: UserRequest, pk: int) -> HttpResponse:
    with refusals_as_messages(request):
        sending.cancel(_find_job(request, pk))
        return card(request, pk)
    return HttpResponseClientRefresh()


@admins_only
@require_POST
def retry(request: UserRequest, pk: int) -> HttpResponse:
    with refusals_as_messages(request):
        sending.retry(_find_job(request, pk))
    return HttpResponseClientRefresh()
