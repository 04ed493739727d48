from django.http import HttpResponse
from django.shortcuts import render

from webapp.accounts.access import UserRequest
from webapp.alerts.digests import farm_weeks, last_week
from webapp.alerts.filters import AlertFilter
from webapp.alerts.models import Alert
from webapp.fields.weeks import sunday_of
from webapp.ui.paging import page_of


def alert_list(request: UserRequest) -> HttpResponse:
    choices = {"standing": "true"} | request.GET.dict()
    chosen = AlertFilter(choices, Alert.objects.visible_to(request.user), request=request)
    alerts = chosen.qs if chosen.is_valid() else []
    return render(request, "alerts/list.html", {"filter": chosen, "page": page_of(request, alerts)})


def digest(request: UserRequest) -> HttpResponse:
    monday = last_week(request.user)
    weeks = farm_weeks(request.user, monday) if monday else []
    context = {"monday": monday, "sunday": monday and sunday_of(monday), "weeks": weeks}
    return render(request, "alerts/digest.html", context)
