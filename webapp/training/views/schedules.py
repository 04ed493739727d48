from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from webapp.accounts.access import UserRequest, admins_only, reviewers_only
from webapp.forms import submitted
from webapp.paging import page_of
from webapp.subjects.models import Subject
from webapp.training.forms import ScheduleForm
from webapp.training.models import Schedule
from webapp.training.scheduling import labels_so_far, run_schedule, save_schedule
from webapp.training.standing import Standing
from webapp.training.views.actions import showing_refusal


@reviewers_only
def schedule_list(request: UserRequest, slug: str) -> HttpResponse:
    subject = get_object_or_404(Subject, slug=slug)
    runs = subject.runs.filter(study=None).select_related("job", "model", "version", "schedule", "created_by")
    context = {
        "subject": subject,
        "schedules": [(schedule, labels_so_far(schedule)) for schedule in subject.schedules.all()],
        "page": page_of(request, runs, 20),
        "standing": Standing(subject),
    }
    return render(request, "training/schedules.html", context)


@admins_only
def new_schedule(request: UserRequest, slug: str) -> HttpResponse:
    return schedule_form(request, Schedule(subject=get_object_or_404(Subject, slug=slug)))


@admins_only
def edit(request: UserRequest, pk: int) -> HttpResponse:
    return schedule_form(request, get_object_or_404(Schedule, pk=pk))


def schedule_form(request: UserRequest, schedule: Schedule) -> HttpResponse:
    form = ScheduleForm(submitted(request), instance=schedule)
    if form.is_valid():
        return to_list(save_schedule(form.instance))
    return render(request, "training/schedule_form.html", {"form": form, "subject": schedule.subject})


@admins_only
@require_POST
def pause(request: UserRequest, pk: int) -> HttpResponse:
    schedule = get_object_or_404(Schedule, pk=pk)
    schedule.paused = "resume" not in request.POST
    return to_list(save_schedule(schedule))


@admins_only
@require_POST
def run_now(request: UserRequest, pk: int) -> HttpResponse:
    schedule = get_object_or_404(Schedule, pk=pk)
    with showing_refusal(request):
        run_schedule(schedule=schedule, user=request.user)
    return to_list(schedule)


@admins_only
@require_POST
def delete(request: UserRequest, pk: int) -> HttpResponse:
    (schedule := get_object_or_404(Schedule, pk=pk)).delete()
    return to_list(schedule)


def to_list(schedule: Schedule) -> HttpResponse:
    return redirect("training:schedules", schedule.subject.slug)
